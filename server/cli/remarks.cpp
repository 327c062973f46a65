#include <nlohmann/json.hpp>

#include "server/cli/context.h"
#include "server/remarks/hot_remarks.h"
#include "server/text/labels.h"
#include "server/text/plain_text.h"
#include "server/wire/wire.h"

namespace heatline::cli {

int remarks(Context& context) {
  const Options& options = context.options;
  const ViewContext view = context.load();
  const Snapshot& snapshot = view.snapshot;
  auto [remarks, problems] = hotRemarksOf(snapshot, {});
  if (!options.all && !options.json)
    std::erase_if(remarks, [](const HotRemark& remark) { return remark.kind == Remark::Kind::Passed; });
  if (options.limit != 0 && remarks.size() > options.limit) remarks.resize(options.limit);
  constexpr std::array kinds{"missed", "analysis", "passed"};

  if (options.json) {
    protocol::Json rows = protocol::Json::array();
    for (const auto& [line, kind, message] : remarks)
      rows.push_back({{"file", snapshot.frames().fileOf(line).path},
                      {"line", snapshot.frames().lines[line].number},
                      {"kind", kinds[static_cast<size_t>(kind)]},
                      {"message", printable(message)},
                      {"total", wire::of(snapshot.heat.lines[line].total)}});
    std::ranges::copy(view.problems(), std::back_inserter(problems));
    printJson({{"remarks", rows}, {"problems", wire::of(problems)}});
    return 0;
  }

  context.printHeader(view);
  LineId last = noId<LineId>;
  for (const auto& [line, kind, message] : remarks) {
    if (std::exchange(last, line) != line) {
      const SourceLocation location = view.locationOf(line);
      context.terminal.line();
      context.terminal.line(
          {{percentLabel(view.share(snapshot.heat.lines[line].total)) + " total  ", Style::Bold},
           {location.label + "  ", Style::Place},
           {cutEnd(location.code, 80)}});
    }
    context.terminal.line({{fmt::format("  {}: ", kinds[static_cast<size_t>(kind)]),
                            kind == Remark::Kind::Passed ? Style::Good : Style::Warning},
                           {cutEnd(printable(message), 300)}});
  }
  if (remarks.empty() && problems.empty())
    context.terminal.heading("The compiler missed nothing on lines with samples.");
  context.terminal.problems("", problems);
  context.printClosing(view);
  return 0;
}

}  // namespace heatline::cli
