#pragma once

#include <map>
#include <optional>
#include <string>

#include "server/model/snapshot.h"
#include "server/sources/sources.h"

namespace heatline {

/// A place in today's text. Lines count from 1.
struct Spot {
  /// Empty if the source is not here.
  std::string path;
  /// Nothing if the line has changed since the build.
  std::optional<uint32_t> line;
  /// Such as "src/app.cpp:12".
  std::string label;
  /// The line as it was compiled, without indentation; empty if unknown.
  std::string code;
};

/// `number` is a compiled line's.
Spot spotOf(const SourceFile& file, uint32_t number, const Placement& placement,
            std::span<const std::filesystem::path> roots);

/// What every view is made from. It looks at each source file once, so it is for one answer only.
struct Scene {
  const Snapshot& snapshot;
  Sources& sources;
  const Look& look;
  mutable std::map<const SourceFile*, const Placement*> placed;

  /// `file` is one of the snapshot's own, not of its baseline.
  const Placement& placementOf(const SourceFile& file) const;
  Spot spotOf(const SourceFile& file, uint32_t number) const {
    return heatline::spotOf(file, number, placementOf(file), snapshot.roots());
  }
  /// Empty for no line.
  Spot spotOf(LineId line) const;
  /// Its definition or, without one, its object's name as the label.
  Spot spotOf(FunctionId function) const;

  double share(const Count& count) const { return shareOf(count, snapshot.heat.all); }
  std::string weightLabel(const Count& count) const;
};

}  // namespace heatline
