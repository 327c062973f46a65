#include "server/sources/token_starts.h"

#include <string>

#include "resolver/support/words.h"
#include "server/sources/identifiers.h"

namespace heatline {
namespace {

/// Splits lines into tokens, and carries an open comment or raw string from one line to the next.
class Lexer {
public:
  /// Calls `visit` with the index of each token's first byte.
  template <class Visit>
  void scan(std::string_view line, Visit visit) {
    for (std::string_view rest = line; skipToToken(rest); rest.remove_prefix(lengthOfToken(rest)))
      visit(rest.data() - line.data());
  }

private:
  /// Whether there is one.
  bool skipToToken(std::string_view& rest) {
    while (true) {
      if (!closer_.empty()) {
        const size_t end = rest.find(closer_);
        if (end == rest.npos) return false;
        rest.remove_prefix(end + closer_.size());
        closer_.clear();
      }
      rest = text::trim(rest);
      if (!text::dropPrefix(rest, "/*")) return !rest.empty() && !rest.starts_with("//");
      closer_ = "*/";
    }
  }

  size_t lengthOfToken(std::string_view rest) {
    const std::string_view word = leadingWord(rest);
    const bool isRawString =
        word.size() <= 3 && word.ends_with('R') && rest.substr(word.size()).starts_with('"');
    if (const size_t open = isRawString ? rest.find('(') : rest.npos; open != rest.npos) {
      closer_ = std::string(")").append(rest.substr(word.size() + 1, open - word.size() - 1)).append("\"");
      return open + 1;
    }
    if (!word.empty()) return word.size();
    if (rest[0] == '"') return lengthOfLiteral(rest).value_or(rest.size());
    // A quote is also a separator of digits.
    if (rest[0] == '\'')
      return rest.starts_with("'\\") || rest.substr(0, 3).find('\'', 1) == 2
                 ? lengthOfLiteral(rest).value_or(1)
                 : 1;
    // `>>` and `&&` are left apart, since each can be two tokens.
    const char first = rest[0], second = rest.size() > 1 ? rest[1] : ' ';
    const bool isPair = (first == '-' && second == '>') ||
                        (second == '=' && text::contains("<=!+-*/%&|^", rest.substr(0, 1))) ||
                        (second == first && text::contains("+-<|:", rest.substr(0, 1)));
    return isPair ? 2 : 1;
  }

  static std::optional<size_t> lengthOfLiteral(std::string_view rest) {
    for (size_t at = 1; at < rest.size(); at += rest[at] == '\\' ? 2 : 1)
      if (rest[at] == rest[0]) return at + 1;
    return std::nullopt;
  }

  /// What ends the open comment or raw string; empty if there is none.
  std::string closer_;
};

}  // namespace

TokenStarts::TokenStarts(std::span<const std::string_view> lines) : offsets_{0}, firstColumns_(lines.size()) {
  for (const std::string_view line : lines) offsets_.push_back(offsets_.back() + line.size());
  starts_.resize(offsets_.back());
  Lexer lexer;
  for (size_t index = 0; index < lines.size(); ++index)
    lexer.scan(lines[index], [&](size_t at) {
      starts_[offsets_[index] + at] = true;
      if (firstColumns_[index] == 0) firstColumns_[index] = at + 1;
    });
}

}  // namespace heatline
