#pragma once

#include <string>
#include <string_view>

namespace heatline {

/// A function's name as someone types it: plain, qualified in part or whole, or mangled; with or without
/// template arguments and parameters; perhaps with the wildcards * and ?.
class NamePattern {
public:
  explicit NamePattern(std::string_view text);

  /// `symbol` is mangled, or a qualified name.
  bool matches(std::string_view symbol) const;

  /// The edits that turn the pattern's last part into this name, ignoring case and template arguments.
  size_t distanceTo(std::string_view plainName) const;

private:
  /// A quick test that spares demangling.
  bool mayMatch(std::string_view symbol) const;
  bool matchesEndOf(const std::string& name) const;

  std::string text_, compact_, lastPart_, hint_, mangledHint_;
  bool isGlob_ = false, hasParameters_ = false, isWhole_ = false;
};

}  // namespace heatline
