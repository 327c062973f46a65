#include "resolver/runs/routine_flow.h"

#include "resolver/code/loops.h"
#include "resolver/support/words.h"

namespace heatline {

using Flow = code::Instruction::Flow;

bool RoutineFlows::neverReturns(const code::Instruction& call) {
  const std::string_view name = binary_.calleeOf(call);
  if (text::isOneOf(name, {"abort", "exit", "_exit", "__assert_fail", "__stack_chk_fail", "_Unwind_Resume",
                           "__cxa_throw", "__cxa_rethrow"}) ||
      (name.starts_with("_ZSt") && text::contains(name, "__throw_")))
    return true;
  const auto callee = call.target ? binary_.routines().at(*call.target) : std::nullopt;
  if (!callee || callee->isStub) return false;
  const auto [known, isNew] = neverReturns_.try_emplace(callee->range.low);
  if (isNew)
    known->second = std::ranges::none_of(
        code::disassemble(binary_.runtime(), callee->range, std::nullopt),
        [&](const code::Instruction& next) {
          const bool isJump = next.flow == Flow::Jump || next.flow == Flow::Branch;
          return next.flow == Flow::Return || (isJump && !callee->range.contains(next.target.value_or(0)));
        });
  return known->second;
}

const RoutineFlow* RoutineFlows::at(uint64_t address) {
  const auto routine = code::canDecode(binary_.runtime()) ? binary_.routines().at(address) : std::nullopt;
  if (!routine) return nullptr;
  RoutineFlow& flow = flows_[routine->range.low];
  if (flow.graph) return &flow;
  flow.isCold = text::contains(routine->name, ".cold");
  flow.instructions = code::disassemble(binary_.runtime(), routine->range, std::nullopt);
  for (code::Instruction& instruction : flow.instructions)
    if (instruction.flow == Flow::Call && neverReturns(instruction))
      instruction = {instruction.address, instruction.end, Flow::Trap};

  flow.isInVectorLoop.resize(flow.instructions.size());
  // Inner loops come last, and decide for their own instructions.
  for (const code::NaturalLoop& loop : code::naturalLoopsOf(flow.graph.emplace(flow.instructions))) {
    const bool hasVectors = std::ranges::any_of(
        loop.instructions, [&](size_t index) { return flow.instructions[index].vectorBits != 0; });
    const bool hasCalls = std::ranges::any_of(
        loop.instructions, [&](size_t index) { return flow.instructions[index].flow == Flow::Call; });
    for (const size_t index : loop.instructions) flow.isInVectorLoop[index] = hasVectors && !hasCalls;
  }
  return &flow;
}

/// Whether the block can return, or jump to another function.
bool RoutineFlows::leaves(const RoutineFlow& flow, size_t block) const {
  const FlowGraph::Block& it = flow.graph->blocks[block];
  if (it.begin == it.end) return it.successors.empty();
  const code::Instruction& last = flow.instructions[it.end - 1];
  if (last.flow != Flow::Jump && last.flow != Flow::Branch) return last.flow == Flow::Return;
  return last.slot || (last.target && !flow.graph->instructionAt(*last.target) &&
                       !text::contains(binary_.calleeOf(last), ".cold"));
}

void RoutineFlows::addStepsIn(const RoutineFlow& flow, std::span<const dwarf::Site* const> marks,
                              StatementSteps& steps) const {
  const auto& blocks = flow.graph->blocks;
  struct Marked {
    SourcePosition first, last;
  };
  std::map<size_t, Marked> marked;
  for (const dwarf::Site* mark : marks) {
    const SourcePosition position{mark->line, mark->column};
    const size_t block = flow.graph->blockOf(flow.graph->instructionAt(mark->address).value_or(0));
    if (const auto [known, isNew] = marked.try_emplace(block, Marked{position, position}); !isNew)
      steps.emplace(std::exchange(known->second.last, position), position);
  }

  std::vector<size_t> seenInWalk(blocks.size());
  size_t walk = 0;
  const auto walkFrom = [&](SourcePosition from, std::vector<size_t> pending) {
    for (++walk; !pending.empty();) {
      const size_t block = pending.back();
      pending.pop_back();
      if (std::exchange(seenInWalk[block], walk) == walk) continue;
      if (const auto next = marked.find(block); next != marked.end()) {
        steps.emplace(from, next->second.first);
        continue;
      }
      if (leaves(flow, block) && from != SourcePosition()) steps.emplace(from, SourcePosition());
      pending.insert(pending.end(), blocks[block].successors.begin(), blocks[block].successors.end());
    }
  };
  if (!flow.isCold) walkFrom({}, {0});
  for (const auto& [block, ends] : marked) {
    if (leaves(flow, block)) steps.emplace(ends.last, SourcePosition());
    walkFrom(ends.last, blocks[block].successors);
  }
}

void RoutineFlows::addSteps(std::span<const dwarf::Site* const> marks, StatementSteps& steps) {
  while (!marks.empty()) {
    const RoutineFlow* flow = at(marks.front()->address);
    const auto isOutside = [&](const dwarf::Site* mark) { return at(mark->address) != flow; };
    const size_t count = std::ranges::find_if(marks, isOutside) - marks.begin();
    if (flow != nullptr) addStepsIn(*flow, marks.first(count), steps);
    marks = marks.subspan(count);
  }
}

}  // namespace heatline
