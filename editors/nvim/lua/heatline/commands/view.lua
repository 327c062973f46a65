-- Commands that change what the line labels show.
local arguments = require('heatline.commands.arguments')
local ui = require('heatline.ui')

---@type table<string, heatline.Command>
local M = {}

---@class heatline.Position
---@field word string What the user types
---@field value string|boolean What the server calls it
---@field says string

---Makes a command that sets a view field to the named value, or cycles it if none is named.
---@param field string
---@param positions heatline.Position[]
---@return heatline.Command
local function switch(field, positions)
  return {
    choices = vim.tbl_map(function(position)
      return position.word
    end, positions),
    run = function(call)
      local chosen = positions[1]
      for index, position in ipairs(positions) do
        if position.word == call.words[1] then
          chosen = position
        elseif not call.words[1] and position.value == call.status.view[field] then
          chosen = positions[index % #positions + 1]
        end
      end
      call.server:request('heatline/setView', { [field] = chosen.value }, function()
        ui.say(chosen.says)
      end)
    end,
  }
end

M.toggle = switch('enabled', {
  { word = 'on', value = true, says = 'counts are shown' },
  { word = 'off', value = false, says = 'counts are hidden' },
})

M.metric = switch('metric', {
  { word = 'total', value = 'total', says = 'total: each line with all that it calls' },
  { word = 'inlined', value = 'withInlined', says = 'each line with what was inlined into it' },
  { word = 'self', value = 'self', says = 'self: each line alone' },
})

M.relative = switch('relativeTo', {
  { word = 'profile', value = 'profile', says = 'shares are of the profile' },
  { word = 'function', value = 'function', says = 'shares are of the function' },
})

M.stale = switch('showStale', {
  { word = 'show', value = true, says = 'stale functions show counts at their recorded lines' },
  { word = 'hide', value = false, says = 'stale functions show no counts' },
})

M['compare by'] = switch('compareBy', {
  { word = 'weight', value = 'weight', says = 'changes are absolute' },
  { word = 'share', value = 'share', says = 'changes are in share of the profile' },
})

M.probes = switch('probes', {
  { word = 'on', value = true, says = 'lines that take a probe are marked' },
  { word = 'off', value = false, says = 'probe marks are hidden' },
})

M.threshold = {
  complete = arguments.anything,
  run = function(call)
    local percent = tonumber((call.text:gsub('%%$', '')))
    if not percent or not (percent >= 0 and percent <= 100) then
      ui.fail(('`threshold` takes a percentage; it is now %g'):format(call.status.view.minPercent))
      return
    end
    call.server:request('heatline/setView', { minPercent = percent })
  end,
}

---@param _ string
---@param status heatline.Status?
---@return string[]
local function event_names(_, status)
  return vim.tbl_map(function(event)
    return event.name
  end, status and status.events or {})
end

M.events = {
  complete = event_names,
  run = function(call)
    if #call.words == 0 then
      ui.fail('`events` takes some of: ' .. table.concat(event_names('', call.status), ', '))
      return
    end
    local view = { event = call.words[1], moreEvents = vim.list_slice(call.words, 2) }
    call.server:request('heatline/setView', view, ui.say_summary)
  end,
}

M.event = {
  complete = event_names,
  run = function(call)
    ---@param choice heatline.Choice
    local function show(choice)
      call.server:request('heatline/setView', { event = choice.label }, ui.say_summary)
    end
    if #call.words > 0 then
      show({ label = table.concat(call.words, ' ') })
    elseif #call.status.events == 0 then
      ui.warn('no profile is loaded')
    else
      local choices = vim.tbl_map(function(event)
        local parts = event.parts and ': ' .. table.concat(event.parts, ' + ') or ''
        return { label = event.name, detail = ('%d samples%s'):format(event.samples, parts) }
      end, call.status.events)
      ui.choose('Event', choices, show)
    end
  end,
}

return M
