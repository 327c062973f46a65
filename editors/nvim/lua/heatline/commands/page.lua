-- Writes what is shown as one HTML page.
local arguments = require('heatline.commands.arguments')
local ui = require('heatline.ui')

---@param with_source boolean
---@return heatline.Command
local function exporter(with_source)
  return {
    complete = arguments.files,
    run = function(call)
      local name = table.concat(call.words, ' ')
      local path = vim.fn.fnamemodify(name ~= '' and name or 'profile.html', ':p')
      local params = { path = path, source = with_source }
      call.server:request('heatline/exportPage', params, function(result)
        ui.say('wrote ' .. result.path)
      end)
    end,
  }
end

---@type table<string, heatline.Command>
return { export = exporter(true), ['export --no-source'] = exporter(false) }
