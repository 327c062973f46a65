-- This file runs at start-up, so it loads no module until a source file or command needs one.
if vim.g.loaded_heatline then
  return
end
vim.g.loaded_heatline = true

if vim.fn.has('nvim-0.10') == 0 then
  vim.notify('heatline: Neovim 0.10 or later is needed', vim.log.levels.WARN)
  return
end

vim.api.nvim_create_user_command('Heatline', function(call)
  require('heatline.commands').run(call.args)
end, {
  nargs = '*',
  desc = 'CPU profile on source lines',
  complete = function(lead, line, cursor)
    return require('heatline.commands').complete(lead, line:sub(1, cursor))
  end,
})

for _, command in ipairs({
  'address',
  'asm',
  'callees',
  'callers',
  'callers everything',
  'changes',
  'compare',
  'compare off',
  'event',
  'filter',
  'filter here',
  'filter off',
  'filter out',
  'follow',
  'functions',
  'functions everything',
  'hover',
  'lines',
  'lines everything',
  'load',
  'loops',
  'metric',
  'next',
  'prev',
  'probes',
  'probes list',
  'probes yank',
  'record',
  'record again',
  'relative',
  'status',
  'timeline',
  'toggle',
}) do
  local plug = ('<Plug>(heatline-%s)'):format((command:gsub(' ', '-')))
  vim.keymap.set('n', plug, ('<Cmd>Heatline %s<CR>'):format(command))
end

---@param buffer integer
local function consider(buffer)
  local config = require('heatline.config').get()
  if vim.list_contains(config.filetypes, vim.bo[buffer].filetype) then
    require('heatline.servers').adopt(buffer)
  end
end

vim.api.nvim_create_autocmd('FileType', {
  group = vim.api.nvim_create_augroup('heatline', {}),
  desc = 'Show the profile in source files',
  callback = function(event)
    consider(event.buf)
  end,
})

-- A plugin manager may load this file after buffers are open. Defer until it has called setup().
if vim.v.vim_did_enter == 1 then
  vim.schedule(function()
    for _, buffer in ipairs(vim.api.nvim_list_bufs()) do
      consider(buffer)
    end
  end)
end
