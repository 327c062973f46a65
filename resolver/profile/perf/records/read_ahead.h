#pragma once

#include <deque>
#include <future>

#include "resolver/profile/input.h"
#include "resolver/profile/perf/records/blocks.h"
#include "resolver/support/tasks.h"

namespace heatline::perf {

/// Reads a part of a file into blocks on a thread of its own. With stack copies in the recording, the kernel
/// takes as long to hand the bytes over as the reader takes to use them.
class ReadAhead {
public:
  /// The room before a block's bytes, for the start of a record that straddles two.
  static constexpr size_t lead = 64 << 10;

  /// `input` has a size.
  ReadAhead(const Input& input, uint64_t begin, uint64_t end, BlockPool& pool);
  ~ReadAhead();

  /// A block, of which the caller is the one user, and how many bytes follow its lead: none at the end.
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
