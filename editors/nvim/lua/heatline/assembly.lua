-- Shows a function's instructions in a window beside the source, and ties the two cursors together.
local places = require('heatline.places')
local ui = require('heatline.ui')

local M = {}

local tints = vim.api.nvim_create_namespace('heatline.assembly')
local counterparts = vim.api.nvim_create_namespace('heatline.counterparts')

-- After an edit, the lines are asked for again once typing has paused for this many milliseconds.
local TYPING_PAUSE = 400

---@class heatline.ShownAssembly
---@field server heatline.Server
---@field buffer integer
---@field copy string
---@field answer heatline.Assembly
---@field revision integer
---@field is_current boolean Whether its source lines are those of today's text

---@type heatline.ShownAssembly?
local shown
local edits = 0

---@param buffer integer
---@param answer heatline.Assembly
local function fill(buffer, answer)
  vim.bo[buffer].modifiable = true
  vim.api.nvim_buf_clear_namespace(buffer, -1, 0, -1)
  local texts = vim.tbl_map(function(row)
    return row.text
  end, answer.rows)
  vim.api.nvim_buf_set_lines(buffer, 0, -1, false, texts)
  vim.bo[buffer].modifiable = false
  for index, row in ipairs(answer.rows) do
    if row.heat then
      local look = { line_hl_group = ('HeatlineHeat%dLine'):format(row.heat) }
      vim.api.nvim_buf_set_extmark(buffer, tints, index - 1, 0, look)
    end
  end
  for _, window in ipairs(vim.fn.win_findbuf(buffer)) do
    vim.api.nvim_win_call(window, function()
      vim.cmd('normal! zE')
      for _, fold in ipairs(answer.folds) do
        vim.cmd.fold({ range = { fold.first + 1, fold.last + 1 } })
      end
    end)
  end
end

---The lines of `buffer` that belong to the cursor's line. The first is the one to bring into view.
---@param assembly heatline.ShownAssembly
---@param buffer integer
---@return integer[]
local function counterparts_in(assembly, buffer)
  local answer, here, line = assembly.answer, vim.api.nvim_get_current_buf(), vim.fn.line('.') - 1
  local lines = {}
  if here == assembly.buffer and buffer ~= here then
    for _, index in ipairs(answer.rows[line + 1].places) do
      local place = answer.places[index + 1]
      lines[#lines + 1] = place.uri == vim.uri_from_bufnr(buffer) and place.line or nil
    end
  elseif here ~= assembly.buffer and buffer == assembly.buffer then
    local uri, wanted = vim.uri_from_bufnr(here), nil
    for index, place in ipairs(answer.places) do
      wanted = place.line == line and place.uri == uri and index - 1 or wanted
    end
    for index, row in ipairs(wanted and answer.rows or {}) do
      if vim.list_contains(row.places, wanted) then
        local is_hottest = #lines > 0 and (row.heat or 0) > (answer.rows[lines[1] + 1].heat or 0)
        table.insert(lines, is_hottest and 1 or #lines + 1, index - 1)
      end
    end
  end
  return lines
end

local function follow_cursor()
  for _, buffer in ipairs(vim.api.nvim_list_bufs()) do
    vim.api.nvim_buf_clear_namespace(buffer, counterparts, 0, -1)
  end
  for _, window in ipairs(shown and shown.is_current and vim.api.nvim_tabpage_list_wins(0) or {}) do
    local buffer = vim.api.nvim_win_get_buf(window)
    local lines = vim.tbl_filter(function(line)
      return line < vim.api.nvim_buf_line_count(buffer)
    end, counterparts_in(assert(shown), buffer))
    for _, line in ipairs(lines) do
      local look = { sign_text = '▌', sign_hl_group = 'HeatlineCounterpart', priority = 20 }
      vim.api.nvim_buf_set_extmark(buffer, counterparts, line, 0, look)
    end
    if lines[1] then
      vim.api.nvim_win_set_cursor(window, { lines[1] + 1, 0 })
    end
  end
end

local function refresh()
  local assembly, edits_before = shown, edits
  if not assembly or assembly.server.stopped then
    return
  end
  ---@param answer heatline.Assembly
  local function replace(answer)
    if shown == assembly then
      assembly.answer, assembly.is_current = answer, edits == edits_before
      fill(assembly.buffer, answer)
      follow_cursor()
    end
  end
  assembly.server:request('heatline/assembly', { copy = assembly.copy }, replace, function(message)
    local rows = { { text = '# ' .. message, places = {} } }
    replace({ copies = {}, rows = rows, places = {}, folds = {}, hottest = 0 })
  end)
end

---Follows the jump under the cursor, or else goes to the instruction's source line.
local function follow()
  local assembly = assert(shown)
  local row = assembly.answer.rows[vim.fn.line('.')]
  if row.jump then
    vim.cmd(('normal! %dGzv'):format(row.jump + 1))
  elseif row.places[1] and assembly.is_current then
    places.go(assembly.server, assembly.answer.places[row.places[1] + 1] --[[@as heatline.Item]])
  else
    ui.say('this instruction has no line in a source here')
  end
end

---The text of a closed fold. Neovim calls this as 'foldtext'.
---@return string
function M.fold_text()
  return ('%15s⋮ %d without samples'):format('', vim.v.foldend - vim.v.foldstart + 1)
end

---@param buffer integer
local function listen(buffer)
  local group = vim.api.nvim_create_augroup('heatline.assembly', {})
  ---@param events string|string[]
  ---@param options vim.api.keyset.create_autocmd
  local function on(events, options)
    vim.api.nvim_create_autocmd(events, vim.tbl_extend('error', options, { group = group }))
  end
  on({ 'CursorMoved', 'WinEnter' }, { callback = follow_cursor })
  on({ 'TextChanged', 'TextChangedI', 'FileChangedShellPost' }, {
    callback = function(event)
      if shown and shown.server:has(event.buf) then
        edits, shown.is_current = edits + 1, false
        local edit = edits
        vim.defer_fn(function()
          if edit == edits then
            refresh()
          end
        end, TYPING_PAUSE)
      end
    end,
  })
  on('User', {
    pattern = 'HeatlineStatus',
    callback = function()
      if shown and shown.server.stopped then
        shown.server = require('heatline.servers').current() or shown.server
        shown.revision, shown.is_current = -1, false
      end
      local status = shown and shown.server.status
      if shown and status and status.revision ~= shown.revision then
        shown.revision = status.revision
        refresh()
      end
    end,
  })
  on('BufWipeout', {
    buffer = buffer,
    callback = function()
      shown = nil
      follow_cursor()
      vim.api.nvim_del_augroup_by_id(group)
    end,
  })
end

---@return integer buffer
local function open_window()
  vim.cmd('rightbelow vnew')
  local buffer = vim.api.nvim_get_current_buf()
  vim.api.nvim_buf_set_name(buffer, 'heatline://assembly')
  for name, value in pairs({
    buftype = 'nofile', bufhidden = 'wipe', buflisted = false, swapfile = false, modeline = false,
    wrap = false, number = false, relativenumber = false, signcolumn = 'yes', foldenable = true,
    foldmethod = 'manual', foldtext = "v:lua.require'heatline.assembly'.fold_text()",
    fillchars = 'fold: ', filetype = 'heatline-assembly',
  }) do
    vim.api.nvim_set_option_value(name, value, { scope = 'local' })
  end
  vim.cmd([[
    syntax match Title /^#.*/
    syntax match Comment /  # .*/
    syntax match Statement /\v(^.{13,16}  \x+  )@40<=\S+/
    syntax match Function /\v  \<.{-}\>\ze(  |$)/
    syntax match HeatlineFunction /\v◂ likely cause|\<?[0-9.]+\% in calls/
  ]])
  vim.keymap.set('n', '<CR>', follow, { buffer = true, desc = 'Follow a jump, or go to the line' })
  vim.keymap.set('n', 'q', '<Cmd>bwipeout<CR>', { buffer = true, nowait = true })
  listen(buffer)
  return buffer
end

---@param server heatline.Server
---@param answer heatline.Assembly
function M.show(server, answer)
  local window = shown and vim.fn.win_findbuf(shown.buffer)[1]
  if window then
    vim.api.nvim_set_current_win(window)
  end
  shown = {
    server = server,
    buffer = window and vim.api.nvim_get_current_buf() or open_window(),
    copy = answer.copies[1].copy,
    answer = answer,
    revision = server.status.revision,
    is_current = true,
  }
  fill(shown.buffer, answer)
  vim.cmd(('normal! %dGzz'):format(answer.hottest + 1))
  follow_cursor()
end

return M
