-- Tracks the servers, one per project, and decides which server each buffer belongs to.
local Server = require('heatline.server')
local config = require('heatline.config')
local executable = require('heatline.executable')
local ui = require('heatline.ui')
local workspace = require('heatline.workspace')

local M = {}

---All servers, including stopped ones, most recently used first.
---@type heatline.Server[]
local servers = {}

---Buffers that a server named in a list. They attach to it regardless of path and file type.
---@type table<integer, heatline.Server>
local invited = {}

local start_failed = false

---@param wanted fun(server: heatline.Server): boolean
---@return heatline.Server?
local function find(wanted)
  for _, server in ipairs(servers) do
    if not server.stopped and wanted(server) then
      return server
    end
  end
end

---@param buffer integer
---@return heatline.Server?
local function attached(buffer)
  return find(function(server)
    return server:has(buffer)
  end)
end

---@return heatline.Server?
local function latest()
  return find(function()
    return true
  end)
end

---@param server heatline.Server
local function bring_forward(server)
  servers = vim.tbl_filter(function(other)
    return other ~= server and not other.stopped
  end, servers)
  table.insert(servers, 1, server)
end

---The path of a buffer, if it is an ordinary file.
---@param buffer integer
---@return string?
local function file_of(buffer)
  local name = vim.api.nvim_buf_get_name(buffer)
  local ordinary = vim.api.nvim_buf_is_loaded(buffer) and vim.bo[buffer].buftype == ''
  return ordinary and vim.startswith(name, '/') and name or nil
end

---@param folders string[]
---@return heatline.Server?
local function start(folders)
  for _, mistake in ipairs(select(2, config.get())) do
    ui.warn(mistake)
  end
  local path, why_not = executable.find()
  local server = path and Server.start(path, folders)
  start_failed = not server
  if server then
    bring_forward(server)
  elseif why_not then
    ui.fail(why_not)
  end
  return server
end

---Autostart stops after a failure, or every file opened would repeat the error message.
---@return boolean
local function may_autostart()
  return config.get().autostart and not start_failed and not (servers[1] and servers[1].failure)
end

---The running server that should show a file.
---@param file string
---@return heatline.Server?
local function host(file)
  return find(function(server)
    return vim.iter(server.folders):any(function(folder)
      return workspace.contains(folder, file)
    end)
  end) or (not workspace.is_own(file) and latest() or nil)
end

---Every server started and not yet replaced, for the health check.
---@return heatline.Server[]
function M.all()
  return servers
end

---Returns a buffer's server, or the most recently used one if the buffer has none.
---@param buffer? integer
---@return heatline.Server?
function M.current(buffer)
  return attached(buffer or vim.api.nvim_get_current_buf()) or latest()
end

---Shows the profile in a source file that was just opened.
---@param buffer integer
function M.adopt(buffer)
  local file = file_of(buffer)
  if not file or attached(buffer) then
    return
  end
  local inviter = invited[buffer]
  local server = inviter and not inviter.stopped and inviter or host(file)
  if not server and may_autostart() then
    server = start(workspace.folders(file))
  end
  if server then
    server:attach(buffer)
  end
end

---The buffer for a document that a server has named; it shows counts once it is loaded.
---@param server heatline.Server
---@param uri string
---@return integer buffer
function M.invite(server, uri)
  local buffer = vim.uri_to_bufnr(uri)
  invited[buffer] = server
  M.adopt(buffer)
  return buffer
end

---Starts a server for the current buffer, and gives it the source files that are already open.
---@return heatline.Server?
local function start_here()
  local file = file_of(vim.api.nvim_get_current_buf())
  local server = start(workspace.folders(file or vim.fn.getcwd() .. '/.'))
  if server then
    local filetypes = config.get().filetypes
    for _, buffer in ipairs(vim.api.nvim_list_bufs()) do
      if invited[buffer] or vim.list_contains(filetypes, vim.bo[buffer].filetype) then
        M.adopt(buffer)
      end
    end
  end
  return server
end

---Returns the server for a user command, starting one if needed. Attaches the current file to that
---server regardless of its file type.
---@return heatline.Server?
function M.demand()
  local buffer = vim.api.nvim_get_current_buf()
  local file = file_of(buffer)
  local server = attached(buffer)
  if not server then
    if file then
      server = host(file) or start_here()
    else
      server = latest() or start_here()
    end
    if server and file and not attached(buffer) then
      server:attach(buffer)
    end
  end
  if server then
    bring_forward(server)
  end
  return server
end

function M.restart()
  local old = M.current()
  if not old then
    M.demand()
    return
  end
  local buffers = old:buffers()
  old:stop()
  local new = start(old.folders)
  if new then
    for _, buffer in ipairs(buffers) do
      new:attach(buffer)
    end
  end
end

local group = vim.api.nvim_create_augroup('heatline.servers', {})

vim.api.nvim_create_autocmd('BufReadPost', {
  group = group,
  desc = 'Show the profile in files opened from a list',
  callback = function(event)
    if invited[event.buf] then
      M.adopt(event.buf)
    end
  end,
})

vim.api.nvim_create_autocmd('BufEnter', {
  group = group,
  desc = 'Remember which project the user is in',
  callback = function(event)
    local server = attached(event.buf)
    if server then
      bring_forward(server)
    end
  end,
})

return M
