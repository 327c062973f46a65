-- Finding the cause in a program with templates, recursion and a library that calls back.
local Project = require('project')
local user = require('user')

local function begin(project)
  project:use('paths_through_one_long_named_file.cpp', 'paths')
  local instances = project:addresses('instance')
  project:record({
    [instances[1] .. ',addsInt'] = 50,
    [instances[#instances] .. ',addsLong'] = 50,
    ['scaleInt,leaves,recurses,recurses,callsWalk'] = 300,
    ['scaleInt,firstScale'] = 150,
    ['scaleInt,secondScale'] = 100,
    ['scaleLong,callsLong'] = 120,
    ['interrupt,scaleLong,callsLong'] = 30,
    ['callback,step,apply,callsLibrary'] = 200,
  })
  user.opens(project.source)
  user.soon(function()
    user.equal(user.shares().scaleInt, 55)
  end)
end

return {
  {
    'the hottest path leads through a recursion, and not into an interrupt',
    function(project)
      begin(project)
      user.goes_to('recurses')
      vim.cmd('Heatline follow')
      user.is_told('recursion')
      user.equal(user.place(), 'leaves')
      vim.cmd('Heatline callers')
      user.contains(user.picks('walk')[1], 'recursion')
      user.goes_to('scaleLong')
      vim.cmd('Heatline follow')
      user.is_told('the path ends here')
      user.equal(user.place(), 'scaleLong')
    end,
  },
  {
    'callers are in your own code, each line with its share, for all instances of a template',
    function(project)
      begin(project)
      local function callers(marker, command, choice)
        user.goes_to(marker)
        vim.cmd(command)
        return table.concat(user.picks(choice), '\n')
      end
      user.contains(callers('callback', 'Heatline callers', 'main'), 'via libraryApply')
      user.sees(user.place, 'callsLibrary')
      callers('scaleInt', 'Heatline callers', '10.0%  main')
      user.sees(user.place, 'secondScale')
      local instances = callers('instance', 'Heatline callers', 'main')
      user.contains(instances, project.markers.addsInt)
      user.contains(instances, project.markers.addsLong)
      user.goes_to('instance')
      vim.cmd('Heatline filter here')
      user.soon(function()
        user.equal({ user.shares().addsInt, user.shares().addsLong }, { 50, 50 })
      end)
      vim.cmd('Heatline filter off')
      user.soon(function()
        user.equal(user.shares().scaleInt, 55)
      end)
      callers('callback', 'Heatline callers everything', 'libraryStep')
    end,
  },
  {
    "a terminal's line is taken whole, also where it is wrapped",
    function(project)
      begin(project)
      local id = Project.run({ 'readelf', '-n', project.binary }):match('Build ID: (%x+)')
      local sanitizer = '    #0 0x7e57ab1e0000 in ?? (/elsewhere/renamed+%s) (BuildId: %s)'
      Project.write('report', table.concat({
        '(anonymous namespace)::Sum<long>::operator+=(long)+0x0c',
        sanitizer:format(project:address('callback'), id),
      }, '\n'))
      vim.cmd('botright 10split | terminal cat report')
      local terminal = vim.api.nvim_get_current_win()
      for _, case in ipairs({ { 'anonymous', 'instance' }, { '0x7e57', 'callback' } }) do
        vim.api.nvim_set_current_win(terminal)
        user.soon(function()
          assert(vim.fn.search(case[1], 'cw') > 0)
        end)
        vim.cmd('Heatline address')
        user.sees(user.place, case[2])
      end
    end,
  },
}
