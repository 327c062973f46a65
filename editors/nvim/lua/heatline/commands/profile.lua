-- Commands that choose the profile and the baseline to compare it with.
local arguments = require('heatline.commands.arguments')
local lists = require('heatline.lists')
local ui = require('heatline.ui')

---@type table<string, heatline.Command>
local M = {}

---@param server heatline.Server
---@param title string
---@param on_path fun(path: string)
local function choose_profile(server, title, on_path)
  local function ask_path()
    ui.ask({ prompt = title .. ': ', completion = 'file' }, function(text)
      on_path(arguments.path(text))
    end)
  end
  server:request('heatline/profiles', {}, function(result)
    if #result.items == 0 then
      return ask_path()
    end
    table.insert(result.items, { label = 'Another file…' })
    ui.choose(title, result.items, function(choice)
      if choice.path then
        on_path(choice.path)
      else
        ask_path()
      end
    end)
  end)
end

M.load = {
  at_once = true,
  complete = arguments.files,
  run = function(call)
    ---@param paths string[]
    local function load(paths)
      call.server:request('heatline/load', { paths = paths }, function()
        local names = table.concat(vim.tbl_map(vim.fs.basename, paths), ', ')
        ui.say('loaded ' .. vim.fn.strtrans(names))
      end)
    end
    if #call.words > 0 then
      load(vim.tbl_map(arguments.path, call.words))
    else
      choose_profile(call.server, 'Profile', function(path)
        load({ path })
      end)
    end
  end,
}

M.clear = {
  at_once = true,
  run = function(call)
    call.server:request('heatline/clear', {})
  end,
}

M.compare = {
  complete = arguments.files,
  run = function(call)
    local path = #call.words > 0 and arguments.path(table.concat(call.words, ' ')) or nil
    call.server:request('heatline/compare', { path = path }, ui.say_summary)
  end,
}

M['compare choose'] = {
  run = function(call)
    choose_profile(call.server, 'Baseline', function(path)
      call.server:request('heatline/compare', { path = path }, ui.say_summary)
    end)
  end,
}

M['compare off'] = {
  run = function(call)
    call.server:request('heatline/stopComparing', {}, ui.say_summary)
  end,
}

---@param changes table<string, heatline.Item[]>
---@return heatline.Item[]
local function under_headings(changes)
  local items = {}
  for _, part in ipairs({
    { 'Gains', changes.gains },
    { 'Losses', changes.losses },
    { 'Gains by function', changes.functionGains },
    { 'Losses by function', changes.functionLosses },
    { 'Baseline cost with no line today', changes.unmatched },
  }) do
    if #part[2] > 0 then
      table.insert(items, { label = part[1] })
      vim.list_extend(items, part[2])
    end
  end
  return items
end

M.changes = {
  run = function(call)
    lists.show(call.server, {
      title = 'Changes',
      method = 'heatline/changes',
      params = {},
      items = under_headings,
      empty = 'nothing changed by more than sampling noise',
      live = function(status)
        return status.baseline ~= nil
      end,
    })
  end,
}

return M
