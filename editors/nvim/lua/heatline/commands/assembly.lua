-- The command that shows the instructions of a line or a function.
local arguments = require('heatline.commands.arguments')
local places = require('heatline.places')
local ui = require('heatline.ui')

---@type table<string, heatline.Command>
local M = {}

M.asm = {
  complete = arguments.anything,
  run = function(call)
    local subject = places.subject(call)
    if not subject then
      return
    end
    ---@param answer heatline.Assembly
    local function show(answer)
      require('heatline.assembly').show(call.server, answer)
    end
    call.server:request('heatline/assembly', subject, function(hottest)
      ui.choose_if_several('This code is in several functions', hottest.copies, function(choice)
        if choice == hottest.copies[1] then
          show(hottest)
        else
          call.server:request('heatline/assembly', { copy = choice.copy }, show)
        end
      end)
    end)
  end,
}

return M
