#pragma once

#include <span>
#include <vector>

#include "resolver/profile/builder.h"
#include "resolver/profile/text/script_line.h"
#include "resolver/support/words.h"

namespace heatline::text {

/// Gathers the frames of one sample of `perf script`, innermost first, and makes locations of them.
class ScriptStack {
public:
  explicit ScriptStack(ProfileBuilder& builder) : builder_(builder) {}

  bool empty() const { return frames_.empty(); }
  void clear() { frames_.clear(); }
  void addFrame(const ScriptFrame& frame);
  /// Sets the file and line of the last frame added.
  void addSource(const ScriptSource& source);

  StackId intern();

private:
  /// A copy of a ScriptFrame that owns its strings.
  struct Frame {
    uint64_t address;
    RecordedFrame recorded;
    std::optional<uint64_t> symbolOffset;
    std::optional<uint64_t> fileOffset;
    ObjectId object;
    bool inlined;
  };

  ObjectId objectOf(const ScriptFrame& frame);
  LocationId locate(std::span<Frame> chain, bool isReturnAddress);

  ProfileBuilder& builder_;
  std::vector<Frame> frames_;
  std::vector<LocationId> locations_;
  TextMap<ObjectId> objects_;
};

}  // namespace heatline::text
