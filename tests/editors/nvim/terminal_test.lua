-- Neovim as it is drawn in a terminal. Marks that exist but are not drawn show only here.
local Project = require('project')
local user = require('user')

local here = vim.fs.dirname(debug.getinfo(1, 'S').source:sub(2))

local with_clangd = [[
  vim.o.statusline = "%t %{%v:lua.require'heatline'.statusline()%}"
  vim.o.signcolumn = 'yes'
  vim.lsp.inlay_hint.enable(true)
  vim.api.nvim_create_autocmd('FileType', { pattern = 'cpp', callback = function()
    vim.lsp.start({ name = 'clangd', cmd = { 'clangd-19' }, root_dir = vim.uv.cwd() })
  end })
]]

local function tmux(...)
  return Project.run({ 'tmux', '-u', '-S', vim.env.SCRATCH .. '/tmux', '-f', '/dev/null', ... })
end

local function row(marker, ...)
  for text in vim.gsplit(tmux('capture-pane', '-p', ...), '\n') do
    if text:find(marker, 1, true) then
      return text
    end
  end
  error(('no %s on the screen:\n%s'):format(marker, tmux('capture-pane', '-p')))
end

local function shows(marker, pattern)
  user.soon(function()
    local text = row(marker)
    assert(text:find(pattern), ('%s does not match: %s'):format(pattern, text))
  end)
end

local function type_line(keys)
  tmux('send-keys', '-l', keys .. '\r')
end

local function session(project)
  shows('@main_calls', 'crunch%(rounds: ?seed%);.*55[.0]*%%.*550')
  shows('@hot', '^          sum %+= i %% 7;     // @hot +50[.0]*%%.*500')
  shows('program.cpp', 'cpu%-clock')
  assert(row('@hot', '-e'):find('\27%[48;[25];'), 'the hot line has no background')

  type_line(':1put =\'// new\' | /@hot/s/7/9/')
  shows('@hot', '9;     // @hot$')
  shows('@warm', '25[.0]*%%')
  type_line(':undo')
  shows('@hot', '7;.*50[.0]*%%')

  project:record({ ['hot,main_calls'] = 900, warm = 100 })
  shows('@main_calls', 'crunch%(rounds: ?seed%);.*90[.0]*%%.*900')

  type_line(':Heatline probes')
  shows('@crunch', '^◆ int crunch')
  shows('@hot', '^◇ ')

  type_line(':Heatline address ' .. project:address('square'))
  shows('2: ', 'crunch')
  type_line('2')
  type_line(':echo "at" getline(".")')
  shows('at  ', '@inlines')

  type_line(':Heatline lines')
  shows('│', '^ *90[.0]*%%.*program.cpp')

  type_line(':cclose | set notermguicolors background=light')
  user.soon(function()
    assert(row('@hot', '-e'):find('\27%[48;5;217m'), 'the hot line has no light background')
  end)
end

return {
  {
    "counts stand beside clangd's hints through an edit, a recording, probes and an address",
    function(project)
      project:record()
      Project.write(project.root .. '/clangd.lua', with_clangd)
      Project.write('compile_flags.txt', '-I../include\n')
      tmux('new-session', '-d', '-x', '130', '-y', '45', '-c', project.folder,
        vim.v.progpath, '-n', '-i', 'NONE', '-u', here .. '/config.lua',
        '--cmd', 'luafile ../clangd.lua', 'program.cpp')
      local passed, failure = xpcall(session, debug.traceback, project)
      tmux('kill-server')
      assert(passed, failure)
    end,
  },
}
