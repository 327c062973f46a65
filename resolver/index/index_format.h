#pragma once

#include <protozero/buffer_string.hpp>
#include <protozero/varint.hpp>
#include <string>

#include "resolver/support/error.h"

/// What the blocks of an index hold. A number is a varint, and a text is its length and its bytes. Files and
/// functions are numbered from 1, and 0 is none.
///
///     Identity   all that the index was made from, as text
///     Sources    DebugInfo::someSources
///     Files      keyed by the number of the first: path, MD5
///     Functions  likewise: symbol, name, file, line, flags
///     Chains     keyed by the first address. For each address where the chain changes: its distance from
///                the last, how many outer frames stay, the body if none do, a count, and the new frames
///     Shapes     keyed by a body: file, name, symbol, line, column, and as a text the marks
///     Exits      keyed by a routine's start: its size, flags, and for each exit its offset, length, flow,
///                and whether it has a target or a slot, with that address
///     Rules      keyed likewise: for each row of the unwind table its length, and its rule as a text
///     Holders    keyed like Functions. For each, as a text, the bodies that hold copies of it: how far
///                the unit and the offset are from the last
///     Section    keyed by sectionKey: the inflated bytes
namespace heatline::indexing {

/// How many files, functions or chains are in a block.
constexpr size_t recordsPerBlock = 32;

enum FunctionFlag : uint8_t { IsLocal = 1, IsImplicit = 2, HasHolders = 4 };

constexpr uint64_t sectionKey(bool isAlt, size_t section) { return section * 2 + (isAlt ? 1 : 0); }

struct BlockWriter {
  std::string bytes;

  template <class... Numbers>
  void numbers(Numbers... values) {
    (protozero::add_varint_to_buffer(&bytes, values), ...);
  }
  void text(std::string_view value) {
    numbers(value.size());
    bytes += value;
  }
};

/// Its methods throw past the end of the block.
class BlockReader {
public:
  explicit BlockReader(std::string_view bytes) : next_(bytes.data()), end_(next_ + bytes.size()) {}

  bool atEnd() const { return next_ == end_; }
  [[gnu::always_inline]] uint64_t number() {
    if (end_ - next_ < 2) return protozero::decode_varint(&next_, end_);
    // Most numbers have one byte or two. Which it is cannot be predicted, so that takes no branch.
    const uint64_t first = static_cast<uint8_t>(next_[0]), isLong = first >> 7;
    const uint64_t second = static_cast<uint8_t>(next_[1]) * isLong;
    if (second >= 0x80) return protozero::decode_varint(&next_, end_);
    next_ += 1 + isLong;
    return (first & 0x7f) | second << 7;
  }
  [[gnu::always_inline]] uint32_t small() { return static_cast<uint32_t>(number()); }
  std::string_view text() {
    const uint64_t size = number();
    if (size > static_cast<uint64_t>(end_ - next_)) throw Error("a text in the index is cut short");
    next_ += size;
    return {next_ - size, size};
  }

private:
  const char *next_, *end_;
};

/// Calls `visit` with each field of a rule, in the order of the file.
template <class Rule, class Visit>
void forEachFieldOf(Rule& rule, Visit visit) {
  const auto visitValue = [&](auto& value) {
    visit(value.base, value.load, value.offset, value.addend, value.index, value.scale);
  };
  visitValue(rule.cfa);
  visitValue(rule.returnAddress);
  visit(rule.outermost, rule.signalFrame, rule.restoreCount);
  for (size_t index = 0; index < rule.restoreCount; ++index) {
    visit(rule.restores.at(index).number);
    visitValue(rule.restores[index].value);
  }
}

}  // namespace heatline::indexing
