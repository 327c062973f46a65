#include "resolver/binary/jit_map.h"

#include <fmt/core.h>

#include "resolver/search/places.h"
#include "resolver/search/this_machine.h"

namespace heatline {

std::filesystem::path findJitMap(const Machine& machine, const Object& object,
                                 std::optional<FileTime> recorded, const SearchPaths& search,
                                 FoundBinary& found) {
  // perf goes on writing for a while after its last sample.
  constexpr std::chrono::minutes writingTime{10};
  places::Paths candidates = places::rooted(fmt::format("/tmp/perf-{}.map", object.pid), search);
  if (recorded && isThisMachine(machine.name, machine.release))
    if (const std::filesystem::path process = liveProcess(object.pid, *recorded); !process.empty())
      candidates.insert(candidates.end() - 1, jitMapInContainer(process));

  std::filesystem::path tooOld;
  for (const std::filesystem::path& path : candidates) {
    const auto identity = identityOf(path);
    const bool isTooOld =
        identity && recorded && object.processAge &&
        *recorded - identity->modified - writingTime > std::chrono::nanoseconds(*object.processAge);
    found.log.push_back(fmt::format("{}: {}", path.string(),
                                    !identity  ? "no such file"
                                    : isTooOld ? "is older than the process"
                                               : "taken"));
    if (identity && !isTooOld) return path;
    if (isTooOld) tooOld = path;
  }
  if (!tooOld.empty())
    found.problems.push_back(
        {Reason::JitCode,
         fmt::format("Generated code has no names: {} was last written before the recorded process started.",
                     tooOld.string()),
         "Have the runtime write its map. If this is the right one, and copying changed the files' times, "
         "touch it."});
  return {};
}

}  // namespace heatline
