#include "resolver/resolver.h"

#include <sched.h>

#include "resolver/address/address_resolver.h"
#include "resolver/assembly/assembly.h"
#include "resolver/assembly/compiled_loops.h"
#include "resolver/load/load.h"
#include "resolver/probes/probe_search.h"
#include "resolver/runs/probe_plan.h"
#include "resolver/runs/run_counts.h"
#include "resolver/search/perf_cache.h"

namespace heatline {
namespace {

unsigned usableCores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

}  // namespace

Resolver::Resolver(unsigned threads)
    : binaryCache_(std::make_unique<BinaryCache>(threads != 0 ? threads : std::min(usableCores(), 8U))) {}

Resolver::~Resolver() = default;

std::shared_ptr<const SymbolizedProfile> Resolver::load(const std::vector<std::filesystem::path>& paths,
                                                        bool keepTimes, const Environment& environment) {
  return loadProfiles(paths, keepTimes, environment, *binaryCache_);
}

std::shared_ptr<const SymbolizedProfile> Resolver::placeAgain(const SymbolizedProfile& symbolized,
                                                              const Environment& environment) {
  return placeSourcesAgain(symbolized, environment, *binaryCache_);
}

Resolver::AddressLookup Resolver::addresses(const std::vector<std::filesystem::path>& binaries,
                                            const SymbolizedProfile* symbolized,
                                            const Environment& environment) {
  return [resolver = std::make_shared<AddressResolver>(binaries, symbolized, environment, *binaryCache_)](
             std::string_view text) { return resolver->find(text); };
}

std::vector<BinaryProbes> Resolver::probes(const ProbeQuery& query, const SymbolizedProfile* symbolized,
                                           const Environment& environment) {
  return searchProbes(query, symbolized, environment, *binaryCache_);
}

std::vector<Assembly> Resolver::assembly(const AssemblyQuery& query, const SymbolizedProfile& symbolized,
                                         const Environment& environment) {
  return assemblyOf(query, symbolized, environment, *binaryCache_);
}

SampledLoops Resolver::loops(const WeightedLocations& wanted, const SymbolizedProfile& symbolized,
                             const Environment& environment) {
  return sampledLoopsOf(wanted, symbolized, environment, *binaryCache_);
}

std::vector<PlannedEvent> Resolver::planProbes(const BinaryProbes& found) {
  Tasks tasks(binaryCache_->threads(), {});
  return planEvents(found, tasks);
}

RunCounts Resolver::runs(const SymbolizedProfile& symbolized, const Environment& environment) {
  return runCountsOf(symbolized, environment, *binaryCache_);
}

std::vector<std::filesystem::path> Resolver::takeUnindexed() { return binaryCache_->takeUnindexed(); }

IndexOutcome Resolver::writeIndex(const std::filesystem::path& binary, const IndexRoom& room,
                                  const SearchPaths& search) {
  Tasks tasks(binaryCache_->threads(), {});
  return binaryCache_->binaryOf(Finder(search, binaryCache_->images(), {}).open(binary))
      ->writeIndex(room, tasks);
}

void Resolver::releaseBinaries() { binaryCache_->releaseKept(); }

void keepBinaries(const SymbolizedProfile& symbolized) {
  for (const auto& mapped : symbolized.mappedBinaries->objects)
    if (mapped && mapped->binary() && mapped->object().kind == Object::Kind::File &&
        !mapped->found().isSystem) {
      const dwarf::DebugInfo* dwarf = mapped->binary()->hasIndex() ? nullptr : mapped->binary()->dwarf();
      keepInPerfCache(
          mapped->found(), mapped->object().path,
          dwarf != nullptr ? dwarf->splitFiles().used() : std::map<std::string, std::filesystem::path>());
    }
}

bool isBuiltByGccWithout(const SymbolizedProfile& symbolized, std::string_view flag) {
  bool listsFlags = false;
  for (const auto& mapped : symbolized.mappedBinaries->objects)
    if (mapped && mapped->binary() && !mapped->found().isSystem) {
      const std::string_view strings = mapped->binary()->debugStrings();
      if (strings.find(flag) != strings.npos) return false;
      listsFlags |= strings.find(" -mtune=") != strings.npos;
    }
  return listsFlags;
}

}  // namespace heatline
