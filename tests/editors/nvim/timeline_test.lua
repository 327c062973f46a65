local user = require('user')

local function filter()
  return require('heatline').status().view.filter
end

local function open_timeline()
  vim.cmd('Heatline timeline')
  user.sees(function()
    return vim.bo.filetype
  end, 'heatline')
end

return {
  {
    'the timeline sets a time range, and leaves a thread out',
    function(project)
      user.begins(project)
      open_timeline()
      user.types('v9l<CR>')
      user.soon(function()
        user.equal(filter().from, 0)
        assert(filter().to > 0)
      end)
      open_timeline()
      user.types('<BS>')
      user.sees(function()
        return next(filter())
      end, nil)

      open_timeline()
      vim.fn.search(' 11 ')
      user.types('x')
      user.soon(function()
        user.equal(user.shares().calls_prepare, 100)
      end)
    end,
  },
  {
    'a line is left out in one step',
    function(project)
      user.begins(project)
      user.goes_to('calls_prepare')
      vim.cmd('Heatline filter out')
      user.soon(function()
        user.equal(user.shares().main_calls, 100)
      end)
    end,
  },
}
