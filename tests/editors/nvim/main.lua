-- Runs the tests of one area, each in a new project with a new server.
local Project = require('project')
local user = require('user')

local area = arg[1]
local failed = false

for _, test in ipairs(require(area .. '_test')) do
  local name, body = test[1], test[2]
  if test.skip then
    io.stdout:write(('skip   %s: %s (%s)\n'):format(area, name, test.skip))
  elseif name:find(vim.env.ONLY or '', 1, true) then
    user.reset()
    local passed, failure = xpcall(function()
      body(Project.new())
      user.expect_no_errors()
    end, debug.traceback)
    io.stdout:write(('%s %s: %s\n'):format(passed and 'ok    ' or 'FAILED', area, name))
    if not passed then
      io.stdout:write(failure, '\nmessages: ', vim.inspect(user.messages), '\n')
      failed = true
    end
  end
end

user.reset()
vim.cmd(failed and 'cquit' or 'qall!')
