#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <vector>

#include "resolver/api/addresses.h"
#include "resolver/api/assembly.h"
#include "resolver/api/environment.h"
#include "resolver/api/probes.h"
#include "resolver/api/runs.h"
#include "resolver/core/index_room.h"
#include "resolver/heat/symbolized_profile.h"
#include "resolver/profile/read.h"

namespace heatline {

/// Keeps binaries open between jobs. Only one thread at a time may call it, and each job starts worker
/// threads. Every method throws Error if there is no result, and Cancelled if the job is stopped.
class Resolver {
public:
  /// 0 threads means one for each core, up to 8.
  explicit Resolver(unsigned threads = 0);
  ~Resolver();

  /// Loads the profiles and merges them into one. For `keepTimes`, see ReadOptions.
  std::shared_ptr<const SymbolizedProfile> load(const std::vector<std::filesystem::path>& paths,
                                                bool keepTimes, const Environment& environment);

  /// Returns a copy whose sources are located and checked again, without rereading profiles or binaries.
  std::shared_ptr<const SymbolizedProfile> placeAgain(const SymbolizedProfile& symbolized,
                                                      const Environment& environment);

  /// Returns all meanings of a pasted text. It returns at least one, or throws Error.
  using AddressLookup = std::function<std::vector<ResolvedAddress>(std::string_view)>;
  /// Plain numbers are tried first as ELF addresses of `binaries`, if any, and otherwise first as runtime
  /// addresses of `symbolized`, which may be null. `symbolized` and `environment` must outlive the result.
  AddressLookup addresses(const std::vector<std::filesystem::path>& binaries,
                          const SymbolizedProfile* symbolized, const Environment& environment);

  /// Searches the environment's binaries, then the objects of `symbolized`, then the workspace's binaries,
  /// until it finds sites. If there are none, the Error suggests the nearest lines or function names.
  std::vector<BinaryProbes> probes(const ProbeQuery& query, const SymbolizedProfile* symbolized,
                                   const Environment& environment);

  /// Returns the uprobe events that count the lines which probes() has just found.
  std::vector<PlannedEvent> planProbes(const BinaryProbes& found);

  /// Works out how often the lines ran that the profile's probes are for or, with callgrind, those of all
  /// functions that ran.
  RunCounts runs(const SymbolizedProfile& symbolized, const Environment& environment);

  /// Disassembles the routines that the query asks for. It returns at least one.
  std::vector<Assembly> assembly(const AssemblyQuery& query, const SymbolizedProfile& symbolized,
                                 const Environment& environment);

  /// Finds the loops with locations in the routines that hold `wanted`. It searches the heaviest of those
  /// routines, up to 1 MiB of code.
  SampledLoops loops(const WeightedLocations& wanted, const SymbolizedProfile& symbolized,
                     const Environment& environment);

  /// Returns the paths of the open binaries that should get an index. One comes again only after a minute.
  /// Any thread may call it.
  std::vector<std::filesystem::path> takeUnindexed();
  /// Writes the binary's index into SearchPaths::indexFolder, unless it is there or would gain nothing.
  IndexOutcome writeIndex(const std::filesystem::path& binary, const IndexRoom& room,
                          const SearchPaths& search);

  /// Closes the binaries that no SymbolizedProfile holds.
  void releaseBinaries();

private:
  std::unique_ptr<class BinaryCache> binaryCache_;
};

/// Copies the user's own binaries of a profile into perf's build-id cache, where a load finds them after a
/// rebuild. Throws Error if one cannot be written.
void keepBinaries(const SymbolizedProfile& symbolized);

/// Whether gcc has listed its flags in the user's binaries, and none of them has this one.
bool isBuiltByGccWithout(const SymbolizedProfile& symbolized, std::string_view flag);

}  // namespace heatline
