#pragma once

#include <list>
#include <map>
#include <mutex>
#include <tuple>

#include "resolver/binary/binary.h"

namespace heatline {

/// Shares open binaries. A binary is reused while a SymbolizedProfile holds it and its files are unchanged.
class BinaryCache {
public:
  explicit BinaryCache(unsigned threads) : threads_(threads) {}

  unsigned threads() const { return threads_; }
  ImageCache& images() { return images_; }

  /// Returns null if `found` has no runtime image. This function is thread-safe.
  std::shared_ptr<const Binary> binaryOf(const FoundBinary& found);

  /// Keeps a binary open even if no profile holds it, until other binaries or a newer build evict it.
  void keep(const std::shared_ptr<const Binary>& binary);
  void releaseKept() { kept_.clear(); }

  /// See Resolver::takeUnindexed.
  std::vector<std::filesystem::path> takeUnindexed();

private:
  unsigned threads_;
  ImageCache images_;
  std::mutex mutex_;
  std::map<std::tuple<const ElfImage*, const ElfImage*, const ElfImage*>, std::weak_ptr<const Binary>>
      binaries_;
  /// The binaries of one package share a dwz file, which is inflated once.
  std::map<const ElfImage*, std::weak_ptr<const DebugSections>> alts_;
  std::list<std::shared_ptr<const Binary>> kept_;
  struct Requests {
    int left = 3;
    std::chrono::steady_clock::time_point next;
  };
  std::map<FileIdentity, Requests> requests_;
};

}  // namespace heatline
