#include "resolver/assembly/chain_resolver.h"

namespace heatline {

void ChainResolver::add(const MappedBinary& mapped, uint64_t address) {
  const Binary& binary = *mapped.binary();
  const auto [origin, isNew] = origins_.try_emplace(&mapped);
  if (isNew) origin->second = placer_.addOrigin({&binary, mapped.found().isSystem, mapped.buildTime()});
  const Resolution& resolution = resolutions_.emplace_back(binary.resolve(ElfAddress{address}, 0));
  for (const CompiledFrame& frame : resolution.frames) placer_.add(origin->second, frame, resolution.body);
}

std::vector<InstructionSources::Chain> ChainResolver::finish(const Environment& environment, Tasks& tasks,
                                                             InstructionSources& sources) {
  sources.files = placer_.settle(environment, tasks);
  for (const auto& [mapped, origin] : origins_) mapped->binary()->checkIntact();

  std::unordered_map<std::string_view, uint32_t> symbols;
  const auto indexOfSymbol = [&](std::string_view symbol) {
    const auto [known, isNew] = symbols.try_emplace(symbol, symbols.size());
    if (isNew) sources.symbols.emplace_back(symbol);
    return known->second;
  };
  std::vector<InstructionSources::Chain> chains;
  chains.reserve(resolutions_.size());
  for (const Resolution& resolution : resolutions_) {
    InstructionSources::Chain& chain = chains.emplace_back();
    for (const CompiledFrame& frame : resolution.frames) {
      InstructionSources::Frame& added = chain.emplace_back(InstructionSources::Frame{
          indexOfSymbol(frame.function != nullptr ? std::string_view(frame.function->symbol) : "")});
      if (frame.file == nullptr || frame.line == 0) continue;
      const auto [file, placed] =
          placer_.placeOf(placer_.compilationOf(frame.file, resolution.body), frame.line);
      added = {added.symbol, static_cast<uint32_t>(file), frame.line, frame.column, placed};
    }
    if (!resolution.symbol.empty())
      (chain.empty() ? chain.emplace_back() : chain.back()).symbol = indexOfSymbol(resolution.symbol);
  }
  return chains;
}

}  // namespace heatline
