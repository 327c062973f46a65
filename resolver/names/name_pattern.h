#pragma once

#include <algorithm>
#include <set>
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

  /// Returns the edit distance from the pattern's last component, ignoring case and template arguments.
  size_t distanceTo(std::string_view plainName) const;

private:
  /// A cheap substring test that avoids demangling most symbols.
  bool mayMatch(std::string_view symbol) const;
  bool matchesEndOf(const std::string& name) const;

  std::string text_, compact_, lastPart_, hint_, mangledHint_;
  bool isGlob_ = false, hasParameters_ = false, isWhole_ = false;
};

/// Collects the closest names, to suggest when a function is not found.
class NearestNames {
public:
  explicit NearestNames(std::string_view typed)
      : pattern_(typed),
        farthest_(std::max<size_t>(2, typed.size() / 3)),
        hasParameters_(typed.ends_with(')')) {}

  /// `plainName` is the function's name without its scopes.
  void offer(std::string_view symbol, std::string_view plainName);
  /// Returns "; the nearest: a, b", or an empty string if no name is close.
  std::string suggestion() const;

private:
  NamePattern pattern_;
  size_t farthest_;
  bool hasParameters_;
  std::set<std::pair<size_t, std::string>> nearest_;
};

}  // namespace heatline
