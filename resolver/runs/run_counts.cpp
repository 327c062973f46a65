#include "resolver/runs/run_counts.h"

#include <set>

#include "resolver/binary/mapped_binary.h"
#include "resolver/binary/probed_sites.h"
#include "resolver/binary/source_placer.h"
#include "resolver/runs/line_counter.h"
#include "resolver/runs/probe_plan.h"
#include "resolver/runs/values.h"
#include "resolver/support/error.h"

namespace heatline {
namespace {

/// The hits of some events or the executions in one binary, by address.
struct Hits {
  std::map<uint64_t, int64_t> counts;
  std::map<uint64_t, const std::map<std::string, FetchedValues>*> fetched;

  int64_t at(uint64_t address) const { return counts.contains(address) ? counts.at(address) : 0; }
};

/// Counts the lines of one binary.
class BinaryRuns {
public:
  BinaryRuns(const MappedBinary& mapped, Tasks& tasks)
      : mapped(mapped), binary_(*mapped.binary()), tasks_(tasks) {}

  const MappedBinary& mapped;
  using Place = std::pair<const CompiledFile*, uint32_t>;
  /// Each line has one of its sites, for its file and function.
  std::map<Place, std::pair<dwarf::Site, LineRuns>> lines;
  /// By the file and line on which a function starts.
  std::map<Place, LineCounter::Marks> functions;

  /// `events` is the number of events that had the name.
  void addProbe(const ProbeName& name, size_t events, const Hits& hits) {
    if (!hits.fetched.empty() || name.isForValues) binary_.dwarf()->prepareVariables();
    for (const auto& [key, sites] : sitesByLine(probedSitesOf(name, binary_, tasks_))) {
      const auto isHit = [&](const dwarf::Site* site) { return hits.at(site->address) > 0; };
      // A printed command is for one of the files with its name.
      if (!name.binary && std::ranges::none_of(sites, isHit)) continue;
      const LineCounter::Choice choice = counter_.choose(sites);
      if (!name.isForValues) {
        LineRuns& line = count(sites, choice, hits, [&](uint64_t address) {
          return code::takesUprobe(binary_.runtime(), address);
        });
        // `perf probe` makes an event of each site, and the user may have recorded only some.
        std::set<uint64_t> addresses;
        for (const dwarf::Site* site : sites) addresses.insert(site->address);
        const bool sharesEvent = events == 1 && hits.counts.size() > 1;
        if (!name.binary && events < addresses.size() && !sharesEvent)
          line.whyNot = Uncountable::PartlyRecorded;
      }
      if (lines.contains(key) && (name.isForValues || !hits.fetched.empty()))
        takeValues(choice, hits, lines[key].second.values);
    }
    readMarks([&](const CompiledFile* file) -> const Sites& {
      const auto [known, isNew] = sitesByFile_.try_emplace(file);
      if (isNew)
        known->second = probedSitesOf({ProbeName::stemOf(file->path), 0, UINT32_MAX}, binary_, tasks_);
      return known->second;
    });
  }

  void addExecutions(const Hits& hits) {
    const dwarf::DebugInfo& info = *binary_.dwarf();
    std::set<BodyId> executed;
    for (const auto& [address, count] : hits.counts)
      executed.insert(binary_.resolve(ElfAddress{address}, 0).body);
    std::map<size_t, std::vector<dwarf::Site>> byUnit;
    for (const BodyId& body : executed)
      if (body.offset != 0) byUnit[body.unit];
    const dwarf::SiteChoice all{[](const CompiledFile*) { return true; },
                                [](const dwarf::Site&) { return true; }};
    for (auto& unit : byUnit)
      tasks_.add([&](unsigned thread) {
        for (const dwarf::Body& body : dwarf::bodiesIn(info, unit.first, thread))
          if (executed.contains({static_cast<uint32_t>(unit.first), body.tree.scopes().front().offset}))
            std::ranges::copy(dwarf::SiteFinder(info, binary_.symbols(), thread).inBody(body, all),
                              std::back_inserter(unit.second));
      });
    tasks_.wait();

    std::vector<const dwarf::Site*> sites;
    for (const auto& [unit, inUnit] : byUnit)
      for (const dwarf::Site& site : inUnit) sites.push_back(&site);
    std::ranges::stable_sort(sites, {}, &dwarf::Site::address);
    // A conditional jump to another function counts as a call, which hides how often it was not taken.
    const auto isCounted = [&](uint64_t address) {
      const auto instruction =
          code::canDecode(binary_.runtime()) ? code::instructionAt(binary_.runtime(), address) : std::nullopt;
      const auto routine = instruction && instruction->flow == code::Instruction::Flow::Branch
                               ? binary_.routines().at(address)
                               : std::nullopt;
      return !code::repeats(binary_.runtime(), address) &&
             (!routine || routine->range.contains(instruction->target.value_or(0)));
    };
    for (const auto& [key, ofLine] : sitesByLine(sites))
      count(ofLine, counter_.choose(ofLine), hits, isCounted);
    std::map<const CompiledFile*, Sites> byFile;
    for (const dwarf::Site* site : sites) byFile[site->file].push_back(site);
    readMarks([&](const CompiledFile* file) -> const Sites& { return byFile[file]; });
  }

private:
  using Sites = std::vector<const dwarf::Site*>;

  /// Reads the marks of the functions that have counted lines, and of those that they are inlined into.
  void readMarks(const std::function<const Sites&(const CompiledFile*)>& sitesIn) {
    const auto read = [&](const Place& start) {
      const auto [known, isNew] = functions.try_emplace(start);
      Sites own;
      if (isNew)
        std::ranges::copy_if(sitesIn(start.first), std::back_inserter(own), [&](const dwarf::Site* site) {
          return site->file == start.first && site->owner != nullptr && site->owner->line == start.second;
        });
      if (isNew) known->second = counter_.marksOf(std::move(own));
      return &known->second;
    };
    for (const auto& [place, line] : lines)
      if (line.second.column)
        for (const auto& [at, call] : read({place.first, line.second.definitionLine})->calls)
          read({call.file, call.owner->line});
  }

  LineRuns& count(std::span<const dwarf::Site* const> sites, const LineCounter::Choice& choice,
                  const Hits& hits, const std::function<bool(uint64_t)>& isCounted) {
    auto& [site, line] = lines[{sites.front()->file, sites.front()->line}];
    site = *sites.front();
    line = {.whyNot = choice.whyNot,
            .column = choice.column,
            .definitionLine = choice.definitionLine,
            .startsTurn = choice.startsTurn,
            .values = std::move(line.values)};
    for (const dwarf::Site* chosen : choice.sites) {
      line.runs += hits.at(chosen->address);
      if (!isCounted(chosen->address)) line.whyNot = Uncountable::NoProbe;
    }
    return line;
  }

  void takeValues(const LineCounter::Choice& choice, const Hits& hits,
                  std::vector<VariableValues>& values) const {
    static const std::map<std::string, FetchedValues> none;
    values.clear();
    for (std::set<uint64_t> seen; const dwarf::Site* site : choice.sites)
      if (const auto fetched = hits.fetched.find(site->address);
          hits.at(site->address) > 0 && seen.insert(site->address).second)
        addValues(binary_.variablesAt(*site, 0), fetched != hits.fetched.end() ? *fetched->second : none,
                  hits.at(site->address), values);
  }

  const Binary& binary_;
  Tasks& tasks_;
  LineCounter counter_{binary_};
  std::map<const CompiledFile*, Sites> sitesByFile_;
};

class RunCounter {
public:
  RunCounter(const SymbolizedProfile& symbolized, Tasks& tasks)
      : symbolized_(symbolized), profile_(symbolized.profile), tasks_(tasks) {
    for (const ObjectId id : profile_.objects.ids())
      if (const MappedBinary* mapped = symbolized.mappedBinaries->objects[id].get();
          mapped != nullptr && mapped->binary() && mapped->binary()->runtime().hasCode())
        binaries_[id] = &runs_.try_emplace(mapped->binary().get(), *mapped, tasks).first->second;
  }

  RunCounts count(const Environment& environment) && {
    addProbes();
    addExecutions();
    for (const Problem& problem : profile_.problems) {
      using enum Reason;
      result_.isIncomplete |=
          std::ranges::count(std::array{Truncated, Unfinished, Damaged, LostSamples, Throttled},
                             problem.reason) > 0;
    }
    placeLines(environment);
    return std::move(result_);
  }

private:
  /// Returns the location's binary and address, if it has both.
  std::optional<std::pair<BinaryRuns*, uint64_t>> placeOf(LocationId location) const {
    const auto binary = binaries_.find(profile_.locations[location].object);
    const Frames::Chain& chain = symbolized_.frames.chains[location];
    if (binary == binaries_.end() || !chain.address || chain.reason == Reason::Unmapped) return std::nullopt;
    return std::pair(binary->second, *chain.address);
  }

  void addProbes() {
    std::map<ProbeName, std::pair<size_t, std::map<BinaryRuns*, Hits>>> probes;
    Table<EventId, std::map<BinaryRuns*, Hits>*> byEvent(profile_.events.size());
    for (const EventId event : profile_.events.ids())
      if (const auto name = ProbeName::parse(profile_.events[event].name)) {
        auto& [events, hits] = probes[*name];
        ++events;
        byEvent[event] = &hits;
        for (auto& [binary, runs] : runs_)
          if (name->binary == ProbeName::checksumOf(runs.mapped.object().path)) hits[&runs];
      }
    for (const Tally& tally : profile_.tallies) {
      const LocationId location = profile_.stacks[tally.stack].location;
      const auto place = byEvent[tally.event] != nullptr ? placeOf(location) : std::nullopt;
      if (!place) continue;
      Hits& hits = (*byEvent[tally.event])[place->first];
      hits.counts[place->second] += tally.count.samples;
      if (const auto fetched = profile_.fetched.find(location); fetched != profile_.fetched.end())
        hits.fetched[place->second] = &fetched->second;
      // With a rate, perf keeps only some hits.
      result_.isIncomplete |= tally.count.weight != tally.count.samples;
    }
    for (const bool isForValues : {false, true})
      for (const auto& [name, probe] : probes)
        for (const auto& [binary, hits] : probe.second)
          if (name.isForValues == isForValues && binary->mapped.binary()->dwarf() != nullptr)
            binary->addProbe(name, probe.first, hits);
  }

  void addExecutions() {
    std::map<BinaryRuns*, Hits> executions;
    for (const auto& [location, count] : profile_.executions)
      if (const auto place = placeOf(location); place && !place->first->mapped.found().isSystem)
        executions[place->first].counts[place->second] += count;
    for (const auto& [binary, hits] : executions)
      if (binary->mapped.binary()->dwarf() != nullptr) binary->addExecutions(hits);
  }

  /// A header's line may have copies in several binaries, and under several spellings of its path.
  void placeLines(const Environment& environment) {
    SourcePlacer placer;
    for (const auto& [binary, runs] : runs_) {
      const size_t origin = placer.addOrigin({binary, runs.mapped.found().isSystem, runs.mapped.buildTime()});
      for (const auto& [key, line] : runs.lines)
        placer.add(origin, {nullptr, key.first, key.second}, line.first.body);
      for (const auto& [start, marks] : runs.functions)
        for (const auto& [key, call] : marks.calls)
          placer.add(origin, {nullptr, key.first, key.second}, call.body);
    }
    result_.files = placer.settle(environment, tasks_);
    std::map<std::tuple<size_t, uint32_t, bool>, LineRuns> placed;
    for (auto& [binary, runs] : runs_) {
      const auto place = [&, &functions = runs.functions](const dwarf::Site& site, LineRuns& line) {
        const auto [file, number] = placer.placeOf(placer.compilationOf(site.file, site.body), site.line);
        line.file = file;
        line.line = site.line;
        line.placed = number;
        if (const auto marks = functions.find({site.file, line.definitionLine}); marks != functions.end())
          result_.functions[{file, line.definitionLine}].steps.merge(marks->second.steps);
      };
      for (auto& [key, entry] : runs.lines) {
        auto& [site, line] = entry;
        place(site, line);
        if (line.column)
          for (const auto& [at, call] :
               std::exchange(runs.functions[{site.file, line.definitionLine}].calls, {}))
            place(call, result_.functions[{line.file, line.definitionLine}].inlinedAt.emplace_back(
                            LineRuns{.definitionLine = call.owner->line}));
        const auto [known, isNew] = placed.try_emplace(
            {line.file, line.placed != 0 ? line.placed : site.line, line.placed == 0}, line);
        if (!isNew) addCopies(line, known->second);
      }
    }
    for (auto& [key, line] : placed) result_.lines.push_back(std::move(line));
  }

  static void addCopies(const LineRuns& more, LineRuns& line) {
    line.runs += more.runs;
    line.whyNot = std::max(
        {line.whyNot, more.whyNot,
         line.column && more.column && line.column != more.column ? Uncountable::NoCode : Uncountable::None});
    if (!line.column) std::tie(line.column, line.definitionLine) = std::tie(more.column, more.definitionLine);
    if (line.values.empty()) line.values = more.values;
  }

  const SymbolizedProfile& symbolized_;
  const Profile& profile_;
  Tasks& tasks_;
  std::map<const Binary*, BinaryRuns> runs_;
  std::map<ObjectId, BinaryRuns*> binaries_;
  RunCounts result_;
};

}  // namespace

RunCounts runCountsOf(const SymbolizedProfile& symbolized, const Environment& environment,
                      BinaryCache& binaryCache) {
  Tasks tasks(binaryCache.threads(), environment.job.stop);
  return RunCounter(symbolized, tasks).count(environment);
}

}  // namespace heatline
