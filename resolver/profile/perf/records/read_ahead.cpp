#include "resolver/profile/perf/records/read_ahead.h"

#include <algorithm>

namespace heatline::perf {

ReadAhead::ReadAhead(const Input& input, uint64_t begin, uint64_t end, BlockPool& pool)
    : input_(input), offset_(begin), end_(end), pool_(pool) {
  constexpr int blocksAhead = 12;
  for (int count = 0; count < blocksAhead; ++count) request();
}

ReadAhead::~ReadAhead() {
  for (auto& [block, size] : coming_) {
    size.wait();
    pool_.release(block);
  }
}

void ReadAhead::request() {
  Block* block = pool_.acquire();
  const std::span<char> room =
      std::span(block->bytes).subspan(lead, std::min<uint64_t>(Block::size - lead, end_ - offset_));
  const auto reading = std::make_shared<std::packaged_task<size_t()>>(
      [this, room, offset = offset_] { return input_.readAt(offset, room); });
  offset_ += room.size();
  coming_.emplace_back(block, reading->get_future());
  reader_.add([reading](unsigned) { (*reading)(); });
}

std::pair<Block*, size_t> ReadAhead::next() {
  auto [block, size] = std::move(coming_.front());
  coming_.pop_front();
  request();
  return {block, size.get()};
}

}  // namespace heatline::perf
