-- The whole configuration of the user in these tests. There is no setup() call.
local here = vim.fs.dirname(debug.getinfo(1, 'S').source:sub(2))
vim.opt.runtimepath:prepend(vim.fs.normalize(here .. '/../../../editors/nvim'))
vim.g.heatline = { server = vim.env.HEATLINE }

vim.o.showmode = false

-- The tests must leave the real clipboard alone.
vim.g.loaded_clipboard_provider = 1
