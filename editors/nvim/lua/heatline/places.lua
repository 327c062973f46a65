-- Reads the cursor position, and jumps to locations that the server returns.
local servers = require('heatline.servers')
local ui = require('heatline.ui')

local M = {}

---The cursor as the server's `Position`, if it is in one of the server's documents.
---@param server heatline.Server
---@return lsp.TextDocumentPositionParams?
function M.cursor(server)
  local buffer = vim.api.nvim_get_current_buf()
  if not server:has(buffer) then
    return nil
  end
  return {
    textDocument = { uri = vim.uri_from_bufnr(buffer) },
    position = { line = vim.fn.line('.') - 1, character = 0 },
  }
end

---Like cursor(), but warns the user if the cursor is not in one of the server's documents.
---@param server heatline.Server
---@return lsp.TextDocumentPositionParams?
function M.need_cursor(server)
  local cursor = M.cursor(server)
  if not cursor then
    ui.warn('put the cursor in a source file first')
  end
  return cursor
end

---Returns a command's target: the function named in its arguments, or else the cursor.
---@param call heatline.Call
---@return table?
function M.subject(call)
  return call.text ~= '' and { ['function'] = call.text } or M.need_cursor(call.server)
end

---Moves to a window that can show a file, skipping terminals, lists and floating windows.
local function enter_file_window()
  local windows = { vim.api.nvim_get_current_win(), vim.fn.win_getid(vim.fn.winnr('#')) }
  for _, window in ipairs(vim.list_extend(windows, vim.api.nvim_tabpage_list_wins(0))) do
    local usable = window ~= 0
      and vim.fn.win_gettype(window) == ''
      and vim.bo[vim.api.nvim_win_get_buf(window)].buftype == ''
      and not vim.wo[window].winfixbuf
    if usable then
      vim.api.nvim_set_current_win(window)
      return
    end
  end
  vim.cmd.split()
end

---@param server heatline.Server
---@param item heatline.Item
function M.go(server, item)
  if not item.uri then
    ui.warn('no source here for ' .. vim.trim(item.label))
    return
  end
  enter_file_window()
  vim.cmd("normal! m'")
  local buffer = servers.invite(server, item.uri)
  vim.bo[buffer].buflisted = true
  if buffer ~= vim.api.nvim_get_current_buf() then
    vim.cmd('keepjumps hide buffer ' .. buffer)
  end
  if item.line then
    vim.fn.cursor(item.line + 1, 1)
    vim.cmd('normal! ^zv')
  else
    ui.warn('that line has changed since the build')
  end
end

return M
