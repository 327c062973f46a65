-- The status window: what is shown, and what is missing and why.
local marks = require('heatline.marks')
local ui = require('heatline.ui')

---@type table<string, heatline.Command>
local M = {}

local groups = { error = 'DiagnosticError', warning = 'DiagnosticWarn', note = 'DiagnosticInfo' }

---@param status heatline.Status
---@param with_notes boolean
---@return heatline.Row[]
local function problem_rows(status, with_notes)
  local rows = {}
  local stale = marks.stale_reason(vim.api.nvim_get_current_buf())
  if stale then
    table.insert(rows, { 'This file is stale: ' .. stale, 'DiagnosticWarn' })
    table.insert(rows, { '  `:Heatline stale` shows its counts at their recorded line numbers.' })
  end
  local shown = vim.tbl_filter(function(problem)
    return with_notes or problem.severity ~= 'note'
  end, status.problems)
  for _, problem in ipairs(shown) do
    local share = (problem.share or 0) > 0 and (' (%.1f%%)'):format(problem.share * 100) or ''
    table.insert(rows, { problem.cause .. share, groups[problem.severity] })
    if problem.remedy ~= '' then
      table.insert(rows, { '  ' .. problem.remedy })
    end
  end
  if #rows == 0 then
    table.insert(rows, { 'No problems.', 'DiagnosticOk' })
  end
  if #shown < #status.problems then
    table.insert(rows, { '`:Heatline problems` has notes on code without lines.', 'Comment' })
  end
  return rows
end

---@param call heatline.Call
---@return heatline.Row[]
local function status_rows(call)
  local status, view = call.status, call.status.view
  local rows = { { status.summary, 'Title' }, { '' } }

  ---@param name string
  ---@param value string?
  local function add(name, value)
    if value then
      table.insert(rows, { ('%-10s %s'):format(name, value) })
    end
  end

  add('Workspace', table.concat(call.server.folders, ', '))
  add('Profile', status.profile or 'none; `:Heatline record` makes one, `:Heatline load` opens one')
  add('Baseline', status.baseline)
  for index, event in ipairs(status.events) do
    local shown = #status.events > 1 and event.name == view.event and ' (shown)' or ''
    local text = ('%s, %d samples%s'):format(event.name, event.samples, shown)
    add(index == 1 and 'Events' or '', text)
  end
  local metric = view.metric == 'withInlined' and 'with inlined' or view.metric
  local labels = ('%s, share of the %s, from %g%%'):format(metric, view.relativeTo, view.minPercent)
  add('Labels', view.enabled and labels or 'hidden; `:Heatline toggle` shows them')
  table.insert(rows, { '' })
  return vim.list_extend(rows, problem_rows(status, false))
end

M.status = {
  at_once = true,
  run = function(call)
    ui.show('heatline', status_rows(call))
  end,
}

M.problems = {
  at_once = true,
  run = function(call)
    ui.show('heatline: problems', problem_rows(call.status, true))
  end,
}

return M
