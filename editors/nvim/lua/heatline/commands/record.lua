-- Runs `perf record` in a terminal. The server builds the command and detects the new profile.
local arguments = require('heatline.commands.arguments')
local ui = require('heatline.ui')

---@type table<string, heatline.Command>
local M = {}

local last_command ---@type string?
local last_terminal ---@type integer?

---Opens an empty window at the bottom. Closes the previous recording's terminal if it has exited.
local function open_window()
  if last_terminal and vim.api.nvim_buf_is_valid(last_terminal) then
    if vim.fn.jobwait({ vim.bo[last_terminal].channel }, 0)[1] ~= -1 then
      vim.api.nvim_buf_delete(last_terminal, { force = true })
    end
  end
  vim.cmd('botright 10new')
  last_terminal = vim.api.nvim_get_current_buf()
end

---@param plan { commandLine: string, cwd: string, refusal?: string }
local function run(plan)
  if plan.refusal then
    ui.fail(plan.refusal)
    return
  end
  local origin = vim.api.nvim_get_current_win()
  open_window()
  if vim.fn.has('nvim-0.11') == 1 then
    vim.fn.jobstart(plan.commandLine, { cwd = plan.cwd, term = true })
  else
    vim.fn.termopen(plan.commandLine, { cwd = plan.cwd }) ---@diagnostic disable-line: deprecated
  end
  -- With the cursor at its end, the terminal follows the output while the user reads the source.
  vim.cmd('normal! G')
  if vim.api.nvim_win_is_valid(origin) then
    vim.api.nvim_set_current_win(origin)
  end
end

M.record = {
  at_once = true,
  complete = arguments.files,
  run = function(call)
    ---@param command string
    local function record(command)
      last_command = command
      call.server:request('heatline/recordCommand', { command = command }, run)
    end
    if call.text ~= '' then
      record(call.text)
    else
      ui.ask({ prompt = 'Record: ', default = last_command, completion = 'file' }, record)
    end
  end,
}

return M
