#include "resolver/dwarf/folding.h"

#include "resolver/support/words.h"

namespace heatline::dwarf {
namespace {

std::string_view symbolOf(Dwarf_Die& function) {
  const std::string_view mangled = textOf(function, DW_AT_linkage_name);
  return mangled.empty() ? textOf(function, DW_AT_name) : mangled;
}

void addDefinitions(Dwarf_Die scope, std::multimap<std::string_view, uint64_t>& definitions, int depth) {
  if (depth == nestingLimit) return;
  forEachChild(scope, [&](Dwarf_Die& child) {
    const int tag = dwarf_tag(&child);
    if (tag == DW_TAG_namespace) addDefinitions(child, definitions, depth + 1);
    if (tag == DW_TAG_subprogram && dwarf_hasattr(&child, DW_AT_low_pc) != 0)
      definitions.emplace(symbolOf(child), dwarf_dieoffset(&child));
  });
}

}  // namespace

bool mayHaveFoldedCode(const ElfImage& image) {
  const Section* comment = image.section(".comment");
  return image.section(".note.gnu.gold-version") != nullptr ||
         (comment != nullptr &&
          (text::contains(comment->bytes, "LLD") || text::contains(comment->bytes, "mold")));
}

void CallOrigins::addCallees(Dwarf_Die scope, Callees& callees, int depth) {
  if (depth == nestingLimit) return;
  forEachChild(scope, [&](Dwarf_Die& child) {
    const int tag = dwarf_tag(&child);
    if (tag == DW_TAG_inlined_subroutine || isBlockTag(tag)) addCallees(child, callees, depth + 1);
    if (tag != DW_TAG_call_site && tag != DW_TAG_GNU_call_site) return;
    const bool isGnu = tag == DW_TAG_GNU_call_site;
    std::optional<Dwarf_Die> origin = referenceIn(child, isGnu ? DW_AT_abstract_origin : DW_AT_call_origin);
    if (!origin) return;
    if (const auto end = addressIn(child, isGnu ? DW_AT_low_pc : DW_AT_call_return_pc))
      callees.byEnd[*end] = symbolOf(*origin);
    else if (const auto start = addressIn(child, DW_AT_call_pc))
      callees.byStart[*start] = symbolOf(*origin);
  });
}

std::string_view CallOrigins::calleeAt(const AddressRange& call, const BodyId& caller) {
  const auto [entry, isNew] = callees_.try_emplace(caller);
  Callees& callees = entry->second;
  if (const auto die = isNew ? info_.units()[caller.unit].entry(caller.offset, reader_) : std::nullopt)
    addCallees(*die, callees, 0);
  return callees.byEnd.contains(call.high) ? callees.byEnd[call.high] : callees.byStart[call.low];
}

const CallOrigins::Definitions& CallOrigins::definitionsIn(uint32_t unit) {
  const auto [entry, isNew] = definitions_.try_emplace(unit);
  if (const auto root = isNew ? info_.units()[unit].fullRoot(reader_) : std::nullopt)
    addDefinitions(*root, entry->second, 0);
  return entry->second;
}

/// An inline function has a definition in each unit that uses it, but rows at `entry` in only one.
std::optional<BodyId> CallOrigins::definitionIn(uint32_t index, std::string_view symbol, ElfAddress entry) {
  const Unit& unit = info_.units()[index];
  for (auto [found, end] = definitionsIn(index).equal_range(symbol); found != end; ++found) {
    auto die = unit.entry(found->second, reader_);
    const CompiledFunction* function = die ? reader_.functionOf(*die) : nullptr;
    if (function == nullptr) continue;
    const std::vector<AddressRange> live = liveRangesOf(*die, info_.image());
    if (live.empty() ? unit.rowAt(raw(entry), function, raw(entry), reader_).has_value()
                     : live[0].low == raw(entry))
      return BodyId{index, found->second};
  }
  return std::nullopt;
}

std::optional<BodyId> CallOrigins::otherFunctionAt(ElfAddress entry, const AddressRange& call) {
  const BodyId caller = info_.at(ElfAddress{call.low}, thread_).body, kept = info_.at(entry, thread_).body;
  const std::string_view symbol = caller.offset != 0 ? calleeAt(call, caller) : "";
  if (symbol.empty()) return std::nullopt;
  // A static function is in its caller's unit, and others of its name may be elsewhere.
  std::optional<BodyId> meant = definitionIn(caller.unit, symbol, entry);
  if (auto die =
          !meant && kept.offset != 0 ? info_.units()[kept.unit].entry(kept.offset, reader_) : std::nullopt;
      die && symbolOf(*die) == symbol)
    return std::nullopt;
  for (uint32_t unit = 0; !meant && unit < info_.units().size(); ++unit)
    meant = definitionIn(unit, symbol, entry);
  return meant != kept ? meant : std::nullopt;
}

Chain foldedChainAt(const DebugInfo& info, const BodyId& body, ElfAddress entry, ElfAddress address,
                    unsigned thread) {
  Reader& reader = info.reader(thread);
  const Unit& unit = info.units()[body.unit];
  Chain chain = unit.inBody(raw(address), body.offset, raw(entry), reader);
  chain.body = body;
  auto die = unit.entry(body.offset, reader);
  if (!die || chain.frames.empty() || !liveRangesOf(*die, info.image()).empty()) return chain;

  // The ranges of its inlined calls are lost. Where the kept function has inlined this very line, so has this
  // one, on a line that cannot be told.
  const CompiledFrame own{chain.frames.back().function, chain.frames.front().file, chain.frames.front().line,
                          chain.frames.front().column};
  const std::vector<CompiledFrame> kept = info.at(address, thread).frames;
  if (kept.size() > 1 && kept.front().file == own.file && kept.front().line == own.line)
    chain.frames = {kept.front(), {own.function}};
  else
    chain.frames = {own};
  return chain;
}

}  // namespace heatline::dwarf
