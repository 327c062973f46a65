#include "resolver/probes/probe_search.h"

#include <fmt/format.h>

#include <set>

#include "resolver/binary/mapped_binary.h"
#include "resolver/binary/source_placer.h"
#include "resolver/names/name_pattern.h"
#include "resolver/probes/function_sites.h"
#include "resolver/probes/probe_lines.h"
#include "resolver/search/places.h"
#include "resolver/support/error.h"

namespace heatline {
namespace {

/// Identifies a site's function definition across all instances, by its first line or else by its name.
std::pair<uint32_t, std::string_view> definitionOf(const dwarf::Site& site) {
  if (site.owner == nullptr) return {};
  if (!site.owner->hasPlace()) return {0, site.owner->symbol};
  return {site.owner->file == site.file ? site.owner->line : 0, {}};
}

class ProbeSearch {
public:
  ProbeSearch(const ProbeQuery& query, const Environment& environment, BinaryCache& binaryCache)
      : query_(query),
        environment_(environment),
        binaryCache_(binaryCache),
        finder_(environment.search, binaryCache.images(), environment.job) {}

  std::vector<BinaryProbes> run(const SymbolizedProfile* symbolized) {
    for (const std::filesystem::path& path : environment_.search.binaries) search(finder_.open(path));
    // With a profile, the named binaries replace only some objects. Without one, nothing else is searched.
    if (!environment_.search.binaries.empty() && symbolized == nullptr) return finish();
    if (results_.empty()) searchObjects(symbolized, false);
    if (results_.empty() && !query_.file.empty()) searchObjects(symbolized, true);
    if (results_.empty()) searchWorkspace();
    if (results_.empty()) searchObjects(symbolized, true);
    return finish();
  }

private:
  void searchObjects(const SymbolizedProfile* symbolized, bool system) {
    if (symbolized == nullptr) return;
    for (const auto& mapped : symbolized->mappedBinaries->objects) {
      if (!mapped || !mapped->binary() || mapped->found().isSystem != system) continue;
      // A probe attaches to the file now on disk, which may be a later build than the recorded one.
      const std::string& path = mapped->object().path;
      const bool isCopy = mapped->object().kind == Object::Kind::File && !system && identityOf(path) &&
                          identityOf(path) != mapped->binary()->runtime().identity();
      search(isCopy ? finder_.open(path) : mapped->found());
    }
  }

  void searchWorkspace() {
    size_t searched = 0;
    for (const std::filesystem::path& path : finder_.workspaceBinaries()) {
      if (searched == workspaceBinaryLimit) break;
      try {
        const FoundBinary found = finder_.open(path);
        if (found.runtime->hasCode() && search(found)) ++searched;
      } catch (const Error& error) {
        unusable_.emplace_back(error.what());
      }
    }
  }

  /// Returns whether the binary was searched, which requires that it has DWARF and was not seen before.
  bool search(const FoundBinary& found) {
    const std::shared_ptr<const Binary> binary = binaryCache_.binaryOf(found);
    if (!seen_.insert(binary).second) return false;
    const std::string path = found.runtime->path();
    if (environment_.onFileTried) std::ranges::for_each(found.log, environment_.onFileTried);
    environment_.job.report("reading " + found.runtime->path().filename().string());
    binary->checkIntact();
    binary->inflateAhead(tasks_);
    tasks_.add([&](unsigned) { binary->symbols(); });
    tasks_.wait();
    if (binary->dwarf() == nullptr) {
      const Resolution none = binary->resolve(ElfAddress{}, 0);
      if (!found.isSystem || !environment_.search.binaries.empty())
        unusable_.push_back(
            describe(*none.reason, none.detail, binary.get(), path, found.isSystem).message());
      return false;
    }
    binaryCache_.keep(binary);
    searched_.push_back(binary);

    using enum BinaryProbes::Kind;
    BinaryProbes result{.kind = found.runtime->isKernel()        ? Kernel
                                : found.runtime->isRelocatable() ? Module
                                                                 : Program,
                        .path = path,
                        .problems = found.problems,
                        .binary = binary};
    if (result.kind == Module) result.module = places::moduleName(path);
    if (result.kind == Program && !found.runtime->hasCode())
      throw Error("{} is a debug file, and a probe needs the offsets of the binary itself", path)
          .withRemedy("name that instead");
    result.lines =
        query_.function.empty() ? inFile(*binary, found, result) : inFunctions(*binary, found, result);
    if (!result.lines.empty() && result.kind == Program) {
      // A caveat means that split DWARF files are missing.
      const Resolution first = binary->resolve(result.lines.front().sites.front().address, 0);
      if (first.caveat)
        result.problems.push_back(describe(*first.caveat, first.detail, binary.get(), path, found.isSystem));
    }
    binary->checkIntact();
    if (!result.lines.empty()) results_.push_back(std::move(result));
    return true;
  }

  /// Locates the sites' source files, stores them in `result`, and pairs each site with its file.
  std::vector<ChosenSite> withFiles(const std::vector<const dwarf::Site*>& sites, const Binary& binary,
                                    const FoundBinary& found, BinaryProbes& result) {
    SourcePlacer placer;
    const size_t origin = placer.addOrigin({&binary, found.isSystem, found.runtime->identity().modified});
    for (const dwarf::Site* site : sites) placer.add(origin, {nullptr, site->file, site->line}, site->body);
    result.files = placer.settle(environment_, tasks_);
    std::vector<ChosenSite> chosen;
    chosen.reserve(sites.size());
    for (const dwarf::Site* site : sites) {
      const auto [file, placed] = placer.placeOf(placer.compilationOf(site->file, site->body), site->line);
      chosen.push_back({site, file, placed});
    }
    return chosen;
  }

  std::vector<ProbeLine> inFunctions(const Binary& binary, const FoundBinary& found, BinaryProbes& result) {
    const auto [all, own] = sitesOfFunctions(query_.function, binary, tasks_);
    return probeLinesOf(withFiles(own, binary, found, result), all, binary, query_.withVariables, tasks_);
  }

  std::vector<ProbeLine> inFile(const Binary& binary, const FoundBinary& found, BinaryProbes& result) {
    const std::string name = query_.file.filename();
    const std::vector<dwarf::Site>& all = binary.sitesInFilesNamed(name, tasks_);
    std::vector<const dwarf::Site*> named;
    for (const dwarf::Site& site : all)
      if (dwarf::hasBaseName(site.file, name)) named.push_back(&site);
    std::vector<ChosenSite> chosen = withFiles(named, binary, found, result);

    const std::string here = identityOf(query_.file) ? realPath(query_.file).native() : "";
    const std::string ending = "/" + query_.file.lexically_normal().relative_path().native();
    std::erase_if(chosen, [&](const ChosenSite& entry) {
      const std::string& path = result.files[entry.file].path;
      return here.empty() ? !("/" + path).ends_with(ending) : path != here;
    });
    if (query_.line && !chosen.empty()) narrow(chosen, query_.line(result.files[chosen.front().file]));
    return probeLinesOf(std::move(chosen), all, binary, query_.withVariables, tasks_);
  }

  void narrow(std::vector<ChosenSite>& chosen, std::optional<uint32_t> line) {
    if (!line) return chosen.clear();
    wantedLine_ = *line;
    // A line that cannot be placed keeps its compiled number, so that the caller can say why it is not shown.
    const auto numberOf = [&](const ChosenSite& entry) {
      return entry.placed != 0 ? entry.placed : entry.site->line;
    };
    // Prefer the nearest line at or above the wanted one, and on that line the outermost definition.
    const auto rankOf = [&](const ChosenSite& entry) {
      return std::tuple(numberOf(entry), entry.placed != 0, ~definitionOf(*entry.site).first);
    };
    std::optional<ChosenSite> nearest;
    for (const ChosenSite& entry : chosen) {
      linesWithCode_.insert(numberOf(entry));
      if (numberOf(entry) <= *line && (!nearest || rankOf(entry) > rankOf(*nearest))) nearest = entry;
    }
    const bool isHead = query_.headIsFunction && nearest && numberOf(*nearest) == *line &&
                        definitionOf(*nearest->site).first == nearest->site->line;
    std::erase_if(chosen, [&](const ChosenSite& entry) {
      if (!nearest) return true;
      if (query_.wholeFunction || isHead) return definitionOf(*entry.site) != definitionOf(*nearest->site);
      return numberOf(entry) != *line || entry.placed != nearest->placed;
    });
  }

  std::vector<BinaryProbes> finish() {
    if (!results_.empty()) return std::move(results_);
    if (searched_.empty() && !unusable_.empty()) throw Error("{}", unusable_.front());
    if (searched_.empty())
      throw Error("no binary with debug information is in the workspace")
          .withRemedy("build with -g, or name one with --binary (the binaries setting)");
    const std::string where = searched_.size() == 1 ? searched_.front()->runtime().path().string()
                                                    : fmt::format("any of {} binaries", searched_.size());
    if (!linesWithCode_.empty()) {
      std::vector<uint32_t> around;
      const auto after = linesWithCode_.upper_bound(wantedLine_);
      if (after != linesWithCode_.begin()) around.push_back(*std::prev(after));
      if (after != linesWithCode_.end()) around.push_back(*after);
      throw Error("line {} of {} has no code to probe; the nearest with some: {}", wantedLine_,
                  query_.file.string(), fmt::join(around, " and "));
    }
    if (query_.function.empty()) throw Error("no code in {} comes from {}", where, query_.file.string());
    NearestNames nearest(query_.function);
    for (const auto& binary : searched_)
      for (const CompiledFunction* function :
           binary->functionsWhere([](std::string_view) { return true; }, tasks_))
        nearest.offer(function->symbol, function->name);
    throw Error("no function called {} has code in {}{}", query_.function, where, nearest.suggestion());
  }

  const ProbeQuery& query_;
  const Environment& environment_;
  BinaryCache& binaryCache_;
  Finder finder_;
  std::set<std::shared_ptr<const Binary>> seen_;
  std::vector<std::shared_ptr<const Binary>> searched_;
  std::vector<BinaryProbes> results_;
  // These three members supply the error message when nothing is found.
  std::vector<std::string> unusable_;
  std::set<uint32_t> linesWithCode_;
  uint32_t wantedLine_ = 0;
  Tasks tasks_{binaryCache_.threads(), environment_.job.stop};
};

}  // namespace

std::vector<BinaryProbes> searchProbes(const ProbeQuery& query, const SymbolizedProfile* symbolized,
                                       const Environment& environment, BinaryCache& binaryCache) {
  return ProbeSearch(query, environment, binaryCache).run(symbolized);
}

}  // namespace heatline
