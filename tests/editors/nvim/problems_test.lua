-- What the user is told of gaps and failures, and when that ends.
local Project = require('project')
local user = require('user')

local as_user = vim.fs.dirname(vim.env.HEATLINE) .. '/tests/as_refused_user'
local has_namespaces = vim.system({ as_user, 'true' }):wait().code ~= 77

local function statusline_has(text)
  user.soon(function()
    user.contains(user.statusline(), text)
  end)
end

local function has_no_problems()
  user.soon(function()
    vim.cmd('Heatline status')
    user.contains(user.reads_window(), 'No problems.')
  end)
end

local function list_title()
  return vim.fn.getqflist({ title = true }).title
end

return {
  {
    'a gap in system code is a note, and a line counts without its source',
    function(project)
      local stacks = 'crunch %s:12 500\nmemset /nowhere/memset.S:9 500\n[libc.so.6] 250\n'
      Project.write('gaps.folded', stacks:format(project.source))
      user.opens(project.source)
      vim.cmd('Heatline load gaps.folded')
      statusline_has('80.0% on lines')
      has_no_problems()
      vim.cmd('Heatline problems')
      user.contains(user.reads_window(), 'memset.S is not on this machine')
    end,
  },
  {
    'a program without debug information is named at once, and nothing is listed as your code',
    function(project)
      project:record()
      Project.run({ 'strip', '--strip-debug', project.binary })
      user.opens(project.source)
      user.is_told('program has no debug information. Build with -g')
      assert(vim.startswith(user.statusline(), 'no debug information'))
      vim.cmd('Heatline functions')
      user.sees(list_title, 'Hot functions: all code, self')
    end,
  },
  {
    'a rebuilt program is named at once',
    function(project)
      project:record()
      project:build('c++ -O1')
      user.opens(project.source)
      user.contains(user.is_told('is not the build that was recorded'), 'Record again')
      assert(vim.startswith(user.statusline(), 'rebuilt since the recording'))
    end,
  },
  {
    'a failure ends with its cause',
    function(project)
      user.begins(project)
      vim.cmd('Heatline load program')
      user.is_told('not a profile')
      has_no_problems()
      Project.write('perf.data', 'PERFILE2')
      user.is_told('perf.data')
      statusline_has('loading failed')
      os.remove('perf.data')
      has_no_problems()
    end,
  },
  {
    'the event of one profile is not asked of the next',
    function(project)
      user.begins(project)
      vim.cmd('Heatline event cpu-clock')
      Project.write('other.folded', ('crunch %s:12 500\n'):format(project.source))
      vim.cmd('Heatline load other.folded')
      user.sees(user.shares, { hot = 100 })
      has_no_problems()
    end,
  },
  {
    'a label, a list and a hover name their metric, and a tiny share has no backslash',
    function(project)
      project:record({ ['hot,main_calls'] = 5000, ['outside,calls_outside'] = 5000, warm = 1 })
      user.opens(project.source)
      user.soon(function()
        user.equal(user.labels().calls_outside, '50.0% total · 5,000')
      end)
      for marker, text in pairs({ calls_outside = '- 50.0% spent', warm = '- <0.1% total' }) do
        user.goes_to(marker)
        vim.cmd('Heatline hover')
        user.contains(user.reads_window(), text)
      end
      vim.cmd('Heatline lines')
      user.sees(list_title, 'Hot lines: your code, spent')
    end,
  },
  {
    'a filter that passes nothing lists the threads',
    function(project)
      user.begins(project)
      vim.cmd('Heatline filter tid=99')
      user.is_told("No sample passes the filter. The profile's threads are 11, 12.")
    end,
  },
  {
    'an ordinary user whom the kernel refuses gets the command that mends it',
    function(project)
      local server = project.root .. '/refused'
      Project.write_script(server, ('exec \'%s\' \'%s\' "$@"'):format(as_user, vim.env.HEATLINE))
      user.configure({ server = server })
      user.opens(project.source)
      vim.cmd('Heatline record ./program')
      user.is_told('perf_event_paranoid is 3')
      user.picks('Yank')
      user.equal(vim.fn.getreg('"'), 'sudo sysctl kernel.perf_event_paranoid=2')
    end,
    skip = not has_namespaces and 'the kernel forbids user namespaces' or nil,
  },
}
