#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace heatline {

/// Where a text's functions are, as far as its layout tells. It goes by indentation more than by braces, so
/// it works for most languages and for a text that is being typed. Lines count from 1.
class Outline {
public:
  /// A function that is not inside another.
  struct Function {
    /// The line with its name, the line that opens its body, and its last line.
    uint32_t head, opening, last;
    /// Whether it plainly ends at `last`. Otherwise the lines after that may belong to it too.
    bool isClosed;
    std::string_view name;
    /// The names of the classes and namespaces around it, and those before its name, with blanks between.
    std::string scope;
    /// Whether it is plainly in a class, or has a qualified name.
    bool isMember = false;
  };

  /// The lines must outlive the outline.
  explicit Outline(std::span<const std::string_view> lines);

  /// Returns the functions in the order of the text.
  const std::vector<Function>& functions() const { return functions_; }
  /// Returns the functions of this name in the order of the text. An empty name matches none.
  std::vector<const Function*> functionsNamed(std::string_view name) const;
  /// Whether the line lies between functions, in a block comment or under `#if 0`.
  bool isDisabled(uint32_t line) const { return isDisabled_[line - 1]; }
  /// The last line of the block that starts on line `start`.
  uint32_t endOfBlock(uint32_t start) const;
  /// Whether the next line goes on with what this one opens, as after the head of a loop.
  bool opensBlock(uint32_t line) const;

private:
  std::string_view codeOf(uint32_t line) const;
  size_t indentationOf(uint32_t line) const;
  uint32_t endOfDisabledText(uint32_t start) const;
  uint32_t openingOf(uint32_t head) const;
  Function functionAt(uint32_t head, uint32_t opening) const;

  std::span<const std::string_view> lines_;
  std::vector<Function> functions_;
  /// Indexes into `functions_`, sorted by name.
  std::vector<uint32_t> byName_;
  std::vector<bool> isDisabled_;
};

/// Whether the line starts with the keyword of a loop.
bool startsLoop(std::string_view line);

}  // namespace heatline
