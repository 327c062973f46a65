-- Commands that list and visit the hottest lines, functions and loops.
local lists = require('heatline.lists')
local places = require('heatline.places')
local ui = require('heatline.ui')

---@type table<string, heatline.Command>
local M = {}

local function offer_profile()
  ui.choose('There is no profile yet', {
    { label = 'Record a run…', command = 'record' },
    { label = 'Load a profile…', command = 'load' },
  }, function(choice)
    require('heatline.commands').run(choice.command)
  end)
end

---@param what 'lines'|'functions'|'loops'
---@param method string
---@return heatline.Command
local function ranking(what, method)
  return {
    choices = { 'everything' },
    run = function(call)
      if call.status.state == 'empty' then
        offer_profile()
        return
      end
      local everything = #call.words > 0
      local hint = ('no samples in your own code; try `:Heatline %s everything`'):format(what)
      lists.show(call.server, {
        title = 'Hot ' .. what,
        subtitled = true,
        method = method,
        params = { everything = everything },
        empty = (everything or #call.status.events == 0) and 'no samples to list' or hint,
        live = function(status)
          return #status.events > 0
        end,
      })
    end,
  }
end

M.lines = ranking('lines', 'heatline/hotLines')
M.functions = ranking('functions', 'heatline/hotFunctions')
M.loops = ranking('loops', 'heatline/hotLoops')

---@param backwards boolean
---@return heatline.Command
local function step(backwards)
  return {
    run = function(call)
      local from = places.cursor(call.server) or {}
      local params = vim.tbl_extend('error', from, { backwards = backwards })
      call.server:request('heatline/nextHotLine', params, function(item)
        if item then
          places.go(call.server, item)
        else
          ui.say('there are no hot lines')
        end
      end)
    end,
  }
end

M.next = step(false)
M.prev = step(true)

return M
