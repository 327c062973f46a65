-- Commands that list the lines that accept a probe, and yank the shell command to add one.
local arguments = require('heatline.commands.arguments')
local lists = require('heatline.lists')
local places = require('heatline.places')
local ui = require('heatline.ui')

---@type table<string, heatline.Command>
local M = {}

---@param result { lines: heatline.ProbeLine[] }
---@return heatline.Item[]
local function as_items(result)
  for _, line in ipairs(result.lines) do
    local file = vim.fn.fnamemodify(vim.uri_to_fname(line.uri), ':~:.')
    line.detail = ('%s:%d'):format(vim.fn.strtrans(file), line.line + 1)
  end
  return result.lines
end

M['probes list'] = {
  complete = arguments.anything,
  run = function(call)
    local subject = places.subject(call)
    if subject then
      lists.show(call.server, {
        title = 'Lines that take a probe',
        method = 'heatline/probes',
        params = subject,
        items = as_items,
        empty = 'no line here takes a probe',
      })
    end
  end,
}

M['probes yank'] = {
  choices = { 'perf', 'bpftrace', 'tracefs' },
  run = function(call)
    local cursor = places.need_cursor(call.server)
    if not cursor then
      return
    end
    call.server:request('heatline/probes', cursor, function(result)
      local here = vim.iter(result.lines):find(function(line)
        return line.line == cursor.position.line
          and vim.uri_to_fname(line.uri) == vim.uri_to_fname(cursor.textDocument.uri)
      end)
      if not here then
        ui.warn('this line takes no probe; `:Heatline probes` marks those that do')
        return
      end
      local commands = vim.tbl_filter(function(command)
        return command.tool == (call.words[1] or command.tool)
      end, here.commands)
      if #commands == 0 then
        ui.warn('there is no such command for this line')
        return
      end
      ui.choose_if_several('Probe command', commands, function(command)
        ui.yank(command.text)
      end)
    end)
  end,
}

return M
