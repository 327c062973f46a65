-- Draws what the server publishes. Counts and heat are at line ends and behind the text, so they
-- never move it.
--
-- These are our own extmarks and not inlay hints, because Neovim draws only one server's hints on
-- a line when their answers race.
local config = require('heatline.config')

local M = {}

local counts = vim.api.nvim_create_namespace('heatline.counts')
local probes = vim.api.nvim_create_namespace('heatline.probes')
local notices = vim.api.nvim_create_namespace('heatline.stale')

-- Diagnostics have a higher priority, so they keep the sign column.
local PROBE_PRIORITY = 5

---@type table<integer, string>
local stale_reasons = {}

---Puts an extmark over a whole line. If the line is deleted, the mark disappears at once instead of
---moving to the next line until the server publishes again.
---@param buffer integer
---@param namespace integer
---@param line integer
---@param look vim.api.keyset.set_extmark
local function mark(buffer, namespace, line, look)
  local text = vim.api.nvim_buf_get_lines(buffer, line, line + 1, false)[1]
  if text then
    look.end_col = #text
    look.invalidate = true
    look.undo_restore = false
    vim.api.nvim_buf_set_extmark(buffer, namespace, line, 0, look)
  end
end

---@param label string
---@param group string
---@return vim.api.keyset.set_extmark
local function at_line_end(label, group)
  return { virt_text = { { '  ' .. label, group } }, virt_text_pos = 'eol', hl_mode = 'combine' }
end

---Returns a line's highlight group. In a comparison, colour shows the change instead of heat.
---@param line heatline.Line
---@param comparing boolean?
---@return string?
local function style(line, comparing)
  if comparing then
    return ({ better = 'HeatlineBetter', worse = 'HeatlineWorse' })[line.change]
  end
  return line.heat > 0 and 'HeatlineHeat' .. line.heat or nil
end

---Keeps the notice of a stale file on the top line of each window that shows it.
---@param buffer integer
local function place_notice(buffer)
  vim.api.nvim_buf_clear_namespace(buffer, notices, 0, -1)
  if not stale_reasons[buffer] then
    return
  end
  local tops = {}
  for _, window in ipairs(vim.fn.win_findbuf(buffer)) do
    tops[vim.fn.line('w0', window) - 1] = true
  end
  for top in pairs(tops) do
    mark(buffer, notices, top, at_line_end('stale: ' .. stale_reasons[buffer], 'HeatlineStale'))
  end
end

---@param buffer integer
---@param annotations heatline.Annotations
function M.draw_counts(buffer, annotations)
  vim.api.nvim_buf_clear_namespace(buffer, counts, 0, -1)
  local tint = config.get().tint
  for _, line in ipairs(annotations.lines) do
    local group = not line.stale and style(line, annotations.comparing) or nil
    local look = at_line_end(line.label, group or 'HeatlineHeat0')
    look.line_hl_group = tint and group and group .. 'Line' or nil
    mark(buffer, counts, line.line, look)
  end
  for _, total in ipairs(annotations.functions) do
    local group = total.staleReason and 'HeatlineStale' or 'HeatlineFunction'
    mark(buffer, counts, total.line, at_line_end(total.label, group))
  end
  for _, loop in ipairs(annotations.loops) do
    mark(buffer, counts, loop.line, at_line_end(loop.label, 'HeatlineFunction'))
  end
  stale_reasons[buffer] = annotations.stale and annotations.staleReason or nil
  place_notice(buffer)
end

---@param buffer integer
---@param published heatline.Probes
function M.draw_probes(buffer, published)
  vim.api.nvim_buf_clear_namespace(buffer, probes, 0, -1)
  local options = config.get()
  for _, line in ipairs(published.lines) do
    local is_entry = vim.iter(line.sites):any(function(site)
      return site.kind == 'entry'
    end)
    mark(buffer, probes, line.line, {
      sign_text = is_entry and options.entry_sign or options.probe_sign,
      sign_hl_group = is_entry and 'HeatlineProbeEntry' or 'HeatlineProbe',
      priority = PROBE_PRIORITY,
    })
  end
end

---@param buffer integer
function M.clear(buffer)
  stale_reasons[buffer] = nil
  if vim.api.nvim_buf_is_valid(buffer) then
    for _, namespace in ipairs({ counts, probes, notices }) do
      vim.api.nvim_buf_clear_namespace(buffer, namespace, 0, -1)
    end
  end
end

---@param buffer integer
---@return string?
function M.stale_reason(buffer)
  return stale_reasons[buffer]
end

require('heatline.highlights').install()

local group = vim.api.nvim_create_augroup('heatline.marks', {})

vim.api.nvim_create_autocmd({ 'WinScrolled', 'BufWinEnter' }, {
  group = group,
  desc = 'Keep stale notices in sight',
  callback = function()
    for buffer in pairs(stale_reasons) do
      place_notice(buffer)
    end
  end,
})

vim.api.nvim_create_autocmd({ 'BufUnload', 'BufReadPre' }, {
  group = group,
  desc = 'Extmarks outlive a reload, and would stand on other text',
  callback = function(event)
    M.clear(event.buf)
  end,
})

return M
