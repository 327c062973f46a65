#pragma once

#include <deque>
#include <future>

#include "resolver/profile/input.h"
#include "resolver/profile/perf/records/blocks.h"
#include "resolver/support/tasks.h"

namespace heatline::perf {

/// Reads a range of a file into blocks on a background thread. For recordings with stack copies, the read()
/// calls take as long as processing the records does.
class ReadAhead {
public:
  /// The space reserved at the start of a block for the first part of a record that straddles two blocks.
  static constexpr size_t lead = 64 << 10;

  /// `input` must have a known size.
  ReadAhead(const Input& input, uint64_t begin, uint64_t end, BlockPool& pool);
  ~ReadAhead();

  /// Returns a block for the caller to release, and the number of bytes after `lead`, which is 0 at the end.
  std::pair<Block*, size_t> next();

private:
  void request();

  const Input& input_;
  uint64_t offset_, end_;
  BlockPool& pool_;
  std::deque<std::pair<Block*, std::future<size_t>>> coming_;
  Tasks reader_{1, {}};
};

}  // namespace heatline::perf
