#pragma once

#include <filesystem>
#include <list>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "resolver/dwarf/die.h"
#include "resolver/elf/debug_sections.h"
#include "resolver/support/lazy.h"

namespace heatline::dwarf {

/// The places where libdw looks for a skeleton's .dwo file, in its order. `image` holds the skeleton.
std::vector<std::filesystem::path> dwoPathsOf(Dwarf_Die& skeleton, const ElfImage& image);

/// Finds the split units that libdw cannot open by itself: those in a .dwp package or in an object file, and
/// those with forms that it does not know. The class is thread-safe.
class SplitFiles {
public:
  /// `binaries` are the files beside which a package may lie.
  SplitFiles(const ElfImage& image, std::vector<std::filesystem::path> binaries)
      : image_(image), binaries_(std::move(binaries)) {}

  /// Returns a plain .dwo file in memory with the skeleton's split unit. The descriptor is invalid if there
  /// is no such unit, or if libdw can open it.
  Descriptor dwoFor(Dwarf_Die& skeleton) const;

  bool hasPackage() const { return !packages().empty(); }

  /// The files that split units have come from so far. Each key is the name under which a copy is found
  /// beside a binary in perf's build-id cache.
  std::map<std::string, std::filesystem::path> used() const;

private:
  void noteUse(const std::string& name, const std::filesystem::path& path) const;

  /// A unit's parts of the sections, by their names without .debug_ and .dwo.
  using Parts = std::map<std::string, std::string_view>;

  const std::list<DebugSections>& packages() const;
  Parts partsInPackage(const DebugSections& package, uint64_t id) const;

  const ElfImage& image_;
  std::vector<std::filesystem::path> binaries_;
  Lazy<std::list<DebugSections>> packages_;
  mutable std::mutex mutex_;
  mutable std::map<std::string, std::filesystem::path> used_;
};

}  // namespace heatline::dwarf
