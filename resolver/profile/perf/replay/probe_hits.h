#pragma once

#include "resolver/profile/builder.h"
#include "resolver/profile/perf/records/metadata.h"

namespace heatline::perf {

/// Recognises the samples of heatline's uprobes, and gathers the values that they fetched.
class ProbeHits {
public:
  ProbeHits(ProfileBuilder& builder, const Metadata& metadata) : builder_(builder), metadata_(metadata) {}

  /// Whether `heatline record` placed probes in a binary of this name.
  bool areInBinary(std::string_view path);

  /// If the event is a probe, takes its values and returns a location that is its own. Otherwise returns
  /// `leaf`.
  LocationId take(EventId event, LocationId leaf, Words raw);

private:
  void findEvents();
  void addValue(const Tracepoint& format, const TraceField& field, Words raw, FetchedValues& values);

  ProfileBuilder& builder_;
  const Metadata& metadata_;
  size_t eventsSeen_ = 0, valuesKept_ = 0;
  std::map<EventId, RecordedFramesId> marks_;
  std::vector<uint32_t> binaries_;
};

}  // namespace heatline::perf
