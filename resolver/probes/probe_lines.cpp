#include "resolver/probes/probe_lines.h"

#include <map>
#include <set>
#include <unordered_set>

#include "resolver/dwarf/variables.h"
#include "resolver/elf/kernel_layout.h"
#include "resolver/names/demangle.h"

namespace heatline {
namespace {

/// Turns a dwarf::Site into a ProbeSite. The class is thread-safe.
class SiteDescriber {
public:
  SiteDescriber(const Binary& binary, std::span<const dwarf::Site> all, bool withVariables)
      : binary_(binary), withVariables_(withVariables) {
    for (const dwarf::Site& site : all) byAddress_.push_back(&site);
    std::ranges::stable_sort(byAddress_, {}, &dwarf::Site::address);
    if (withVariables) binary.dwarf()->prepareVariables();
    if (!binary.runtime().isKernel()) return;
    for (std::unordered_set<std::string_view> seen; const Symbol& symbol : binary.symbols().all())
      if (!seen.insert(symbol.name).second) kernelNamesakes_.insert(symbol.name);
    // On AArch64 _text lies before the first section of code, so it is not among the code's symbols.
    if (const Symbol* text = binary.symbols().named("_text"))
      textStart_ = text->address;
    else if (!binary.runtime().segments().empty())
      textStart_ = binary.runtime().segments().front().address;
  }

  ProbeSite describe(const dwarf::Site& site, unsigned thread) const {
    const bool isModule = binary_.debug().isRelocatable();
    const uint64_t address = site.address - (isModule ? moduleBase : 0);
    ProbeSite described{ElfAddress{address},
                        binary_.runtime().offsetOf(ElfAddress{site.address}).value_or(FileOffset{address}),
                        site.kind};
    const Symbol* symbol = binary_.symbols().at(site.address);
    if (site.container != nullptr || symbol != nullptr)
      described.function = readableSignature(
          site.container != nullptr ? std::string_view(site.container->symbol) : symbol->name);
    described.textOffset = site.address - textStart_;
    if (symbol != nullptr && kernelNamesakes_.contains(symbol->name)) {
      described.symbol = "_text";
      described.symbolOffset = described.textOffset;
    } else if (symbol != nullptr) {
      described.symbol = symbol->name;
      described.symbolOffset = site.address - symbol->address;
    }

    std::set<std::pair<std::string_view, uint32_t>> others;
    for (const dwarf::Site* other :
         std::ranges::equal_range(byAddress_, site.address, {}, &dwarf::Site::address))
      if (other->file != site.file || other->line != site.line)
        others.emplace(other->file->path, other->line);
    for (const auto& [path, line] : others) described.sharedWith.emplace_back(path, line);
    if (withVariables_) described.variables = binary_.variablesAt(site, thread);
    std::erase_if(described.variables, [](const Variable& variable) { return !variable.hasLocation; });
    if (binary_.runtime().isKernel() || isModule)
      for (Variable& variable : described.variables)
        variable = {
            variable.name, variable.type, variable.isParameter, {}, "values are fetched in programs only"};
    return described;
  }

private:
  const Binary& binary_;
  bool withVariables_;
  std::vector<const dwarf::Site*> byAddress_;
  std::unordered_set<std::string_view> kernelNamesakes_;
  uint64_t textStart_ = 0;
};

}  // namespace

std::string signatureOf(const dwarf::Site& site, const Binary& binary) {
  if (isMangled(site.owner->symbol)) return readableSignature(site.owner->symbol);
  return site.owner->symbol + dwarf::parameterListOf(site, *binary.dwarf(), 0);
}

std::vector<ProbeLine> probeLinesOf(std::vector<ChosenSite> chosen, std::span<const dwarf::Site> all,
                                    const Binary& binary, bool withVariables, Tasks& tasks) {
  std::ranges::stable_sort(chosen, {}, [](const ChosenSite& entry) {
    return std::tuple(entry.file, entry.site->line, entry.placed, entry.site->address, entry.site->kind);
  });
  struct Slot {
    const dwarf::Site* site;
    size_t line, index;
  };
  std::map<size_t, std::vector<Slot>> byUnit;
  std::vector<ProbeLine> lines;
  std::set<const CompiledFunction*> owners;
  const dwarf::Site* last = nullptr;
  for (const auto& [site, file, placed] : chosen) {
    if (lines.empty() || lines.back().file != file || lines.back().line != site->line ||
        lines.back().placed != placed) {
      lines.push_back({file, site->line, placed});
      owners.clear();
      last = nullptr;
    }
    ProbeLine& line = lines.back();
    if (site->owner != nullptr && site->owner->file == site->file && owners.insert(site->owner).second) {
      // A line that contains a lambda belongs to the enclosing function, whose definition starts first.
      line.definitionLine =
          std::min(line.definitionLine != 0 ? line.definitionLine : UINT32_MAX, site->owner->line);
      line.signatures.push_back(signatureOf(*site, binary));
    }
    if (last == nullptr || last->address != site->address) {
      byUnit[site->body.unit].push_back({site, lines.size() - 1, line.sites.size()});
      line.sites.emplace_back();
    }
    last = site;
  }

  const SiteDescriber describer(binary, all, withVariables);
  for (const auto& unit : byUnit)
    tasks.add([&](unsigned thread) {
      for (const auto& [site, line, index] : unit.second)
        lines[line].sites[index] = describer.describe(*site, thread);
    });
  tasks.wait();
  return lines;
}

}  // namespace heatline
