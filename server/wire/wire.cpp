#include "server/wire/wire.h"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "resolver/core/demangle.h"
#include "server/workspace/plain_text.h"
#include "server/workspace/probe_commands.h"

namespace heatline::wire {
namespace {

/// The first `limit` by self weight, then by total weight.
template <class Entry, class SumsOf>
void keepHottest(std::vector<Entry>& entries, size_t limit, SumsOf sumsOf) {
  std::ranges::stable_sort(entries, std::greater(), [&](const Entry& entry) {
    return std::pair(sumsOf(entry).self.weight, sumsOf(entry).total.weight);
  });
  if (limit != 0 && entries.size() > limit) entries.resize(limit);
}

Json objectsOf(const Snapshot& snapshot) {
  const auto& objects = snapshot.recording().profile.objects;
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

Json linesOf(const Snapshot& snapshot, size_t limit) {
  std::vector<std::pair<const std::string*, const LineRow*>> ranked;
  for (const auto& [path, file] : snapshot.files)
    for (const LineRow& row : file.lines) ranked.emplace_back(&path, &row);
  keepHottest(ranked, limit, [](const auto& entry) -> const Sums& { return entry.second->sums; });
  Json rows = Json::array();
  for (const auto& [path, line] : ranked) {
    Json& row = rows.emplace_back(of(line->sums));
    row["file"] = *path;
    row["line"] = line->number;
    row["own"] = of(line->sums.own);
    if (!snapshot.baseline) continue;
    row["baseline"] = of(line->baseline);
    const Change change = changeBetween(line->baseline.total, line->sums.total);
    row["change"] = nameOf(change);
  }
  return rows;
}

Json functionRow(const Frames& frames, FunctionId id) {
  const Function& function = frames.functions[id];
  Json row{{"name", readableName(function.symbol)}};
  if (function.definition != noId<LineId>) {
    row["file"] = frames.files[frames.lines[function.definition].file].path;
    row["line"] = frames.lines[function.definition].number;
  }
  return row;
}

Json functionsOf(const Snapshot& snapshot, size_t limit) {
  const auto& sums = snapshot.heat.functions;
  std::vector<FunctionId> ranked;
  for (const FunctionId id : sums.ids())
    if (sums[id].total || sums[id].self) ranked.push_back(id);
  keepHottest(ranked, limit, [&](FunctionId id) -> const Sums& { return sums[id]; });
  Json rows = Json::array();
  for (const FunctionId id : ranked) {
    Json& row = rows.emplace_back(functionRow(snapshot.frames(), id));
    row["self"] = of(sums[id].self);
    row["total"] = of(sums[id].total);
  }
  return rows;
}

}  // namespace

std::string hexOf(uint64_t number) { return fmt::format("{:#x}", number); }

// Members are assigned one by one here, which is several times quicker than a nested initialiser list.
Json of(const Count& count) {
  Json json;
  json["samples"] = count.samples;
  json["weight"] = count.weight;
  return json;
}

Json of(const Sums& sums) {
  Json json;
  json["self"] = of(sums.self);
  json["withInlined"] = of(sums.withInlined);
  json["total"] = of(sums.total);
  return json;
}

Json of(const std::vector<Problem>& problems) {
  Json rows = Json::array();
  for (const Problem& problem : problems) {
    Json& row = rows.emplace_back(Json{{"code", codeOf(problem.reason)},
                                       {"message", printable(problem.message())},
                                       {"cause", printable(problem.cause)},
                                       {"remedy", printable(problem.remedy)}});
    if (problem.share) row["share"] = *problem.share;
  }
  return rows;
}

Json of(const Annotations& annotations, uint32_t firstLine) {
  Json json{{"stale", !annotations.staleReason.empty()}};
  if (!annotations.staleReason.empty()) json["staleReason"] = annotations.staleReason;
  Json& lines = json["lines"] = Json::array();
  for (const LineAnnotation& line : annotations.lines) {
    Json& row = lines.emplace_back(of(line.row->sums));
    row["line"] = line.line - 1 + firstLine;
    row["label"] = line.label;
    row["heat"] = line.heat;
    if (!line.change) continue;
    row["baseline"] = of(line.row->baseline);
    row["change"] = nameOf(*line.change);
  }
  Json& functions = json["functions"] = Json::array();
  for (const FunctionAnnotation& function : annotations.functions) {
    Json& row = functions.emplace_back();
    row["line"] = function.line - 1 + firstLine;
    row["name"] = function.name;
    row["function"] = function.key;
    row["label"] = function.label;
    row["self"] = of(function.sums.self);
    row["total"] = of(function.sums.total);
  }
  return json;
}

Json eventsOf(const Snapshot& snapshot) {
  const auto& events = snapshot.recording().profile.events;
  Json rows = Json::array();
  for (const EventId id : events.ids()) {
    Json& row = rows.emplace_back(of(snapshot.eventTotals[id]));
    row["name"] = events[id].name;
    row["unit"] = events[id].unit;
  }
  return rows;
}

Json overviewOf(const Snapshot& snapshot) {
  return {{"format", nameOf(snapshot.recording().profile.format)},
          {"events", eventsOf(snapshot)},
          {"event", snapshot.event().name},
          {"selected", of(snapshot.heat.all)},
          {"objects", objectsOf(snapshot)},
          {"problems", of(snapshot.problems)}};
}

Json reportOf(const Snapshot& snapshot, size_t limit) {
  Json report = overviewOf(snapshot);
  report["lines"] = linesOf(snapshot, limit);
  report["functions"] = functionsOf(snapshot, limit);
  if (!snapshot.baseline) return report;
  Json unmatched = Json::array();
  for (const auto& [id, count] : snapshot.baseline->unmatched)
    if (limit == 0 || unmatched.size() < limit)
      unmatched.emplace_back(functionRow(snapshot.baseline->run->recording->frames, id))["count"] = of(count);
  report["baseline"] = {{"selected", of(snapshot.baseline->heat.all)}, {"unmatched", std::move(unmatched)}};
  return report;
}

void addProbes(Json& row, const BinaryProbes& binary, const ProbeLine& line, bool withDetails) {
  for (const ProbeSite& site : line.sites) {
    Json& json = row["sites"].emplace_back();
    json["object"] = binary.path;
    json["address"] = hexOf(raw(site.address));
    json["offset"] = hexOf(raw(site.offset));
    json["function"] = printable(site.function);
    json["kind"] = nameOf(site.kind);
    Json& shared = json["sharedWith"] = Json::array();
    for (const auto& [file, number] : site.sharedWith) shared.push_back({{"file", file}, {"line", number}});
    if (!withDetails) continue;
    Json& variables = json["variables"] = Json::array();
    for (const Variable& variable : site.variables)
      variables.push_back({{"name", printable(variable.name)},
                           {"type", printable(variable.type)},
                           {"parameter", variable.isParameter}});
  }
  if (withDetails)
    for (const ProbeCommand& command : probeCommands(binary, line))
      row["commands"].push_back({{"tool", command.tool}, {"label", command.label}, {"text", command.text}});
}

}  // namespace heatline::wire
