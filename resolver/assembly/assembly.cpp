#include "resolver/assembly/assembly.h"

#include <elf.h>

#include <algorithm>
#include <map>

#include "resolver/binary/mapped_binary.h"
#include "resolver/binary/source_placer.h"
#include "resolver/code/loops.h"
#include "resolver/support/error.h"

namespace heatline {
namespace {

using Decoded = code::DisassembledInstruction;

struct WantedRoutine {
  const MappedBinary* mapped = nullptr;
  code::Routine routine;
  int64_t weight = 0;
};

const MappedBinary* mappedAt(const SymbolizedProfile& symbolized, LocationId location) {
  const MappedBinary* mapped =
      symbolized.mappedBinaries->objects[symbolized.profile.locations[location].object].get();
  return mapped != nullptr && mapped->binary() && symbolized.frames.chains[location].address ? mapped
                                                                                             : nullptr;
}

std::vector<WantedRoutine> routinesFor(const AssemblyQuery& query, const SymbolizedProfile& symbolized) {
  std::vector<WantedRoutine> routines;
  std::map<std::pair<const Binary*, uint64_t>, size_t> indexes;
  for (const auto& [location, weight] : query.locations) {
    const MappedBinary* mapped = mappedAt(symbolized, location);
    if (mapped == nullptr || !mapped->binary()->runtime().hasCode()) continue;
    const auto routine = mapped->binary()->routines().at(*symbolized.frames.chains[location].address);
    if (!routine) continue;
    const auto [known, isNew] =
        indexes.try_emplace({mapped->binary().get(), routine->range.low}, routines.size());
    if (isNew) routines.push_back({mapped, *routine});
    routines[known->second].weight += weight;
  }
  std::ranges::stable_sort(routines, std::greater(), &WantedRoutine::weight);
  if (query.limit != 0 && routines.size() > query.limit) routines.resize(query.limit);
  return routines;
}

std::string_view calleeOf(const code::Instruction& instruction, const Binary& binary) {
  std::optional<uint64_t> slot = instruction.slot;
  const auto routine = instruction.target ? binary.routines().at(*instruction.target) : std::nullopt;
  if (routine && !routine->isStub) return routine->name;
  for (auto next = routine ? code::instructionAt(binary.runtime(), routine->range.low) : std::nullopt;
       next && !slot && next->address < routine->range.high;
       next = code::instructionAt(binary.runtime(), next->end))
    slot = next->slot;
  const auto& imports = binary.dynamicLinking().importSlots;
  const auto import = slot ? imports.find(*slot) : imports.end();
  return import != imports.end() ? import->second : std::string_view();
}

void addInstructions(std::span<const Decoded> decoded, const WantedRoutine& wanted, Assembly& assembly) {
  using Flow = code::Instruction::Flow;
  const Binary& binary = *wanted.mapped->binary();
  std::vector<uint64_t> targets;
  for (const Decoded& instruction : decoded) {
    Assembly::Instruction& added =
        assembly.instructions.emplace_back(Assembly::Instruction{instruction.address, instruction.text});
    if (instruction.flow != Flow::Call && instruction.target &&
        wanted.routine.range.contains(*instruction.target))
      targets.push_back(*(added.jumpTarget = instruction.target));
    else if (instruction.target || instruction.slot)
      added.callee = calleeOf(instruction, binary);
  }
  std::ranges::sort(targets);
  for (size_t index = 1; index < decoded.size() && code::canDecode(binary.runtime()); ++index)
    assembly.instructions[index].followsOnlyPrevious =
        (decoded[index - 1].flow == Flow::Next || decoded[index - 1].flow == Flow::Branch) &&
        !std::ranges::binary_search(targets, decoded[index].address);
}

void addLocations(const SymbolizedProfile& symbolized, const Binary& binary, Assembly& assembly) {
  auto& instructions = assembly.instructions;
  for (const LocationId location : symbolized.frames.chains.ids())
    if (const MappedBinary* mapped = mappedAt(symbolized, location);
        mapped != nullptr && mapped->binary().get() == &binary) {
      const uint64_t address = *symbolized.frames.chains[location].address;
      const auto found = std::ranges::lower_bound(instructions, address, {}, &Assembly::Instruction::address);
      if (found != instructions.end() && found->address == address) found->locations.push_back(location);
    }
}

void addFrames(const MappedBinary& mapped, const Environment& environment, Tasks& tasks, Assembly& assembly) {
  const Binary& binary = *mapped.binary();
  SourcePlacer placer;
  const size_t origin = placer.addOrigin({&binary, mapped.found().isSystem, mapped.buildTime()});
  std::vector<Resolution> resolutions;
  resolutions.reserve(assembly.instructions.size());
  for (const Assembly::Instruction& instruction : assembly.instructions) {
    throwIfStopped(environment.job.stop);
    const Resolution& resolution =
        resolutions.emplace_back(binary.resolve(ElfAddress{instruction.address}, 0));
    for (const CompiledFrame& frame : resolution.frames) placer.add(origin, frame, resolution.body);
  }
  assembly.files = placer.settle(environment, tasks);

  std::map<std::string_view, uint32_t> symbols;
  const auto indexOfSymbol = [&](std::string_view symbol) {
    const auto [known, isNew] = symbols.try_emplace(symbol, symbols.size());
    if (isNew) assembly.symbols.emplace_back(symbol);
    return known->second;
  };
  for (size_t index = 0; index < resolutions.size(); ++index) {
    const Resolution& resolution = resolutions[index];
    std::vector<Assembly::Frame>& frames = assembly.instructions[index].frames;
    for (const CompiledFrame& frame : resolution.frames) {
      Assembly::Frame& added = frames.emplace_back(Assembly::Frame{
          indexOfSymbol(frame.function != nullptr ? std::string_view(frame.function->symbol) : "")});
      if (frame.file == nullptr || frame.line == 0) continue;
      const auto [file, placed] =
          placer.placeOf(placer.compilationOf(frame.file, resolution.body), frame.line);
      added = {added.symbol, static_cast<uint32_t>(file), frame.line, frame.column, placed};
    }
    if (!resolution.symbol.empty())
      (frames.empty() ? frames.emplace_back() : frames.back()).symbol = indexOfSymbol(resolution.symbol);
  }
}

/// Returns the first line that tests for the loop's end, in the innermost function that has all such tests.
std::optional<Assembly::Frame> headOf(const code::NaturalLoop& loop, const Assembly& assembly) {
  std::vector<std::span<const Assembly::Frame>> chains;
  for (const size_t index : loop.exits.empty() ? std::span(&loop.header, 1) : std::span(loop.exits))
    if (const auto& frames = assembly.instructions[index].frames; !frames.empty() && frames.front().file)
      chains.emplace_back(frames);
  if (chains.empty()) return std::nullopt;
  const auto isInSameCall = [&](std::span<const Assembly::Frame> chain) {
    return chain.size() > 1 && chain.back().line == chains.front().back().line;
  };
  while (std::ranges::all_of(chains, isInSameCall))
    for (auto& chain : chains) chain = chain.first(chain.size() - 1);
  return std::ranges::min(chains, {}, [](const auto& chain) { return chain.back().line; }).back();
}

/// Scalar code copies structures with vector moves too. So moves count only in a loop without calls or inner
/// loops.
uint16_t vectorBitsOf(const Assembly::Loop& loop, std::span<const Decoded> decoded,
                      const std::function<bool(size_t)>& isInInnerLoop) {
  uint16_t computed = 0, moved = 0;
  bool isSimple = true;
  for (const size_t index : loop.instructions) {
    if (isInInnerLoop(index) || decoded[index].flow == code::Instruction::Flow::Call) {
      isSimple = false;
      continue;
    }
    uint16_t& widest = decoded[index].isMove ? moved : computed;
    widest = std::max(widest, decoded[index].vectorBits);
  }
  return computed != 0 || !isSimple ? computed : moved;
}

void addLoops(std::span<const Decoded> decoded, const ElfImage& image, Assembly& assembly) {
  // By instruction: the header of its innermost loop.
  std::vector<size_t> innermost(decoded.size());
  for (code::NaturalLoop& loop : code::naturalLoopsOf(decoded)) {
    for (const size_t index : loop.instructions) innermost[index] = loop.header;
    const std::optional<Assembly::Frame> head = headOf(loop, assembly);
    assembly.loops.push_back({loop.header, std::move(loop.instructions), head});
  }
  if (image.machine() != EM_X86_64) return;
  for (Assembly::Loop& loop : assembly.loops)
    loop.vectorBits =
        vectorBitsOf(loop, decoded, [&](size_t index) { return innermost[index] != loop.header; });
}

}  // namespace

std::vector<Assembly> assemblyOf(const AssemblyQuery& query, const SymbolizedProfile& symbolized,
                                 const Environment& environment, BinaryCache& binaryCache) {
  Tasks tasks(binaryCache.threads(), environment.job.stop);
  std::vector<Assembly> copies;
  for (const WantedRoutine& wanted : routinesFor(query, symbolized)) {
    const Binary& binary = *wanted.mapped->binary();
    const std::vector<Decoded> decoded =
        code::disassemble(binary.runtime(), wanted.routine.range, query.syntax);
    Assembly& assembly =
        copies.emplace_back(Assembly{wanted.mapped->object().path, std::string(wanted.routine.name)});
    addInstructions(decoded, wanted, assembly);
    addLocations(symbolized, binary, assembly);
    addFrames(*wanted.mapped, environment, tasks, assembly);
    if (code::canDecode(binary.runtime())) addLoops(decoded, binary.runtime(), assembly);
    binary.checkIntact();
  }
  if (copies.empty())
    throw Error("its machine code is not here")
        .withRemedy("name the binary that ran, and not its debug file, with --binary (the binaries setting)");
  return copies;
}

}  // namespace heatline
