#include "resolver/profile/jit_names.h"

#include "resolver/support/words.h"

namespace heatline {

RecordedFrame frameOfJitName(std::string_view name) {
  std::string_view rest = name;
  const auto takeNumber = [&] {
    const size_t colon = rest.rfind(':');
    const auto number = colon != rest.npos ? text::number<uint32_t>(rest.substr(colon + 1)) : std::nullopt;
    if (number) rest = rest.substr(0, colon);
    return number;
  };
  const auto last = takeNumber(), beforeLast = takeNumber();
  const size_t blank = std::min(rest.find(" /"), rest.find(" file:///"));
  if (!last || blank == rest.npos) return {std::string(name)};
  std::string_view function = rest.substr(0, blank), file = rest.substr(blank + 1);
  text::dropPrefix(file, "file://");
  // The kind of code and a mark for the compiler's tier come first. All tiers are one function.
  for (const char* kind : {"JS:", "LazyCompile:", "Function:", "InterpretedFunction:", "Script:", "Eval:"})
    if (text::dropPrefix(function, kind))
      function.remove_prefix(std::min(function.find_first_not_of("*~^+'"), function.size()));
  return {std::string(function.empty() ? "(anonymous)" : function), std::string(file), 0,
          beforeLast.value_or(*last)};
}

bool isOptimisedByV8(std::string_view name) {
  text::takeUntil(name, ':');
  return name.starts_with('*') || name.starts_with('+');
}

}  // namespace heatline
