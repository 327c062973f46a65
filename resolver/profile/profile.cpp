#include "resolver/profile/profile.h"

#include <array>

#include "resolver/profile/event_name.h"

namespace heatline {

std::string_view nameOf(Format format) {
  switch (format) {
  case Format::PerfData: return "perf.data";
  case Format::Pprof: return "pprof";
  case Format::PerfScript: return "perf-script";
  case Format::Folded: return "folded";
  case Format::Gperftools: return "gperftools";
  case Format::Callgrind: return "callgrind";
  case Format::Firefox: return "firefox";
  case Format::Heaptrack: return "heaptrack";
  }
  return {};
}

std::string_view nameOf(StackKind kind) {
  constexpr std::array names{"stacks of an unknown kind", "no stacks", "frame-pointer stacks", "LBR stacks",
                             "DWARF stacks"};
  return names[static_cast<size_t>(kind)];
}

std::string Event::plainName() const {
  // "cpu-clock/freq=999/" only says how it was sampled.
  const std::string counted = EventName::parse(name).text();
  return name.find('=') != name.npos && counted.find('/') == counted.npos ? counted : plainEventName(name);
}

}  // namespace heatline
