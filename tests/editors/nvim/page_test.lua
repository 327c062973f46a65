local user = require('user')

---Runs the command, and returns the page that it writes.
local function exported(arguments, name)
  vim.cmd('Heatline export ' .. arguments)
  user.soon(function()
    assert(vim.uv.fs_stat(name))
  end)
  return table.concat(vim.fn.readfile(name), '\n')
end

return {
  {
    'a page is written with the source text or without it',
    function(project)
      user.begins(project)
      local code = 'int seed = prepare(1);'
      assert(exported('', 'profile.html'):find(code, 1, true))
      assert(not exported('--no-source my page.html', 'my page.html'):find(code, 1, true))
    end,
  },
}
