#pragma once

#include <tsl/robin_set.h>

#include "resolver/support/table.h"

namespace heatline {

/// A hash index from a row's value to its id. It holds no copy of the rows, because growing a large map is
/// dominated by the kernel zeroing its memory.
template <class Id, class Row, class Hash>
class RowIndex {
public:
  RowIndex() { slots_.max_load_factor(0.7F); }

  /// Returns the id of the row that equals `row`, adding it to `table` if there is none.
  Id intern(Table<Id, Row>& table, const Row& row) {
    const Wanted wanted{static_cast<uint32_t>(Hash()(row)), row, table};
    if (const auto slot = slots_.find(wanted); slot != slots_.end()) return slot->id;
    return slots_.insert({wanted.hash, table.add(row)}).first->id;
  }

private:
  struct Slot {
    uint32_t hash;
    Id id;
  };
  struct Wanted {
    uint32_t hash;
    const Row& row;
    const Table<Id, Row>& table;
  };
  struct StoredHash {
    size_t operator()(const auto& key) const { return key.hash; }
  };
  struct Equal {
    using is_transparent = void;
    bool operator()(const Slot& a, const Slot& b) const { return a.id == b.id; }
    bool operator()(const Slot& a, const Wanted& b) const {
      return a.hash == b.hash && b.table[a.id] == b.row;
    }
  };

  tsl::robin_set<Slot, StoredHash, Equal> slots_;
};

}  // namespace heatline
