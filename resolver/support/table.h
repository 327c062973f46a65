#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <utility>
#include <vector>

namespace heatline {

/// Ids are enums without enumerators, so that one table's id cannot index another.
template <class Id>
constexpr Id noId = Id{std::numeric_limits<uint32_t>::max()};

template <class Id>
constexpr uint32_t indexOf(Id id) {
  return static_cast<uint32_t>(id);
}

/// A vector indexed by an id type.
template <class Id, class Row>
class Table {
public:
  struct Ids {
    struct Iterator {
      uint32_t at;
      Id operator*() const { return Id{at}; }
      void operator++() { ++at; }
      bool operator==(const Iterator&) const = default;
    };
    uint32_t count;
    Iterator begin() const { return {0}; }
    Iterator end() const { return {count}; }
  };

  Table() = default;
  explicit Table(size_t size, const Row& value = Row()) : rows_(size, value) {}

  Id add(Row row) {
    rows_.push_back(std::move(row));
    return Id{static_cast<uint32_t>(rows_.size() - 1)};
  }

  void reserve(size_t size) { rows_.reserve(size); }
  size_t capacity() const { return rows_.capacity(); }
  void shrink_to_fit() { rows_.shrink_to_fit(); }

  Row& operator[](Id id) { return rows_[indexOf(id)]; }
  const Row& operator[](Id id) const { return rows_[indexOf(id)]; }

  Ids ids() const { return {static_cast<uint32_t>(rows_.size())}; }
  size_t size() const { return rows_.size(); }
  bool empty() const { return rows_.empty(); }
  auto begin() { return rows_.begin(); }
  auto end() { return rows_.end(); }
  auto begin() const { return rows_.begin(); }
  auto end() const { return rows_.end(); }

private:
  std::vector<Row> rows_;
};

}  // namespace heatline
