#include "resolver/elf/go_table.h"

#include <elf.h>

#include <algorithm>

namespace heatline {
namespace {

constexpr uint32_t magicOfGo118 = 0xfffffff0, magicOfGo120 = 0xfffffff1;

std::string_view from(std::string_view bytes, uint64_t offset) {
  return bytes.substr(std::min<uint64_t>(offset, bytes.size()));
}

std::string_view textAt(std::string_view bytes, uint64_t offset) {
  const std::string_view rest = from(bytes, offset);
  return rest.substr(0, rest.find('\0'));
}

uint32_t takeVarint(std::string_view& bytes) {
  uint32_t value = 0;
  for (unsigned shift = 0; !bytes.empty() && shift < 32; shift += 7) {
    const auto byte = static_cast<uint8_t>(bytes.front());
    bytes.remove_prefix(1);
    value |= (byte & 0x7fU) << shift;
    if (byte < 0x80) break;
  }
  return value;
}

}  // namespace

std::unique_ptr<GoTable> GoTable::of(const ElfImage& image) {
  const Section* section = image.section(".gopclntab");
  if (section == nullptr) section = image.section(".data.rel.ro.gopclntab");
  if (section == nullptr || section->bytes.size() < 8 || section->bytes[7] != (image.is64Bit() ? 8 : 4))
    return nullptr;
  const std::optional<uint64_t> magic = image.numberAt(section->bytes, 0, 4);
  if (magic != magicOfGo118 && magic != magicOfGo120) return nullptr;
  std::unique_ptr<GoTable> table(new GoTable(image, *section));
  return table->textStart_ != 0 ? std::move(table) : nullptr;
}

GoTable::GoTable(const ElfImage& image, const Section& section)
    : image_(image),
      hasStartLines_(image.numberAt(section.bytes, 0, 4) == magicOfGo120),
      instructionSize_(section.bytes[6]),
      wordSize_(section.bytes[7]) {
  const auto word = [&](size_t index) {
    return image.numberAt(section.bytes, 8 + index * wordSize_, wordSize_).value_or(0);
  };
  textStart_ = word(2);
  size_t index = 3;
  for (std::string_view* part : {&names_, &unitFiles_, &files_, &values_, &functions_})
    *part = from(section.bytes, word(index++));
  functionCount_ = std::min<uint64_t>(word(0), functions_.size() / 8);
  readModuleData(section, word(3));
}

/// The runtime's moduledata starts with the addresses of the table and of its names. It gives the start of
/// the text, which the table lacks from Go 1.26 on, and the base of the inline trees.
void GoTable::readModuleData(const Section& table, uint64_t namesOffset) {
  constexpr size_t textWord = 22;
  for (const char* name : {".go.module", ".noptrdata", ".data"}) {
    const Section* section = image_.section(name);
    for (size_t start = 0; section != nullptr && start < section->bytes.size(); start += wordSize_) {
      const auto word = [&](size_t index) {
        return image_.numberAt(section->bytes, start + index * wordSize_, wordSize_).value_or(0);
      };
      if (word(0) != table.address || word(1) != table.address + namesOffset) continue;
      textStart_ = word(textWord);
      // Newer versions have more fields, and put the end of the table after this one.
      size_t baseWord = hasStartLines_ ? 40 : 38;
      for (size_t index = baseWord + 1; index < 48; ++index)
        if (word(index) == table.address + table.size) baseWord = index - 1;
      for (const Section& holder : image_.sections())
        if ((holder.flags & SHF_ALLOC) != 0 && holder.contains(word(baseWord)))
          functionData_ = from(holder.bytes, word(baseWord) - holder.address);
      return;
    }
  }
}

uint32_t GoTable::numberAt(std::string_view bytes, size_t index) const {
  return static_cast<uint32_t>(image_.numberAt(bytes, 4 * index, 4).value_or(0));
}

/// The functions' table has pairs of an entry and the offset of a record, and ends with the last function's
/// end.
GoTable::Function GoTable::functionNumbered(size_t index) const {
  return {{textStart_ + numberAt(functions_, 2 * index), textStart_ + numberAt(functions_, 2 * index + 2)},
          from(functions_, numberAt(functions_, 2 * index + 1))};
}

std::optional<GoTable::Function> GoTable::functionAt(uint64_t address) const {
  size_t low = 0;
  for (size_t high = functionCount_; high - low > 1;) {
    const size_t middle = low + (high - low) / 2;
    (functionNumbered(middle).range.low <= address ? low : high) = middle;
  }
  const Function function = functionNumbered(low);
  return function.range.contains(address) ? std::optional(function) : std::nullopt;
}

std::vector<Symbol> GoTable::symbols() const {
  std::vector<Symbol> all;
  for (size_t index = 0; index < functionCount_; ++index)
    if (const auto [range, record] = functionNumbered(index); range.low < range.high)
      all.push_back({textAt(names_, numberAt(record, Name)), range.low, range.high, true, true});
  return all;
}

/// A table has pairs of a step in the value, in zigzag form, and the length of the code for which it holds.
int32_t GoTable::valueAt(const Function& function, uint32_t offset, uint64_t address) const {
  std::string_view steps = offset != 0 ? from(values_, offset) : "";
  auto value = static_cast<uint32_t>(-1);
  for (uint64_t end = function.range.low; !steps.empty();) {
    const uint32_t step = takeVarint(steps);
    if (step == 0 && end != function.range.low) break;
    value += (step & 1) != 0 ? ~(step >> 1) : step >> 1;
    end += uint64_t{takeVarint(steps)} * instructionSize_;
    if (address < end) return static_cast<int32_t>(value);
  }
  return -1;
}

CompiledFrame GoTable::placeAt(const Function& function, uint64_t address) const {
  const int32_t file = valueAt(function, numberAt(function.record, FileTable), address);
  const int32_t line = valueAt(function, numberAt(function.record, LineTable), address);
  const std::string_view path =
      file >= 0 ? textAt(files_, numberAt(unitFiles_, size_t{numberAt(function.record, UnitOffset)} + file))
                : "";
  if (path.empty() || line <= 0) return {};
  return {nullptr, pool_.intern(CompiledFile{std::string(path)}), static_cast<uint32_t>(line)};
}

/// The record ends with the offsets of its tables by address, and then those of its other data.
std::string_view GoTable::inlineTreeOf(const Function& function) const {
  constexpr size_t inlineTreeData = 3;
  const auto dataCount = image_.numberAt(function.record, 4 * headerSize() - 1, 1);
  if (dataCount <= inlineTreeData) return {};
  return from(functionData_, numberAt(function.record, headerSize() + numberAt(function.record, PcDataCount) +
                                                           inlineTreeData));
}

const CompiledFunction* GoTable::functionNamed(uint32_t name, const CompiledFile* file, uint32_t line) const {
  const std::string text(textAt(names_, name));
  if (text.empty()) return nullptr;
  return pool_.intern(CompiledFunction{text, text, file, line, text.find(".func") != std::string::npos});
}

std::vector<CompiledFrame> GoTable::framesAt(uint64_t address) const {
  constexpr size_t inlineIndexTable = 2, deepestInlining = 1000;
  const std::optional<Function> function = functionAt(address);
  if (!function) return {};
  const std::string_view record = function->record, tree = inlineTreeOf(*function);
  const uint32_t indexes = numberAt(record, PcDataCount) > inlineIndexTable
                               ? numberAt(record, headerSize() + inlineIndexTable)
                               : 0;
  std::vector<CompiledFrame> frames;
  // Each inlined call names an instruction that has the place of the call.
  for (int32_t index = 0;
       (index = valueAt(*function, indexes, address)) >= 0 && frames.size() < deepestInlining;) {
    const std::string_view call = from(tree, size_t{hasStartLines_ ? 16U : 20U} * index);
    CompiledFrame& frame = frames.emplace_back(placeAt(*function, address));
    if (call.empty()) break;
    frame.function = hasStartLines_ ? functionNamed(numberAt(call, 1), frame.file, numberAt(call, 3))
                                    : functionNamed(numberAt(call, 3), frame.file, 0);
    address = function->range.low + numberAt(call, hasStartLines_ ? 2 : 4);
  }
  CompiledFrame& outermost = frames.emplace_back(
      valueAt(*function, indexes, address) < 0 ? placeAt(*function, address) : CompiledFrame());
  outermost.function =
      functionNamed(numberAt(record, Name), outermost.file, hasStartLines_ ? numberAt(record, StartLine) : 0);
  return frames;
}

std::optional<UnwindRule> GoTable::ruleAt(uint64_t address) const {
  constexpr uint8_t rsp = 7, isTopFrame = 1, writesStackPointer = 2;
  const std::optional<Function> function = image_.machine() == EM_X86_64 ? functionAt(address) : std::nullopt;
  if (!function) return std::nullopt;
  const uint64_t flags = image_.numberAt(function->record, 4 * headerSize() - 3, 1).value_or(0);
  // A function that switches stacks has no caller on this one.
  if ((flags & (isTopFrame | writesStackPointer)) != 0) return UnwindRule{.outermost = true};
  const int32_t depth = valueAt(*function, numberAt(function->record, StackTable), address);
  if (depth < 0 || depth > INT32_MAX - 8) return std::nullopt;
  return UnwindRule{.cfa = {rsp, false, depth + 8}, .returnAddress = {UnwindRule::cfaBase, true, -8}};
}

}  // namespace heatline
