#include "server/model/trusted_marks.h"

#include "server/sources/compiled_source.h"
#include "server/sources/statement_graph.h"

namespace heatline {
namespace {

/// Whether another function has the same body, so that the compiler may have kept only one.
bool hasTwin(const SourceText& text, uint32_t head) {
  const auto& functions = text.outline().functions();
  const auto bodyOf = [&](const Outline::Function& function) {
    return std::span(text.fingerprints()).subspan(function.opening, function.last - function.opening);
  };
  const auto own = std::ranges::find(functions, head, &Outline::Function::head);
  return own != functions.end() && !bodyOf(*own).empty() &&
         std::ranges::count_if(functions, [&](const Outline::Function& other) {
           return std::ranges::equal(bodyOf(other), bodyOf(*own));
         }) > 1;
}

/// Compares the steps in the code of one function with those in its text.
class MarkCheck {
public:
  /// `line` is one of the function's. The text may have moved since it was compiled.
  MarkCheck(const SourceText& text, const LineRuns& line, const StatementSteps& steps)
      : text_(text),
        shift_(line.placed - line.line),
        graph_(text, line.definitionLine + shift_, line.placed),
        isDoubted_(graph_.size()) {
    if (!graph_.isValid()) return;
    // The calls of a function that only returns a value may be dropped, moved or shared without a trace.
    mayBeReplaced_ = (graph_.size() == Graph::entry + 3 && graph_.kindOf(Graph::entry + 1) == Kind::Jump) ||
                     hasTwin(text, line.definitionLine + shift_);
    std::map<size_t, std::set<size_t>> taken;
    for (const auto& [from, to] : steps) {
      // A function's own line marks the entry to a copy, which may come straight after the end of another.
      const size_t before = nodeAt(from), after = nodeAt(to);
      if (before <= Graph::entry && after <= Graph::entry && (before == Graph::exit || after == Graph::entry))
        continue;
      if (before != after || graph_.kindOf(before) != Kind::Unmarked)
        taken[before == Graph::exit ? Graph::entry : before].insert(after == Graph::entry ? Graph::exit
                                                                                          : after);
    }
    for (const auto& [from, next] : taken) {
      for (const size_t to : next)
        if (!followsInText(from, to)) doubtUntilJoin(from, to);
      // Without a branch in the code, the marks of both sides may be passed each time.
      if (graph_.kindOf(from) == Kind::If && next.size() < 2 && !next.contains(from + 1))
        doubtUntilJoin(from, *next.begin());
    }
  }

  Uncountable judge(const LineRuns& line) const {
    if (!fits(line)) return Uncountable::Merged;
    if (*line.column == 0) return Uncountable::None;
    const size_t node = nodeAt({line.line, *line.column});
    if (*line.column != text_.tokens().firstColumn(line.placed) || graph_.kindOf(node) == Kind::Unmarked ||
        node <= Graph::entry)
      return Uncountable::NoCode;
    return isDoubted_[node] ? Uncountable::Merged : Uncountable::None;
  }

  /// Whether any statement with a part on the line is in doubt.
  bool doubts(const LineRuns& line) const {
    if (!fits(line)) return true;
    const size_t first = nodeAt({line.line, text_.tokens().firstColumn(line.placed)}) & ~size_t{1};
    const size_t last = nodeAt({line.line, text_.line(line.placed).size()});
    for (size_t node = std::max(first, Graph::entry + 1);
         node <= (last == Graph::exit ? graph_.size() - 1 : last); ++node)
      if (isDoubted_[node]) return true;
    return false;
  }

private:
  using Graph = StatementGraph;
  using Kind = Graph::Kind;

  bool fits(const LineRuns& line) const {
    return graph_.isValid() && !mayBeReplaced_ && line.placed - line.line == shift_;
  }

  size_t nodeAt(SourcePosition position) const {
    return position == SourcePosition() ? Graph::exit
                                        : graph_.nodeAt({position.first + shift_, position.second});
  }

  /// A bare jump often loses its mark, and so does the start of a `for`. That puts only itself in doubt.
  bool followsInText(size_t from, size_t to) {
    struct Path {
      size_t node;
      std::optional<size_t> jump;
    };
    std::set<size_t> seen;
    std::vector<size_t> skippedJumps;
    for (std::vector<Path> pending{{from}}; !pending.empty();) {
      const Path path = pending.back();
      pending.pop_back();
      for (const size_t next : graph_.successorsOf(path.node)) {
        if (next == to && !path.jump) return true;
        if (next == to)
          skippedJumps.push_back(*path.jump);
        else if (graph_.kindOf(next) == Kind::For && !path.jump && next + 1 == to)
          skippedJumps.push_back(next);
        else if (graph_.kindOf(next) == Kind::Unmarked && seen.insert(next).second)
          pending.push_back({next, path.jump});
        else if (graph_.kindOf(next) == Kind::Jump && !path.jump)
          pending.insert(pending.begin(), {next, next});
      }
    }
    for (const size_t jump : skippedJumps) isDoubted_[jump] = true;
    return !skippedJumps.empty();
  }

  void doubtUntilJoin(size_t from, size_t to) {
    std::set<size_t> seen{graph_.joinOf(from | 1, to)};
    std::vector<size_t> pending = graph_.successorsOf(from);
    for (pending.push_back(to); !pending.empty();) {
      const size_t node = pending.back();
      pending.pop_back();
      if (!seen.insert(node).second) continue;
      isDoubted_[node] = true;
      pending.insert(pending.end(), graph_.successorsOf(node).begin(), graph_.successorsOf(node).end());
    }
  }

  const SourceText& text_;
  /// It wraps around for a move upwards.
  uint32_t shift_;
  StatementGraph graph_;
  std::vector<bool> isDoubted_;
  bool mayBeReplaced_ = false;
};

}  // namespace

void confirmBySource(RunCounts& counts) {
  std::map<std::pair<size_t, uint32_t>, MarkCheck> checks;
  const auto checkOf = [&](const LineRuns& line) -> const MarkCheck* {
    const auto& compiled = counts.files[line.file].compiled;
    const std::pair function(line.file, line.definitionLine);
    if (!compiled || line.placed == 0 || line.definitionLine == 0) return nullptr;
    return &checks.try_emplace(function, *compiled->text, line, counts.functions[function].steps)
                .first->second;
  };
  // Where a caller's marks are wrong, a whole copy of the function may have lost its own.
  const auto isSoundCall = [&](const LineRuns& call) {
    return checkOf(call) != nullptr && !checkOf(call)->doubts(call);
  };
  for (LineRuns& line : counts.lines) {
    if (!line.column || line.whyNot != Uncountable::None) continue;
    line.whyNot = checkOf(line) != nullptr ? checkOf(line)->judge(line) : Uncountable::NoCode;
    if (line.whyNot == Uncountable::None &&
        !std::ranges::all_of(counts.functions[{line.file, line.definitionLine}].inlinedAt, isSoundCall))
      line.whyNot = Uncountable::Merged;
  }
  counts.functions.clear();
}

}  // namespace heatline
