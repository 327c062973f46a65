#pragma once

#include <list>
#include <map>
#include <mutex>
#include <tuple>

#include "resolver/binary/binary.h"

namespace heatline {

/// The binaries that are open. One stays open while a recording uses it and its files are unchanged.
class BinaryCache {
public:
  explicit BinaryCache(unsigned threads) : threads_(threads) {}

  unsigned threads() const { return threads_; }
  ImageCache& images() { return images_; }

  /// Null if nothing was found. Any thread may call it.
  std::shared_ptr<const Binary> binaryOf(const FoundBinary& found);

  /// Keeps open a binary that no recording may hold, until a few others or a newer build push it out.
  void keep(const std::shared_ptr<const Binary>& binary);

private:
  unsigned threads_;
  ImageCache images_;
  std::mutex mutex_;
  std::map<std::tuple<const ElfImage*, const ElfImage*, const ElfImage*>, std::weak_ptr<const Binary>>
      binaries_;
  std::list<std::shared_ptr<const Binary>> kept_;
};

}  // namespace heatline
