#pragma once

#include "resolver/runs/routine_flow.h"

namespace heatline {

/// Finds the sites whose hits add up to the runs of a line. Only one thread may use it.
class LineCounter {
public:
  explicit LineCounter(const Binary& binary) : binary_(binary) {}

  struct Choice {
    std::vector<const dwarf::Site*> sites;
    /// See LineRuns.
    Uncountable whyNot = Uncountable::None;
    std::optional<uint32_t> column;
    uint32_t definitionLine = 0;
    bool startsTurn = false;
  };
  /// `sites` are all those of one line, by address. Some are chosen even if their hits are not its runs.
  Choice choose(std::span<const dwarf::Site* const> sites);

  struct Marks {
    StatementSteps steps;
    /// The inlined calls that lead to the function's code, with their owners, by file and line.
    std::map<std::pair<const CompiledFile*, uint32_t>, dwarf::Site> calls;
  };
  /// `sites` are all those of one function, by address.
  Marks marksOf(std::vector<const dwarf::Site*> sites);

private:
  /// How much a unit's line table tells.
  enum class Build : uint8_t {
    Unoptimised,
    /// gcc marks where each statement starts, and mostly keeps the marks in step as it changes the code.
    WithStatementMarks,
    Optimised,
  };

  bool looksUnoptimised(Dwarf_Die function, uint64_t address) const;
  bool startsTurn(const dwarf::Site& site);
  Build buildOf(const dwarf::Site& site);
  bool isOfLine(uint64_t address, const dwarf::Site& site) const;
  std::vector<const dwarf::Site*> startsInUnoptimisedCopy(std::span<const dwarf::Site* const> sites) const;
  Uncountable checkOptimisedCopy(std::span<const dwarf::Site* const> marks);
  Uncountable checkMark(const dwarf::Site& mark);
  Uncountable checkEntry(const dwarf::Site& entry);

  const Binary& binary_;
  RoutineFlows flows_{binary_};
  std::map<BodyId, Build> builds_;
};

}  // namespace heatline
