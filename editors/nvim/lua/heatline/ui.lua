-- Messages, pickers and text windows. Text reaches them only as data, never inside a command.
local M = {}

local PREFIX = 'heatline: '

---@param message string
function M.say(message)
  vim.notify(PREFIX .. message, vim.log.levels.INFO)
end

---@param message string
function M.warn(message)
  vim.notify(PREFIX .. message, vim.log.levels.WARN)
end

---@param message string
function M.fail(message)
  -- Deferred, because an error message would abort the running operation, such as opening a file.
  vim.schedule(function()
    vim.notify(PREFIX .. message, vim.log.levels.ERROR)
  end)
end

---Shows the summary. Drops leading parts, which matter least, to avoid a hit-enter prompt.
---@param status heatline.Status
function M.say_summary(status)
  local first, text = 1, status.summary
  while vim.fn.strdisplaywidth(PREFIX .. text) > vim.v.echospace and first < #status.summaryParts do
    first = first + 1
    text = table.concat(status.summaryParts, ' · ', first)
  end
  M.say(text)
end

---@param text string
function M.yank(text)
  vim.fn.setreg('"', text, 'v')
  if vim.fn.has('clipboard') == 1 then
    vim.fn.setreg('+', text, 'v')
  end
  M.say('yanked ' .. M.fit(text, vim.v.echospace - 20))
end

---Truncates text to `width` screen cells.
---@param text string
---@param width integer
---@return string
function M.fit(text, width)
  if vim.fn.strdisplaywidth(text) <= width then
    return text
  end
  return vim.fn.strcharpart(text, 0, math.max(width - 1, 1)) .. '…'
end

---Lays rows out in columns: figure, text and detail. A long text is cut, so its detail shows.
---@param choices heatline.Choice[]
---@param separator string
---@return fun(choice: heatline.Choice): string
function M.columns(choices, separator)
  local width = vim.fn.strdisplaywidth
  local figures, texts = 0, 0
  for _, choice in ipairs(choices) do
    local figure, text = choice.figure or '', choice.figure and choice.text or choice.label
    figures = math.max(figures, width(figure))
    texts = math.max(texts, choice.detail and width(text) or 0)
  end
  texts = math.min(texts, math.max(math.floor(vim.o.columns * 0.75) - figures, 60))
  return function(choice)
    local figure, text = choice.figure or '', choice.figure and choice.text or choice.label
    local row = figure ~= '' and (' '):rep(figures - width(figure)) .. figure .. '  ' or ''
    if not choice.detail or choice.detail == '' then
      return row .. text
    end
    text = M.fit(text, texts)
    return row .. text .. (' '):rep(texts - width(text)) .. separator .. choice.detail
  end
end

---@generic T: heatline.Choice
---@param title string
---@param choices T[]
---@param on_choice fun(choice: T)
function M.choose(title, choices, on_choice)
  local options = { prompt = title, kind = 'heatline', format_item = M.columns(choices, '  ') }
  vim.ui.select(choices, options, function(choice)
    if choice then
      on_choice(choice)
    end
  end)
end

---Like choose(), but takes a single choice without asking.
---@generic T: heatline.Choice
---@param title string
---@param choices T[]
---@param on_choice fun(choice: T)
function M.choose_if_several(title, choices, on_choice)
  if #choices == 1 then
    on_choice(choices[1])
  else
    M.choose(title, choices, on_choice)
  end
end

---@param options { prompt: string, default?: string, completion?: string }
---@param on_text fun(text: string)
function M.ask(options, on_text)
  vim.ui.input(options, function(text)
    if text and vim.trim(text) ~= '' then
      on_text(vim.trim(text))
    end
  end)
end

---A line of a text window, with its highlight group.
---@alias heatline.Row { [1]: string, [2]: string? }

---Shows text in a floating window, which `q`, Escape or leaving it closes.
---@param title string
---@param rows heatline.Row[]
function M.show(title, rows)
  local buffer = vim.api.nvim_create_buf(false, true)
  local namespace = vim.api.nvim_create_namespace('heatline.window')
  local width = 40
  for index, row in ipairs(rows) do
    local text = row[1]:gsub('\n', ' ')
    vim.api.nvim_buf_set_lines(buffer, index - 1, -1, false, { text })
    vim.api.nvim_buf_set_extmark(buffer, namespace, index - 1, 0, {
      end_col = #text,
      hl_group = row[2],
    })
    width = math.max(width, vim.fn.strdisplaywidth(text) + 1)
  end
  vim.bo[buffer].modifiable = false
  vim.bo[buffer].bufhidden = 'wipe'

  width = math.max(math.min(width, 110, vim.o.columns - 6), 1)
  local window = vim.api.nvim_open_win(buffer, true, {
    relative = 'editor',
    row = 1,
    col = math.floor((vim.o.columns - width) / 2) - 1,
    width = width,
    height = 1,
    style = 'minimal',
    border = 'rounded',
    title = ' ' .. title .. ' ',
  })
  for _, option in ipairs({ 'wrap', 'linebreak', 'breakindent' }) do
    vim.wo[window][0][option] = true
  end
  local height = math.min(vim.api.nvim_win_text_height(window, {}).all, vim.o.lines - 6)
  vim.api.nvim_win_set_config(window, { height = math.max(height, 1) })

  local function close()
    if vim.api.nvim_win_is_valid(window) then
      vim.api.nvim_win_close(window, true)
    end
  end
  vim.keymap.set('n', 'q', close, { buffer = buffer, nowait = true })
  vim.keymap.set('n', '<Esc>', close, { buffer = buffer, nowait = true })
  vim.api.nvim_create_autocmd('WinLeave', { buffer = buffer, callback = vim.schedule_wrap(close) })
  vim.bo[buffer].filetype = 'heatline'
end

return M
