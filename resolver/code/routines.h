#pragma once

#include <optional>
#include <vector>

#include "resolver/elf/image.h"
#include "resolver/elf/symbols.h"
#include "resolver/support/range_index.h"

namespace heatline::code {

/// Contiguous code with one entry: a function, a part that the compiler split off one, or a PLT stub.
struct Routine {
  AddressRange range;
  /// The name is empty for a stub, and where the file is stripped.
  std::string_view name;
  bool isStub = false;
};

/// Returns the slot of a PLT section that holds `address`, if there is one.
std::optional<AddressRange> pltStubAt(const ElfImage& image, uint64_t address);

/// Finds routines by their symbols or, in a stripped file, by the search table of .eh_frame_hdr.
class Routines {
public:
  /// Both arguments must outlive this object.
  Routines(const ElfImage& image, const SymbolTable& symbols);

  std::optional<Routine> at(uint64_t address) const;

private:
  const ElfImage& image_;
  const SymbolTable& symbols_;
  /// The first address of each frame description, in order.
  std::vector<uint64_t> starts_;
};

}  // namespace heatline::code
