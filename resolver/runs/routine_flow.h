#pragma once

#include <map>
#include <span>

#include "resolver/api/runs.h"
#include "resolver/binary/binary.h"
#include "resolver/code/control_flow.h"

namespace heatline {

/// The paths through one routine.
struct RoutineFlow {
  /// A call that never returns is a Flow::Trap.
  std::vector<code::DisassembledInstruction> instructions;
  std::optional<code::ControlFlowGraph> graph;
  /// By instruction.
  std::vector<bool> isInVectorLoop;
  /// Whether it is the rarely run part of a function, which is entered and left by jumps.
  bool isCold = false;
};

/// Decodes routines as they are asked for. Only one thread may use it.
class RoutineFlows {
public:
  explicit RoutineFlows(const Binary& binary) : binary_(binary) {}

  /// Returns null if there is no routine, or if it cannot be decoded.
  const RoutineFlow* at(uint64_t address);

  /// Adds each pair of marks that can follow one another. `marks` are all the statement marks of one
  /// function, by address and then in the order of the line table.
  void addSteps(std::span<const dwarf::Site* const> marks, StatementSteps& steps);

private:
  bool neverReturns(const code::Instruction& call);
  bool leaves(const RoutineFlow& flow, size_t block) const;
  void addStepsIn(const RoutineFlow& flow, std::span<const dwarf::Site* const> marks,
                  StatementSteps& steps) const;

  const Binary& binary_;
  /// Both are by the start of a routine.
  std::map<uint64_t, RoutineFlow> flows_;
  std::map<uint64_t, bool> neverReturns_;
};

}  // namespace heatline
