-- What a user does and sees in Neovim. Lines are named by their markers.
local user = { messages = {} }

local options = vim.g.heatline
local question

-- Some builds of Neovim lack the parser that colours a hover.
vim.cmd.syntax('off')

vim.notify = function(text, level)
  table.insert(user.messages, { text = text, level = level })
end
vim.ui.select = function(items, settings, answer)
  local rows = vim.tbl_map(settings.format_item, items)
  question = { prompt = settings.prompt, items = items, rows = rows, answer = answer }
end
vim.ui.input = function(settings, answer)
  question = { prompt = settings.prompt, default = settings.default, answer = answer }
end

function user.equal(actual, expected)
  if not vim.deep_equal(actual, expected) then
    error(('expected %s\nbut got %s'):format(vim.inspect(expected), vim.inspect(actual)), 2)
  end
end

function user.contains(text, part)
  if not (text or ''):find(part, 1, true) then
    error(('expected %q in %s'):format(part, vim.inspect(text)), 2)
  end
end

-- Waits until `check` raises no error, and gives its result.
function user.soon(check)
  local passed, result
  vim.wait(20000, function()
    passed, result = pcall(check)
    return passed
  end, 10)
  if not passed then
    error(result, 2)
  end
  return result
end

-- Waits until `look` gives `expected`.
function user.sees(look, expected)
  user.soon(function()
    user.equal(look(), expected)
  end)
end

function user.clients(buffer)
  return vim.lsp.get_clients({ name = 'heatline', bufnr = buffer })
end

function user.reset()
  for _, server in ipairs(require('heatline.servers').all()) do
    if not server.stopped then
      server:stop()
    end
  end
  user.sees(user.clients, {})
  vim.cmd('silent! only! | enew! | silent %bwipeout!')
  vim.fn.setqflist({}, 'f')
  vim.g.heatline = options
  vim.v.errmsg = ''
  user.messages, question = {}, nil
end

function user.configure(more)
  require('heatline').setup(vim.tbl_extend('force', options, more))
end

function user.expect_no_errors()
  user.equal(vim.v.errmsg, '')
  for _, message in ipairs(user.messages) do
    assert(message.level ~= vim.log.levels.ERROR, message.text)
  end
end

-- Waits for a message with this text in it, and takes it.
function user.is_told(part)
  return user.soon(function()
    for index, message in ipairs(user.messages) do
      if message.text:find(part, 1, true) then
        return table.remove(user.messages, index).text
      end
    end
    error('no message with ' .. part)
  end)
end

-- Waits for a picker or a prompt.
function user.is_asked()
  local asked = user.soon(function()
    return (assert(question, 'nothing was asked'))
  end)
  question = nil
  return asked
end

-- Takes the first row with this text from the next picker, and gives all its rows.
function user.picks(part)
  local asked = user.is_asked()
  for index, row in ipairs(asked.rows) do
    if row:find(part, 1, true) then
      asked.answer(asked.items[index], index)
      return asked.rows
    end
  end
  error(('no %q among %s'):format(part, vim.inspect(asked.rows)), 2)
end

function user.types(keys)
  vim.api.nvim_feedkeys(vim.keycode(keys), 'mtx', false)
end

function user.opens(path)
  vim.cmd('edit ' .. vim.fn.fnameescape(path))
end

local function marker_at(buffer, line)
  local text = vim.fn.getbufoneline(buffer, line)
  return text:match('// @([%w_]+)$') or text
end

-- The marker of the cursor's line.
function user.place()
  return marker_at('%', vim.fn.line('.'))
end

function user.goes_to(marker)
  assert(vim.fn.search('// @' .. marker .. '$', 'cw') > 0, marker)
end

-- What `view` makes of each of our extmarks in a namespace, by marker.
function user.marks(namespace, view)
  local id = vim.api.nvim_create_namespace('heatline.' .. namespace)
  local seen = {}
  for _, mark in ipairs(vim.api.nvim_buf_get_extmarks(0, id, 0, -1, { details = true })) do
    local value = not mark[4].invalid and view(mark[4]) or nil
    if value then
      seen[marker_at('%', mark[2] + 1)] = value
    end
  end
  return seen
end

-- The labels of lines or, with `totals`, of functions.
function user.labels(totals)
  return user.marks('counts', function(mark)
    local text, group = unpack(mark.virt_text[1])
    local is_total = group == 'HeatlineFunction' or group == 'HeatlineStale'
    return is_total == (totals == true) and vim.trim(text)
  end)
end

-- The percentages in those labels.
function user.shares(totals)
  return vim.tbl_map(function(label)
    return tonumber(label:match('([%d.]+)%%'))
  end, user.labels(totals))
end

function user.tints()
  return user.marks('counts', function(mark)
    return mark.line_hl_group
  end)
end

-- The totals of Project.usual in program.cpp.
user.usual_shares = {
  hot = 50,
  warm = 25,
  square = 15,
  inlines = 15,
  prepare_calls = 10,
  calls_outside = 10,
  calls_prepare = 45,
  main_calls = 55,
}

-- Records the usual profile, opens the source and waits for its counts.
function user.begins(project)
  project:record()
  user.opens(project.source)
  user.sees(user.shares, user.usual_shares)
end

-- The markers of the lines in the quickfix list.
function user.quickfix()
  local markers = {}
  for _, entry in ipairs(vim.fn.getqflist()) do
    if entry.valid == 1 then
      local text = vim.fn.readfile(vim.api.nvim_buf_get_name(entry.bufnr))[entry.lnum]
      table.insert(markers, text:match('// @([%w_]+)$') or vim.trim(text))
    end
  end
  return markers
end

function user.text(buffer)
  return table.concat(vim.api.nvim_buf_get_lines(buffer or 0, 0, -1, false), '\n')
end

-- Waits for a floating window, closes it and gives its text.
function user.reads_window()
  local window = user.soon(function()
    return (assert(vim.iter(vim.api.nvim_list_wins()):find(function(window)
      return vim.fn.win_gettype(window) == 'popup'
    end)))
  end)
  local text = user.text(vim.api.nvim_win_get_buf(window))
  vim.api.nvim_win_close(window, true)
  return text
end

function user.statusline()
  local format = "%{%v:lua.require'heatline'.statusline()%}"
  return vim.api.nvim_eval_statusline(format, { maxwidth = 500 }).str
end

return user
