-- Decides which folders make up the workspace of a file.
local M = {}

---@param folder string
---@param path string
---@return boolean
function M.contains(folder, path)
  return vim.startswith(path .. '/', (folder:gsub('/*$', '/', 1)))
end

---Whether perf, samply or heaptrack gives a file this name by default.
---@param name string
---@return boolean
local function is_profile(name)
  local is_heaptrack = name:find('^heaptrack%..*%d%.%l+$') ~= nil
  return is_heaptrack or name == 'perf.data' or name == 'profile.json.gz'
end

---Returns a file's git repository, and the nearest enclosing folder in it with a profile.
---@param file string
---@return string? repository
---@return string? recorded
local function surroundings(file)
  local repository = vim.fs.root(file, '.git')
  local recorded = vim.fs.root(file, is_profile)
  if repository and recorded and not M.contains(repository, recorded) then
    return repository, nil
  end
  return repository, recorded
end

---Whether the user works on this file's project, as opposed to visiting a system header or a
---dependency from another one.
---@param file string
---@return boolean
function M.is_own(file)
  local repository, recorded = surroundings(file)
  return M.contains(vim.fn.getcwd(), file) or (repository ~= nil and recorded ~= nil)
end

---Returns the workspace folders for a file. The current directory comes first if it is part of the
---project, since the user records there and relative paths resolve against it.
---@param file string
---@return string[]
function M.folders(file)
  local current = vim.fn.getcwd()
  local repository, recorded = surroundings(file)
  local folders = {}

  ---@param folder string?
  local function add(folder)
    if folder and not vim.list_contains(folders, folder) then
      table.insert(folders, folder)
    end
  end

  if repository then
    add(M.contains(repository, current) and current or nil)
  elseif M.contains(current, file) or not recorded then
    add(current)
  end
  add(repository)
  add(recorded)
  return folders
end

return M
