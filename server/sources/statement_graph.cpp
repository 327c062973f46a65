#include "server/sources/statement_graph.h"

#include <utility>

#include "resolver/support/words.h"
#include "server/sources/identifiers.h"

namespace heatline {
namespace {

void moveNodes(std::vector<size_t>& from, std::vector<size_t>& to) {
  to.insert(to.end(), from.begin(), from.end());
  from.clear();
}

}  // namespace

StatementGraph::StatementGraph(const SourceText& text, uint32_t head, uint32_t inside) {
  reversed_.blocks.resize(kinds_.size());
  readBody(text, head, inside);
  if (isValid_) parseStatement(0);
  link(open_, exit);
  for (const auto& [node, label] : gotos_) link({node}, labels_.contains(label) ? labels_[label] : exit);
  reversed_.findDominators();
}

void StatementGraph::readBody(const SourceText& text, uint32_t head, uint32_t inside) {
  int depth = 0;
  bool isDirective = false;
  for (uint32_t line = head; line <= text.lineCount(); ++line) {
    const std::string_view code = text.line(line);
    isDirective = (isDirective && text.line(line - 1).ends_with('\\')) || text::trim(code).starts_with('#');
    for (uint32_t column = 1; column <= code.size() && !isDirective; ++column) {
      if (!text.tokens().at(line, column)) continue;
      const std::string_view rest = code.substr(column - 1), word = leadingWord(rest);
      if (rest[0] == '{') ++depth;
      if (depth == 0) continue;
      tokens_.push_back(
          {{line, column}, !word.empty() ? word : rest.substr(0, rest.starts_with("::") ? 2 : 1)});
      if (rest[0] != '}' || --depth > 0) continue;
      if (line >= inside) return;
      tokens_.clear();
    }
  }
  isValid_ = false;
}

size_t StatementGraph::nodeAt(SourcePosition position) const {
  const auto token = std::ranges::lower_bound(tokens_, position, {}, &Token::position);
  if (token == tokens_.begin()) return entry;
  if (token >= tokens_.end() - 1) return exit;
  // A position within a token is not the start of a statement, and a brace belongs to the statement before.
  for (auto before = token->position == position ? token : token - 1;; --before)
    if (before->node != entry || before == tokens_.begin())
      return before->node == entry || before->position == position ? before->node : before->node | 1;
}

size_t StatementGraph::joinOf(size_t from, size_t other) const {
  const size_t after = reversed_.blocks[from].dominator;
  return after == FlowGraph::noBlock || reversed_.blocks[other].dominator == FlowGraph::noBlock
             ? exit
             : reversed_.commonDominator(after, other);
}

std::string_view StatementGraph::peek(size_t ahead) const {
  return next_ + ahead < tokens_.size() ? tokens_[next_ + ahead].text : "}";
}

/// Takes the tokens up to and with the first `closer` that ends what is open, as the rest of the last
/// statement.
void StatementGraph::skipTo(std::string_view closer, int depth) {
  while (next_ < tokens_.size() && (depth > 0 || peek() != "}")) {
    const std::string_view token = peek();
    tokens_[next_++].node = kinds_.size() - 1;
    depth += static_cast<int>(token == "(" || token == "{") - static_cast<int>(token == ")" || token == "}");
    if (depth <= 0 && token == closer) return;
  }
}

/// Takes the first token, and returns the node of the rest, which is an odd number.
size_t StatementGraph::addStatement(Kind kind) {
  const size_t start = kinds_.size();
  kinds_.insert(kinds_.end(), {kind, Kind::Unmarked});
  reversed_.blocks.resize(kinds_.size());
  tokens_[next_++].node = start;
  link(std::exchange(open_, {start + 1}), start);
  link({start}, start + 1);
  return start + 1;
}

void StatementGraph::link(const Nodes& from, size_t to) {
  for (const size_t node : from) reversed_.addEdge(to, node);
}

void StatementGraph::parseStatement(unsigned depth) {
  constexpr unsigned deepest = 500;
  const std::string_view word = peek();
  if (depth > deepest) isValid_ = false;
  if (!isValid_ || word == "}") return;
  if (word == "if") return parseIf(depth + 1);
  if (word == "for" || word == "while" || word == "do") return parseLoop(depth + 1);
  if (word == "switch") return parseSwitch(depth + 1);
  if (word == "try") return parseTry(depth + 1);
  if (text::isOneOf(word, {"break", "continue", "goto", "return", "throw"})) return parseJump();
  if (word == "{") {
    for (++next_; isValid_ && peek() != "}";) parseStatement(depth + 1);
    ++next_;
  } else if (word == "case" || peek(1) == ":") {
    const bool isCase = switch_ && (word == "case" || word == "default");
    if (isCase) open_.push_back(switch_->first);
    if (isCase && word == "default") switch_->second = true;
    labels_[word] = addStatement(Kind::Unmarked);
    skipTo(":");
    parseStatement(depth + 1);
  } else {
    addStatement(word == ";" ? Kind::Unmarked : Kind::Plain);
    if (word == "(") skipTo(")", 1);
    if (word != ";") skipTo(";");
  }
}

void StatementGraph::parseIf(unsigned depth) {
  const size_t condition = addStatement(Kind::If);
  skipTo(")");
  parseStatement(depth);
  Nodes afterThen = std::exchange(open_, {condition});
  if (peek() == "else") {
    ++next_;
    parseStatement(depth);
  }
  moveNodes(afterThen, open_);
}

void StatementGraph::parseLoop(unsigned depth) {
  const bool testsFirst = peek() != "do";
  const size_t top = addStatement(peek() == "for" ? Kind::For : testsFirst ? Kind::Plain : Kind::Unmarked);
  if (testsFirst) skipTo(")");
  Nodes outerBreaks = std::exchange(breaks_, {}), outerContinues = std::exchange(continues_, {});
  parseStatement(depth);
  moveNodes(continues_, open_);
  size_t test = top;
  if (!testsFirst && peek() == "while") {
    test = addStatement(Kind::Unmarked);
    skipTo(";");
  }
  link(std::exchange(open_, {test}), top);
  moveNodes(breaks_, open_);
  breaks_ = std::move(outerBreaks);
  continues_ = std::move(outerContinues);
}

void StatementGraph::parseSwitch(unsigned depth) {
  const auto outer = std::exchange(switch_, std::pair(addStatement(Kind::Plain), false));
  skipTo(")");
  Nodes outerBreaks = std::exchange(breaks_, {});
  open_.clear();
  parseStatement(depth);
  if (switch_ && !switch_->second) open_.push_back(switch_->first);
  moveNodes(breaks_, open_);
  breaks_ = std::move(outerBreaks);
  switch_ = outer;
}

void StatementGraph::parseTry(unsigned depth) {
  addStatement(Kind::Unmarked);
  parseStatement(depth);
  while (isValid_ && peek() == "catch") {
    Nodes before = std::exchange(open_, {});
    addStatement(Kind::Unmarked);
    skipTo(")");
    parseStatement(depth);
    moveNodes(before, open_);
  }
}

void StatementGraph::parseJump() {
  const std::string_view word = peek(), label = peek(1);
  const size_t jump = addStatement(Kind::Jump);
  skipTo(";");
  if (word == "goto") gotos_.emplace_back(jump, label);
  if (word == "return" || word == "throw") link(open_, exit);
  if (word == "break" || word == "continue") (word == "break" ? breaks_ : continues_).push_back(jump);
  open_.clear();
}

}  // namespace heatline
