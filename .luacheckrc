std = 'luajit'
max_line_length = 100
include_files = { 'editors/nvim/**/*.lua', 'tests/editors/nvim/*.lua' }
read_globals = {
  vim = {
    other_fields = true,
    fields = {
      bo = { read_only = false, other_fields = true },
      env = { read_only = false, other_fields = true },
      g = { read_only = false, other_fields = true },
      o = { read_only = false, other_fields = true },
      wo = { read_only = false, other_fields = true },
    },
  },
}

-- The tests replace vim.notify and vim.ui to hear messages and answer prompts.
files['tests/editors/nvim'] = { globals = { 'vim' } }
