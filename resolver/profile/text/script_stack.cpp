#include "resolver/profile/text/script_stack.h"

#include "resolver/profile/limits.h"
#include "resolver/profile/named_object.h"

namespace heatline::text {

void ScriptStack::addFrame(const ScriptFrame& frame) {
  limits::checkStackDepth(frames_.size() + 1);
  frames_.push_back({.address = frame.address,
                     .recorded = {.function = std::string(frame.symbol)},
                     .symbolOffset = frame.symbolOffset,
                     .fileOffset = frame.fileOffset,
                     .object = objectOf(frame),
                     .inlined = frame.inlined});
}

void ScriptStack::addSource(const ScriptSource& source) {
  Frame& frame = frames_.back();
  frame.recorded.file = source.file;
  frame.recorded.line = source.line;
  frame.inlined |= source.inlined;
}

ObjectId ScriptStack::objectOf(const ScriptFrame& frame) {
  if (const auto known = objects_.find(frame.object); known != objects_.end()) return known->second;
  return objects_[std::string(frame.object)] =
             builder_.object(frame.object.empty() ? noObject() : objectNamed(frame.object, frame.address));
}

StackId ScriptStack::intern() {
  locations_.clear();
  bool calleeInKernel = false;
  for (auto first = frames_.begin(); first != frames_.end();) {
    auto outermost = first;
    // perf does not always mark inlined frames, so treat repeats of the sampled address as inlined. Treating
    // them as return addresses would charge the preceding line.
    const bool isInstruction = locations_.empty() || (calleeInKernel && !isInUpperHalf(first->address));
    while ((outermost->inlined || isInstruction) && outermost + 1 != frames_.end() &&
           outermost[1].address == first->address)
      ++outermost;
    const Object::Kind kind = builder_.profile().objects[outermost->object].kind;
    const bool inKernel = kind == Object::Kind::Kernel || kind == Object::Kind::Module ||
                          kind == Object::Kind::Generated || isInUpperHalf(first->address);
    // The first user-space address is where the kernel was entered, so it is not a return address.
    const bool isReturnAddress = !locations_.empty() && (inKernel || !calleeInKernel);
    locations_.push_back(locate({first, outermost + 1}, isReturnAddress));
    calleeInKernel = inKernel;
    first = outermost + 1;
  }
  if (locations_.empty()) locations_.push_back(unmappedLocation(builder_));
  return builder_.stack(locations_);
}

/// Depending on perf's version and layout, the printed address is a runtime address, a file offset or an ELF
/// address, and the text does not say which. Only the offset within the page is the same for all three.
LocationId ScriptStack::locate(std::span<Frame> chain, bool isReturnAddress) {
  const Frame& outermost = chain.back();
  const Object::Kind kind = builder_.profile().objects[outermost.object].kind;
  // With DWARF unwinding, perf has already subtracted 1. Subtracting again still lands inside the call.
  const uint64_t step = isReturnAddress ? 1 : 0;

  RecordedFrames recorded;
  for (Frame& frame : chain) {
    // For a return address, perf gives the line after the call.
    if (isReturnAddress) frame.recorded = {.function = std::move(frame.recorded.function)};
    if (!frame.recorded.function.empty() || frame.recorded.line != 0)
      recorded.frames.push_back(std::move(frame.recorded));
  }
  if (recorded.frames.empty() && (kind == Object::Kind::Unmapped || kind == Object::Kind::None))
    return unmappedLocation(builder_, outermost.address - step);

  Location location{.object = outermost.object};
  if (kind == Object::Kind::File && outermost.fileOffset >= step) {
    recorded.hasPosition = true;
    location.position = *outermost.fileOffset - step;
  }
  if (kind != Object::Kind::None && outermost.symbolOffset >= step) {
    recorded.symbolOffset = *outermost.symbolOffset - step;
    recorded.inPage = (outermost.address - step) % smallestPage;
  }
  location.recorded = builder_.recorded(recorded);
  return builder_.location(location);
}

}  // namespace heatline::text
