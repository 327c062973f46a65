#include "resolver/profile/perf/records/jitdump.h"

#include "resolver/profile/jit_names.h"
#include "resolver/profile/limits.h"

namespace heatline::perf {
namespace {

enum JitRecord : uint32_t { CodeLoad, CodeMove, DebugInfo };

std::string_view takeTerminated(Cursor& fields) {
  const std::string_view text = Cursor(fields).trailingText();
  fields.skip(text.size() + 1);
  return text;
}

/// Takes the next name if it is `script`. Node writes that after freeing it: the length stays, but malloc has
/// put a pointer and a key over the start.
bool takeScriptName(Cursor& fields, std::string_view script) {
  const size_t overwritten = std::min<size_t>(16, script.size());
  Cursor ahead = fields;
  const std::string_view name = ahead.bytes(script.size());
  if (script.empty() || !ahead.bytes(1).starts_with('\0') || !name.ends_with(script.substr(overwritten)))
    return false;
  fields = ahead;
  return true;
}

/// Returns the script in the name of one of V8's functions, as it is written there.
std::string_view scriptOf(std::string_view function) {
  const std::string file = frameOfJitName(function).file;
  if (file.empty()) return {};
  const size_t end = function.rfind(file) + file.size(),
               start = std::min(function.find("file:///"), end - file.size());
  return function.substr(start, end - start);
}

}  // namespace

Jitdump::Jitdump(std::string bytes) : bytes_(std::move(bytes)) {
  constexpr uint32_t magic = 0x4a695444, paddingOfV8 = 0xdeadbeef, headerSize = 40, recordHeaderSize = 16;
  const std::endian order = bytes_.starts_with('J') ? std::endian::big : std::endian::little;
  Cursor file(bytes_, order);
  if (file.u32() != magic) throw Error("it is not a jitdump");
  file.skip(4);  // version
  const uint32_t size = file.u32();
  file.skip(4);  // machine
  isV8_ = file.u32() == paddingOfV8;
  pid_ = file.i32();
  file.skip(8);  // time
  hasMonotonicTimes_ = (file.u64() & 1) == 0;
  file.skip(size - headerSize);
  if (!file.ok()) throw Error("its header is cut short or damaged");

  // A table of lines comes before its code. A move names code by the index that it was loaded with.
  std::map<uint64_t, Cursor> awaitedLines;
  std::map<uint64_t, size_t> byIndex;
  while (file.remaining() > 0 && !isDamaged_) {
    const uint32_t kind = file.u32(), length = file.u32();
    const uint64_t time = file.u64();
    Cursor fields(file.bytes(length - recordHeaderSize), order);
    if (kind == DebugInfo) {
      const uint64_t address = fields.u64();
      awaitedLines.insert_or_assign(address, fields);
    } else if (kind == CodeLoad) {
      fields.skip(16);  // pid, tid and vma
      const uint64_t address = fields.u64(), codeSize = fields.u64();
      byIndex[fields.u64()] = codes_.size();
      const auto lines = awaitedLines.extract(address);
      const std::string_view name = takeTerminated(fields), script = isV8_ ? scriptOf(name) : "";
      codes_.push_back({time, {address, address + codeSize}, name, lines ? lineTables_.size() : 0, address});
      if (lines) lineTables_.push_back(linesIn(lines.mapped(), script));
    } else if (kind == CodeMove) {
      fields.skip(24);  // pid, tid, vma and the old address
      const uint64_t address = fields.u64(), codeSize = fields.u64();
      if (const auto moved = byIndex.find(fields.u64()); moved != byIndex.end()) {
        Code code = codes_[moved->second];
        code.time = time;
        code.range = {address, address + codeSize};
        codes_.push_back(code);
      }
    }
    isDamaged_ = !file.ok() || !fields.ok();
    if (codes_.size() > limits::locations)
      throw Error("it has more than {} functions, which is the limit", limits::locations);
  }
  std::vector<RangeIndex<size_t>::Entry> ranges(codes_.size());
  for (size_t index = 0; index < codes_.size(); ++index) ranges[index] = {codes_[index].range, index};
  byAddress_ = RangeIndex<size_t>(std::move(ranges));
  if (isV8_) findOwnersInV8();
}

void Jitdump::findOwnersInV8() {
  // Code that was moved comes again, with the same table.
  std::map<size_t, std::string_view> names;
  for (const Code& code : codes_) names[code.lines] = code.name;
  const auto positionsIn = [&](size_t table) {
    std::vector<V8Positions::Position> positions(lineTables_[table].size());
    std::ranges::transform(lineTables_[table], positions.begin(), &LineEntry::position);
    return positions;
  };
  for (const auto& [table, name] : names)
    if (!isOptimisedByV8(name)) positions_.add(frameOfJitName(name), positionsIn(table));
  for (const auto& [table, name] : names)
    if (isOptimisedByV8(name))
      for (size_t index = 0;
           const RecordedFrame* owner : positions_.ownersOf(frameOfJitName(name), positionsIn(table)))
        lineTables_[table][index++].owner = owner;
}

std::vector<Jitdump::LineEntry> Jitdump::linesIn(Cursor fields, std::string_view script) const {
  const uint64_t shift = isV8_ ? v8LineShift : 0;
  std::vector<LineEntry> entries;
  for (uint64_t left = fields.u64(); left > 0 && fields.ok(); --left) {
    const uint64_t address = fields.u64() - shift;
    const uint32_t line = fields.u32(), column = fields.u32();
    const std::string_view file = takeScriptName(fields, script) ? script : takeTerminated(fields);
    entries.push_back(
        {address, {line, column}, file == "\xff" && !entries.empty() ? entries.back().file : file});
  }
  // After a freed name that could not be told, nothing is where it should be.
  const auto isText = [](const LineEntry& entry) {
    return std::ranges::none_of(entry.file, [](uint8_t byte) { return byte < ' '; });
  };
  const bool isSound = fields.ok() && std::ranges::is_sorted(entries, {}, &LineEntry::address) &&
                       std::ranges::all_of(entries, isText);
  return isSound ? entries : std::vector<LineEntry>();
}

std::optional<size_t> Jitdump::codeAt(uint64_t address, std::optional<uint64_t> time) const {
  std::optional<size_t> latest;
  size_t count = 0;
  byAddress_.forEachAt(address, [&](const auto& entry) {
    if (time && codes_[entry.value].time > *time) return;
    ++count;
    latest = std::max(latest.value_or(0), entry.value);
  });
  return time || count == 1 ? latest : std::nullopt;
}

std::vector<RecordedFrame> Jitdump::framesAt(size_t number, uint64_t address) const {
  const Code& code = codes_[number];
  const RecordedFrame named = frameOfJitName(code.name);
  const std::vector<LineEntry>& lines = lineTables_[code.lines];
  const auto after =
      std::ranges::upper_bound(lines, address - code.range.low + code.firstAddress, {}, &LineEntry::address);
  if (after == lines.begin() || after[-1].address < code.firstAddress) return {named};
  const LineEntry& entry = after[-1];
  const uint32_t line = entry.position.first;
  if (isV8_ && isOptimisedByV8(code.name)) {
    // V8's own scripts have no file.
    if (entry.owner == nullptr || entry.owner->file.empty()) return {named};
    const RecordedFrame inner{entry.owner->function, entry.owner->file, line, entry.owner->functionLine};
    return *entry.owner == named ? std::vector{inner} : std::vector{inner, named};
  }
  std::string_view file = entry.file;
  if (file.starts_with("file://")) file.remove_prefix(7);
  // V8's own scripts, and the garbage that Node writes, are no paths.
  if (file.empty() || (isV8_ && !file.starts_with('/'))) return {named};
  return {{named.function, std::string(file), line, file == named.file ? named.functionLine : 0}};
}

}  // namespace heatline::perf
