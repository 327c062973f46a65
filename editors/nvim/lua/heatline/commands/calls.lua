-- Commands that navigate from a line to its callers and callees.
local arguments = require('heatline.commands.arguments')
local places = require('heatline.places')
local ui = require('heatline.ui')

---@type table<string, heatline.Command>
local M = {}

---A caller with several calling lines becomes one choice for each.
---@param item heatline.Item
---@return heatline.Item[]
local function choices_of(item)
  local is_restored = item.restored and item.restored.samples * 2 > item.count.samples
  local note = item.via and ('via %s, '):format(item.via)
    or item.recursive and 'recursion, '
    or is_restored and 'restored, '
    or item.inlined and 'inlined, '
    or ''
  return vim.tbl_map(function(line)
    return vim.tbl_extend('force', line, {
      text = item.text,
      detail = note .. line.detail,
      ['function'] = item['function'],
    })
  end, item.lines or { item })
end

---Offers one level of the call tree. Choosing a row that has no source offers the next level
---instead, so the user can step through a library.
---@param server heatline.Server
---@param direction 'callers'|'callees'
---@param subject table
---@param path string[]
local function pick(server, direction, subject, path)
  local params = vim.tbl_extend('error', subject, { path = path })
  server:request('heatline/' .. direction, params, function(result)
    local choices = vim.tbl_map(function(waker)
      return vim.tbl_extend('force', waker, { detail = 'woke it, ' .. waker.detail })
    end, result.wakers or {})
    vim.list_extend(choices, vim.iter(result.items):map(choices_of):flatten():totable())
    if #choices == 0 then
      ui.say(result.title .. ': none in the profile')
      return
    end
    ui.choose(result.title, choices, function(item)
      if not item.uri and item['function'] then
        pick(server, direction, subject, vim.list_extend(vim.deepcopy(path), { item['function'] }))
      else
        places.go(server, item)
      end
    end)
  end)
end

---@param direction 'callers'|'callees'
---@param own_code boolean
---@return heatline.Command
local function calls(direction, own_code)
  return {
    complete = arguments.anything,
    run = function(call)
      local subject = places.subject(call)
      if subject then
        pick(call.server, direction, vim.tbl_extend('error', subject, { ownCode = own_code }), {})
      end
    end,
  }
end

M.callers = calls('callers', true)
M['callers everything'] = calls('callers', false)
M.callees = calls('callees', false)

M.follow = {
  run = function(call)
    local cursor = places.need_cursor(call.server)
    if not cursor then
      return
    end
    call.server:request('heatline/hottestCallee', cursor, function(item)
      if item then
        places.go(call.server, item)
        if item.recursive then
          ui.say(('recursion: the innermost call of %s spends its time here'):format(item.text))
        end
      else
        ui.say('the path ends here: this line calls nothing that was sampled')
      end
    end)
  end,
}

M.hover = {
  run = function(call)
    local cursor = places.need_cursor(call.server)
    if not cursor then
      return
    end
    call.server:request('textDocument/hover', cursor, function(hover)
      if not hover then
        ui.say('this line has no samples')
      elseif vim.deep_equal(cursor, places.cursor(call.server)) then
        local lines = vim.lsp.util.convert_input_to_markdown_lines(hover.contents)
        vim.lsp.util.open_floating_preview(lines, 'markdown', { focus_id = 'heatline' })
      end
    end)
  end,
}

return M
