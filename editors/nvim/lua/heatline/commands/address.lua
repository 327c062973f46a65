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

---The text under the cursor, if it has a hexadecimal number in it.
---@return string?
local function under_cursor()
  local word = vim.fn.expand('<cWORD>') --[[@as string]]
  local digits = word:match('%f[%w]%x%x%x%x+%f[%W]')
  return (word:find('0[xX]%x') or (digits and digits:find('%d'))) and word or nil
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
