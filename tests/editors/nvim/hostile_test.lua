-- Each name here would make a file called `ran` if Vim or a shell took it for more than text.
local Project = require('project')
local user = require('user')

local expression = "%{mkdir('ran')}"
local name = '$(touch ran)`touch ran`|!touch ran;' .. expression

local function nothing_ran()
  user.equal(vim.fn.getftype('ran'), '')
end

-- No compiler takes such a name, so a placeholder of the same length is replaced in the binary.
local function rename_prepare(project, new_name)
  local placeholder = ('x'):rep(#new_name)
  Project.write(project.source, (Project.read(project.source):gsub(' prepare', ' ' .. placeholder)))
  project:build()
  local parts = vim.split(Project.read(project.binary), placeholder, { plain = true })
  Project.write(project.binary, table.concat(parts, new_name))
end

return {
  {
    'the name of a function stays text in lists, pickers and the status line',
    function(project)
      rename_prepare(project, name .. '\27[31m\255')
      user.begins(project)

      vim.cmd('Heatline functions')
      user.soon(function()
        user.contains(user.text(), name)
      end)
      assert(not user.text():find('[\27\255]'))
      vim.cmd('cclose')

      user.goes_to('hot')
      vim.cmd('Heatline callers')
      user.picks(name)
      user.equal(user.place(), 'prepare_calls')

      vim.cmd('Heatline filter here')
      user.soon(function()
        user.contains(user.statusline(), expression)
      end)
      vim.cmd('Heatline status')
      user.contains(user.reads_window(), expression)
      nothing_ran()
    end,
  },
  {
    'the names of files stay text when they are completed, loaded and opened',
    function(project)
      local hostile = project.folder .. '/' .. name .. '.cpp'
      assert(os.rename(project.source, hostile))
      project.source = hostile
      project:build()
      project:record({ hot = 10 }, name .. '.data')

      local typed = vim.fn.getcompletion('Heatline load $(', 'cmdline')[2]
      user.equal(vim.fn.getcompletion('Heatline load ' .. typed, 'cmdline'), { typed })
      vim.cmd('Heatline load ' .. typed)
      user.is_told('loaded ' .. name)
      vim.cmd('Heatline next')
      user.sees(user.place, 'hot')
      user.equal(vim.api.nvim_buf_get_name(0), hostile)
      user.sees(user.shares, { hot = 100 })

      vim.cmd('Heatline probes list')
      user.soon(function()
        user.equal(user.quickfix()[1], 'crunch')
      end)
      user.contains(user.text(), name)
      vim.cmd('cfirst')
      user.equal(user.place(), 'crunch')
      nothing_ran()
    end,
  },
}
