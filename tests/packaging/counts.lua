-- Fails unless the example's division comes to show a percentage.
local row = vim.fn.search([[\V(index + size) % size]]) - 1
local function counted()
  local marks = vim.api.nvim_buf_get_extmarks(0, -1, { row, 0 }, { row, -1 }, { details = true })
  return vim.inspect(marks):find('%d%%') ~= nil
end
if not vim.wait(30000, counted) then
  print('no count appeared')
  vim.cmd.cquit()
end
vim.cmd.quit()
