-- Finds the `heatline` program.
local M = {}

---The version of docs/protocol.md that this plugin speaks.
M.protocol = 1

---Returns the paths where the program would be if it was built or installed with this plugin. They
---never depend on the workspace, so opening an untrusted project runs none of its files.
---@return string[]
local function companions()
  local file = debug.getinfo(1, 'S').source:sub(2)
  local plugin = vim.fn.fnamemodify(vim.uv.fs_realpath(file) or file, ':p:h:h:h')
  local checkout = plugin:match('^(.*)/editors/nvim$')
  local prefix = plugin:match('^(.*)/share/')
  local paths = {}
  if checkout then
    table.insert(paths, checkout .. '/build/heatline')
  end
  if prefix then
    table.insert(paths, prefix .. '/bin/heatline')
  end
  return paths
end

---@return string? path
---@return string? why_not
function M.find()
  local named = require('heatline.config').get().server
  if named ~= '' then
    local path = vim.fn.exepath(vim.fs.normalize(named))
    if path == '' then
      return nil, ('the `server` option names %s, which is not an executable file'):format(named)
    end
    return path
  end

  local places = companions()
  for _, place in ipairs(vim.list_extend(vim.deepcopy(places), { 'heatline' })) do
    local path = vim.fn.exepath(place)
    if path ~= '' then
      return path
    end
  end
  table.insert(places, '$PATH')
  return nil,
    ('the server was not found (tried %s). Build it with `./dev build`, or set the `server` option')
      :format(table.concat(places, ', '))
end

---Checks the server's `initialize` result. Returns why the server is unusable, or nil.
---@param path string
---@param answer lsp.InitializeResult
---@return string?
function M.mismatch(path, answer)
  local protocol = vim.tbl_get(answer, 'capabilities', 'experimental', 'heatline', 'protocol')
  if type(protocol) ~= 'number' then
    return ('%s is not a heatline server. Check the `server` option'):format(path)
  elseif protocol ~= M.protocol then
    return ('%s speaks protocol %d, and this plugin %d. Update the %s'):format(
      path,
      protocol,
      M.protocol,
      protocol < M.protocol and 'server' or 'plugin'
    )
  end
end

return M
