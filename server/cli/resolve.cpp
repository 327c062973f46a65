#include <fmt/core.h>

#include <iostream>
#include <nlohmann/json.hpp>

#include "resolver/names/demangle.h"
#include "resolver/support/error.h"
#include "resolver/support/words.h"
#include "server/cli/context.h"
#include "server/text/labels.h"
#include "server/text/plain_text.h"
#include "server/views/addresses.h"
#include "server/wire/wire.h"

namespace heatline::cli {
namespace {

using protocol::Json;

Json addressJson(const ResolvedAddress& resolved, const Snapshot* snapshot) {
  Json json = wire::of(resolved);
  for (const ResolvedAddress::Frame& frame : resolved.frames) {
    Json& row = json["frames"].emplace_back(Json{{"function", readableName(frame.symbol)}});
    if (frame.file) row.update({{"file", frame.file->path}, {"line", frame.line}, {"column", frame.column}});
  }
  if (snapshot != nullptr)
    json.update({{"count", wire::of(samplesAt(resolved, snapshot))}, {"pids", resolved.pids}});
  return json;
}

void printAddress(Context& context, const ResolvedAddress& resolved, const Snapshot* snapshot) {
  context.terminal.line({{addressLabel(resolved, snapshot), Style::Bold}});
  std::vector<std::vector<Cell>> rows;
  for (const ResolvedAddress::Frame& frame : resolved.frames) {
    const SourceLocation location = context.workspace.locationOf(frame);
    rows.push_back({{rows.empty() ? "in" : "inlined into", Style::Dim},
                    {functionLabel(frame.symbol)},
                    {location.label, Style::Place},
                    {location.code, Style::Dim}});
  }
  using Fit = Column::Fit;
  context.terminal.table({{}, {"", Fit::CutStart}, {"", Fit::Left}, {"", Fit::CutEnd}}, rows);
  if (resolved.problem)
    context.terminal.line({{fmt::format("  {}: ", codeOf(resolved.problem->reason)), Style::Warning},
                           {printable(resolved.problem->message())}});
}

/// Prints the answer for one pasted text, and returns whether the text could be resolved.
bool resolveOne(Context& context, const Resolver::AddressLookup& lookUp, const std::string& text,
                const Snapshot* snapshot) try {
  const std::vector<ResolvedAddress> answers = lookUp(text);
  context.progress.erase();
  for (const ResolvedAddress& resolved : answers) {
    if (context.options.verbosity > 1)
      for (const std::string& step : resolved.steps) fmt::print(stderr, "{}\n", printable(step));
    if (!context.options.json) printAddress(context, resolved, snapshot);
  }
  if (!context.options.json) return true;
  Json json = addressJson(answers.front(), snapshot);
  if (answers.size() > 1)
    for (const ResolvedAddress& resolved : answers)
      json["candidates"].push_back(addressJson(resolved, snapshot));
  json["input"] = text;
  printJson(json);
  return true;
} catch (const Error& error) {
  context.progress.erase();
  fmt::print(stderr, "heatline: {}\n", printable(error.what()));
  // A failure is printed as JSON too, so that each input has exactly one answer.
  if (context.options.json)
    printJson({{"input", text},
               {"frames", Json::array()},
               {"reason", codeOf(Reason::Unmapped)},
               {"message", printable(error.what())}});
  return false;
}

}  // namespace

int resolve(Context& context) {
  const std::optional<ViewContext> view = context.loadIfAny();
  const Snapshot* snapshot = view ? &view->snapshot : nullptr;
  const Resolver::AddressLookup lookUp = context.run(context.workspace.addressTask());

  size_t asked = 0, answered = 0;
  const auto take = [&](const std::string& text) {
    ++asked;
    answered += resolveOne(context, lookUp, text, snapshot) ? 1 : 0;
  };
  std::ranges::for_each(context.options.addresses, take);
  if (context.options.addresses.empty())
    // Each answer is flushed, for a program that waits for it before it asks again.
    for (std::string read; std::getline(std::cin, read); std::fflush(stdout))
      for (std::string_view rest = read; !rest.empty();)
        if (const std::string_view line = text::takeLine(rest); !text::trim(line).empty())
          take(std::string(line));
  return asked > 0 && answered == 0 ? 1 : 0;
}

}  // namespace heatline::cli
