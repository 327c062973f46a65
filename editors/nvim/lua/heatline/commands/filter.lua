-- Narrows the profile to a process, thread, command, time range or function.
local places = require('heatline.places')
local ui = require('heatline.ui')

---@type table<string, heatline.Command>
local M = {}

local numeric = { pid = true, tid = true, from = true, to = true }
local fields = { 'command', 'from', 'function', 'pid', 'tid', 'to' }

---@param call heatline.Call
---@param filter heatline.Filter
local function apply(call, filter)
  local params = { filter = next(filter) and filter or vim.empty_dict() }
  call.server:request('heatline/setView', params, ui.say_summary)
end

---Changes the fields that words such as `tid=12` name; `tid=` removes one.
---@param call heatline.Call
---@param words string[]
local function amend(call, words)
  local filter = vim.deepcopy(call.status.view.filter)
  for _, word in ipairs(words) do
    local field, value = word:match('^(%a+)=(.*)$')
    if not vim.list_contains(fields, field) then
      ui.fail(('`%s` is none of %s='):format(word, table.concat(fields, '=, ')))
      return
    elseif value == '' then
      filter[field] = nil
    elseif not numeric[field] then
      filter[field] = value
    elseif value:match('^%d*%.?%d+$') then
      filter[field] = tonumber(value)
    else
      ui.fail(('`%s` takes a number'):format(field))
      return
    end
  end
  apply(call, filter)
end

---@param call heatline.Call
local function through_here(call)
  local cursor = places.need_cursor(call.server)
  if not cursor then
    return
  end
  call.server:request('heatline/callers', cursor, function(result)
    if result['function'] then
      amend(call, { 'function=' .. result['function'] })
    else
      ui.warn('there is no sampled function here')
    end
  end)
end

---@param call heatline.Call
local function leave_out_here(call)
  local cursor = places.need_cursor(call.server)
  if not cursor then
    return
  end
  call.server:request('heatline/callers', cursor, function(result)
    local filter = vim.deepcopy(call.status.view.filter)
    filter.without = vim.list_extend({ result.lineKey or result['function'] }, filter.without or {})
    apply(call, filter)
  end)
end

---@param call heatline.Call
local function ask_time_range(call)
  ui.ask({ prompt = 'Seconds since the first sample (FROM-TO): ' }, function(text)
    local from, to = text:match('^(.-)%s*%-%s*(.*)$')
    amend(call, { 'from=' .. (from or text), 'to=' .. (to or '') })
  end)
end

---@param call heatline.Call
local function remove(call)
  apply(call, {})
end

---@param call heatline.Call
local function pick(call)
  call.server:request('heatline/filters', {}, function(result)
    local choices = vim.list_extend({
      { label = 'All samples', run = remove },
      { label = 'Only stacks through this function', run = through_here },
      { label = 'A time range…', run = ask_time_range },
    }, result.items)
    ui.choose('Filter', choices, function(choice)
      if choice.run then
        return choice.run(call)
      end
      local kept = vim.deepcopy(call.status.view.filter)
      kept.pid, kept.tid, kept.command = nil, nil, nil
      apply(call, vim.tbl_extend('force', kept, choice.filter))
    end)
  end)
end

M.filter = {
  complete = function()
    return vim.tbl_map(function(field)
      return field .. '='
    end, fields)
  end,
  run = function(call)
    if #call.words > 0 then
      amend(call, call.words)
    else
      pick(call)
    end
  end,
}
M['filter here'] = { run = through_here }
M['filter out'] = { run = leave_out_here }
M['filter off'] = { run = remove }

return M
