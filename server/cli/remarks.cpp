#include <nlohmann/json.hpp>

#include "server/cli/context.h"
#include "server/remarks/hot_remarks.h"
#include "server/text/labels.h"
#include "server/text/plain_text.h"
#include "server/wire/wire.h"

namespace heatline::cli {

namespace {

struct RankedRemark {
  LineId line;
  Remark::Kind kind;
  std::string message;
};

std::vector<RankedRemark> rankedRemarks(const HotRemarks& found, const Snapshot& snapshot, bool withPassed) {
  std::vector<RankedRemark> remarks;
  for (const auto& [path, file] : snapshot.files)
    for (const LineStats& row : file.lines)
      for (const auto& [kind, message] : found.on(path, row.line.number))
        if (withPassed || kind != Remark::Kind::Passed) remarks.push_back({row.id, kind, message});
  std::ranges::stable_sort(remarks, std::greater(), [&](const RankedRemark& remark) {
    return snapshot.heat.lines[remark.line].total.weight;
  });
  return remarks;
}

}  // namespace

int remarks(Context& context) {
  const Options& options = context.options;
  const ViewContext view = context.load();
  const Snapshot& snapshot = view.snapshot;
  HotRemarks found = hotRemarksOf(snapshot, nullptr, {});
  std::vector<Problem>& problems = found.problems;
  std::vector<RankedRemark> remarks = rankedRemarks(found, snapshot, options.all || options.json);
  if (options.limit != 0 && remarks.size() > options.limit) remarks.resize(options.limit);

  if (options.json) {
    protocol::Json rows = protocol::Json::array();
    for (const auto& [line, kind, message] : remarks)
      rows.push_back({{"file", snapshot.frames().fileOf(line).path},
                      {"line", snapshot.frames().lines[line].number},
                      {"kind", nameOf(kind)},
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
    context.terminal.line(
        {{fmt::format("  {}: ", nameOf(kind)), kind == Remark::Kind::Passed ? Style::Good : Style::Warning},
         {cutEnd(printable(message), 300)}});
  }
  if (remarks.empty() && problems.empty())
    context.terminal.heading("The compiler missed nothing on lines with samples.");
  context.terminal.problems("", problems);
  context.printClosing(view);
  return 0;
}

}  // namespace heatline::cli
