#include "resolver/function_sites.h"

#include <algorithm>
#include <set>

#include "resolver/core/demangle.h"
#include "resolver/core/name_pattern.h"
#include "resolver/probe_lines.h"

namespace heatline {
namespace {

class FunctionSiteSearch {
public:
  FunctionSiteSearch(const std::string& name, const Binary& binary, Tasks& tasks)
      : name_(name), binary_(binary), tasks_(tasks) {}

  FunctionSites run() && {
    // Without a mangled name, a function's parameters are known only once its entry has been read.
    const NamePattern byName(name_.substr(0, name_.rfind('(')));
    bool checksParameters = name_.ends_with(')') && !name_.ends_with("operator()");
    for (const auto& [function, holders] : binary_.catalog(tasks_)) {
      const NamePattern& used = checksParameters && !isMangled(function->symbol) ? byName : pattern_;
      if (used.mayMatch(function->symbol, function->name) && used.matches(function->symbol))
        wanted_.insert(function);
    }
    if (wanted_.empty()) {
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

  /// Only its symbol may have the name: that of an alias or a clone, a static function's mangling, or any
  /// where DWARF has line tables alone.
  void searchSymbols() {
    const std::string_view plainName = name_.find("operator") != name_.npos ? "operator" : "";
    for (const Symbol& symbol : binary_.symbols().all()) {
      if (!pattern_.mayMatch(symbol.name, plainName) || !pattern_.matches(symbol.name)) continue;
      const Resolution resolution = binary_.resolve(ElfAddress{symbol.address}, 0);
      if (resolution.frames.empty()) continue;
      const dwarf::SourceFrame& outermost = resolution.frames.back();
      if (outermost.function != nullptr) wanted_.insert(outermost.function);
      if (outermost.function != nullptr || outermost.file == nullptr) continue;
      plainFiles_.insert(outermost.file);
      for (const dwarf::Site& site :
           binary_.sitesInFilesCalled(std::filesystem::path(outermost.file->path).filename(), tasks_))
        if (site.address >= symbol.address && site.address < symbol.end) {
          found_.all.push_back(site);
          withoutEntries_.insert(site.address);
        }
    }
  }

  void walkBodies() {
    const dwarf::Catalog& catalog = binary_.catalog(tasks_);
    std::set<dwarf::Body> bodies;
    std::set<const dwarf::SourceFile*> files;
    for (const dwarf::SourceFunction* function : wanted_) {
      if (const auto holders = catalog.find(function); holders != catalog.end())
        bodies.insert(holders->second.begin(), holders->second.end());
      files.insert(function->file);
    }
    // With line tables alone, DWARF does not say which file a function is in.
    const dwarf::SiteFinder::FileChoice isInWantedFile =
        [&, any = files.contains(nullptr)](const dwarf::SourceFile* file) {
          return any || files.contains(file);
        };
    std::vector<std::vector<dwarf::Site>> byBody(bodies.size());
    for (size_t index = 0; const dwarf::Body& body : bodies)
      tasks_.add([&, body, &sites = byBody[index++]](unsigned thread) {
        sites = dwarf::SiteFinder(*binary_.dwarf(), binary_.symbols(), thread).inBody(body, isInWantedFile);
        dwarf::keepAddressesOf(sites, [&](const dwarf::Site& site) { return isWanted(site); });
      });
    tasks_.wait();
    for (const std::vector<dwarf::Site>& sites : byBody)
      found_.all.insert(found_.all.end(), sites.begin(), sites.end());
  }

  const std::string& name_;
  const NamePattern pattern_{name_};
  const Binary& binary_;
  Tasks& tasks_;
  std::set<const dwarf::SourceFunction*> wanted_;
  /// The addresses and files of wanted functions that have rows and no entry.
  std::set<uint64_t> withoutEntries_;
  std::set<const dwarf::SourceFile*> plainFiles_;
  FunctionSites found_;
};

}  // namespace

FunctionSites sitesOfFunctions(const std::string& name, const Binary& binary, Tasks& tasks) {
  return FunctionSiteSearch(name, binary, tasks).run();
}

}  // namespace heatline
