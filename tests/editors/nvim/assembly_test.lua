local user = require('user')

local function counterparts()
  return vim.tbl_keys(user.marks('counterparts', function()
    return true
  end))
end

local function show_assembly(project)
  user.begins(project)
  user.goes_to('hot')
  local source = vim.api.nvim_get_current_win()
  vim.cmd('Heatline asm')
  user.sees(function()
    return vim.bo.filetype
  end, 'heatline-assembly')
  return source
end

return {
  {
    'the assembly opens at its hottest instruction, whose line is marked through edits',
    function(project)
      local source = show_assembly(project)
      local hot = project:address('hot'):gsub('^0x', '')
      assert(vim.fn.getline('.'):find('50%.0%% +500 +' .. hot), vim.fn.getline('.'))
      user.equal(vim.bo.modifiable, false)
      user.equal(vim.api.nvim_win_call(source, counterparts), { 'hot' })

      local row = vim.fn.getline('.')
      vim.api.nvim_set_current_win(source)
      user.types('ggO// one more line<Esc>')
      vim.api.nvim_exec_autocmds('TextChanged', { buffer = 0 })
      vim.cmd.wincmd('p')
      user.soon(function()
        assert(vim.fn.getline('.') ~= row)
        user.equal(vim.api.nvim_win_call(source, counterparts), { 'hot' })
      end)
      user.types('<CR>')
      user.equal(user.place(), 'hot')
    end,
  },
  {
    'the source cursor leads to its instructions, and jumps can be followed',
    function(project)
      local source = show_assembly(project)
      local assembly = vim.api.nvim_get_current_win()
      vim.api.nvim_set_current_win(source)
      user.goes_to('square')
      vim.api.nvim_exec_autocmds('CursorMoved', {})
      vim.api.nvim_set_current_win(assembly)
      user.contains(vim.fn.getline('.'), '› square program.cpp')

      vim.cmd('normal! zR')
      vim.fn.search('↑')
      local target = vim.fn.getline('.'):match('0x(%x+)')
      user.types('<CR>')
      user.contains(vim.fn.getline('.'), '  ' .. target .. '  ')
    end,
  },
  {
    'hot loops are listed',
    function(project)
      user.begins(project)
      vim.cmd('Heatline loops')
      user.soon(function()
        assert(vim.fn.getline(1):find('65%.0%%  for %(int i'), vim.fn.getline(1))
      end)
    end,
  },
}
