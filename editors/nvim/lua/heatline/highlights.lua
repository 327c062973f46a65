-- The highlight groups, derived from the colour scheme and rebuilt when it changes.
local colour = require('heatline.colour')

local M = {}

-- Fixed { text, tint } colours for 256-colour terminals, which have too few shades to blend.
local cterm = {
  dark = {
    Heat1 = { 144 },
    Heat2 = { 179, 235 },
    Heat3 = { 215, 236 },
    Heat4 = { 216, 52 },
    Heat5 = { 224, 88 },
    Better = { 157, 22 },
    Worse = { 217, 52 },
  },
  light = {
    Heat1 = { 94 },
    Heat2 = { 94, 230 },
    Heat3 = { 88, 223 },
    Heat4 = { 88, 224 },
    Heat5 = { 52, 217 },
    Better = { 22, 194 },
    Worse = { 88, 224 },
  },
}

---How much of its colour each level of heat puts into the background.
local strengths = { 0.06, 0.1, 0.15, 0.21, 0.29 }

---@param group string
---@return vim.api.keyset.get_hl_info
local function lookup(group)
  return vim.api.nvim_get_hl(0, { name = group, link = false })
end

---@param group string
---@param fallback integer
---@return integer
local function hue(group, fallback)
  local text = lookup(group).fg
  return text and colour.vivid(text) or fallback
end

---@param name string
---@param target string
local function link(name, target)
  vim.api.nvim_set_hl(0, 'Heatline' .. name, { link = target, default = true })
end

---A default highlight cannot be redefined, even when 'background' changes. So the public group is a
---default link to a private group, which is always overwritten.
---@param name string
---@param look vim.api.keyset.highlight
local function define(name, look)
  vim.api.nvim_set_hl(0, 'HeatlineAuto' .. name, look)
  link(name, 'HeatlineAuto' .. name)
end

local function rebuild()
  local background = lookup('Normal').bg or (vim.o.background == 'dark' and 0x181818 or 0xffffff)

  ---@param name string
  ---@param base integer
  ---@param strength number
  ---@param bold boolean
  local function define_pair(name, base, strength, bold)
    local tint = colour.blend(background, base, strength)
    local text = colour.readable(colour.blend(base, 0x808080, 0.25), tint)
    local fixed = cterm[vim.o.background][name]
    define(name, { fg = text, ctermfg = fixed[1], bold = bold })
    define(name .. 'Line', { bg = tint, ctermbg = fixed[2] })
  end

  local warm, hot = hue('DiagnosticWarn', 0xffb000), hue('DiagnosticError', 0xff2000)
  for level, strength in ipairs(strengths) do
    local base = colour.blend(warm, hot, (level - 1) / (#strengths - 1))
    define_pair('Heat' .. level, base, strength, level >= 4)
  end
  define_pair('Better', hue('DiagnosticOk', 0x00ff40), 0.14, true)
  define_pair('Worse', hot, 0.14, true)

  link('Heat0', 'Comment')
  link('Function', 'DiagnosticInfo')
  link('Counterpart', 'DiagnosticInfo')
  link('Stale', 'DiagnosticWarn')
  link('Probe', 'DiagnosticSignHint')
  link('ProbeEntry', 'DiagnosticSignInfo')
end

function M.install()
  rebuild()
  local group = vim.api.nvim_create_augroup('heatline.highlights', {})
  -- OptionSet does not fire during start-up, so VimEnter also triggers a rebuild.
  vim.api.nvim_create_autocmd({ 'ColorScheme', 'VimEnter' }, { group = group, callback = rebuild })
  vim.api.nvim_create_autocmd('OptionSet', {
    group = group,
    pattern = 'background',
    callback = rebuild,
  })
end

return M
