#pragma once

#include <deque>
#include <memory>
#include <string>
#include <vector>

#include "resolver/core/address.h"
#include "resolver/dwarf/unit.h"

namespace heatline::dwarf {

/// A binary's DWARF: its units by address, and a reader for each thread. `thread` is a Tasks thread's number.
class DebugInfo {
public:
  /// `alt` holds the sections of the dwz file, or is null. `runtime` is the path of the runtime image. Throws
  /// Error.
  DebugInfo(const DebugSections& sections, const DebugSections* alt, const std::filesystem::path& runtime,
            CompiledFramePool& pool, unsigned threads);

  const ElfImage& image() const { return sections_.image(); }
  const DebugSections& sections() const { return sections_; }
  /// Returns null unless a dwz file has units.
  const DebugSections* altSections() const { return paddedAlt_ ? nullptr : alt_; }
  bool hasSplitUnits() const { return hasSplitUnits_; }
  const std::deque<Unit>& units() const { return units_; }
  /// Describes the damage that was found while listing the units. It is empty if there was none.
  const std::string& damage() const { return damage_; }
  const SplitFiles& splitFiles() const { return splitFiles_; }
  /// The first thread that asks gets the reader that listed the units, since each other one must list them
  /// again.
  Reader& reader(unsigned thread) const {
    if (byThread_[thread] == nullptr) byThread_[thread] = readers_[readersTaken_++].get();
    return *byThread_[thread];
  }

  /// The addresses of one group are best looked up by one thread. That avoids contention for a unit's locks.
  size_t groupOf(ElfAddress address) const;
  Chain at(ElfAddress address, unsigned thread) const;
  /// The addresses at which the units' ranges start and end.
  std::vector<uint64_t> unitBounds(unsigned thread) const;

  /// The main source files of some units, spread over the binary. No other thread may be reading.
  std::vector<std::string> someSources() const;
  /// Inflates the sections that only variables need. Throws Error.
  void prepareVariables() const;

private:
  const RangeIndex<size_t>& ownRanges(unsigned thread) const;
  Chain chainIn(const RangeIndex<size_t>& units, ElfAddress address, unsigned thread) const;

  const DebugSections& sections_;
  const DebugSections* alt_;
  std::optional<DebugSections> paddedAlt_;
  SplitFiles splitFiles_;
  StandardSections standard_;
  std::vector<std::unique_ptr<Reader>> readers_;
  mutable std::vector<Reader*> byThread_;
  mutable std::atomic<size_t> readersTaken_ = 0;
  std::deque<Unit> units_;
  /// The units by address, from .debug_aranges where it lists a unit.
  RangeIndex<size_t> ranges_;
  /// The same from the units' own entries alone, for addresses that are not found otherwise.
  Lazy<RangeIndex<size_t>> ownRanges_;
  bool usesAranges_ = false;
  std::string damage_;
  bool hasSplitUnits_ = false;
  /// Whether listing the units again would cost a second thread more than it can save, as in glibc.
  bool hasTinyUnits_ = false;
};

}  // namespace heatline::dwarf
