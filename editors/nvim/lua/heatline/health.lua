-- `:checkhealth heatline`
local executable = require('heatline.executable')

local M = {}

local function check_options()
  local _, mistakes = require('heatline.config').get()
  for _, mistake in ipairs(mistakes) do
    vim.health.warn(mistake, 'See :help heatline-options')
  end
  if #mistakes == 0 then
    vim.health.ok('the options are valid')
  end
  if not vim.o.termguicolors then
    vim.health.info("'termguicolors' is off, so heat has fixed colours and not the scheme's")
  end
end

local function check_programs()
  local path, why_not = executable.find()
  if path then
    local ran, run = pcall(function()
      return vim.system({ path, '--version' }, { text = true }):wait(5000)
    end)
    if ran and run.code == 0 then
      vim.health.ok(('%s: %s'):format(path, vim.trim(run.stdout)))
    else
      vim.health.error(('%s does not run: %s'):format(path, ran and run.stderr or run))
    end
  else
    vim.health.error(assert(why_not))
  end

  if vim.fn.executable('perf') == 1 then
    vim.health.ok('perf: ' .. vim.fn.exepath('perf'))
  else
    vim.health.warn('perf is not installed', 'Only recording needs it. On Debian it is linux-perf')
  end
end

---@param server heatline.Server
local function check_server(server)
  vim.health.start('heatline: ' .. table.concat(server.folders, ', '))
  if server.stopped then
    vim.health.error(server.failure or 'the server did not restart', 'Run :Heatline restart')
  elseif not server.status then
    vim.health.info('the server is starting')
  else
    vim.health.ok(('server %s, protocol %d'):format(server.version, executable.protocol))
    vim.health.info(server.status.summary)
    for _, problem in ipairs(server.status.problems) do
      if problem.severity == 'note' then
        vim.health.info(problem.cause)
      else
        vim.health.warn(problem.cause, problem.remedy ~= '' and problem.remedy or nil)
      end
    end
  end
end

function M.check()
  vim.health.start('heatline')
  check_options()
  check_programs()
  local servers = require('heatline.servers').all()
  if #servers == 0 then
    vim.health.info('no server runs yet; opening a source file or :Heatline starts one')
  end
  for _, server in ipairs(servers) do
    check_server(server)
  end
end

return M
