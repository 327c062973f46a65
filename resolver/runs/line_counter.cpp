#include "resolver/runs/line_counter.h"

#include <elf.h>

#include "resolver/support/words.h"

namespace heatline {

using dwarf::Site;
using Flow = code::Instruction::Flow;

namespace {

struct VariablePlaces {
  int inFrame = 0, elsewhere = 0;
  bool hasLists = false;
};

void addPlaces(Dwarf_Die scope, VariablePlaces& places, int depth) {
  dwarf::forEachChild(scope, [&](Dwarf_Die& child) {
    const int tag = dwarf_tag(&child);
    if (dwarf::isBlockTag(tag) && depth < dwarf::nestingLimit) addPlaces(child, places, depth + 1);
    Dwarf_Attribute location;
    Dwarf_Op* operations = nullptr;
    size_t count = 0;
    if ((tag != DW_TAG_variable && tag != DW_TAG_formal_parameter) ||
        dwarf_attr(&child, DW_AT_location, &location) == nullptr)
      return;
    if (dwarf_getlocation(&location, &operations, &count) != 0)
      places.hasLists = true;
    else if (count > 0)
      ++(operations->atom >= DW_OP_reg0 && operations->atom <= DW_OP_reg31 ? places.elsewhere
                                                                           : places.inFrame);
  });
}

}  // namespace

/// A pragma or an attribute can optimise one function, and clang does not list its flags. So the code itself
/// must show it: it sets up a frame pointer, and keeps its variables in the frame unless they are declared
/// `register`.
bool LineCounter::looksUnoptimised(Dwarf_Die function, uint64_t address) const {
  VariablePlaces places;
  addPlaces(function, places, 0);
  if (places.hasLists || (places.elsewhere > 0 && places.inFrame == 0)) return false;
  const auto routine =
      binary_.runtime().machine() == EM_X86_64 ? binary_.routines().at(address) : std::nullopt;
  constexpr std::string_view pushAndSetFramePointer = "\x55\x48\x89\xe5";
  return routine ? text::contains(code::codeFrom(binary_.runtime(), routine->range.low).substr(0, 16),
                                  pushAndSetFramePointer)
                 : places.inFrame > 0;
}

LineCounter::Build LineCounter::buildOf(const Site& site) {
  const auto [known, isNew] = builds_.try_emplace(site.body, Build::Optimised);
  if (!isNew) return known->second;
  dwarf::Reader& reader = binary_.dwarf()->reader(0);
  const dwarf::Unit& unit = binary_.dwarf()->units()[site.body.unit];
  auto root = unit.fullRoot(reader),
       function = site.body.offset != 0 ? unit.entry(site.body.offset, reader) : std::nullopt;
  if (!root || !function) return known->second;

  const std::string_view producer = dwarf::textOf(*root, DW_AT_producer);
  const bool isGcc = producer.starts_with("GNU ") && text::contains(producer, " -");
  if (const size_t flag = producer.rfind(" -O");
      isGcc && flag != producer.npos && !producer.substr(flag).starts_with(" -O0")) {
    const bool lacksMarks =
        text::contains(producer, "-gno-statement-frontiers") || text::contains(producer, " -g1");
    return known->second = lacksMarks ? Build::Optimised : Build::WithStatementMarks;
  }
  // clang describes call sites only when it optimises.
  const bool isPlainClang = text::contains(producer, "clang version") &&
                            dwarf_hasattr(&*function, DW_AT_frame_base) != 0 &&
                            dwarf_hasattr(&*function, DW_AT_call_all_calls) == 0 &&
                            dwarf_hasattr(&*function, DW_AT_GNU_all_call_sites) == 0;
  if ((isGcc || isPlainClang) && looksUnoptimised(*function, site.address))
    known->second = Build::Unoptimised;
  return known->second;
}

/// Whether the site's instruction is the one that each turn of a loop starts with.
bool LineCounter::startsTurn(const Site& site) {
  const RoutineFlow* flow = flows_.at(site.address);
  const auto first = flow != nullptr ? flow->graph->instructionAt(site.address) : std::nullopt;
  if (!first) return false;
  const size_t block = flow->graph->blockOf(*first);
  return std::ranges::any_of(flow->graph->blocks[block].predecessors,
                             [&](size_t before) { return flow->graph->dominates(block, before); });
}

bool LineCounter::isOfLine(uint64_t address, const Site& site) const {
  return std::ranges::any_of(binary_.resolve(ElfAddress{address}, 0).frames, [&](const CompiledFrame& frame) {
    return frame.line == site.line && frame.file == site.file;
  });
}

/// gcc copies the jump of a `break` or `return` to the end of each branch before it. Those copies may lead
/// to one another.
std::vector<const Site*> LineCounter::startsInUnoptimisedCopy(std::span<const Site* const> sites) const {
  std::vector<const Site*> last;
  for (const Site* site : sites) {
    const auto instruction = code::canDecode(binary_.runtime())
                                 ? code::instructionAt(binary_.runtime(), site->address)
                                 : std::nullopt;
    if (!instruction || site->column != sites.front()->column ||
        (instruction->flow != Flow::Jump && instruction->flow != Flow::Padding))
      return {sites.front()};
    if (std::ranges::count(sites, instruction->target.value_or(instruction->end), &Site::address) == 0)
      last.push_back(site);
  }
  return last.empty() ? std::vector{sites.front()} : last;
}

Uncountable LineCounter::checkEntry(const Site& entry) {
  const RoutineFlow* flow = flows_.at(entry.address);
  if (flow == nullptr || entry.kind != SiteKind::Entry) return Uncountable::Merged;
  // A recursion that became a loop no longer passes the entry, and another loop may start there.
  return flow->graph->blocks.front().predecessors.empty() ? Uncountable::None : Uncountable::Merged;
}

Uncountable LineCounter::checkMark(const Site& mark) {
  const RoutineFlow* flow = flows_.at(mark.address);
  const auto first = flow != nullptr ? flow->graph->instructionAt(mark.address) : std::nullopt;
  if (!first) return Uncountable::NoCode;
  if (flow->isInVectorLoop[*first]) return Uncountable::Vectorised;
  const FlowGraph::Block& block = flow->graph->blocks[flow->graph->blockOf(*first)];
  if (flow->isCold || block.postorder == FlowGraph::noBlock) return Uncountable::Merged;

  // The mark of a statement that has lost its code may stand anywhere.
  const auto own = std::span(flow->instructions).first(block.end).subspan(*first);
  const bool hasCode = std::ranges::any_of(own, [&](const code::Instruction& next) {
    return next.flow != Flow::Padding && isOfLine(next.address, mark);
  });
  return hasCode ? Uncountable::None : Uncountable::NoCode;
}

Uncountable LineCounter::checkOptimisedCopy(std::span<const Site* const> marks) {
  if (buildOf(*marks.front()) != Build::WithStatementMarks) return Uncountable::NoMarks;
  // Marks on separate paths add up. One after another, they are an unrolled loop or the statements of a
  // macro.
  constexpr size_t mostMarks = 64;
  if (marks.size() > mostMarks) return Uncountable::Unrolled;
  for (const Site* one : marks)
    for (const Site* other : marks)
      if (const RoutineFlow* flow = flows_.at(one->address);
          one != other && flow != nullptr && flow == flows_.at(other->address)) {
        const auto blockAt = [&](uint64_t address) {
          return flow->graph->blockOf(flow->graph->instructionAt(address).value_or(0));
        };
        if (flow->graph->dominates(blockAt(one->address), blockAt(other->address)))
          return Uncountable::Unrolled;
      }
  for (const Site* mark : marks)
    if (const Uncountable reason = checkMark(*mark); reason != Uncountable::None) return reason;
  return Uncountable::None;
}

LineCounter::Marks LineCounter::marksOf(std::vector<const Site*> sites) {
  std::erase_if(sites, [&](const Site* site) {
    return site->kind != SiteKind::Statement || buildOf(*site) != Build::WithStatementMarks;
  });
  Marks marks;
  flows_.addSteps(sites, marks.steps);
  for (const Site* site : sites) {
    const std::vector<CompiledFrame> frames = binary_.resolve(ElfAddress{site->address}, 0).frames;
    for (auto frame = std::ranges::find(frames, site->owner, &CompiledFrame::function); frame != frames.end();
         ++frame)
      if (frame->function != site->owner && frame->function != nullptr && frame->file != nullptr)
        marks.calls[{frame->file, frame->line}] = {
            .file = frame->file, .line = frame->line, .owner = frame->function, .body = site->body};
  }
  return marks;
}

LineCounter::Choice LineCounter::choose(std::span<const Site* const> sites) {
  std::map<std::pair<BodyId, uint64_t>, std::vector<const Site*>> copies;
  for (const Site* site : sites) copies[{site->body, site->scope}].push_back(site);
  // A lambda's code does not count for the line that it is written on.
  const auto startOf = [](const Site* site) { return site->owner != nullptr ? site->owner->line : 0; };
  const uint32_t outermost = startOf(std::ranges::min(sites, {}, startOf));

  Choice choice{.definitionLine = outermost};
  for (auto& [copy, inCopy] : copies) {
    const Site& first = *inCopy.front();
    if (startOf(&first) != outermost) continue;
    const auto entry = std::ranges::find(inCopy, SiteKind::Entry, &Site::kind);
    const bool isOptimised = buildOf(first) != Build::Unoptimised;
    if (!isOptimised && entry == inCopy.end()) {
      std::ranges::copy(startsInUnoptimisedCopy(inCopy), std::back_inserter(choice.sites));
      choice.startsTurn |= startsTurn(first);
      continue;
    }
    if (!isOptimised || first.line == outermost) {
      choice.sites.push_back(entry != inCopy.end() ? *entry : &first);
      if (!isOptimised) continue;
      choice.whyNot = std::max(choice.whyNot, checkEntry(*choice.sites.back()));
      choice.column = 0;
      continue;
    }
    std::erase_if(inCopy, [](const Site* site) { return site->kind != SiteKind::Statement; });
    const uint32_t column = inCopy.empty() ? 0 : std::ranges::min(inCopy, {}, &Site::column)->column;
    std::erase_if(inCopy, [&](const Site* site) { return site->column != column; });
    choice.sites.insert(choice.sites.end(), inCopy.begin(), inCopy.end());
    if (inCopy.empty() || choice.column.value_or(column) != column)
      choice.whyNot = std::max(choice.whyNot, Uncountable::NoCode);
    else
      choice.whyNot = std::max(choice.whyNot, checkOptimisedCopy(inCopy));
    choice.column = column;
  }
  // A linker may have given equal functions one copy of their code.
  for (const Site* site : choice.sites)
    if (const Symbol* symbol = binary_.symbols().at(site->address);
        binary_.mayHaveFoldedCode() && symbol != nullptr &&
        binary_.symbols().startingAt(symbol->address).size() > 1)
      choice.whyNot = Uncountable::Merged;
  return choice;
}

}  // namespace heatline
