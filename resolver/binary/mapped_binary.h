#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "resolver/binary/binary_cache.h"
#include "resolver/profile/profile.h"
#include "resolver/search/kallsyms.h"
#include "resolver/support/lazy.h"

namespace heatline {

/// Explains an address calculation, one line for each step. A Steps* parameter may be null.
using Steps = std::vector<std::string>;

/// The steps that lead from a runtime address to a position in its object.
Steps stepsThrough(const Mapping& mapping, const Object& object, uint64_t position);

/// One object of a profile together with its binary. It turns positions in the object into ELF addresses and
/// names. The class is thread-safe.
class MappedBinary {
public:
  /// `recorded` is when the profile was last written. `mapping` is one of the object's, if it is known
  /// exactly.
  MappedBinary(const Machine& machine, const Object& object, std::optional<FileTime> recorded,
               const std::optional<CodeMapping>& mapping, const Finder& finder, BinaryCache& binaryCache);

  const Object& object() const { return object_; }
  /// Returns null if no binary was found.
  const std::shared_ptr<const Binary>& binary() const { return binary_; }
  const FoundBinary& found() const { return found_; }
  /// Returns an upper bound on the time at which the binary was compiled.
  std::optional<FileTime> buildTime() const;

  /// `mappings` are needed only where a debug file stands in for the binary.
  std::optional<ElfAddress> place(uint64_t position, std::span<const Mapping> mappings,
                                  Steps* steps = nullptr) const;
  /// Returns the address `offset` bytes into the symbol `name`, which may be demangled. If several symbols
  /// match, the address must have the page offset `inPage`. Returns nothing unless exactly one fits.
  std::optional<ElfAddress> placeBySymbol(const std::string& name, uint64_t offset, uint64_t inPage) const;

  /// Names a position that has no ELF address from kallsyms or a JIT map, and says why it has no line.
  Resolution resolveWithoutBinary(std::optional<uint64_t> position, const Kallsyms& kallsyms) const;
  /// Turns `reason` into a Problem, preferring the one in found() if no binary was found.
  Problem describeReason(Reason reason, std::string_view detail) const;

private:
  std::optional<ElfAddress> placeInFile(FileOffset offset, std::span<const Mapping> mappings,
                                        Steps* steps) const;
  std::optional<ElfAddress> placeInKernel(RuntimeAddress address, Steps* steps) const;
  std::optional<ElfAddress> placeInModule(uint64_t position, Steps* steps) const;
  bool isKernelHidden() const;

  Machine machine_;
  Object object_;
  std::optional<FileTime> recorded_;
  std::filesystem::path jitMap_;
  FoundBinary found_;
  /// See offsetShift.
  uint64_t offsetShift_ = 0;
  std::shared_ptr<const Binary> binary_;
  Lazy<std::optional<uint64_t>> slide_;
  Lazy<SymbolTable> jitSymbols_;
  Lazy<std::unordered_multimap<std::string, const Symbol*>> symbolsByName_;
};

/// A location that the recording lacks, and call sites gave.
struct DerivedLocation {
  ObjectId object{};
  /// The instructions that it may be, all in one function.
  std::vector<ElfAddress> addresses;
  /// Which of several folded functions it is in, if not the one that the address resolves to.
  std::optional<BodyId> body;
  /// Whether it is a frame that the stack had left out, and not just a recorded one under its right name.
  bool isRestored = false;

  auto operator<=>(const DerivedLocation&) const = default;
};

/// The MappedBinary of each object of a profile. The entry is null for an object that needed no binary.
struct MappedBinaries {
  Table<ObjectId, std::shared_ptr<const MappedBinary>> objects;
  Table<ObjectId, std::vector<Mapping>> mappings;
  std::shared_ptr<const Kallsyms> kallsyms;
  /// These are the profile's last locations.
  std::vector<DerivedLocation> derivedLocations;
};

}  // namespace heatline
