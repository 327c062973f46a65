#include "resolver/resolver.h"

#include <sched.h>

#include "resolver/address/address_book.h"
#include "resolver/load/load.h"
#include "resolver/probes/probe_search.h"

namespace heatline {
namespace {

unsigned usableCores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

}  // namespace

Resolver::Resolver(unsigned threads)
    : library_(std::make_unique<Library>(threads != 0 ? threads : std::min(usableCores(), 8U))) {}

Resolver::~Resolver() = default;

std::shared_ptr<const Recording> Resolver::load(const std::vector<std::filesystem::path>& paths,
                                                bool keepTimes, const Environment& environment) {
  return loadRecording(paths, keepTimes, environment, *library_);
}

std::shared_ptr<const Recording> Resolver::placeAgain(const Recording& recording,
                                                      const Environment& environment) {
  return placeRecordingAgain(recording, environment, *library_);
}

Resolver::AddressLookup Resolver::addresses(const std::vector<std::filesystem::path>& binaries,
                                            const Recording* recording, const Environment& environment) {
  return [book = std::make_shared<AddressBook>(binaries, recording, environment, *library_)](
             std::string_view text) { return book->find(text); };
}

std::vector<BinaryProbes> Resolver::probes(const ProbeQuery& query, const Recording* recording,
                                           const Environment& environment) {
  return searchProbes(query, recording, environment, *library_);
}

}  // namespace heatline
