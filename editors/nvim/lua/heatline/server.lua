-- Represents one running `heatline serve` process and its latest status.
local config = require('heatline.config')
local executable = require('heatline.executable')
local marks = require('heatline.marks')
local ui = require('heatline.ui')

local REQUEST_CANCELLED = -32800

-- Neovim 0.11 made a client's functions into methods, and replaced start_client().
local has_methods = vim.fn.has('nvim-0.11') == 1

---@class heatline.Server
---@field folders string[]
---@field path string The program
---@field version? string
---@field status? heatline.Status
---@field stopped boolean
---@field failure? string Why the server stopped, unless the user stopped it
---@field private client vim.lsp.Client
---@field private drawn table<integer, true> Buffers with marks from this server
---@field private waiting { ready: (fun(status: heatline.Status): boolean), action: fun() }[]
---@field private complained? boolean A failure was shown, which the status may repeat
---@field private warned? string The error in the loaded profile that was last shown
local Server = {}
Server.__index = Server

---@private
---@param name string
---@param ... any
function Server:call(name, ...)
  if has_methods then
    self.client[name](self.client, ...)
  else
    self.client[name](...)
  end
end

---@param server heatline.Server
local function announce(server)
  vim.api.nvim_exec_autocmds('User', {
    pattern = 'HeatlineStatus',
    modeline = false,
    data = server.status,
  })
  vim.cmd.redrawstatus({ bang = true })
end

---@private
---@param status heatline.Status
function Server:on_status(status)
  self.status = status
  if status.state == 'failed' and not self.complained then
    ui.fail(status.problems[1].message)
  end
  self.complained = status.state == 'failed'
  if status.state == 'ready' then
    local worst = status.problems[1]
    local is_error = worst and worst.severity == 'error'
    local message = is_error and worst.cause .. ' ' .. worst.remedy or nil
    if message and message ~= self.warned then
      ui.warn(message)
    end
    self.warned = message
  end
  local waiting = self.waiting
  self.waiting = {}
  for _, waiter in ipairs(waiting) do
    self:when(waiter.ready, waiter.action)
  end
  announce(self)
end

---Returns the buffer that a notification is for, or nil if it was closed or edited since.
---@private
---@param published heatline.Published
---@return integer?
function Server:addressee(published)
  for _, buffer in ipairs(self:buffers()) do
    if vim.uri_from_bufnr(buffer) == published.uri then
      -- Neovim 0.10 sets the version back to 0 whenever another client opens the buffer.
      local version = vim.lsp.util.buf_versions[buffer]
      return (version == published.version or version == 0) and buffer or nil
    end
  end
end

---@private
---@return table<string, lsp.Handler>
function Server:handlers()
  ---@param draw fun(buffer: integer, published: any)
  ---@return lsp.Handler
  local function drawing(draw)
    return function(_, published)
      local buffer = self:addressee(published)
      if buffer then
        self.drawn[buffer] = true
        draw(buffer, published)
      end
    end
  end

  return {
    ['heatline/publishAnnotations'] = drawing(marks.draw_counts),
    ['heatline/publishProbes'] = drawing(marks.draw_probes),
    ['heatline/status'] = function(_, status)
      if not self.stopped then
        self:on_status(status)
      end
    end,
  }
end

---@private
---@return vim.lsp.ClientConfig
function Server:client_config()
  local capabilities = vim.lsp.protocol.make_client_capabilities()
  capabilities.experimental = { heatline = true }
  return {
    name = 'heatline',
    cmd = { self.path, 'serve' },
    root_dir = self.folders[1],
    workspace_folders = vim.tbl_map(function(folder)
      return { uri = vim.uri_from_fname(folder), name = folder }
    end, self.folders),
    capabilities = capabilities,
    init_options = config.settings(),
    settings = { heatline = config.settings() },
    -- The delay is short because an edited line keeps its count until the server sees the edit.
    flags = { debounce_text_changes = 30 },
    handlers = self:handlers(),
    commands = {
      -- A code action is for the line at the cursor.
      ['heatline.countRuns'] = function(command)
        local probe = command.arguments[1] --[[@as heatline.Probe]]
        vim.cmd.Heatline(probe.wholeFunction and 'runs' or 'runs line')
      end,
      ['heatline.copy'] = function(command)
        ui.yank(command.arguments[1] --[[@as string]])
      end,
    },
    on_init = function(_, answer)
      self.version = answer.serverInfo and answer.serverInfo.version
      self.failure = executable.mismatch(self.path, answer)
      if self.failure then
        ui.fail(self.failure)
        self:stop()
      end
    end,
    on_exit = vim.schedule_wrap(function()
      if not self.stopped and vim.v.exiting == vim.NIL then
        self.failure = 'the server has stopped'
        self:forget()
        ui.fail(self.failure .. '. `:Heatline restart` starts it again')
      end
    end),
  }
end

---@param path string
---@param folders string[]
---@return heatline.Server?
function Server.start(path, folders)
  local fields = { path = path, folders = folders, stopped = false, drawn = {}, waiting = {} }
  local self = setmetatable(fields, Server)
  local id
  if has_methods then
    id = vim.lsp.start(self:client_config(), {
      attach = false,
      reuse_client = function()
        return false
      end,
    })
  else
    id = vim.lsp.start_client(self:client_config()) ---@diagnostic disable-line: deprecated
  end
  local client = id and vim.lsp.get_client_by_id(id)
  if not client then
    return nil -- Neovim has already reported the error.
  end
  self.client = client
  return self
end

---@return integer[]
function Server:buffers()
  local attached = self.stopped and {} or vim.tbl_keys(self.client.attached_buffers)
  return vim.tbl_filter(vim.api.nvim_buf_is_loaded, attached)
end

---@param buffer integer
---@return boolean
function Server:has(buffer)
  return not self.stopped and vim.lsp.buf_is_attached(buffer, self.client.id)
end

---@param buffer integer
function Server:attach(buffer)
  vim.lsp.buf_attach_client(buffer, self.client.id)
end

---@private
function Server:forget()
  self.stopped = true
  self.status = nil
  for buffer in pairs(self.drawn) do
    marks.clear(buffer)
  end
  announce(self)
end

function Server:stop()
  self:forget()
  self:call('stop')
end

---@private
---@param ready fun(status: heatline.Status): boolean
---@param action fun()
function Server:when(ready, action)
  if self.status and ready(self.status) then
    action()
  else
    table.insert(self.waiting, { ready = ready, action = action })
  end
end

---Runs `action` as soon as the server has sent its first status.
---@param action fun()
function Server:when_up(action)
  self:when(function()
    return true
  end, action)
end

---Like when_up(), but also waits for a running load if no earlier profile is available.
---@param action fun()
function Server:when_loaded(action)
  self:when(function(status)
    return status.state ~= 'loading' or #status.events > 0
  end, action)
end

---Sends the settings again, after the user changed them.
function Server:configure()
  self:when_up(function()
    self.client.settings = { heatline = config.settings() }
    self:call('notify', 'workspace/didChangeConfiguration', { settings = self.client.settings })
  end)
end

---Sends a request without blocking. On an error, shows it and does not call `on_result`.
---@param method string
---@param params table
---@param on_result? fun(result: any)
---@param on_error? fun(message: string) Takes the error instead of the user
function Server:request(method, params, on_result, on_error)
  self:call('request', method, next(params) and params or vim.empty_dict(), function(err, result)
    if self.stopped or (err and err.code == REQUEST_CANCELLED) then
      return
    elseif err and on_error then
      on_error(err.message)
    elseif err then
      self.complained = true
      ui.fail(err.message)
    elseif on_result then
      on_result(result ~= vim.NIL and result or nil)
    end
  end)
end

return Server
