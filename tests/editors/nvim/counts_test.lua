local Project = require('project')
local user = require('user')

local function notices()
  return user.marks('stale', function(mark)
    return mark.virt_text[1][1]
  end)
end

return {
  {
    'lines end with share and count, and the hottest has the strongest tint',
    function(project)
      user.begins(project)
      user.contains(user.labels().hot, '500')
      user.equal(user.shares(true).crunch, 65)
      user.equal(user.shares(true).prepare, 45)
      user.equal(user.tints().hot, 'HeatlineHeat5Line')
      user.equal(user.tints().main_calls, nil)
      user.contains(user.statusline(), 'cpu-clock')

      user.goes_to('inlines')
      vim.cmd('Heatline hover')
      user.contains(user.reads_window(), 'square')
    end,
  },
  {
    'counts follow an edit, leave a changed line and return on undo',
    function(project)
      user.begins(project)
      user.types('ggO// one<CR>two<Esc>')
      user.goes_to('hot')
      user.types('0f7r9')
      local without_hot = vim.deepcopy(user.usual_shares)
      without_hot.hot = nil
      user.sees(user.shares, without_hot)
      vim.cmd('silent undo')
      user.sees(user.shares, user.usual_shares)

      user.goes_to('hot')
      user.types('dd')
      user.equal(user.shares(), without_hot) -- At once, before the server has heard of it.
      vim.cmd('silent undo')
      user.sees(user.shares, user.usual_shares)

      vim.cmd('edit!')
      user.sees(user.shares, user.usual_shares)
    end,
  },
  {
    'a recording that appears later is shown, and so is the next',
    function(project)
      user.opens(project.source)
      user.soon(function()
        user.equal(require('heatline').status().state, 'empty')
      end)
      user.equal(user.statusline(), '')
      project:record()
      user.sees(user.shares, user.usual_shares)
      project:record({ hot = 20, warm = 80 })
      user.sees(user.shares, { hot = 20, warm = 80 })
    end,
  },
  {
    'the switches change the labels',
    function(project)
      user.begins(project)
      user.types('<Plug>(heatline-metric)')
      user.sees(user.shares, { hot = 50, warm = 25, square = 15, inlines = 15 })
      vim.cmd('Heatline metric self')
      user.sees(user.shares, { hot = 50, warm = 25, square = 15 })
      vim.cmd('Heatline threshold 20')
      user.sees(user.shares, { hot = 50, warm = 25 })
      vim.cmd('Heatline relative')
      user.soon(function()
        assert(math.abs(user.shares().hot - 100 * 500 / 650) < 0.6)
      end)
      vim.cmd('Heatline relative profile')
      vim.cmd('Heatline toggle')
      user.sees(user.labels, {})
      user.equal(user.labels(true), {})
      user.is_told('hidden')
      vim.cmd('Heatline toggle')
      user.sees(user.shares, { hot = 50, warm = 25 })
    end,
  },
  {
    'options reach the server, at the start and later',
    function(project)
      project:record()
      user.configure({ settings = { minPercent = 48, sourceMap = {} }, tint = false })
      user.opens(project.source)
      user.sees(user.shares, { hot = 50, main_calls = 55 })
      user.equal(user.tints(), {})
      user.configure({ settings = { minPercent = 52 } })
      user.sees(user.shares, { main_calls = 55 })
    end,
  },
  {
    'profiles are loaded, chosen, summed and cleared',
    function(project)
      user.begins(project)
      project:record({ warm = 1000 }, 'other run.data')
      user.equal(vim.fn.getcompletion('Heatline load oth', 'cmdline'), { [[other\ run.data]] })
      vim.cmd([[Heatline load other\ run.data]])
      user.sees(user.shares, { warm = 100 })
      vim.cmd([[Heatline load other\ run.data perf.data]])
      user.soon(function()
        user.equal(user.shares().hot, 25)
      end)
      vim.cmd('Heatline clear')
      user.sees(user.labels, {})
      vim.cmd('Heatline load')
      user.picks('perf.data')
      user.sees(user.shares, user.usual_shares)

      user.equal(vim.fn.getcompletion('Heatline event ', 'cmdline'), { 'cpu-clock' })
      vim.cmd('Heatline event')
      user.contains(user.picks('cpu-clock')[1], '1000 samples')
      vim.cmd('Heatline event no-such-event')
      user.is_told('no-such-event')
    end,
  },
  {
    'a file that is no profile is refused once, and the counts stay',
    function(project)
      user.begins(project)
      vim.cmd('Heatline load program')
      user.is_told('not a profile')
      vim.cmd('Heatline hover')
      user.is_told('no samples')
      user.equal(user.shares(), user.usual_shares)
    end,
  },
  {
    'counts are where they were after an edit, a save and a restart',
    function(project)
      user.begins(project)
      user.goes_to('start')
      user.types('Orounds /= 2;<Esc>:write<CR>')
      user.reset()
      user.opens(project.source)
      user.sees(user.shares, user.usual_shares)
    end,
  },
  {
    'a function changed unseen loses only its own counts, and says why',
    function(project)
      project:record()
      local changed = Project.read(project.source):gsub('    int sum', '    rounds /= 2;\n%0')
      Project.write(project.source, changed)
      user.opens(project.source)
      user.soon(function()
        user.contains(user.labels(true).crunch, 'changed since the build')
      end)
      user.equal(user.shares().hot, nil)
      user.equal(user.shares().warm, user.usual_shares.warm)
      user.equal(notices(), {})
    end,
  },
  {
    'a file changed unseen says so, and shows its counts only on request',
    function(project)
      project:record({ hot = 100 })
      Project.write(project.source, (Project.read(project.source):gsub('i %% 7', 'rounds - i')))
      user.opens(project.source)
      user.soon(function()
        user.contains(notices()[vim.fn.getline(1)], 'stale')
      end)
      user.equal(user.labels(), {})
      user.contains(user.statusline(), 'stale')
      vim.cmd('Heatline problems')
      user.contains(user.reads_window(), 'This file is stale')
      vim.cmd('Heatline stale')
      user.soon(function()
        user.equal(user.shares().hot, 100)
      end)
      user.equal(user.tints(), {})
    end,
  },
  {
    'a missing binary is named by the status, the explanation and the health check',
    function(project)
      project:record()
      os.remove(project.binary)
      user.opens(project.source)
      local problem = user.soon(function()
        return (assert(require('heatline').status().problems[1]))
      end)
      user.contains(problem.cause, 'program')
      vim.cmd('Heatline')
      local status = user.reads_window()
      user.contains(status, problem.cause)
      user.contains(status, problem.remedy)
      vim.cmd('Heatline explain')
      user.contains(user.reads_window(), project.binary)
      vim.cmd('silent checkhealth heatline')
      user.soon(function()
        user.contains(user.text(), vim.env.HEATLINE)
        user.contains(user.text(), problem.cause)
      end)
      vim.cmd('tabclose')
    end,
  },
}
