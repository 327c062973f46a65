#include "resolver/dwarf/unit.h"

#include <span>
#include <tuple>

#include "resolver/support/error.h"

namespace heatline::dwarf {

std::optional<Dwarf_Die> Unit::root(Reader& reader) const {
  Dwarf_Die die;
  if (dwarf_offdie(reader.dwarf(), offset_, &die) == nullptr) return std::nullopt;
  return die;
}

std::optional<Dwarf_Die> Unit::fullRoot(Reader& reader) const {
  std::optional<Dwarf_Die> die = root(reader);
  uint8_t type = 0;
  if (!die || dwarf_cu_info(die->cu, nullptr, &type, nullptr, nullptr, nullptr, nullptr, nullptr) != 0 ||
      type != DW_UT_skeleton)
    return die;
  return reader.splitRootOf(*die);
}

std::optional<Dwarf_Die> Unit::entry(uint64_t offset, Reader& reader) const {
  const auto full = fullRoot(reader);
  return full ? dieAt(*full, offset) : std::nullopt;
}

std::vector<AddressRange> Unit::coverage(Reader& reader) const {
  std::optional<Dwarf_Die> die = root(reader);
  if (!die) return {};
  // DWARF 2 cannot give a unit several ranges, and some assemblers give none.
  if (dwarf_hasattr(&*die, DW_AT_high_pc) == 0 && dwarf_hasattr(&*die, DW_AT_ranges) == 0)
    if (const LineIndex* index = lines(reader)) return index->coverage();
  return liveRangesOf(*die, image_);
}

const Unit::Functions& Unit::functions(Reader& reader) const {
  return caches().functions.get([&]() -> Functions {
    if (const auto full = fullRoot(reader)) return {indexFunctions(*full, SearchDepth::Namespaces, image_)};
    auto skeleton = root(reader);
    if (!skeleton) return {};
    return {{}, Reason::DwoMissing, dwoPathsOf(*skeleton, image_).back().lexically_normal()};
  });
}

const Unit::Lines& Unit::linesOrDamage(Reader& reader) const {
  return caches().lines.get([&]() -> Lines {
    try {
      const auto die = root(reader);
      const auto program = die ? reader.linesOf(die->cu) : std::nullopt;
      if (!program) return {};
      // Reading the file table throws if it is damaged.
      if (program->hasRows() && reader.filesOf(die->cu).empty()) program->files();
      return {
          LineIndex(*program, [&](uint64_t address) { return image_.codeSectionAt(address) != nullptr; })};
    } catch (const Error& error) {
      return {std::nullopt, error.what()};
    }
  });
}

const LineIndex* Unit::lines(Reader& reader) const {
  const std::optional<LineIndex>& index = linesOrDamage(reader).index;
  return index ? &*index : nullptr;
}

std::optional<LineIndex::Match> Unit::rowAt(uint64_t address, const CompiledFunction* function,
                                            uint64_t entry, Reader& reader) const {
  const LineIndex* index = lines(reader);
  const auto matches = index != nullptr ? index->at(address) : std::vector<LineIndex::Match>();
  if (matches.empty()) return std::nullopt;
  if (matches.size() == 1 || function == nullptr) return matches.front();

  // The linker folded identical functions and kept all their rows. Pick the sequence nearest the definition.
  const auto distance = [&, unit = root(reader)->cu](const LineIndex::Match& match) {
    return std::tuple(reader.file(unit, match.row.file) != function->file, match.row.line - function->line);
  };
  const std::vector<LineIndex::Match> atEntry = index->at(entry);
  const auto nearest = std::ranges::min_element(atEntry, {}, distance);
  if (nearest == atEntry.end()) return matches.front();
  const auto own = std::ranges::find(matches, nearest->sequence, &LineIndex::Match::sequence);
  return own != matches.end() ? *own : matches.front();
}

const RangeIndex<uint64_t>& Unit::nestedFunctions(Reader& reader) const {
  return caches().nestedFunctions.get([&] {
    const auto full = fullRoot(reader);
    return full ? indexFunctions(*full, SearchDepth::Everything, image_) : RangeIndex<uint64_t>();
  });
}

Unit::Extent Unit::extent(Reader& reader) const {
  Extent extent;
  for (const RangeIndex<uint64_t>* index : {&functions(reader).index, &nestedFunctions(reader)}) {
    index->addBoundsTo(extent.bounds);
    for (const auto& entry : index->entries()) extent.bodies.insert(entry.value);
  }
  if (const LineIndex* index = lines(reader)) {
    for (const AddressRange& range : index->coverage())
      extent.bounds.insert(extent.bounds.end(), {range.low, range.high});
    index->forEachStartingIn({0, UINT64_MAX}, [&](const LineRow& row, uint32_t /*sequence*/) {
      extent.bounds.push_back(row.address);
    });
  }
  const std::lock_guard lock(caches().mutex);
  for (const uint64_t body : extent.bodies)
    if (const Function* function = functionOf(body, reader))
      function->tree.ranges().addBoundsTo(extent.bounds);
  std::ranges::sort(extent.bounds);
  extent.bounds.erase(std::unique(extent.bounds.begin(), extent.bounds.end()), extent.bounds.end());
  return extent;
}

const RangeIndex<uint64_t>::Entry* Unit::bodyAt(uint64_t address, Reader& reader) const {
  const RangeIndex<uint64_t>::Entry* first = nullptr;
  const auto keepFirst = [&](const auto& entry) {
    if (first == nullptr || entry.value < first->value) first = &entry;
  };
  functions(reader).index.forEachAt(address, keepFirst);
  if (first == nullptr) nestedFunctions(reader).forEachAt(address, keepFirst);
  return first;
}

const Unit::Function* Unit::functionOf(uint64_t body, Reader& reader) const {
  auto& bodies = caches().bodies;
  if (const auto known = bodies.find(body); known != bodies.end()) return &known->second;
  const auto die = entry(body, reader);
  return die ? &bodies.emplace(body, Function{reader.functionOf(*die), InlineTree(*die)}).first->second
             : nullptr;
}

const CompiledFrame& Unit::callOf(uint64_t offset, Reader& reader) const {
  const auto [known, isNew] = caches().calls.try_emplace(offset);
  CompiledFrame& call = known.value();
  if (const auto die = isNew ? entry(offset, reader) : std::nullopt) {
    call = reader.callSiteOf(*die);
    call.function = reader.functionOf(*die);
  }
  return call;
}

Unit::Copies Unit::copiesIn(uint64_t body, Reader& reader) const {
  const std::lock_guard lock(caches().mutex);
  const Function* function = functionOf(body, reader);
  if (function == nullptr) return {};
  Copies copies{&function->tree, {{function->source}}};
  for (const InlineTree::Scope& scope : std::span(function->tree.scopes()).subspan(1))
    copies.calls.push_back(callOf(scope.offset, reader));
  return copies;
}

const CompiledFile* Unit::fileOf(const LineRow& row, Reader& reader) const {
  const std::lock_guard lock(caches().filesMutex);
  const auto [known, isNew] = caches().files.try_emplace(row.file);
  if (const auto skeleton = isNew ? root(reader) : std::nullopt)
    known.value() = reader.file(skeleton->cu, row.file);
  return known->second;
}

Chain Unit::at(uint64_t address, Reader& reader) const {
  const auto* body = bodyAt(address, reader);
  return body != nullptr ? inBody(address, body->value, body->range.low, reader)
                         : inBody(address, 0, 0, reader);
}

Chain Unit::inBody(uint64_t address, uint64_t body, uint64_t entry, Reader& reader) const {
  Chain chain{{}, functions(reader).fault, functions(reader).missingFile};
  if (const std::string& damage = linesOrDamage(reader).damage; !damage.empty())
    chain = {{}, Reason::BadBinary, damage};

  const std::lock_guard lock(caches().mutex);
  const Function* function = body != 0 ? functionOf(body, reader) : nullptr;
  const CompiledFunction* outermost = function != nullptr ? function->source : nullptr;
  const auto match = rowAt(address, outermost, entry, reader);
  if (!match && function == nullptr) return chain;
  chain.body.offset = body;

  CompiledFrame frame;
  if (match) frame = {nullptr, fileOf(match->row, reader), match->row.line, match->row.column};
  if (function != nullptr) {
    chain.frames.reserve(4);
    const InlineTree& tree = function->tree;
    for (uint32_t scope = tree.innermostAt(address); scope != 0; scope = tree.scopes()[scope].parent) {
      const CompiledFrame& call = callOf(tree.scopes()[scope].offset, reader);
      frame.function = call.function;
      chain.frames.push_back(std::exchange(frame, call));
    }
  }
  frame.function = outermost;
  chain.frames.push_back(frame);
  return chain;
}

}  // namespace heatline::dwarf
