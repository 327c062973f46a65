#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace heatline {

/// How a uprobe reads one value.
struct Fetch {
  enum class Kind : uint8_t { Number, Boolean, Pointer, String };

  /// As the source would spell it: "count" or "node->next".
  std::string name;
  /// The name of its argument in the probe.
  std::string argument;
  /// In the kernel's syntax, such as "%di" or "+8(-24(%bp))".
  std::string place;
  Kind kind = Kind::Number;
  uint8_t size = 8;
  bool isSigned = false;
  /// The value is what the probe reads plus this.
  int64_t addend = 0;
  /// The size of an array of characters, which need not hold a zero.
  size_t length = SIZE_MAX;
  std::map<int64_t, std::string> enumerators;

  /// Such as "count=%di:s32".
  std::string expression() const;
  bool operator==(const Fetch&) const = default;
};

struct Variable {
  std::string name;
  std::string type;
  bool isParameter = false;
  /// Its value, and then those of its members.
  std::vector<Fetch> fetches;
  /// Why it has none.
  std::string whyNot;
  bool hasLocation = true;
  /// It is 0 for a parameter.
  uint32_t declaredLine = 0;
  bool operator==(const Variable&) const = default;
};

/// The Variable::whyNot of a local whose declaration has not run yet.
constexpr std::string_view notYetSet = "it is declared on this line or later";

/// A read of memory that fails gives 0, but a string says that it failed. So a probe also fetches a string
/// from each such place, under the argument's name with this ending.
constexpr std::string_view guardEnding = "__ok";

/// Returns the expressions of the variable and its members, with blanks between.
std::string expressionsOf(const Variable& variable);

/// Returns the arguments of a probe that fetches the variables, each after a blank.
std::string argumentsOf(const std::vector<Variable>& variables);

}  // namespace heatline
