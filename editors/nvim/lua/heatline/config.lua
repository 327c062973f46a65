-- Reads the user's options from vim.g.heatline or setup(). Invalid options keep their defaults.
local M = {}

---@class heatline.Options
---@field server? string Path of the `heatline` program
---@field filetypes? string[] File types in which the profile is shown
---@field autostart? boolean Start the server for such a file, without a command
---@field tint? boolean Colour the background of hot lines
---@field lists? 'quickfix'|'select' Where lists go
---@field probe_sign? string Sign of a line that takes a probe
---@field entry_sign? string Sign of a function's entry that takes a probe
---@field settings? table<string, any> The server's settings, as named in docs/protocol.md

---@class heatline.Config
local defaults = {
  server = '',
  filetypes = {
    'ada', 'asm', 'c', 'c3', 'cpp', 'crystal', 'cuda', 'd', 'fortran', 'go', 'haskell', 'java',
    'javascript', 'julia', 'lex', 'masm', 'nasm', 'nim', 'objc', 'objcpp', 'ocaml', 'odin',
    'pascal', 'pyrex', 'python', 'rust', 'swift', 'v', 'vala', 'yacc', 'zig',
  },
  autostart = true,
  tint = true,
  lists = 'quickfix',
  probe_sign = '◇',
  entry_sign = '◆',
  settings = {}, ---@type table<string, any>
}

---@param name string
---@param value any
---@return string? mistake
local function check(name, value)
  local default = defaults[name]
  if default == nil then
    return 'is not an option'
  elseif type(value) ~= type(default) then
    return 'must be a ' .. type(default)
  elseif name == 'lists' and value ~= 'quickfix' and value ~= 'select' then
    return "must be 'quickfix' or 'select'"
  elseif vim.endswith(name, '_sign') and (value == '' or vim.fn.strdisplaywidth(value) > 2) then
    return 'must be one or two cells wide'
  end
end

---@return heatline.Config config
---@return string[] mistakes
function M.get()
  local config = vim.tbl_extend('force', {}, defaults)
  local options = vim.g.heatline or {}
  if type(options) ~= 'table' then
    return config, { 'vim.g.heatline must be a table' }
  end
  local mistakes = {}
  for name, value in vim.spairs(options) do
    local mistake = check(name, value)
    if mistake then
      table.insert(mistakes, ('`%s` %s'):format(name, mistake))
    else
      config[name] = value
    end
  end
  return config, mistakes
end

---Returns the server's settings. Omits empty tables, which encode ambiguously as JSON.
---@return table<string, any>
function M.settings()
  local settings = vim.empty_dict()
  for name, value in pairs(M.get().settings) do
    if type(value) ~= 'table' or next(value) then
      settings[name] = value
    end
  end
  return settings
end

return M
