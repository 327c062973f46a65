#include "server/wire/wire.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "resolver/names/demangle.h"
#include "server/compare/ranking.h"
#include "server/probes/probe_commands.h"
#include "server/text/plain_text.h"
#include "server/views/event_labels.h"
#include "server/wire/runs.h"

namespace heatline::wire {
namespace {

/// Keeps the first `limit` entries by self weight, then by total weight.
template <class Entry, class SumsOf>
void keepHottest(std::vector<Entry>& entries, size_t limit, SumsOf sumsOf) {
  std::ranges::stable_sort(entries, std::greater(), [&](const Entry& entry) {
    return std::pair(sumsOf(entry).self.weight, sumsOf(entry).total.weight);
  });
  if (limit != 0 && entries.size() > limit) entries.resize(limit);
}

Json objectsOf(const Snapshot& snapshot) {
  const auto& objects = snapshot.symbolized().profile.objects;
  // Each process has its own generated code, and a path may have held several builds.
  std::map<std::string, ObjectHeat> byPath;
  for (const ObjectId id : objects.ids()) {
    const ObjectHeat& heat = snapshot.heat.objects[id];
    if (!heat.self) continue;
    byPath[objects[id].path].self += heat.self;
    for (const auto& [reason, count] : heat.unresolved) byPath[objects[id].path].unresolved[reason] += count;
  }
  std::vector<std::pair<std::string, ObjectHeat>> ranked(byPath.begin(), byPath.end());
  keepHottest(ranked, 0, [](const auto& entry) { return Sums{entry.second.self}; });
  Json rows = Json::array();
  for (const auto& [path, heat] : ranked) {
    Json& row = rows.emplace_back(of(heat.self));
    row["path"] = path;
    Json& unresolved = row["unresolved"] = Json::object();
    for (const auto& [reason, count] : heat.unresolved)
      unresolved[std::string(codeOf(reason))] = count.samples;
  }
  return rows;
}

void writeSums(JsonText& out, const Sums& sums) {
  for (auto shown = shownMetrics.rbegin(); shown != shownMetrics.rend(); ++shown)
    writeCount(out[shown->name], sums[shown->metric]);
}

void writeEvents(JsonText& out, const Snapshot& snapshot, LineId line) {
  if (snapshot.moreEvents.empty() || line == noId<LineId>) return;
  out["events"].object([&] {
    for (const EventId event : shownEventsOf(snapshot))
      out[snapshot.symbolized().profile.events[event].name].object(
          [&] { writeSums(out, snapshot.heatOf(event).lines[line]); });
  });
}

void writeComparison(JsonText& out, const Sums& baseline, const Change& change) {
  out["baseline"].object([&] { writeSums(out, baseline); });
  out["change"].string(nameOf(change));
}

void writeLines(JsonText& out, const ViewContext& view, size_t limit) {
  std::vector<std::pair<const std::string*, const LineStats*>> ranked;
  for (const auto& [path, file] : view.files())
    for (const LineStats& row : file.lines) ranked.emplace_back(&path, &row);
  keepHottest(ranked, limit, [](const auto& entry) -> const Sums& { return entry.second->sums; });

  out.objects(ranked, [&](const auto& entry) {
    const LineStats& row = *entry.second;
    out["file"].string(*entry.first);
    out["line"].number(row.line.number);
    writeSums(out, row.sums);
    writeCount(out["own"], row.sums.own);
    writeEvents(out, view.snapshot, row.id);
    if (const Comparison* comparison = view.comparison)
      if (const auto change = comparison->changeOf(row, comparison->comparable(Metric::Total), view.options))
        writeComparison(out, *comparison->baselineOf(row), *change);
  });
}

void writeFunction(JsonText& out, const Frames& frames, const Function& function) {
  out["name"].string(readableName(function.symbol));
  if (function.definition == noId<LineId>) return;
  out["file"].string(frames.fileOf(function.definition).path);
  out["line"].number(frames.lines[function.definition].number);
}

void writeFunctions(JsonText& out, const ViewContext& view, size_t limit) {
  const Frames& frames = view.snapshot.frames();
  const auto& sums = view.snapshot.heat.functions;
  std::vector<FunctionId> ranked;
  for (const FunctionId id : sums.ids())
    if (sums[id].total || sums[id].self) ranked.push_back(id);
  keepHottest(ranked, limit, [&](FunctionId id) -> const Sums& { return sums[id]; });

  out.objects(ranked, [&](FunctionId id) {
    writeFunction(out, frames, frames.functions[id]);
    writeCount(out["self"], sums[id].self);
    writeCount(out["total"], sums[id].total);
    if (const Comparison* comparison = view.comparison)
      if (const auto change = comparison->changeOf(comparison->pairOf(id),
                                                   comparison->comparable(Metric::Total), view.options))
        writeComparison(out, *comparison->baselineOf(comparison->pairOf(id)), *change);
  });
}

/// In a list by line, only the rows of lines have a `line`.
void writeChanges(JsonText& out, const std::vector<RankedChange>& changes, const Comparison& comparison,
                  bool byLine) {
  out.objects(changes, [&](const RankedChange& ranked) {
    const auto [frames, function] = functionOf(ranked.function, comparison);
    if (!byLine) {
      writeFunction(out, *frames, *function);
    } else if (ranked.row != nullptr) {
      out["name"].string(function != nullptr ? readableName(function->symbol) : "");
      out["file"].string(ranked.file->source->path);
      out["line"].number(ranked.row->line.number);
    } else {
      out["name"].string(readableName(function->symbol));
      if (function->definition != noId<LineId>) out["file"].string(frames->fileOf(function->definition).path);
    }
    out["weight"].number(std::llround(ranked.change.difference));
  });
}

void writeBaseline(JsonText& out, const Comparison& comparison, const ViewOptions& viewOptions,
                   size_t limit) {
  writeCount(out["selected"], comparison.before().heat.all);
  out["change"].string(nameOf(comparison.overall()));
  const RankedChanges lines = changedLines(comparison, viewOptions, limit),
                      functions = changedFunctions(comparison, viewOptions, limit);
  writeChanges(out["gains"], lines.gains, comparison, true);
  writeChanges(out["losses"], lines.losses, comparison, true);
  writeChanges(out["functionGains"], functions.gains, comparison, false);
  writeChanges(out["functionLosses"], functions.losses, comparison, false);

  std::vector<std::pair<FunctionId, Count>> unmatched = comparison.unmatched();
  if (limit != 0 && unmatched.size() > limit) unmatched.resize(limit);
  const Frames& old = comparison.before().frames();
  out["unmatched"].objects(unmatched, [&](const auto& entry) {
    writeFunction(out, old, old.functions[entry.first]);
    writeCount(out["count"], entry.second);
  });
}

void writeLoop(JsonText& out, const HotLoop& loop) {
  writeCount(out["self"], loop.withInlined);
  writeCount(out["total"], loop.total);
  if (loop.hottest->vectorBits) out["vectorBits"].number(*loop.hottest->vectorBits);
}

void writeSite(JsonText& out, const BinaryProbes& binary, const ProbeSite& site, bool withVariables) {
  out["object"].string(binary.path);
  out["address"].string(hexOf(raw(site.address)));
  out["offset"].string(hexOf(raw(site.offset)));
  out["function"].string(printable(site.function));
  out["kind"].string(nameOf(site.kind));
  out["sharedWith"].objects(site.sharedWith, [&](const auto& place) {
    out["file"].string(place.first);
    out["line"].number(place.second);
  });
  if (!withVariables) return;
  out["variables"].objects(site.variables, [&](const Variable& variable) {
    out["name"].string(printable(variable.name));
    out["type"].string(printable(variable.type));
    out["parameter"].flag(variable.isParameter);
    if (variable.fetches.empty())
      out["unavailable"].string(variable.whyNot);
    else
      out["fetch"].string(expressionsOf(variable));
  });
}

}  // namespace

std::string hexOf(uint64_t number) { return fmt::format("{:#x}", number); }

Json of(const Count& count) { return {{"samples", count.samples}, {"weight", count.weight}}; }

void writeCount(JsonText& out, const Count& count) {
  out.object([&] {
    out["samples"].number(count.samples);
    out["weight"].number(count.weight);
  });
}

Json of(const ResolvedAddress& resolved) {
  Json json{{"address", hexOf(resolved.address)}, {"object", resolved.object}, {"frames", Json::array()}};
  if (resolved.problem)
    json.update(
        {{"reason", codeOf(resolved.problem->reason)}, {"message", printable(resolved.problem->message())}});
  return json;
}

Json of(const std::vector<Problem>& problems) {
  Json rows = Json::array();
  for (const Problem& problem : problems) {
    Json& row = rows.emplace_back(Json{{"code", codeOf(problem.reason)},
                                       {"severity", nameOf(problem.severity)},
                                       {"message", printable(problem.message())},
                                       {"cause", printable(problem.cause)},
                                       {"remedy", printable(problem.remedy)}});
    if (problem.share) row["share"] = *problem.share;
  }
  return rows;
}

Json eventsOf(const Snapshot& snapshot) {
  const auto& events = snapshot.symbolized().profile.events;
  Json rows = Json::array();
  for (const EventId id : events.ids()) {
    Json& row = rows.emplace_back(of(snapshot.eventTotals[id]));
    row["name"] = events[id].name;
    row["unit"] = events[id].unit;
    if (events[id].isDerived) row["derived"] = true;
    for (const EventId part : events[id].parts) row["parts"].push_back(events[part].name);
  }
  return rows;
}

Json overviewOf(const ViewContext& view) {
  const Snapshot& snapshot = view.snapshot;
  return {
      {"format", nameOf(snapshot.symbolized().profile.format)},
      {"events", eventsOf(snapshot)},
      {"event", snapshot.event().name},
      {"selected", of(snapshot.heat.all)},
      {"duration", std::max(snapshot.symbolized().profile.elapsed, snapshot.symbolized().profile.duration)},
      {"objects", objectsOf(snapshot)},
      {"problems", of(view.problems())}};
}

void writeReport(JsonText& out, const ViewContext& view, size_t limit) {
  const Json overview = overviewOf(view);
  for (const auto& member : overview.items()) out[member.key()].json(member.value());
  writeLines(out["lines"], view, limit);
  writeFunctions(out["functions"], view, limit);
  if (view.loops != nullptr)
    out["loops"].objects(hottestLoops(view, true, limit), [&](const HotLoop* loop) {
      out["file"].string(loop->file->path);
      out["line"].number(loop->head.number);
      writeLoop(out, *loop);
    });
  if (view.comparison != nullptr)
    out["baseline"].object([&] { writeBaseline(out, *view.comparison, view.options, limit); });
}

void writeAnnotations(JsonText& out, const Annotations& annotations, uint32_t firstLine) {
  out["stale"].flag(!annotations.staleReason.empty());
  if (!annotations.staleReason.empty()) out["staleReason"].string(annotations.staleReason);
  if (annotations.isComparison) out["comparing"].flag(true);
  out["lines"].objects(annotations.lines, [&](const LineAnnotation& line) {
    out["line"].number(line.line - 1 + firstLine);
    out["label"].string(line.label);
    out["heat"].number(line.heat);
    writeSums(out, line.row->sums);
    writeEvents(out, *annotations.snapshot, line.row->id);
    if (line.change) writeComparison(out, *line.baseline, *line.change);
    if (line.runs != nullptr) writeRuns(out, *line.runs, annotations.areRunsIncomplete);
    if (line.row->line.placed == 0) out["stale"].flag(true);
  });
  out["functions"].objects(annotations.functions, [&](const FunctionAnnotation& function) {
    out["line"].number(function.line - 1 + firstLine);
    out["name"].string(function.name);
    out["function"].string(function.key);
    out["label"].string(function.label);
    if (!function.staleReason.empty()) out["staleReason"].string(function.staleReason);
    writeCount(out["self"], function.sums.self);
    writeCount(out["total"], function.sums.total);
  });
  out["loops"].objects(annotations.loops, [&](const LoopAnnotation& loop) {
    out["line"].number(loop.line - 1 + firstLine);
    out["label"].string(loop.label);
    writeLoop(out, *loop.loop);
  });
}

void writeProbes(JsonText& out, const ProbeBuilds& builds, bool withDetails, bool withValues) {
  out["sites"].array([&] {
    for (const auto& build : builds)
      for (const ProbeSite& site : build.second->sites)
        out.object([&] { writeSite(out, *build.first, site, withDetails); });
  });
  if (!withDetails) return;
  std::vector<ProbeCommand> commands;
  for (const auto& [binary, line] : builds)
    std::ranges::move(probeCommands(*binary, *line, withValues), std::back_inserter(commands));
  out["commands"].objects(commands, [&](const ProbeCommand& command) {
    out["tool"].string(command.tool);
    out["label"].string(command.label);
    out["text"].string(command.text);
  });
}

}  // namespace heatline::wire
