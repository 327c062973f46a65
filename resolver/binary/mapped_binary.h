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

/// Where the arithmetic is written down, a step to a line. May be null.
using Steps = std::vector<std::string>;

/// The steps that lead from a runtime address to a position in its object.
Steps stepsThrough(const Mapping& mapping, const Object& object, uint64_t position);

/// One object of a profile, tied to its binary: it turns the object's positions into ELF addresses and names.
/// Any thread may call it.
class MappedBinary {
public:
  /// `recorded` is when the profile was last written.
  MappedBinary(const Machine& machine, const Object& object, std::optional<FileTime> recorded,
               const Finder& finder, BinaryCache& binaryCache);

  const Object& object() const { return object_; }
  /// Null if there is none.
  const std::shared_ptr<const Binary>& binary() const { return binary_; }
  const FoundBinary& found() const { return found_; }
  /// No earlier than when it was compiled.
  std::optional<FileTime> buildTime() const;

  /// `mappings` are needed only where a debug file stands in for the binary.
  std::optional<ElfAddress> place(uint64_t position, std::span<const Mapping> mappings,
                                  Steps* steps = nullptr) const;
  /// By the name of its symbol, which may be demangled. Of several, the one that puts it `inPage`.
  /// Nothing unless exactly one fits.
  std::optional<ElfAddress> placeBySymbol(const std::string& name, uint64_t offset, uint64_t inPage) const;

  /// For a position that has no place: its name in kallsyms or a JIT's map, and the reason.
  Resolution resolveWithoutBinary(std::optional<uint64_t> position, const Kallsyms& kallsyms) const;
  /// The problem that such a reason stands for, unless found() has it.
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
  std::shared_ptr<const Binary> binary_;
  Lazy<std::optional<uint64_t>> slide_;
  Lazy<SymbolTable> jitSymbols_;
  Lazy<std::unordered_multimap<std::string, const Symbol*>> symbolsByName_;
};

/// A recording's bindings; null for an object that needed none.
struct MappedBinaries {
  Table<ObjectId, std::shared_ptr<const MappedBinary>> objects;
  Table<ObjectId, std::vector<Mapping>> mappings;
  std::shared_ptr<const Kallsyms> kallsyms;
};

}  // namespace heatline
