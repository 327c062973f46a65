local user = require('user')

return {
  {
    'after an edit and a rebuild, lines are better, worse or the same',
    function(project)
      project:record({ hot = 2000, warm = 500, start = 500 })
      user.opens(project.source)
      user.soon(function()
        assert(user.labels().hot)
      end)
      user.types('ggO// a new first line<Esc>')
      vim.cmd('silent write')
      project:build()
      project:record({ hot = 500, warm = 1000, start = 500 })
      user.sees(user.shares, { hot = 25, warm = 50, start = 25 })

      vim.cmd('Heatline compare')
      user.sees(user.tints, { hot = 'HeatlineBetterLine', warm = 'HeatlineWorseLine' })
      user.contains(user.labels().hot, '1.5')
      vim.cmd('Heatline changes')
      user.sees(user.quickfix, { 'hot', 'warm', 'crunch', 'prepare' })
      vim.cmd('cclose')

      vim.cmd('Heatline compare off')
      user.sees(user.shares, { hot = 25, warm = 50, start = 25 })
      user.sees(user.quickfix, {})
    end,
  },
  {
    'a baseline is named or chosen, and compared by weight or by share',
    function(project)
      project:record({ hot = 1000, warm = 1000 }, 'before.data')
      project:record({ hot = 200, warm = 1000 })
      user.opens(project.source)
      vim.cmd('Heatline compare before.data')
      user.sees(user.tints, { hot = 'HeatlineBetterLine' })
      local said = user.is_told('against before.data')
      assert(vim.fn.strdisplaywidth(said) <= vim.v.echospace, said)
      vim.cmd('Heatline compare by share')
      user.sees(user.tints, { hot = 'HeatlineBetterLine', warm = 'HeatlineWorseLine' })

      project:record({ hot = 10, warm = 4000 }, 'best.data')
      vim.cmd('Heatline compare by weight')
      vim.cmd('Heatline compare choose')
      user.picks('Another file')
      user.is_asked().answer('best.data')
      user.sees(user.tints, { hot = 'HeatlineWorseLine', warm = 'HeatlineBetterLine' })
    end,
  },
  {
    'filters narrow by thread, function and time',
    function(project)
      local function hot_and_warm()
        return { hot = user.shares().hot, warm = user.shares().warm }
      end
      project:record({ ['11@hot'] = 300, ['11@warm'] = 100, ['12@hot'] = 100, ['12@warm'] = 500 })
      user.opens(project.source)
      user.sees(hot_and_warm, { hot = 40, warm = 60 })

      vim.cmd('Heatline filter tid=11')
      user.sees(hot_and_warm, { hot = 75, warm = 25 })
      user.contains(user.statusline(), '11')
      user.goes_to('hot')
      vim.cmd('Heatline filter here')
      user.sees(hot_and_warm, { hot = 100 })
      user.contains(user.labels().hot, '300')
      vim.cmd('Heatline filter')
      user.picks('thread 12')
      user.soon(function()
        user.contains(user.labels().hot:gsub('^%S+', ''), '100')
      end)
      vim.cmd('Heatline filter off')
      user.sees(hot_and_warm, { hot = 40, warm = 60 })

      vim.cmd('Heatline filter')
      user.picks('time range')
      user.is_asked().answer('100-200')
      user.sees(user.labels, {})
      -- The samples are a millisecond apart, and the last 500 are those of 12@warm.
      vim.cmd('Heatline filter from=0.4995 to=')
      user.sees(hot_and_warm, { warm = 100 })
      user.contains(user.labels().warm, '500')
      user.contains(user.statusline(), 'from 0.4995 s')
      vim.cmd('Heatline filter from= to=')
      user.sees(hot_and_warm, { hot = 40, warm = 60 })

      vim.cmd('Heatline filter tid=many')
      user.is_told('`tid` takes a number')
      vim.cmd('Heatline filter colour=red')
      user.is_told('`colour=red` is none of')
    end,
  },
}
