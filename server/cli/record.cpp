#include <fmt/core.h>

#include "resolver/profile/waiting.h"
#include "server/cli/context.h"
#include "server/record/recorder.h"
#include "server/text/plain_text.h"

namespace heatline::cli {

int record(Context& context) {
  const Options& options = context.options;
  const auto tell = [](const std::string& line) { fmt::print(stderr, "{}\n", printable(line)); };
  recording::Request request{options.output.empty() ? "perf.data" : options.output,
                             options.perfOptions,
                             options.program,
                             options.verbosity > 0,
                             tell,
                             options.waits};
  if (!options.attachTo.empty())
    request.perfOptions.insert(request.perfOptions.end(), {"-p", options.attachTo});
  recording::record(request);

  Selection selection = context.workspace.selection();
  selection.profiles = {request.output};
  context.workspace.select(selection);
  // Loading stores the sampled sources. With the binaries too, the run can be a baseline after any rebuild.
  context.load();
  if (options.waits && waitingEventOf(context.workspace.shown.snapshot->symbolized().profile)) {
    selection.event = "waiting";
    context.workspace.select(selection);
    context.load();
  }
  const ViewContext view = *context.workspace.view();
  try {
    if (!options.noCache) keepBinaries(view.snapshot.symbolized());
  } catch (const Error& error) {
    tell(fmt::format("heatline: a rebuild will lose this run as a baseline: {}", error.what()));
  }

  context.terminal.line();
  context.printHeader(view);
  // Tables of library code would push the reason why the program has no lines off the screen.
  if (view.snapshot.heat.own ||
      std::ranges::count(view.snapshot.problems, Severity::Error, &Problem::severity) == 0)
    printHottestLines(context, view);
  context.printClosing(view);
  return 0;
}

}  // namespace heatline::cli
