-- The `:Heatline` command: finds the subcommand, checks its arguments and completes them.
local arguments = require('heatline.commands.arguments')
local servers = require('heatline.servers')
local ui = require('heatline.ui')

local M = {}

---@class heatline.Call
---@field server heatline.Server
---@field status heatline.Status
---@field words string[] The arguments
---@field text string The arguments as typed

---@class heatline.Command
---@field run fun(call: heatline.Call)
---@field at_once? boolean The command runs without waiting for the first profile to load
---@field choices? string[] The command takes one of these words, or none
---@field complete? fun(lead: string, status: heatline.Status?): string[] Allows any arguments

---Maps each subcommand's name, which may be two words, to its definition.
---@type table<string, heatline.Command>
local commands = {}
local areas = 'address assembly calls filter hot page probes profile record status timeline view'
for area in areas:gmatch('%a+') do
  commands = vim.tbl_extend('error', commands, require('heatline.commands.' .. area))
end

---@param text string
---@return string name
---@return string rest
local function split_name(text)
  local first, rest = text:match('^%s*(%S*)%s*(.*)$')
  local second, after = rest:match('^(%S*)%s*(.*)$')
  if commands[first .. ' ' .. second] then
    return first .. ' ' .. second, after
  end
  return first, rest
end

---Returns the words that may follow `name`, or the top-level commands if `name` is empty.
---@param name string
---@return string[]
local function subcommands(name)
  local pattern = name == '' and '^%S+$' or '^' .. vim.pesc(name) .. ' (.*)'
  local words = name == '' and { 'restart' } or {}
  for other in pairs(commands) do
    words[#words + 1] = other:match(pattern)
  end
  table.sort(words)
  return words
end

---@param name string
---@param words string[]
---@return string? mistake
local function check(name, words)
  local command = commands[name]
  if not command then
    return ('there is no command `%s`; see `:help :Heatline`'):format(name)
  end
  local choices = command.choices or {}
  if command.complete or #words == 0 or (#words == 1 and vim.list_contains(choices, words[1])) then
    return nil
  end
  local allowed = table.concat(vim.list_extend(subcommands(name), choices), ', ')
  return ('`%s` takes %s'):format(name, allowed == '' and 'no arguments' or 'one of: ' .. allowed)
end

---@param text string What follows `:Heatline`
function M.run(text)
  local name, rest = split_name(vim.trim(text) == '' and 'status' or text)
  if name == 'restart' then -- The one command that must work when no server answers.
    servers.restart()
    return
  end
  local words = arguments.split(rest)
  local mistake = check(name, words)
  if mistake then
    ui.fail(mistake)
    return
  end
  local server = servers.demand()
  if server then
    local when = commands[name].at_once and server.when_up or server.when_loaded
    when(server, function()
      commands[name].run({ server = server, status = server.status, words = words, text = rest })
    end)
  end
end

---@param lead string The word being typed
---@param line string The command line up to the cursor
---@return string[]
function M.complete(lead, line)
  local name, rest = split_name(line:sub(1, #line - #lead):match('He%a*%s(.*)$') or '')
  local command = commands[name] or {}
  local words = {}
  if rest == '' then
    words = vim.list_extend(subcommands(name), command.choices or {})
  end
  local typed = arguments.split(lead)[1] or ''
  if command.complete then
    vim.list_extend(words, command.complete(typed, require('heatline').status()))
  end
  return vim.tbl_map(
    arguments.escape,
    vim.tbl_filter(function(word)
      return vim.startswith(word, typed)
    end, words)
  )
end

return M
