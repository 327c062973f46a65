#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <vector>

#include "resolver/api/addresses.h"
#include "resolver/api/environment.h"
#include "resolver/api/probes.h"
#include "resolver/heat/symbolized_profile.h"
#include "resolver/profile/read.h"

namespace heatline {

/// Keeps binaries open between jobs. One thread at a time may call it; it starts others for each job.
/// Everything throws Error when there is no result, and Cancelled.
class Resolver {
public:
  /// 0 threads means one for each core, up to 8.
  explicit Resolver(unsigned threads = 0);
  ~Resolver();

  /// Several profiles are loaded as one. For `keepTimes`, see ReadOptions.
  std::shared_ptr<const SymbolizedProfile> load(const std::vector<std::filesystem::path>& paths,
                                                bool keepTimes, const Environment& environment);

  /// The same recording, with its sources found and judged anew. It reads no profile and keeps the binaries.
  std::shared_ptr<const SymbolizedProfile> placeAgain(const SymbolizedProfile& symbolized,
                                                      const Environment& environment);

  /// Gives the meanings of a pasted text: at least one, or an Error.
  using AddressLookup = std::function<std::vector<ResolvedAddress>(std::string_view)>;
  /// Plain numbers are ELF addresses of `binaries` if there are any, and otherwise first of all runtime
  /// addresses of `symbolized`, which may be null. Both it and `environment` must outlive the result.
  AddressLookup addresses(const std::vector<std::filesystem::path>& binaries,
                          const SymbolizedProfile* symbolized, const Environment& environment);

  /// Looks in the environment's binaries, else in the objects of `symbolized`, else in the workspace's
  /// binaries. Where it finds nothing, the Error names what is nearest.
  std::vector<BinaryProbes> probes(const ProbeQuery& query, const SymbolizedProfile* symbolized,
                                   const Environment& environment);

private:
  std::unique_ptr<class BinaryCache> binaryCache_;
};

}  // namespace heatline
