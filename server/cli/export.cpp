#include "resolver/heat/export.h"

#include <fmt/core.h>
#include <unistd.h>

#include <cstring>
#include <fstream>
#include <iostream>

#include "resolver/core/error.h"
#include "resolver/profile/write.h"
#include "server/cli/context.h"
#include "server/text/plain_text.h"
#include "server/views/summary.h"

namespace heatline::cli {

int exportProfile(Context& context) {
  const std::filesystem::path output = context.options.output;
  const std::string ending = output.extension();
  const bool isFolded = context.options.format.empty() ? output.empty() || ending == ".folded" ||
                                                             ending == ".collapsed" || ending == ".txt"
                                                       : context.options.format == "folded";
  const bool toStandardOutput = output.empty() || output == "-";
  if (toStandardOutput && !isFolded && isatty(STDOUT_FILENO) != 0)
    throw Error("pprof is not text; name a file with -o");

  const Scene scene = context.load();
  const Snapshot& snapshot = scene.snapshot;
  for (const std::filesystem::path& input : snapshot.recording().paths)
    if (!toStandardOutput && realPath(input) == realPath(output))
      throw Error("{} is the profile itself; name another file with -o", output.string());
  Profile profile = selfContained(snapshot.recording(), snapshot.heat, snapshot.filter.samples);
  for (const SourceFile& file : snapshot.frames().files)
    if (const auto md5 = context.history.checksumOf(file)) profile.sources[file.path] = {{.md5 = *md5}};

  std::ofstream file;
  if (!toStandardOutput) file.open(output, std::ios::binary);
  std::ostream& stream = toStandardOutput ? std::cout : file;
  if (stream) isFolded ? writeFolded(profile, EventId{0}, stream) : writePprof(profile, stream);
  if (!stream.flush())
    throw Error("cannot write {}: {}", toStandardOutput ? "the output" : output.string(),
                std::strerror(errno));
  for (const Problem& problem : snapshot.problems)
    if (problem.reason == Reason::SourceChanged) fmt::print(stderr, "{}\n", printable(problem.cause));
  fmt::print(stderr, "Wrote {}. {}\n", isFolded ? "folded stacks" : "a gzipped pprof", coverageOf(snapshot));
  return 0;
}

}  // namespace heatline::cli
