-- Shows the server's lists in the quickfix window, and keeps the latest one up to date.
local config = require('heatline.config')
local places = require('heatline.places')
local servers = require('heatline.servers')
local ui = require('heatline.ui')

local M = {}

---@class heatline.List
---@field title string
---@field subtitled? boolean Whether the title of the result follows it
---@field method string
---@field params table
---@field empty string What to say if there are no items
---@field items? fun(result: any): heatline.Item[] Extracts the items; default: `result.items`
---@field live? fun(status: heatline.Status): boolean Enables refreshing; false empties the list

---@type { server: heatline.Server, list: heatline.List, id: integer, revision: integer }?
local live

---@param server heatline.Server
---@param list heatline.List
---@param on_items fun(items: heatline.Item[], title: string)
local function fetch(server, list, on_items)
  server:request(list.method, list.params, function(result)
    local subtitle = list.subtitled and result.title and ': ' .. result.title or ''
    for _, item in ipairs(result.items or {}) do
      item.detail = item.note and item.note .. ', ' .. item.detail or item.detail
    end
    on_items(list.items and list.items(result) or result.items, list.title .. subtitle)
  end)
end

---Builds a quickfix list with a custom format, as the default puts paths before the figures.
---@param server heatline.Server
---@param items heatline.Item[]
---@return table
local function quickfix_of(server, items)
  local entries = {}
  for index, item in ipairs(items) do
    entries[index] = {
      bufnr = item.uri and servers.invite(server, item.uri),
      lnum = item.line and item.line + 1,
      text = item.label,
      valid = item.uri ~= nil,
      user_data = {
        label = item.label,
        figure = item.figure,
        text = item.text,
        detail = item.detail,
      },
    }
  end
  return { items = entries, quickfixtextfunc = "v:lua.require'heatline.lists'.format" }
end

---Formats the rows of a list. Neovim calls this as 'quickfixtextfunc'.
---@param range { id: integer, start_idx: integer, end_idx: integer }
---@return string[]
function M.format(range)
  local rows = vim.tbl_map(function(entry)
    return entry.user_data or { label = entry.text }
  end, vim.fn.getqflist({ id = range.id, items = true }).items)
  return vim.tbl_map(ui.columns(rows, ' │ '), vim.list_slice(rows, range.start_idx, range.end_idx))
end

---Replaces the quickfix syntax for our lists, as it would highlight a whole row as a file name.
local function colour_quickfix()
  local list = vim.fn.getqflist({ qfbufnr = 0, context = true })
  if list.qfbufnr ~= 0 and type(list.context) == 'table' and list.context.heatline then
    vim.api.nvim_buf_call(list.qfbufnr, function()
      vim.cmd([[
        syntax clear
        syntax match Title /^\u[[:alpha:] ]*$/
        syntax match HeatlineFunction /^ *<\=\d.\{-}\ze  /
        syntax match HeatlineBetter /^ *−\d.\{-}\ze  /
        syntax match HeatlineWorse /^ *+\d.\{-}\ze  /
        syntax match HeatlineHeat0 / │ [^│]*$/
      ]])
    end)
  end
end

---@param server heatline.Server
---@param list heatline.List
function M.show(server, list)
  local revision = server.status.revision
  fetch(server, list, function(items, title)
    if #items == 0 then
      ui.say(list.empty)
    elseif config.get().lists == 'select' then
      ui.choose(title, items, function(item)
        places.go(server, item)
      end)
    else
      local contents = quickfix_of(server, items)
      contents.title = title
      contents.context = { heatline = true }
      vim.fn.setqflist({}, ' ', contents)
      local id = vim.fn.getqflist({ id = 0 }).id
      live = list.live and { server = server, list = list, id = id, revision = revision } or nil
      vim.cmd('botright copen')
    end
  end)
end

local function refresh()
  local shown = live
  local status = shown and shown.server.status
  if not shown or not status or status.revision == shown.revision then
    return
  end
  shown.revision = status.revision
  if vim.fn.getqflist({ id = shown.id }).id == 0 then
    live = nil
    return
  end

  ---@param items heatline.Item[]
  ---@param title? string
  local function replace(items, title)
    local contents = quickfix_of(shown.server, items)
    contents.title = title
    contents.id = shown.id
    contents.idx = math.min(vim.fn.getqflist({ id = shown.id, idx = 0 }).idx, #items)
    vim.fn.setqflist({}, 'r', contents)
  end
  if shown.list.live(status) then
    fetch(shown.server, shown.list, replace)
  else
    replace({})
  end
end

local group = vim.api.nvim_create_augroup('heatline.lists', {})
vim.api.nvim_create_autocmd('User', {
  group = group,
  pattern = 'HeatlineStatus',
  callback = refresh,
})
vim.api.nvim_create_autocmd('Syntax', { group = group, pattern = 'qf', callback = colour_quickfix })

return M
