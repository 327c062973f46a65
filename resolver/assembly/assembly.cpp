#include "resolver/assembly/assembly.h"

#include <algorithm>

#include "resolver/assembly/chain_resolver.h"
#include "resolver/assembly/compiled_loops.h"
#include "resolver/support/error.h"

namespace heatline {
namespace {

using Decoded = code::DisassembledInstruction;

/// The part before the dash lasts through a rebuild. The address tells apart routines of one name.
std::string idOf(const SampledRoutine& sampled) {
  const std::hash<std::string_view> hash;
  const auto& [range, name, isStub] = sampled.routine;
  return fmt::format("{:x}-{:x}",
                     hashWords(hash(sampled.mapped->object().path), name.empty() ? range.low : hash(name)),
                     range.low);
}

void keepOnly(const std::string& id, std::vector<SampledRoutine>& routines) {
  const auto isIt = [&](const SampledRoutine& routine) { return idOf(routine) == id; };
  const std::string wanted = std::ranges::any_of(routines, isIt) ? id : id.substr(0, id.find('-') + 1);
  std::erase_if(routines, [&](const SampledRoutine& routine) { return !idOf(routine).starts_with(wanted); });
  if (routines.empty()) throw Error("that function has no samples in this profile");
}

void addInstructions(std::span<const Decoded> decoded, const SampledRoutine& wanted, Assembly& assembly) {
  using Flow = code::Instruction::Flow;
  const Binary& binary = wanted.binary();
  std::vector<uint64_t> targets;
  assembly.instructions.reserve(decoded.size());
  for (const Decoded& instruction : decoded) {
    Assembly::Instruction& added =
        assembly.instructions.emplace_back(Assembly::Instruction{instruction.address, instruction.text});
    wanted.addLocationsIn(instruction, added.locations);
    targets.insert(targets.end(), instruction.cases.begin(), instruction.cases.end());
    if (instruction.flow != Flow::Call && instruction.target &&
        wanted.routine.range.contains(*instruction.target))
      targets.push_back(*(added.jumpTarget = instruction.target));
    else if (instruction.target || instruction.slot)
      added.callee = binary.calleeOf(instruction);
  }
  std::ranges::sort(targets);
  for (size_t index = 1; index < decoded.size() && code::canDecode(binary.runtime()); ++index)
    assembly.instructions[index].followsOnlyPrevious =
        (decoded[index - 1].flow == Flow::Next || decoded[index - 1].flow == Flow::Branch) &&
        !std::ranges::binary_search(targets, decoded[index].address) &&
        !code::repeats(binary.runtime(), decoded[index].address);
}

void addFramesAndLoops(std::span<const Decoded> decoded, const SampledRoutine& wanted,
                       const Environment& environment, Tasks& tasks, Assembly& assembly) {
  ChainResolver resolver;
  for (const Decoded& instruction : decoded) {
    throwIfStopped(environment.job.stop);
    resolver.add(*wanted.mapped, instruction.address);
  }
  std::vector<InstructionSources::Chain> chains = resolver.finish(environment, tasks, assembly.sources);
  for (auto& [loop, tests] : loopsOf(wanted, decoded)) {
    std::vector<std::span<const InstructionSources::Frame>> places;
    places.reserve(tests.size());
    for (const size_t test : tests) places.emplace_back(chains[test]);
    loop.head = headAmong(std::move(places));
    assembly.loops.push_back(std::move(loop));
  }
  for (size_t index = 0; index < chains.size(); ++index)
    assembly.instructions[index].frames = std::move(chains[index]);
}

}  // namespace

std::vector<Assembly> assemblyOf(const AssemblyQuery& query, const SymbolizedProfile& symbolized,
                                 const Environment& environment, BinaryCache& binaryCache) {
  Tasks tasks(binaryCache.threads(), environment.job.stop);
  std::vector<Assembly> copies;
  std::vector<SampledRoutine> routines = routinesHolding(query.locations, symbolized);
  if (!query.routine.empty()) keepOnly(query.routine, routines);
  for (const SampledRoutine& wanted : routines) {
    Assembly& assembly = copies.emplace_back(Assembly{idOf(wanted), wanted.mapped->object().path,
                                                      std::string(wanted.routine.name),
                                                      wanted.routine.range.low, wanted.weight});
    if (query.limit != 0 && copies.size() > query.limit) continue;
    const std::vector<Decoded> decoded =
        code::disassemble(wanted.binary().runtime(), wanted.routine.range, query.syntax);
    addInstructions(decoded, wanted, assembly);
    addFramesAndLoops(decoded, wanted, environment, tasks, assembly);
  }
  if (copies.empty())
    throw Error("its machine code is not here")
        .withRemedy("name the binary that ran, and not its debug file, with --binary (the binaries setting)");
  return copies;
}

}  // namespace heatline
