-- The plugin's public API. See `:help heatline`.
local M = {}

---Sets the options. It is the same as setting vim.g.heatline, but also reaches running servers.
---@param options? heatline.Options
function M.setup(options)
  vim.g.heatline = options
  local servers = package.loaded['heatline.servers']
  for _, server in ipairs(servers and servers.all() or {}) do
    if not server.stopped then
      server:configure()
    end
  end
end

---The status of the current buffer's server, or nil if none runs.
---@return heatline.Status?
function M.status()
  local servers = package.loaded['heatline.servers']
  local server = servers and servers.current()
  return server and server.status
end

---An item for 'statusline', escaped for it; empty without a profile. A click opens the status.
---@return string
function M.statusline()
  local status = M.status()
  if not status or status.state == 'empty' then
    return ''
  end
  local text = status.summary
  if require('heatline.marks').stale_reason(vim.api.nvim_get_current_buf()) then
    text = text .. ' · stale file'
  end
  return "%@v:lua.require'heatline'.show_status@" .. text:gsub('%%', '%%%%') .. '%X'
end

function M.show_status()
  require('heatline.commands').run('status')
end

return M
