#include "resolver/profile/read.h"

#include "resolver/core/error.h"
#include "resolver/profile/perf/reader.h"

namespace heatline {

Profile readProfile(const std::filesystem::path& path, const ReadOptions& options) {
  std::error_code ignored;
  if (std::filesystem::is_directory(path, ignored)) return perf::readFolder(path, options);
  Input input = Input::open(path);
  return readProfile(input, options);
}

Profile readProfile(Input& input, const ReadOptions& options) {
  if (perf::recognises(input.peek(16))) return perf::read(input, options);
  throw Error("not a profile");
}

}  // namespace heatline
