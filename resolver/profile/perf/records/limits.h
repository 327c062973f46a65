#pragma once

#include <cstddef>
#include <cstdint>

/// The limits that only perf.data has. They are set above real use, and stated in docs/formats.md.
namespace heatline::limits {

/// An event has an id for each CPU and thread that it was opened on.
constexpr size_t perfEventIds = 8'000'000;
constexpr size_t perfCounters = 8'000'000;
constexpr size_t perfWaits = 20'000'000;
constexpr uint64_t perfFeatureBytes = 256 << 20;
constexpr size_t perfFolderFiles = 8192;
/// The total number of executable mappings in all live processes.
constexpr size_t perfLiveMaps = 10'000'000;

/// `perf record -z` may inflate to this many times its size, plus the allowance.
constexpr uint64_t perfInflationRatio = 4096;
constexpr uint64_t perfInflationAllowance = 256 << 20;

/// Exceeding these is not an error. Above perfWaitingBytes, the older half of the records buffered for
/// sorting is delivered early. At perfReportedMappings, Profile::mappings stops growing.
constexpr size_t perfWaitingBytes = 512 << 20;
/// This replaces perfWaitingBytes with `--overwrite`, where nothing can be delivered before the end.
constexpr uint64_t perfOverwrittenBytes = uint64_t{2} << 30;
constexpr size_t perfReportedMappings = 250'000;
/// The distinct values that are counted for one argument at one site and in all, and the bytes kept of a
/// string.
constexpr size_t probeValues = 65'536, allProbeValues = 2'000'000, probeTextLength = 200;

}  // namespace heatline::limits
