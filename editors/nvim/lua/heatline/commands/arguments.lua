-- Parses command-line words and paths. Vim's own expansion is never used, because it executes any
-- text between backticks in a file name.
local M = {}

---Splits at spaces. A backslash keeps the space or backslash after it.
---@param text string
---@return string[]
function M.split(text)
  local words = {}
  for _, word in ipairs(vim.fn.split(text, [[\v(\\@<!(\\\\)*)@<=\s+]])) do
    table.insert(words, (word:gsub('\\([\\%s])', '%1')))
  end
  return words
end

---The inverse of split(), for one word.
---@param word string
---@return string
function M.escape(word)
  return (word:gsub('[\\%s]', '\\%0'))
end

---@param word string
---@return string absolute
function M.path(word)
  local path = vim.fs.normalize(word, { expand_env = false })
  return vim.startswith(path, '/') and path or vim.fs.joinpath(vim.fn.getcwd(), path)
end

---The entries of the folder that `lead` is in.
---@param lead string
---@return string[]
function M.files(lead)
  local folder, start = lead:match('^(.-)([^/]*)$')
  local scan = vim.uv.fs_scandir(M.path(folder .. '.'))
  local paths = {}
  while scan do
    local name = vim.uv.fs_scandir_next(scan)
    if not name then
      break
    elseif not vim.startswith(name, '.') or vim.startswith(start, '.') then
      local path = folder .. name
      table.insert(paths, vim.fn.isdirectory(M.path(path)) == 1 and path .. '/' or path)
    end
  end
  table.sort(paths)
  return paths
end

---The completion function for commands that take free text.
---@return string[]
function M.anything()
  return {}
end

return M
