#include "resolver/probes/function_sites.h"

#include <algorithm>
#include <map>
#include <set>

#include "resolver/names/demangle.h"
#include "resolver/names/name_pattern.h"
#include "resolver/probes/probe_lines.h"

namespace heatline {
namespace {

class FunctionSiteSearch {
public:
  FunctionSiteSearch(const std::string& name, const Binary& binary, Tasks& tasks)
      : name_(name), binary_(binary), tasks_(tasks) {}

  FunctionSites run() && {
    bool checksParameters = name_.ends_with(')') && !name_.ends_with("operator()");
    searchCatalog(checksParameters);
    if (wanted_.empty() || isIfunc_) {
      searchSymbols();
      checksParameters = false;
    }
    walkBodies();
    for (const dwarf::Site& site : found_.all)
      if (site.owner == nullptr
              ? withoutEntries_.contains(site.address) && plainFiles_.contains(site.file)
              : isWanted(site) && (!checksParameters || pattern_.matches(signatureOf(site, binary_))))
        found_.own.push_back(&site);
    return std::move(found_);
  }

private:
  bool isWanted(const dwarf::Site& site) const {
    return wanted_.contains(site.owner) && (site.owner->file == nullptr || site.owner->file == site.file);
  }

  void searchCatalog(bool hasParameters) {
    // Without a mangled name, a function's parameters are known only once its DIE has been read.
    const NamePattern unmangled(hasParameters ? name_.substr(0, name_.rfind('(')) : name_);
    const auto matches = [&](std::string_view symbol) {
      return (isMangled(symbol) ? pattern_ : unmangled).matches(symbol);
    };
    for (const CompiledFunction* function : binary_.functionsWhere(matches, tasks_)) wanted_.insert(function);
  }

  /// The name may match only an ELF symbol. That happens for an alias, a clone, the mangled name of a static
  /// function, and any function for which DWARF has only line tables.
  void searchSymbols() {
    for (const Symbol& symbol : binary_.symbols().all()) {
      // An ifunc's own symbol is its resolver, which runs only once.
      if (isIfunc_ ? binary_.ifuncOf(symbol.name) != name_ : !pattern_.matches(symbol.name)) continue;
      const Resolution resolution = binary_.resolve(ElfAddress{symbol.address}, 0);
      if (resolution.frames.empty()) continue;
      const CompiledFrame& outermost = resolution.frames.back();
      if (outermost.function != nullptr) wanted_.insert(outermost.function);
      if (outermost.function != nullptr || outermost.file == nullptr) continue;
      plainFiles_.insert(outermost.file);
      for (const dwarf::Site& site :
           binary_.sitesInFilesNamed(std::filesystem::path(outermost.file->path).filename(), tasks_))
        if (site.address >= symbol.address && site.address < symbol.end) {
          found_.all.push_back(site);
          withoutEntries_.insert(site.address);
        }
    }
  }

  void walkBodies() {
    // Group the bodies by unit, since each thread that works on a unit must read the unit's tables.
    struct Walk {
      const dwarf::Body* body;
      std::vector<dwarf::Site> sites;
    };
    std::map<size_t, std::map<BodyId, Walk>> byUnit;
    for (const dwarf::Body* body : binary_.bodiesWith(wanted_, tasks_))
      byUnit[body->unit][body->id()] = {body};
    std::set<const CompiledFile*> files;
    for (const CompiledFunction* function : wanted_) files.insert(function->file);
    // With line tables alone, DWARF does not say which file a function is in.
    const dwarf::SiteChoice choice{
        [&, any = files.contains(nullptr)](const CompiledFile* file) { return any || files.contains(file); },
        [&](const dwarf::Site& site) { return isWanted(site); }};
    for (auto& unit : byUnit)
      tasks_.add([&](unsigned thread) {
        const dwarf::SiteFinder finder(*binary_.dwarf(), binary_.symbols(), thread);
        for (auto& [id, walk] : unit.second) walk.sites = finder.inBody(*walk.body, choice);
      });
    tasks_.wait();
    for (const auto& [unit, bodies] : byUnit)
      for (const auto& [id, walk] : bodies)
        found_.all.insert(found_.all.end(), walk.sites.begin(), walk.sites.end());
  }

  const std::string& name_;
  const NamePattern pattern_{name_};
  const Binary& binary_;
  const bool isIfunc_ = std::ranges::any_of(
      binary_.symbols().all(), [&](const Symbol& symbol) { return binary_.ifuncOf(symbol.name) == name_; });
  Tasks& tasks_;
  std::set<const CompiledFunction*> wanted_;
  /// The addresses and files of wanted functions that have line table rows but no DIE.
  std::set<uint64_t> withoutEntries_;
  std::set<const CompiledFile*> plainFiles_;
  FunctionSites found_;
};

}  // namespace

FunctionSites sitesOfFunctions(const std::string& name, const Binary& binary, Tasks& tasks) {
  return FunctionSiteSearch(name, binary, tasks).run();
}

}  // namespace heatline
