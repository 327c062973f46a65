#pragma once

#include <deque>
#include <vector>

#include "resolver/binary/binary.h"
#include "resolver/profile/profile.h"
#include "resolver/support/prefetch.h"

namespace heatline {

/// The resolution of each location. They lie in chunks that never move, so that other threads can fill some
/// while the table grows. The first thread that uses a chunk pays for its memory.
class Resolutions {
public:
  static constexpr uint32_t chunkSize = 1024;

  class Chunk {
  public:
    Resolution& operator[](LocationId id) const {
      return rows_.get([] { return std::vector<Resolution>(chunkSize); })[indexOf(id) % chunkSize];
    }

  private:
    Lazy<std::vector<Resolution>> rows_;
  };

  /// Meanwhile, other threads may use only the chunks that they were given.
  void growTo(size_t size) {
    size_ = static_cast<uint32_t>(size);
    while (chunks_.size() * chunkSize < size) chunks_.emplace_back();
  }

  const Chunk& chunkOf(LocationId id) const { return chunks_[indexOf(id) / chunkSize]; }
  Resolution& operator[](LocationId id) { return chunkOf(id)[id]; }

  /// Lets the misses of the processor's cache overlap in a pass over all frames that has reached `id`.
  void prefetchAfter(LocationId id) {
    constexpr uint32_t ahead = 8;
    if (indexOf(id) + ahead >= size_) return;
    const std::vector<CompiledFrame>& frames = (*this)[LocationId{indexOf(id) + ahead}].frames;
    if (frames.empty()) return;
    prefetch(&frames.front());
    prefetch(&frames.back());
  }

  size_t size() const { return size_; }
  Table<LocationId, Resolution>::Ids ids() const { return {size_}; }

private:
  std::deque<Chunk> chunks_;
  uint32_t size_ = 0;
};

}  // namespace heatline
