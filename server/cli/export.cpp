#include "server/views/export.h"

#include <fmt/core.h>
#include <unistd.h>

#include <cstring>
#include <fstream>
#include <iostream>
#include <sstream>

#include "resolver/profile/write.h"
#include "resolver/support/error.h"
#include "resolver/support/words.h"
#include "server/cli/context.h"
#include "server/page/page.h"
#include "server/text/plain_text.h"
#include "server/views/summary.h"

namespace heatline::cli {

namespace {

std::string formatFor(const std::filesystem::path& output) {
  std::string ending = output.extension();
  std::ranges::transform(ending, ending.begin(), [](uint8_t letter) { return std::tolower(letter); });
  if (output.empty() || text::isOneOf(ending, {".folded", ".collapsed", ".txt"})) return "folded";
  return text::isOneOf(ending, {".html", ".htm"}) ? "html" : "pprof";
}

void refuseToReplace(const std::filesystem::path& output) {
  if (const auto identity = identityOf(output);
      identity && identity->size > 0 && !isExport(output) && !page::isPage(output))
    throw Error("{} exists and is not an earlier export", output.string())
        .withRemedy("name another file with -o, or use --force");
}

/// A device or a pipe is written to. A file is replaced only once all of the export is there.
void writeOutput(const std::filesystem::path& output, const std::string& bytes) try {
  if (std::error_code ignored; !is_other(output, ignored)) return replaceFile(realPath(output), bytes);
  if (!(std::ofstream(output, std::ios::binary) << bytes).flush()) throw Error("{}", std::strerror(errno));
} catch (const Error& error) {
  throw Error("cannot write {}: {}", output.string(), error.what());
}

}  // namespace

int exportProfile(Context& context) {
  const std::filesystem::path output = context.options.output;
  const std::string format = context.options.format.empty() ? formatFor(output) : context.options.format;
  const bool toStandardOutput = output.empty() || output == "-";
  if (format != "html" && (context.options.noSource || !context.options.baselines.empty()))
    throw Error("--baseline and --no-source are for a page").withRemedy("name a .html file with -o");
  if (toStandardOutput && format == "pprof" && isatty(STDOUT_FILENO) != 0)
    throw Error("pprof is not text").withRemedy("name a file with -o");

  const ViewContext view = context.load();
  const Snapshot& snapshot = view.snapshot;
  for (const std::filesystem::path& input : snapshot.symbolized().paths)
    if (!toStandardOutput && realPath(input) == realPath(output))
      throw Error("{} is the profile itself", output.string()).withRemedy("name another file with -o");
  if (!toStandardOutput && !context.options.force) refuseToReplace(output);

  std::ostringstream bytes;
  std::ostream& stream = toStandardOutput ? std::cout : bytes;
  if (format == "html")
    stream << page::pageOf(view, !context.options.noSource);
  else
    format == "folded" ? writeFolded(exportOf(snapshot), EventId{0}, stream)
                       : writePprof(exportOf(snapshot), stream);
  if (!stream.flush()) throw Error("cannot write the output: {}", std::strerror(errno));
  if (!toStandardOutput) writeOutput(output, std::move(bytes).str());
  for (const Problem& problem : snapshot.problems)
    if (problem.reason == Reason::SourceChanged || problem.leavesIncomplete())
      fmt::print(stderr, "{}\n", printable(problem.cause));
  fmt::print(stderr, "Wrote {}. {}\n",
             format == "folded"         ? "folded stacks"
             : format == "pprof"        ? "a gzipped pprof"
             : context.options.noSource ? "a page without source text"
                                        : "a page with the text of your sampled functions",
             coverageOf(snapshot));
  return 0;
}

}  // namespace heatline::cli
