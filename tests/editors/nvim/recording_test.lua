-- From no profile to a recording, with the real perf.
local Project = require('project')
local user = require('user')

local here = vim.fs.dirname(debug.getinfo(1, 'S').source:sub(2))
local may_record = vim.system({ here .. '/../../support/with_perf.sh', 'true' }):wait().code == 0
local may_probe = vim.system({ here .. '/../../support/with_uprobes.sh', 'true' }):wait().code == 0
local not_here = not may_record and 'the kernel forbids recording' or nil

local function begin(project)
  project:use('spin.c', 'build/spin', 'cc -O2 -fno-omit-frame-pointer')
  user.opens(project.source)
end

local function terminal()
  return vim.iter(vim.api.nvim_list_bufs()):rfind(function(buffer)
    return vim.bo[buffer].buftype == 'terminal'
  end)
end

-- Waits until the newest terminal has a text, and its program has ended.
local function ends_with(text)
  user.soon(function()
    user.contains(user.text(assert(terminal())):gsub('\n', ''), text)
    assert(vim.fn.jobwait({ vim.bo[terminal()].channel }, 0)[1] ~= -1, 'it still runs')
  end)
end

local function sees_the_loop()
  user.soon(function()
    assert(user.shares().spin > 80 and user.shares().callsSpin > 80)
  end)
end

return {
  {
    'an address is found with no profile',
    function(project)
      begin(project)
      vim.cmd(('Heatline address ./build/spin(+%s)'):format(project:call_of('middle')))
      user.sees(user.place, 'callsMiddle')
    end,
  },
  {
    'an empty list offers to record, a shell line is run again, and a typo replaces nothing',
    function(project)
      begin(project)
      vim.cmd('Heatline lines')
      user.picks('Record')
      local line = "cd build && echo 'it ran' >>runs; ROUNDS=200000000 ./spin"
      user.is_asked().answer(line)
      sees_the_loop()
      ends_with(project.markers.spin)

      local first = Project.read('perf.data')
      user.types('<Plug>(heatline-record-again)')
      user.soon(function()
        assert(Project.read('perf.data.old') == first)
      end)
      ends_with(project.markers.spin)
      user.equal(Project.read('build/runs'), 'it ran\nit ran\n')
      user.equal(#vim.api.nvim_list_wins(), 2)

      local second = Project.read('perf.data')
      vim.cmd('Heatline record')
      local prompt = user.is_asked()
      user.equal(prompt.default, line)
      prompt.answer('cd build && ./spni')
      ends_with('spni')
      assert(Project.read('perf.data') == second and Project.read('perf.data.old') == first)
      sees_the_loop()
    end,
    skip = not_here,
  },
  {
    'runs and values are counted beside the profile',
    function(project)
      begin(project)
      vim.cmd('Heatline record ROUNDS=200000000 build/spin')
      sees_the_loop()
      ends_with(project.markers.spin)
      user.goes_to('callsSpin')
      vim.cmd('Heatline runs line ROUNDS=77 build/spin')
      user.soon(function()
        user.contains(user.labels().callsSpin, 'rounds 77')
      end)
      sees_the_loop()
      ends_with('perf.data.runs')
      os.remove('perf.data.runs')
    end,
    skip = not may_probe and 'the kernel forbids probes' or nil,
  },
  {
    'one recording runs at a time, and one that CTRL-C ends is kept',
    function(project)
      begin(project)
      vim.cmd('Heatline record ROUNDS=200000000 build/spin; echo sleeping; sleep 600')
      user.soon(function()
        assert(user.text(assert(terminal())):find('%f[^\n%z]sleeping\n'))
      end)
      vim.cmd('Heatline record again')
      user.is_told('a recording is still running')
      vim.cmd('wincmd j')
      user.types('<C-C>')
      vim.cmd('wincmd k')
      sees_the_loop()
    end,
    skip = not_here,
  },
}
