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

Json meaningJson(const AddressMeaning& meaning, const Snapshot* snapshot) {
  Json json{{"address", wire::hexOf(meaning.address)}, {"object", meaning.object}, {"frames", Json::array()}};
  for (const AddressMeaning::Frame& frame : meaning.frames) {
    Json& row = json["frames"].emplace_back(Json{{"function", readableName(frame.symbol)}});
    if (frame.file) row.update({{"file", frame.file->path}, {"line", frame.line}, {"column", frame.column}});
  }
  if (meaning.problem)
    json.update(
        {{"reason", codeOf(meaning.problem->reason)}, {"message", printable(meaning.problem->message())}});
  if (snapshot != nullptr)
    json.update({{"count", wire::of(samplesAt(meaning, snapshot))}, {"pids", meaning.pids}});
  return json;
}

void printMeaning(Context& context, const AddressMeaning& meaning, const Snapshot* snapshot) {
  context.terminal.line({{meaningLabel(meaning, snapshot), Style::Bold}});
  std::vector<std::vector<Cell>> rows;
  for (const AddressMeaning::Frame& frame : meaning.frames) {
    const Spot spot = frame.file ? spotOf(*frame.file, frame.line, frame.placed,
                                          *context.sources.placementOf(*frame.file, context.look.showStale),
                                          context.roots())
                                 : Spot();
    rows.push_back({{rows.empty() ? "in" : "inlined into", Style::Dim},
                    {functionLabel(frame.symbol)},
                    {spot.label, Style::Place},
                    {spot.code, Style::Dim}});
  }
  using Fit = Column::Fit;
  context.terminal.table({{}, {"", Fit::CutStart}, {"", Fit::Left}, {"", Fit::CutEnd}}, rows);
  if (meaning.problem)
    context.terminal.line({{fmt::format("  {}: ", codeOf(meaning.problem->reason)), Style::Warning},
                           {printable(meaning.problem->message())}});
}

/// Whether the text meant anything.
bool resolveOne(Context& context, const Resolver::AddressLookup& lookUp, const std::string& text,
                const Snapshot* snapshot) try {
  const std::vector<AddressMeaning> meanings = lookUp(text);
  context.progress.erase();
  for (const AddressMeaning& meaning : meanings) {
    if (context.options.verbosity > 1)
      for (const std::string& step : meaning.steps) fmt::print(stderr, "{}\n", printable(step));
    if (!context.options.json) printMeaning(context, meaning, snapshot);
  }
  if (!context.options.json) return true;
  Json json = meaningJson(meanings.front(), snapshot);
  if (meanings.size() > 1)
    for (const AddressMeaning& meaning : meanings)
      json["candidates"].push_back(meaningJson(meaning, snapshot));
  json["input"] = text;
  printJson(json);
  return true;
} catch (const Error& error) {
  context.progress.erase();
  fmt::print(stderr, "heatline: {}\n", printable(error.what()));
  // Answers stay in step with the input.
  if (context.options.json)
    printJson({{"input", text},
               {"frames", Json::array()},
               {"reason", codeOf(Reason::Unmapped)},
               {"message", printable(error.what())}});
  return false;
}

}  // namespace

int resolve(Context& context) {
  const std::optional<Scene> scene = context.loadIfAny();
  const Snapshot* snapshot = scene ? &scene->snapshot : nullptr;
  const Environment environment = context.environment();
  const Resolver::AddressLookup lookUp = context.resolver.addresses(
      snapshot != nullptr ? std::vector<std::filesystem::path>() : environment.search.binaries,
      snapshot != nullptr ? &snapshot->recording() : nullptr, environment);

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
