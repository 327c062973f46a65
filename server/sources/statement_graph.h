#pragma once

#include <optional>

#include "resolver/api/runs.h"
#include "resolver/support/flow_graph.h"
#include "server/sources/source_text.h"

namespace heatline {

/// The control flow between the statements of a C or C++ function, as its text shows it. Macros are not
/// expanded. Each statement has a node for its first token, and the next node stands for the rest of it,
/// which is the condition in a loop.
class StatementGraph {
public:
  static constexpr size_t exit = 0, entry = 1;
  enum class Kind : uint8_t {
    Plain,
    If,
    /// The start of a `for`, which is passed once.
    For,
    /// `break`, `continue`, `goto` or `return`.
    Jump,
    /// The rest of a statement, or one that a compiler need not mark.
    Unmarked,
  };

  /// Reads the first braces from line `head` on that enclose line `inside`.
  StatementGraph(const SourceText& text, uint32_t head, uint32_t inside);

  /// Whether the text made sense. If not, there is nothing else to ask.
  bool isValid() const { return isValid_; }
  size_t size() const { return kinds_.size(); }
  Kind kindOf(size_t node) const { return kinds_[node]; }
  const std::vector<size_t>& successorsOf(size_t node) const { return reversed_.blocks[node].predecessors; }
  /// A position before the body is the entry, and one after it is the exit.
  size_t nodeAt(SourcePosition position) const;
  /// The first node after `from` that all paths from it, and all from `other`, are sure to pass.
  size_t joinOf(size_t from, size_t other) const;

private:
  struct Token {
    SourcePosition position;
    /// A word, or its first character.
    std::string_view text;
    size_t node = entry;
  };
  using Nodes = std::vector<size_t>;

  void readBody(const SourceText& text, uint32_t head, uint32_t inside);
  std::string_view peek(size_t ahead = 0) const;
  void skipTo(std::string_view closer, int depth = 0);
  size_t addStatement(Kind kind);
  void link(const Nodes& from, size_t to);
  void parseStatement(unsigned depth);
  void parseIf(unsigned depth);
  void parseLoop(unsigned depth);
  void parseSwitch(unsigned depth);
  void parseTry(unsigned depth);
  void parseJump();

  bool isValid_ = true;
  std::vector<Token> tokens_;
  std::vector<Kind> kinds_{Kind::Plain, Kind::Plain};
  /// With its edges reversed, its dominators are the postdominators.
  FlowGraph reversed_;

  /// The rest is the state of the parser. `open_` leads to whatever statement comes next.
  size_t next_ = 0;
  Nodes open_{entry}, breaks_, continues_;
  /// The innermost switch, and whether it has a default.
  std::optional<std::pair<size_t, bool>> switch_;
  std::map<std::string_view, size_t> labels_;
  std::vector<std::pair<size_t, std::string_view>> gotos_;
};

}  // namespace heatline
