-- Arithmetic on colours, which are integers 0xRRGGBB.
local M = {}

---@param colour integer
---@return integer[]
local function split(colour)
  return { math.floor(colour / 0x10000), math.floor(colour / 0x100) % 0x100, colour % 0x100 }
end

---@param channel fun(index: integer): number
---@return integer
local function join(channel)
  local colour = 0
  for index = 1, 3 do
    colour = colour * 0x100 + math.floor(channel(index) + 0.5)
  end
  return colour
end

---@param from integer
---@param to integer
---@param amount number From 0 to 1
---@return integer
function M.blend(from, to, amount)
  local a, b = split(from), split(to)
  return join(function(index)
    return a[index] + (b[index] - a[index]) * amount
  end)
end

---Returns the same hue at full saturation, or nil for a grey. Themes use pastel or very dark text
---colours, which look dull when blended into a background.
---@param colour integer
---@return integer?
function M.vivid(colour)
  local channels = split(colour)
  local low, high = math.min(unpack(channels)), math.max(unpack(channels))
  if high - low < 16 then
    return nil
  end
  return join(function(index)
    return (channels[index] - low) * 255 / (high - low)
  end)
end

---Relative luminance, as WCAG 2 defines it.
---@param colour integer
---@return number
local function luminance(colour)
  local weights, sum = { 0.2126, 0.7152, 0.0722 }, 0
  for index, channel in ipairs(split(colour)) do
    local value = channel / 255
    local linear = value <= 0.04045 and value / 12.92 or ((value + 0.055) / 1.055) ^ 2.4
    sum = sum + weights[index] * linear
  end
  return sum
end

---Lightens or darkens `text` just enough to read well on `background`.
---@param text integer
---@param background integer
---@return integer
function M.readable(text, background)
  local behind = luminance(background) + 0.05
  local extreme = behind > math.sqrt(1.05 * 0.05) and 0x000000 or 0xffffff
  for amount = 0, 0.95, 0.05 do
    local colour = M.blend(text, extreme, amount)
    local ratio = (luminance(colour) + 0.05) / behind
    if math.max(ratio, 1 / ratio) >= 5.5 then
      return colour
    end
  end
  return extreme
end

return M
