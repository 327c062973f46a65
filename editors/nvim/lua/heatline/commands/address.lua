-- Commands that go from an address to its source line. The server parses the address.
local arguments = require('heatline.commands.arguments')
local places = require('heatline.places')
local ui = require('heatline.ui')

---@type table<string, heatline.Command>
local M = {}

local BINARY = 'binary='

---@param lead string
---@return string[]
local function complete(lead)
  if not vim.startswith(lead, BINARY) then
    return { BINARY }
  end
  return vim.tbl_map(function(path)
    return BINARY .. path
  end, arguments.files(lead:sub(#BINARY + 1)))
end

---@param words string[]
---@return { address?: string, binary?: string }
local function parse(words)
  local address, binary = {}, nil
  for _, word in ipairs(words) do
    if vim.startswith(word, BINARY) then
      binary = arguments.path(word:sub(#BINARY + 1))
    else
      table.insert(address, word)
    end
  end
  return { address = address[1] and table.concat(address, ' '), binary = binary }
end

---The cursor's line. In a terminal, that is all the rows over which it was wrapped.
---@return string
local function whole_line()
  local first, last = vim.fn.line('.'), vim.fn.line('.')
  if vim.bo.buftype == 'terminal' then
    local window = vim.fn.getwininfo(vim.api.nvim_get_current_win())[1]
    ---@param row integer
    ---@return boolean
    local function is_full(row)
      return vim.api.nvim_strwidth(vim.fn.getline(row)) == window.width - window.textoff
    end
    while is_full(first - 1) do
      first = first - 1
    end
    while is_full(last) do
      last = last + 1
    end
  end
  return vim.trim(table.concat(vim.api.nvim_buf_get_lines(0, first - 1, last, false)))
end

---How many addresses a text names. A frame of a backtrace or the kernel's report of a crash names
---one, whatever other numbers it has.
---@param text string
---@return integer
local function count_addresses(text)
  local _, count = text:gsub('%+0[xX]%x', '')
  if count > 0 then
    return count
  elseif text:find('^#%d+%s+0[xX]%x') or text:find('%f[%w]ip[ :]%x%x%x%x') then
    return 1
  end
  for word in text:gmatch('%w+') do
    if word:find('^0[xX]%x+$') or (word:find('^%x%x%x%x+$') and word:find('%d')) then
      count = count + 1
    end
  end
  return count
end

---A line with one address is taken whole, since the rest may hold the start of the name, the binary
---or its build id. Among several, the cursor chooses.
---@return string?
local function under_cursor()
  for _, text in ipairs({ whole_line(), vim.fn.expand('<cWORD>') }) do
    if count_addresses(text --[[@as string]]) == 1 then
      return text --[[@as string]]
    end
  end
end

---@param server heatline.Server
---@param candidate heatline.Candidate
local function visit(server, candidate)
  if #candidate.frames == 0 then
    ui.warn(('%s: %s'):format(candidate.label, candidate.message))
    return
  end
  ui.choose_if_several('Frames, innermost first', candidate.frames, function(frame)
    places.go(server, frame)
  end)
end

M.address = {
  complete = complete,
  run = function(call)
    local params = parse(call.words)
    ---@param address string
    local function resolve(address)
      params.address = address
      call.server:request('heatline/resolve', params, function(result)
        if #result.candidates == 0 then
          ui.warn('nothing is mapped at ' .. address)
          return
        end
        ui.choose_if_several('In which process?', result.candidates, function(candidate)
          visit(call.server, candidate)
        end)
      end)
    end
    local address = params.address or under_cursor()
    if address then
      resolve(address)
    else
      ui.ask({ prompt = 'Address: ' }, resolve)
    end
  end,
}

M.explain = {
  complete = complete,
  run = function(call)
    call.server:request('heatline/explain', parse(call.words), function(result)
      local rows = {}
      for line in vim.gsplit(result.text, '\n', { trimempty = true }) do
        table.insert(rows, { line })
      end
      ui.show('heatline: explain', rows)
    end)
  end,
}

return M
