local user = require('user')

local function signs()
  return user.marks('probes', function(mark)
    return vim.trim(mark.sign_text)
  end)
end

local function yanked()
  return vim.fn.getreg('"')
end

return {
  {
    'hot lines rank own code, and follow a new recording',
    function(project)
      user.begins(project)
      vim.cmd('Heatline lines')
      user.sees(user.quickfix, { 'hot', 'warm', 'square', 'calls_outside' })
      user.equal(vim.bo.filetype, 'qf')
      assert(vim.fn.getline(1):find('^%s*50.*program%.cpp'), vim.fn.getline(1))
      user.types('j<CR>')
      user.equal(user.place(), 'warm')

      project:record({ warm = 70, hot = 30 })
      user.sees(user.quickfix, { 'warm', 'hot' })
      vim.cmd('Heatline clear')
      user.sees(user.quickfix, {})
    end,
  },
  {
    'a system header opened from the list of everything has counts from the same server',
    function(project)
      user.begins(project)
      vim.cmd('Heatline lines everything')
      user.sees(user.quickfix, { 'hot', 'warm', 'square', 'outside' })
      vim.cmd('clast')
      user.equal(vim.bo.filetype, '')
      user.sees(user.shares, { outside = 10 })
      user.equal(#user.clients(), 1)
    end,
  },
  {
    'hot functions go to the quickfix list or to a picker',
    function(project)
      user.begins(project)
      vim.cmd('Heatline functions')
      user.soon(function()
        user.equal(vim.list_slice(user.quickfix(), 1, 2), { 'crunch', 'prepare' })
      end)
      user.configure({ lists = 'select' })
      vim.cmd('Heatline functions')
      user.picks('prepare')
      user.equal(user.place(), 'prepare')
    end,
  },
  {
    'next and previous go by rank, and CTRL-O goes back',
    function(project)
      user.begins(project)
      for _, step in ipairs({ { 'next', 'hot' }, { 'next', 'warm' }, { 'prev', 'hot' } }) do
        user.types(('<Plug>(heatline-%s)'):format(step[1]))
        user.sees(user.place, step[2])
      end
      user.types('<C-O>')
      user.equal(user.place(), 'warm')
    end,
  },
  {
    'callers and callees are offered by cost, and the hottest path is followed',
    function(project)
      user.begins(project)
      user.goes_to('hot')
      vim.cmd('Heatline callers')
      local rows = user.picks('prepare')
      user.equal(#rows, 2)
      assert(rows[1]:find('40.*main'), rows[1])
      user.equal(user.place(), 'prepare_calls')
      assert(not rows[1]:find('inlined'), rows[1])
      vim.cmd('Heatline callees crunch')
      user.contains(user.picks('square')[1], 'inlined')

      vim.cmd('Heatline callees prepare')
      user.picks('scramble')
      user.equal(vim.api.nvim_buf_get_name(0), project.header)
      user.sees(user.shares, { outside = 10 })

      user.opens(project.source)
      user.goes_to('main_calls')
      vim.cmd('Heatline follow')
      user.sees(user.place, 'hot')
      vim.cmd('Heatline follow')
      user.is_told('the path ends here')
    end,
  },
  {
    'an address comes from an argument, a prompt or the cursor',
    function(project)
      user.begins(project)
      vim.cmd('Heatline address ' .. project:address('warm'))
      user.sees(user.place, 'warm')

      user.goes_to('comment')
      vim.cmd('Heatline address binary=program')
      user.is_asked().answer(project:address('hot'))
      user.sees(user.place, 'hot')

      vim.cmd('new | setlocal buftype=nofile')
      vim.fn.setline(1, ('crashed at [%s], sorry'):format(project:address('square')))
      user.types('f[<Plug>(heatline-address)')
      local frames = user.picks('crunch')
      user.equal(#frames, 2)
      user.contains(frames[1], 'square')
      user.equal(user.place(), 'inlines')

      vim.cmd('Heatline address 0x10')
      user.is_told('0x10')
    end,
  },
  {
    'probes are marked, listed and yanked without a profile',
    function(project)
      user.opens(project.source)
      vim.cmd('Heatline probes')
      user.soon(function()
        user.equal({ signs().crunch, signs().hot, signs().comment }, { '◆', '◇' })
      end)
      vim.cmd('Heatline probes off')
      user.sees(signs, {})

      user.goes_to('warm')
      vim.cmd('Heatline probes list')
      user.sees(user.quickfix, { 'prepare', 'warm', 'prepare_calls', 'calls_outside', '}' })
      vim.cmd('cclose')

      user.goes_to('hot')
      vim.cmd('Heatline probes yank bpftrace')
      user.is_told('yanked')
      user.contains(yanked(), 'bpftrace')
      vim.cmd('Heatline probes yank')
      user.picks('perf')
      -- The project's path has a blank, which perf cannot name, so it gets the kernel's own line.
      user.contains(yanked(), 'uprobe_events')
      local command = yanked()

      vim.fn.setreg('"', '')
      vim.lsp.buf.code_action()
      user.picks('perf')
      user.sees(yanked, command)

      user.goes_to('comment')
      vim.cmd('Heatline probes yank')
      user.is_told('takes no probe')
    end,
  },
}
