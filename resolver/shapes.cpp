#include "resolver/shapes.h"

#include "resolver/binding.h"

namespace heatline {

std::map<FileId, LineShapes> shapesOf(const Recording& recording, const std::set<FileId>& files) {
  const Frames& frames = recording.frames;
  struct Sampled {
    ElfAddress address{};
    std::set<FileId> files;
  };
  std::map<std::pair<ObjectId, FunctionId>, Sampled> functions;
  for (const LocationId id : frames.chains.ids())
    for (const Frame& frame : frames.at(id)) {
      if (frame.line == noId<LineId> || !files.contains(frames.lines[frame.line].file)) continue;
      Sampled& sampled = functions[{recording.profile.locations[id].object, frames.at(id).back().function}];
      sampled.address = ElfAddress{frames.chains[id].address.value_or(0)};
      sampled.files.insert(frames.lines[frame.line].file);
    }

  std::map<FileId, LineShapes> shapes;
  for (const auto& [function, sampled] : functions) {
    const Binding* binding = recording.bindings->objects[function.first].get();
    const Binary* binary = binding != nullptr ? binding->binary().get() : nullptr;
    const dwarf::DebugInfo* info = binary != nullptr && binary->isIntact() ? binary->dwarf() : nullptr;
    if (info == nullptr || info->unitAt(sampled.address) == info->units().size()) continue;
    const auto places = info->units()[info->unitAt(sampled.address)].placesInFunctionAt(raw(sampled.address),
                                                                                        info->reader(0));
    for (const FileId file : sampled.files) {
      const std::string name = std::filesystem::path(frames.files[file].path).filename();
      for (const dwarf::SourceFrame& place : places)
        if (place.line != 0 && dwarf::isCalled(place.file, name))
          shapes[file][place.line] |= uint64_t{1} << place.column % 64;
    }
  }
  return shapes;
}

}  // namespace heatline
