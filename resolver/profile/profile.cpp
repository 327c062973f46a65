#include "resolver/profile/profile.h"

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

}  // namespace heatline
