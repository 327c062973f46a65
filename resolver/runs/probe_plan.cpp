#include "resolver/runs/probe_plan.h"

#include <set>

#include "resolver/binary/probed_sites.h"
#include "resolver/runs/line_counter.h"
#include "resolver/support/error.h"

namespace heatline {
namespace {

class EventPlanner {
public:
  EventPlanner(const BinaryProbes& found, Tasks& tasks)
      : found_(found), binary_(found.binary.lock()), tasks_(tasks) {
    if (!binary_ || found.kind != BinaryProbes::Kind::Program)
      throw Error("runs are counted in programs and their libraries, and {} is neither", found.path);
    binary_->dwarf()->prepareVariables();
  }

  void addDefinition(std::span<const ProbeLine* const> lines) {
    ProbeName name{ProbeName::stemOf(found_.files[lines.front()->file].path), lines.front()->line,
                   lines.back()->line, ProbeName::checksumOf(realPath(found_.path).native())};
    PlannedEvent counting{name.text(), found_.path};
    for (const dwarf::Site* site : probedSitesOf(name, *binary_, tasks_))
      if (counting.sites.empty() || counting.sites.back().first != offsetOf(*site))
        addSite(*site, "", counting);
    add(std::move(counting));

    const auto statement = std::ranges::find_if(lines, [&](const ProbeLine* line) {
      return line->sites.front().kind != SiteKind::Entry && line->line != line->definitionLine &&
             hasCode(name, line->line) && !isAtEntry(*line, *lines.front());
    });
    name.firstLine = name.lastLine = (statement != lines.end() ? *statement : lines.front())->line;
    addValueEvents(name);
  }

  std::vector<PlannedEvent> events;

private:
  /// Optimised code also has marks for declarations, and for the later lines of a function's head.
  bool hasCode(ProbeName name, uint32_t line) {
    name.firstLine = name.lastLine = line;
    return std::ranges::any_of(sitesByLine(probedSitesOf(name, *binary_, tasks_)), [&](const auto& entry) {
      return counter_.choose(entry.second).whyNot != Uncountable::NoCode;
    });
  }

  /// Unoptimised code has a row for the opening brace, before the parameters are stored.
  bool isAtEntry(const ProbeLine& line, const ProbeLine& head) const {
    const auto frames = binary_->resolve(line.sites.front().address, 0).frames;
    return head.sites.front().kind == SiteKind::Entry &&
           line.sites.front().address == head.sites.front().address &&
           line.sites.front().sharedWith.size() < 2 && !frames.empty() && frames.back().line == line.line;
  }

  FileOffset offsetOf(const dwarf::Site& site) const {
    return binary_->runtime().offsetOf(ElfAddress{site.address}).value_or(FileOffset());
  }

  void addSite(const dwarf::Site& site, const std::string& arguments, PlannedEvent& event) const {
    if (code::takesUprobe(binary_->runtime(), site.address))
      event.sites.emplace_back(offsetOf(site), arguments);
  }

  void add(PlannedEvent event) {
    if (!event.sites.empty()) events.push_back(std::move(event));
  }

  /// Only sites whose arguments have the same names and types can share an event.
  void addValueEvents(const ProbeName& name) {
    std::map<std::string, PlannedEvent> byLayout;
    std::set<uint64_t> addresses;
    for (const auto& [line, sites] : sitesByLine(probedSitesOf(name, *binary_, tasks_)))
      for (const dwarf::Site* site : counter_.choose(sites).sites) {
        if (!addresses.insert(site->address).second) continue;
        std::vector<Variable> variables = binary_->variablesAt(*site, 0);
        const std::string arguments = argumentsOf(variables);
        for (Variable& variable : variables)
          for (Fetch& fetch : variable.fetches)
            fetch.place = fetch.place.find_first_of("%\\") == 0 ? "%" : "";
        const PlannedEvent fresh{fmt::format("{}_v{}", name.text(), byLayout.size()), found_.path};
        addSite(*site, arguments, byLayout.try_emplace(argumentsOf(variables), fresh).first->second);
      }
    for (auto& [layout, event] : byLayout) add(std::move(event));
  }

  const BinaryProbes& found_;
  std::shared_ptr<const Binary> binary_;
  Tasks& tasks_;
  LineCounter counter_{*binary_};
};

}  // namespace

SitesByLine sitesByLine(std::span<const dwarf::Site* const> sites) {
  SitesByLine lines;
  for (const dwarf::Site* site : sites) lines[{site->file, site->line}].push_back(site);
  return lines;
}

std::vector<PlannedEvent> planEvents(const BinaryProbes& found, Tasks& tasks) {
  std::map<std::pair<size_t, uint32_t>, std::vector<const ProbeLine*>> definitions;
  for (const ProbeLine& line : found.lines) definitions[{line.file, line.definitionLine}].push_back(&line);
  EventPlanner planner(found, tasks);
  for (const auto& [start, lines] : definitions) planner.addDefinition(lines);
  return std::move(planner.events);
}

}  // namespace heatline
