local user = require('user')

local function look(group)
  return vim.api.nvim_get_hl(0, { name = group, link = false })
end

-- The contrast ratio of WCAG 2, which asks for 4.5 in text.
local function contrast(one, other)
  local function luminance(colour)
    local sum = 0.05
    for shift, weight in pairs({ [16] = 0.2126, [8] = 0.7152, [0] = 0.0722 }) do
      local value = bit.band(bit.rshift(colour, shift), 255) / 255
      sum = sum + weight * (value > 0.04045 and ((value + 0.055) / 1.055) ^ 2.4 or value / 12.92)
    end
    return sum
  end
  local ratio = luminance(one) / luminance(other)
  return math.max(ratio, 1 / ratio)
end

local function check_readable(scheme)
  for _, name in ipairs({ 'Heat1', 'Heat2', 'Heat3', 'Heat4', 'Heat5', 'Better', 'Worse' }) do
    local label, tint = look('Heatline' .. name), look('Heatline' .. name .. 'Line').bg
    local where = ('%s in %s, %s'):format(name, scheme, vim.o.background)
    assert(label.ctermfg, where)
    assert(contrast(label.fg, tint) >= 4.5, where)
    assert(contrast(look('Normal').fg, tint) >= 4.5, where)
    assert(tint ~= look('Normal').bg, where)
  end
end

return {
  {
    'labels and code are readable on every tint, whenever the scheme or the background changes',
    function()
      for _, scheme in ipairs({ 'default', 'habamax', 'morning', 'quiet', 'retrobox', 'shine' }) do
        for _, background in ipairs({ 'light', 'dark' }) do
          vim.cmd.colorscheme(scheme)
          check_readable(scheme)
          if scheme == 'default' or scheme == 'retrobox' then
            vim.o.background = background
            check_readable(scheme)
          end
        end
      end
    end,
  },
  {
    "the user's own highlight is kept",
    function()
      vim.cmd.colorscheme('default')
      vim.api.nvim_set_hl(0, 'HeatlineHeat5Line', { bg = 0x123456 })
      vim.api.nvim_exec_autocmds('ColorScheme', {})
      user.equal(look('HeatlineHeat5Line').bg, 0x123456)
    end,
  },
}
