#include "server/views/details.h"

#include <fmt/core.h>

#include <algorithm>

#include "server/text/labels.h"
#include "server/text/plain_text.h"
#include "server/views/annotations.h"
#include "server/views/subject.h"

namespace heatline {
namespace {

constexpr size_t entriesPerSection = 5;

std::string baselineNote(const Scene& scene, const LineRow& row, Count Sums::* sum) {
  const auto change = scene.comparison->changeOf(row, sum, scene.look);
  if (!change) return "; unknown in the baseline";
  return fmt::format("; was {} ({})", scene.weightLabel(scene.comparison->baselineOf(row)->*sum),
                     change->isReal ? scene.changeLabel(*change) : "within noise");
}

/// `compared` is null without a baseline.
Details::Section sumsSection(const Scene& scene, std::string title, const Sums& sums,
                             const LineRow* compared) {
  Details::Section section{std::move(title)};
  for (const Metric metric : {Metric::Total, Metric::WithInlined, Metric::Self}) {
    const Count& count = sums.*sumOf(metric);
    std::string note =
        fmt::format("{}: {}, {}", labelOf(metric), scene.weightLabel(count), samplesLabel(count.samples));
    if (compared != nullptr) note += baselineNote(scene, *compared, sumOf(metric));
    section.entries.push_back({percentLabel(scene.share(count)), "", "", std::move(note)});
  }
  return section;
}

/// The most expensive of `counts`, each named by `describe`.
template <class Key, class Describe>
Details::Section countsSection(const Scene& scene, std::string title, const std::map<Key, Count>& counts,
                               Describe describe) {
  std::vector<std::pair<Key, Count>> ranked(counts.begin(), counts.end());
  std::ranges::stable_sort(ranked, std::greater(), [](const auto& entry) { return entry.second.weight; });
  Details::Section section{std::move(title)};
  for (const auto& [key, count] : std::span(ranked).first(std::min(ranked.size(), entriesPerSection))) {
    section.entries.push_back(describe(key));
    section.entries.back().figure = percentLabel(scene.share(count));
  }
  return section;
}

Details::Section instancesSection(const Scene& scene, const std::map<FunctionId, Count>& counts) {
  if (counts.size() < 2) return {};
  return countsSection(scene, "Instances", counts, [&](FunctionId id) {
    return Details::Entry{"", functionLabel(scene.snapshot.frames().functions[id].symbol, 120)};
  });
}

void addLineSections(const Scene& scene, LineId line, Details& details) {
  const Recording& recording = scene.snapshot.recording();
  const Frames& frames = recording.frames;
  const StackWalk walk(recording, scene.snapshot.heat);
  std::map<FunctionId, Count> instances;
  const StackWalk::Steps onLine = walk.wherever({line});
  for (const StackWalk::Steps& steps : walk.byFunction(onLine))
    instances[walk.frameAt(steps.front()).function] = walk.samplesThrough(steps);
  details.sections.push_back(instancesSection(scene, instances));

  std::map<LocationId, Count> addresses;
  for (const StackWalk::Step& step : onLine)
    if (const LocationId id = recording.tree.nodes[step.node].location;
        scene.snapshot.heat.locations[id] && frames.chains[id].address)
      addresses[id] = scene.snapshot.heat.locations[id];
  details.sections.push_back(countsSection(scene, "Hottest addresses", addresses, [&](LocationId id) {
    const std::filesystem::path object =
        recording.profile.objects[recording.profile.locations[id].object].path;
    const Frame& innermost = frames.at(id).front();
    return Details::Entry{
        "", fmt::format("{}+{:#x}", printable(object.filename().native()), *frames.chains[id].address),
        innermost.line != line ? scene.spotOf(innermost.line).label : ""};
  }));
}

void addCallSections(const Scene& scene, const Subject& subject, Details& details) {
  Details::Section inlined{"Inlined here"}, callees{"Calls"}, callers{"Called from"};
  const auto add = [](Details::Section& section, const Item& item, const char* mark) {
    if (section.entries.size() < entriesPerSection)
      section.entries.push_back({item.figure, item.text, item.spot.label, mark});
  };
  for (const Item& item : callItems(scene, subject, Direction::Callees, {}, 4 * entriesPerSection))
    add(item.inlined ? inlined : callees, item, "");
  for (const Item& item : callItems(scene, subject, Direction::Callers, {}, entriesPerSection))
    add(callers, item, item.inlined ? "(inlined)" : "");
  details.sections.insert(details.sections.end(), {inlined, callees, callers});
}

}  // namespace

std::optional<Details> detailsAt(const Scene& scene, const std::string& path, uint32_t line) {
  const Snapshot& snapshot = scene.snapshot;
  const Frames& frames = snapshot.frames();
  const FileRows* file = scene.file(path);
  if (file == nullptr || !scene.look.enabled) return std::nullopt;
  const auto number = scene.placementOf(*file->source).lines.before(line);
  if (!number) return std::nullopt;

  Details details;
  const LineRow* row = scene.rowAt(*file, line);
  if (row != nullptr)
    details.sections.push_back(sumsSection(scene,
                                           fmt::format("This line, in {}", printable(snapshot.event().name)),
                                           row->sums, scene.comparison != nullptr ? row : nullptr));
  std::map<FunctionId, Count> defined;
  for (const FunctionId id : file->functions)
    if (scene.headOf(id) == *number) defined[id] = snapshot.heat.functions[id].total;
  // A lambda is defined on a line of the function around it, which is what the line is about.
  const bool isSampled = row != nullptr && row->id != noId<LineId>;
  if (!defined.empty() && (!isSampled || defined.contains(row->function))) {
    Subject subject;
    for (const auto& [id, count] : defined) subject.functions.push_back(id);
    const LineId definition = frames.functions[subject.functions.front()].definition;
    details.sections.push_back(
        sumsSection(scene, "The function", snapshot.heat.definitions[definition], nullptr));
    if (const StaleFunction* stale = scene.staleFunction(subject.functions.front()))
      details.sections.back().entries.push_back({.figure = staleReasonOf(*stale)});
    addCallSections(scene, subject, details);
    details.sections.push_back(instancesSection(scene, defined));
  } else if (isSampled) {
    addCallSections(scene, {"", row->id}, details);
    addLineSections(scene, row->id, details);
  }
  std::erase_if(details.sections, [](const Details::Section& section) { return section.entries.empty(); });
  return details.sections.empty() ? std::nullopt : std::optional(details);
}

}  // namespace heatline
