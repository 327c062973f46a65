-- A folder with the fixture program, built, and made-up recordings of it.
local Project = {}
Project.__index = Project

local here = vim.fs.dirname(debug.getinfo(1, 'S').source:sub(2))

function Project.run(command)
  local result = vim.system(command, { text = true }):wait()
  assert(result.code == 0, table.concat(command, ' ') .. ': ' .. result.stderr)
  return result.stdout
end

function Project.read(path)
  local file = assert(io.open(path, 'rb'))
  local text = file:read('*a')
  file:close()
  return text
end

function Project.write(path, text)
  vim.fn.mkdir(vim.fs.dirname(path), 'p')
  local file = assert(io.open(path, 'wb'))
  file:write(text)
  file:close()
end

function Project.write_script(path, commands)
  Project.write(path, '#!/bin/sh\n' .. commands)
  vim.uv.fs_chmod(path, tonumber('755', 8))
end

-- 1,000 samples, so that a count of 500 is 50%. Stacks run from the innermost frame.
Project.usual = {
  ['11@hot,main_calls'] = 400,
  ['12@hot,prepare_calls,calls_prepare'] = 100,
  ['11@warm,calls_prepare'] = 250,
  ['11@square,main_calls'] = 150,
  ['12@outside,calls_outside,calls_prepare'] = 100,
}

-- Makes the project and enters its folder.
function Project.new()
  local root = assert(vim.uv.fs_mkdtemp(vim.env.SCRATCH .. '/XXXXXX'))
  local folder = root .. '/my project'
  local self = setmetatable({
    root = root,
    folder = folder,
    source = folder .. '/program.cpp',
    header = root .. '/include/outside',
    binary = folder .. '/program',
  }, Project)
  Project.write(self.source, Project.read(here .. '/fixture/program.cpp'))
  Project.write(self.header, Project.read(here .. '/fixture/outside'))
  vim.fn.mkdir(folder .. '/.git')
  vim.api.nvim_set_current_dir(folder)
  self:build()
  return self
end

function Project:build(compiler)
  local include = '-I' .. vim.fs.dirname(self.header)
  -- With DWARF 5, the addr2line of binutils 2.40 takes the header's lines for the main file's.
  local words = { '-gdwarf-4', '-no-pie', include, '-o', self.binary, self.source }
  Project.run(vim.list_extend(vim.split(compiler or 'c++', ' '), words))
  self:find_markers()
end

-- Makes one of the programs in tests/editors/fixture the project's own.
function Project:use(source, binary, compiler)
  self.source, self.binary = self.folder .. '/' .. source, self.folder .. '/' .. binary
  self.header = self.root .. '/include/apply.h'
  for _, path in ipairs({ self.source, self.header }) do
    Project.write(path, Project.read(here .. '/../fixture/' .. vim.fs.basename(path)))
  end
  vim.fn.mkdir(vim.fs.dirname(self.binary), 'p')
  self:build(compiler)
end

function Project:find_markers()
  self.markers = {}
  for _, path in ipairs({ self.source, self.header }) do
    for line, text in ipairs(vim.fn.readfile(path)) do
      local marker = text:match('// @([%w_]+)$')
      if marker then
        self.markers[marker] = vim.fs.basename(path) .. ':' .. line
      end
    end
  end
end

-- Like perf, keeps the last recording as perf.data.old.
function Project:record(stacks, name)
  local output = self.folder .. '/' .. (name or 'perf.data')
  local tool = vim.fs.dirname(vim.env.HEATLINE) .. '/tests/make_recording'
  local command = { tool, output, self.binary }
  for stack, samples in vim.spairs(stacks or Project.usual) do
    table.insert(command, stack:gsub('%a[%w_]*', self.markers) .. '=' .. samples)
  end
  vim.uv.fs_rename(output, output .. '.old')
  Project.run(command)
  return output
end

-- The addresses of instructions on a marked line, according to binutils.
function Project:addresses(marker)
  local file, line = self.markers[marker]:match('(.*):(%d+)')
  local rows = Project.run({ 'objdump', '--dwarf=decodedline', '--wide', self.binary })
  return vim.iter(rows:gmatch(('%s +%s +(0x%%x+)'):format(vim.pesc(file), line))):totable()
end

function Project:address(marker)
  return (assert(self:addresses(marker)[1]))
end

-- The address of the last byte of the first call to a function.
function Project:call_of(name)
  local after = Project.run({ 'objdump', '-dw', self.binary }):match('<' .. name .. '>\n%s*(%x+):')
  return ('0x%x'):format(tonumber(after, 16) - 1)
end

return Project
