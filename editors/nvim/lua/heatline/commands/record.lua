-- Runs `heatline record` in a terminal. The server builds the command and detects the new profile.
local arguments = require('heatline.commands.arguments')
local places = require('heatline.places')
local ui = require('heatline.ui')

---@type table<string, heatline.Command>
local M = {}

---The command that the user typed last, by the project's first folder.
---@type table<string, string>
local last_commands = {}
local with_waits = false
local last_terminal ---@type integer?

---@return integer? buffer
local function terminal()
  return last_terminal and vim.api.nvim_buf_is_loaded(last_terminal) and last_terminal or nil
end

---Two runs at once would slow each other, and only one would be kept.
---@return boolean
local function may_record()
  local buffer = terminal()
  local is_busy = buffer and vim.fn.jobwait({ vim.bo[buffer].channel }, 0)[1] == -1
  if is_busy then
    ui.warn('a recording is still running; CTRL-C in its terminal ends it')
  end
  return not is_busy
end

---Runs a recording in a new terminal at the bottom, which replaces that of the last one.
---@param recording heatline.Recording
local function run(recording)
  if not may_record() then
    return
  end
  local origin, old = vim.api.nvim_get_current_win(), terminal()
  vim.cmd('botright 12new')
  if old then
    vim.api.nvim_buf_delete(old, { force = true })
    vim.api.nvim_win_set_height(0, #vim.api.nvim_tabpage_list_wins(0) > 1 and 12 or vim.o.lines)
  end
  last_terminal = vim.api.nvim_get_current_buf()
  local job
  if vim.fn.has('nvim-0.11') == 1 then
    job = vim.fn.jobstart(recording.arguments, { cwd = recording.cwd, term = true })
  else
    ---@diagnostic disable-next-line: deprecated
    job = vim.fn.termopen(recording.arguments, { cwd = recording.cwd })
  end
  vim.keymap.set('n', '<C-C>', function()
    pcall(vim.fn.chansend, job, '\3') -- The job may have ended.
  end, { buffer = true, desc = 'End the recording' })
  -- With the cursor at its end, the terminal follows the output while the user reads the source.
  vim.cmd('normal! G')
  if vim.api.nvim_win_is_valid(origin) then
    vim.api.nvim_set_current_win(origin)
  end
end

---@param recording heatline.Recording
local function explain_refusal(recording)
  local choices = { { label = 'Run anyway', action = run } }
  if recording.remedyCommand then
    table.insert(choices, 1, {
      label = 'Yank: ' .. recording.remedyCommand,
      action = function()
        ui.yank(recording.remedyCommand)
      end,
    })
  end
  ui.warn(recording.refusal)
  ui.choose('perf cannot record here', choices, function(choice)
    choice.action(recording)
  end)
end

---@param recording heatline.Recording
local function choose_way(recording)
  ui.warn(recording.question)
  if #recording.choices > 0 then
    ui.choose('Count runs', recording.choices, function(choice)
      run({ arguments = choice.arguments, cwd = recording.cwd })
    end)
  end
end

---Asks for the command unless one is given.
---@param server heatline.Server
---@param command? string
---@param probe? heatline.Probe
local function record(server, command, probe)
  local project = server.folders[1]
  if not may_record() then
    return
  elseif not command then
    local prompt = probe and 'Count runs in: ' or 'Record: '
    local options = { prompt = prompt, default = last_commands[project], completion = 'file' }
    ui.ask(options, function(typed)
      record(server, typed, probe)
    end)
    return
  end
  last_commands[project] = command
  local params = { command = command, waits = with_waits, probe = probe }
  server:request('heatline/recordCommand', params, function(recording)
    local go_on = recording.question and choose_way or recording.refusal and explain_refusal or run
    go_on(recording)
  end)
end

---@param waits boolean
---@return heatline.Command
local function recorder(waits)
  return {
    at_once = true,
    complete = arguments.files,
    run = function(call)
      with_waits = waits
      record(call.server, call.text ~= '' and call.text or nil)
    end,
  }
end

M.record = recorder(false)
M['record --waits'] = recorder(true)

---@param whole_function boolean
---@return heatline.Command
local function counter(whole_function)
  return {
    complete = arguments.files,
    run = function(call)
      local cursor = places.need_cursor(call.server)
      if cursor then
        local probe = vim.tbl_extend('error', cursor, { wholeFunction = whole_function })
        record(call.server, call.text ~= '' and call.text or nil, probe)
      end
    end,
  }
end

M.runs = counter(true)
M['runs line'] = counter(false)

M['record again'] = {
  at_once = true,
  run = function(call)
    record(call.server, last_commands[call.server.folders[1]])
  end,
}

return M
