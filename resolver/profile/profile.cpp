#include "resolver/profile/profile.h"

#include <array>

namespace heatline {

std::string_view nameOf(Format format) {
  switch (format) {
  case Format::PerfData: return "perf.data";
  case Format::Pprof: return "pprof";
  case Format::PerfScript: return "perf-script";
  case Format::Folded: return "folded";
  case Format::Gperftools: return "gperftools";
  }
  return {};
}

std::string_view nameOf(StackKind kind) {
  constexpr std::array names{"stacks of an unknown kind", "no stacks", "frame-pointer stacks", "LBR stacks",
                             "DWARF stacks"};
  return names[static_cast<size_t>(kind)];
}

std::string Event::plainName() const {
  const size_t start = name.find_last_of(":/") + 1;
  if (start == 0 || name.find_first_not_of("ukhGHpP", start) != name.npos) return name;
  std::string modifiers = name.substr(start);
  std::erase_if(modifiers, [](char letter) { return letter == 'p' || letter == 'P' || letter == 'H'; });
  return name.substr(0, modifiers.empty() && name[start - 1] == ':' ? start - 1 : start) + modifiers;
}

}  // namespace heatline
