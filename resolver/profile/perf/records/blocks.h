#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

namespace heatline::perf {

/// A buffer that records are read into and stay in until they are delivered in time order. Only a record that
/// straddles the end of a block is copied.
struct Block {
  /// Four times the largest record, yet small enough to still be in the CPU cache when it is decoded.
  static constexpr size_t size = 256 << 10;

  uint32_t users = 0;
  char bytes[size];
};

/// Recycles blocks, since touching fresh pages costs more than filling them.
class BlockPool {
public:
  /// Returns a block whose reference count, `users`, is 1.
  Block* acquire() {
    if (free_.empty()) free_.push_back(all_.emplace_back(std::make_unique_for_overwrite<Block>()).get());
    Block* block = free_.back();
    free_.pop_back();
    block->users = 1;
    return block;
  }

  void release(Block* block) {
    if (--block->users == 0) free_.push_back(block);
  }

  size_t bytesInUse() const { return (all_.size() - free_.size()) * Block::size; }

private:
  std::vector<std::unique_ptr<Block>> all_;
  std::vector<Block*> free_;
};

}  // namespace heatline::perf
