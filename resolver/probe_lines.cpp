#include "resolver/probe_lines.h"

#include <set>

#include "resolver/core/demangle.h"
#include "resolver/dwarf/variables.h"
#include "resolver/elf/kernel_layout.h"

namespace heatline {
namespace {

std::optional<Dwarf_Die> scopeOf(const dwarf::Site& site, const dwarf::DebugInfo& info) {
  const auto root =
      site.scope.offset != 0 ? info.units()[site.scope.unit].fullRoot(info.reader(0)) : std::nullopt;
  return root ? dwarf::dieAt(*root, site.scope.offset) : std::nullopt;
}

class SiteDescriber {
public:
  SiteDescriber(const Binary& binary, std::span<const dwarf::Site> all, bool withVariables)
      : binary_(binary), withVariables_(withVariables) {
    for (const dwarf::Site& site : all) linesAt_[site.address].emplace(site.file->path, site.line);
    if (withVariables) binary.dwarf()->prepareVariables();
  }

  ProbeSite describe(const dwarf::Site& site) {
    const bool isModule = binary_.debug().isRelocatable();
    const uint64_t address = site.address - (isModule ? moduleBase : 0);
    ProbeSite described{ElfAddress{address},
                        binary_.runtime().offsetOf(ElfAddress{site.address}).value_or(FileOffset{address}),
                        site.kind};
    const Symbol* symbol = binary_.symbols().at(site.address);
    if (site.container != nullptr || symbol != nullptr)
      described.function =
          nameOf(site.container != nullptr ? std::string_view(site.container->symbol) : symbol->name);
    if (symbol != nullptr && isKernel_ && hasNamesake(*symbol)) symbol = binary_.symbols().named("_text");
    if (symbol != nullptr) {
      described.symbol = symbol->name;
      described.symbolOffset = site.address - symbol->address;
    }
    for (const auto& [path, line] : linesAt_[site.address])
      if (path != site.file->path || line != site.line) described.sharedWith.emplace_back(path, line);
    if (const auto scope = withVariables_ ? scopeOf(site, *binary_.dwarf()) : std::nullopt)
      described.variables = dwarf::variablesAt(*scope, site.address, binary_.dwarf()->reader(0));
    return described;
  }

private:
  const std::string& nameOf(std::string_view symbol) {
    const auto [entry, isNew] = names_.try_emplace(symbol);
    if (isNew) entry->second = readableSignature(symbol);
    return entry->second;
  }

  bool hasNamesake(const Symbol& symbol) {
    if (symbolCounts_.empty())
      for (const Symbol& other : binary_.symbols().all()) ++symbolCounts_[other.name];
    return symbolCounts_[symbol.name] > 1;
  }

  const Binary& binary_;
  bool withVariables_;
  bool isKernel_ = binary_.runtime().isKernel();
  std::unordered_map<uint64_t, std::set<std::pair<std::string_view, uint32_t>>> linesAt_;
  std::unordered_map<std::string_view, std::string> names_;
  std::unordered_map<std::string_view, int> symbolCounts_;
};

}  // namespace

std::string signatureOf(const dwarf::Site& site, const Binary& binary) {
  if (isMangled(site.owner->symbol)) return readableSignature(site.owner->symbol);
  const auto scope = scopeOf(site, *binary.dwarf());
  return site.owner->symbol + (scope ? dwarf::parameterListOf(*scope, binary.dwarf()->reader(0)) : "");
}

std::vector<ProbeLine> probeLinesOf(std::vector<ChosenSite> chosen, std::span<const dwarf::Site> all,
                                    const Binary& binary, bool withVariables) {
  std::ranges::stable_sort(chosen, {}, [](const ChosenSite& entry) {
    return std::tuple(entry.file, entry.site->line, entry.site->address, entry.site->kind);
  });
  SiteDescriber describer(binary, all, withVariables);
  std::vector<ProbeLine> lines;
  std::set<const dwarf::SourceFunction*> owners;
  const dwarf::Site* last = nullptr;
  for (const auto& [site, file] : chosen) {
    if (lines.empty() || lines.back().file != file || lines.back().line != site->line) {
      lines.push_back({file, site->line});
      owners.clear();
      last = nullptr;
    }
    ProbeLine& line = lines.back();
    if (site->owner != nullptr && site->owner->file == site->file && owners.insert(site->owner).second) {
      // A line with a lambda on it belongs to the function around it.
      line.definitionLine =
          std::min(line.definitionLine != 0 ? line.definitionLine : UINT32_MAX, site->owner->line);
      line.signatures.push_back(signatureOf(*site, binary));
    }
    if (last == nullptr || last->address != site->address) line.sites.push_back(describer.describe(*site));
    last = site;
  }
  return lines;
}

}  // namespace heatline
