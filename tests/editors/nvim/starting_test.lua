local Project = require('project')
local user = require('user')

local plugin = vim.fn.fnamemodify(vim.api.nvim_get_runtime_file('lua/heatline', false)[1], ':h:h')

local function link_server(path)
  vim.fn.mkdir(vim.fs.dirname(path), 'p')
  assert(vim.uv.fs_symlink(vim.env.HEATLINE, path))
  return path
end

-- What another Neovim prints that has a copy of the plugin in `folder`, and no options.
local function in_other_neovim(project, folder, script)
  vim.fn.mkdir(folder, 'p')
  Project.run({ 'cp', '-R', plugin .. '/.', folder })
  Project.write(project.root .. '/script.lua', script)
  local command = { vim.v.progpath, '--clean', '--headless', '--cmd', 'set rtp^=' .. folder }
  vim.list_extend(command, { '-S', project.root .. '/script.lua', '-c', 'qall!' })
  local result = vim.system(command, { env = { PATH = project.root .. '/path' } }):wait()
  return result.stdout .. result.stderr
end

local print_server = [[
  vim.cmd('edit program.cpp')
  vim.wait(20000, require('heatline').status)
  io.write(vim.lsp.get_clients()[1].config.cmd[1])
]]

return {
  {
    'the server is found on the path, and before that beside the plugin',
    function(project)
      local checkout, prefix = project.root .. '/checkout', project.root .. '/prefix'
      local on_path = link_server(project.root .. '/path/heatline')
      user.equal(in_other_neovim(project, checkout .. '/editors/nvim', print_server), on_path)
      local built = link_server(checkout .. '/build/heatline')
      user.equal(in_other_neovim(project, checkout .. '/editors/nvim', print_server), built)
      local installed = link_server(prefix .. '/bin/heatline')
      local shared = prefix .. '/share/heatline/nvim'
      user.equal(in_other_neovim(project, shared, print_server), installed)
    end,
  },
  {
    'a missing server is reported once, and the one in the workspace is not run',
    function(project)
      link_server(project.folder .. '/build/heatline')
      local output = in_other_neovim(project, project.root .. '/checkout/editors/nvim', [[
        local told = 0
        vim.notify = function(text) io.write(text); told = told + 1 end
        vim.cmd('edit program.cpp | edit other.c')
        vim.wait(20000, function() return told > 0 end)
        io.write(' told=', told)
      ]])
      user.contains(output, 'the server was not found')
      user.contains(output, project.root .. '/checkout/build/heatline')
      user.contains(output, 'told=1')
    end,
  },
  {
    'a wrong path, a wrong option and another protocol are each explained',
    function(project)
      user.configure({ server = '/no/such/heatline', tint = 'yes', colour = true })
      vim.cmd('Heatline')
      user.is_told('names /no/such/heatline')
      user.is_told('`tint` must be a boolean')
      user.is_told('`colour` is not an option')

      user.configure({})
      local executable = require('heatline.executable')
      executable.protocol = 2
      vim.cmd('Heatline')
      local told = pcall(user.is_told, 'speaks protocol 1, and this plugin 2. Update the server')
      executable.protocol = 1
      assert(told)
      user.sees(user.clients, {})

      project:record()
      user.opens(project.source)
      vim.cmd('Heatline restart')
      user.sees(user.shares, user.usual_shares)
    end,
  },
  {
    'only source files start a server, and one serves a whole project',
    function(project)
      local function running()
        return #vim.lsp.get_clients({ name = 'heatline', _uninitialized = true })
      end
      vim.cmd('edit notes.txt | edit build.sh | enew | setfiletype cpp')
      user.equal(running(), 0)
      for _, file in ipairs({ 'a.c', 'b.rs', 'c.go', 'd.f90', 'e.zig', 'f.S', 'g.py', '../h.h' }) do
        user.opens(file)
        user.soon(function()
          user.equal(#user.clients(0), 1)
        end)
      end
      user.equal(running(), 1)

      project:record({ hot = 1 })
      local other = Project.new()
      user.begins(other)
      user.equal(running(), 2)
      user.opens(project.source)
      user.sees(user.shares, { hot = 100 })
    end,
  },
  {
    'without autostart, the first command starts the server',
    function(project)
      user.configure({ autostart = false })
      project:record()
      user.opens(project.source)
      user.equal(require('heatline.servers').current(), nil)
      vim.cmd('Heatline lines')
      user.sees(user.quickfix, { 'hot', 'warm', 'square', 'calls_outside' })
      vim.cmd('cclose')
      user.sees(user.shares, user.usual_shares)
    end,
  },
  {
    'a server that dies takes its counts along, and restart brings them back',
    function(project)
      local wrapper = project.root .. '/wrapper'
      Project.write_script(wrapper, 'echo $$ >"$0.pid"\nexec "$HEATLINE" "$@"\n')
      user.configure({ server = wrapper })
      user.begins(project)
      vim.cmd('Heatline restart')
      user.equal(user.labels(), {})
      user.sees(user.shares, user.usual_shares)

      vim.uv.kill(tonumber(Project.read(wrapper .. '.pid')), 'sigkill')
      user.is_told('the server has stopped')
      user.equal(user.labels(), {})
      user.equal(user.statusline(), '')
      vim.cmd('Heatline restart')
      user.sees(user.shares, user.usual_shares)
    end,
  },
  {
    'commands are completed, checked and documented',
    function()
      local function completions(text)
        return vim.fn.getcompletion('Heatline ' .. text, 'cmdline')
      end
      user.equal(completions('re'), { 'record', 'relative', 'restart' })
      user.equal(completions('probes '), { 'list', 'yank', 'on', 'off' })
      user.equal(completions('probes yank b'), { 'bpftrace' })
      user.equal(completions('filter tid=1 f'), { 'from=', 'function=' })
      user.equal(completions('metric self '), {})
      user.equal(completions('address binary=program.'), { 'binary=program.cpp' })
      vim.cmd('Heatline frobnicate')
      user.is_told('no command `frobnicate`')
      vim.cmd('Heatline metric best')
      user.is_told('one of: total, inlined, self')

      -- The tags are committed, because plugin managers make none for a subfolder.
      Project.run({ 'cp', '-R', plugin .. '/doc', 'doc' })
      vim.cmd('helptags doc')
      local tags = Project.read(plugin .. '/doc/tags')
      user.equal(tags, Project.read('doc/tags'))
      for _, name in ipairs(completions('')) do
        user.contains(tags, ':Heatline-' .. name .. '\t')
      end
    end,
  },
}
