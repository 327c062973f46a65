-- Shows each thread's activity over time in a floating window, from which the filter is set.
local ui = require('heatline.ui')

---@type table<string, heatline.Command>
local M = {}

local LABEL_WIDTH = 20
local HELP = 'v and <CR>: time range   <CR>: only this thread   x: leave it out   <BS>: all'

---@param timeline heatline.Timeline
---@param filter heatline.Filter
---@param slices integer
---@return heatline.Row[]
local function rows_of(timeline, filter, slices)
  local rows = vim.tbl_map(function(row)
    local label = ui.fit(row.label, LABEL_WIDTH - 1)
    label = label .. (' '):rep(LABEL_WIDTH - vim.fn.strdisplaywidth(label))
    return { label .. row.sparkline .. '  ' .. row.detail }
  end, timeline.rows)
  local axis = ''
  for slice = 0, slices - 1 do
    local time = timeline.seconds * (slice + 0.5) / slices
    axis = axis .. (time >= (filter.from or 0) and time < (filter.to or math.huge) and '━' or '┄')
  end
  local ends = ('%' .. LABEL_WIDTH .. 's%s  %.3g s'):format('0 s ', axis, timeline.seconds)
  return vim.list_extend(rows, { { ends, 'Comment' }, { HELP, 'Comment' } })
end

---@param server heatline.Server
local function open(server)
  local slices = math.max(math.min(vim.o.columns, 116) - LABEL_WIDTH - 34, 10)
  local params = { slices = slices, rows = math.max(math.min(vim.o.lines - 10, 16), 2) }
  server:request('heatline/timeline', params, function(timeline)
    local filter = vim.deepcopy(server.status.view.filter)
    ui.show('Timeline: bars run, dots wait', rows_of(timeline, filter, slices))
    vim.wo[0][0].wrap = false
    vim.cmd('syntax match HeatlineHeat4 /[▁-█]/')
    vim.cmd('normal! ' .. LABEL_WIDTH + 1 .. '|')

    ---@param mode string
    ---@param key string
    ---@param change fun(tid: integer?)
    local function map(mode, key, change)
      vim.keymap.set(mode, key, function()
        change((timeline.rows[vim.fn.line('.')] or {}).tid)
        vim.cmd('normal! \27')
        vim.api.nvim_win_close(0, true)
        local view = { filter = next(filter) and filter or vim.empty_dict() }
        server:request('heatline/setView', view, ui.say_summary)
      end, { buffer = true, nowait = true })
    end
    map('x', '<CR>', function()
      ---@param column integer
      ---@return number
      local function time_at(column)
        local slice = math.min(math.max(column - LABEL_WIDTH, 0), slices)
        return math.floor(timeline.seconds * slice / slices * 1e6) / 1e6
      end
      local one = vim.fn.virtcol('v') --[[@as integer]]
      local other = vim.fn.virtcol('.') --[[@as integer]]
      filter.from, filter.to = time_at(math.min(one, other) - 1), time_at(math.max(one, other))
    end)
    map('n', '<CR>', function(tid)
      filter.tid = tid
    end)
    map('n', 'x', function(tid)
      filter.withoutThreads = vim.list_extend({ tid }, filter.withoutThreads or {})
    end)
    map('n', '<BS>', function()
      filter.from, filter.to, filter.tid, filter.withoutThreads = nil, nil, nil, nil
    end)
  end)
end

M.timeline = {
  run = function(call)
    open(call.server)
  end,
}

return M
