#include "resolver/binary/mapped_binary.h"

#include <set>

#include <fmt/core.h>

#include "resolver/binary/jit_map.h"
#include "resolver/elf/jit_symbols.h"
#include "resolver/elf/kernel_layout.h"
#include "resolver/names/demangle.h"
#include "resolver/profile/waiting.h"

namespace heatline {
namespace {

template <class... Arguments>
void noteStep(Steps* steps, fmt::format_string<Arguments...> format, Arguments&&... arguments) {
  if (steps != nullptr) steps->push_back(fmt::format(format, std::forward<Arguments>(arguments)...));
}

std::optional<WantedBinary::Kind> binaryKindOf(Object::Kind kind) {
  switch (kind) {
  case Object::Kind::File: return WantedBinary::Kind::Program;
  case Object::Kind::Vdso: return WantedBinary::Kind::Vdso;
  case Object::Kind::Kernel: return WantedBinary::Kind::Kernel;
  case Object::Kind::Module: return WantedBinary::Kind::Module;
  default: return std::nullopt;
  }
}

/// A debug file keeps its segments' addresses but not their file offsets. A mapping that is exactly as long
/// as the file's only executable segment must map that segment, and so supplies the offset.
std::optional<Segment> segmentFromMapping(const ElfImage& debug, std::span<const Mapping> mappings) {
  if (std::ranges::count_if(debug.segments(), &Segment::executable) != 1) return std::nullopt;
  const Segment& code = *std::ranges::find_if(debug.segments(), &Segment::executable);
  for (const Mapping& mapping : mappings)
    for (const uint64_t page : {0x1000, 0x4000, 0x10000})
      if (const uint64_t lead = code.address % page;
          (lead + code.memorySize + page - 1) / page * page == mapping.size)
        return Segment{mapping.position + lead, code.address, code.memorySize, code.memorySize, true};
  return std::nullopt;
}

const char* remedyForUnplaced(Object::Kind kind, const ElfImage& runtime) {
  if (kind == Object::Kind::Kernel)
    return "Those are BPF programs and other generated code, which --kallsyms (the kallsyms setting) can "
           "name.";
  if (kind == Object::Kind::Module)
    return "They lie in or behind stubs that the kernel added; --kallsyms (the kallsyms setting) can name "
           "them.";
  return runtime.hasCode()
             ? "If that is not the file that ran, name the right one with --binary (the binaries setting)."
             : "That is a debug file alone; name the binary itself with --binary (the binaries setting).";
}

}  // namespace

Steps stepsThrough(const Mapping& mapping, const Object& object, uint64_t position) {
  const uint64_t start = raw(mapping.start), address = position - mapping.position + start;
  Steps steps{fmt::format("runtime address: {:#x}", address),
              fmt::format("mapping in {}: {:#x} to {:#x} is {} from {:#x}",
                          mapping.pid < 0 ? "the kernel" : fmt::format("process {}", mapping.pid), start,
                          start + mapping.size, object.path, mapping.position)};
  if (address != position)
    noteStep(&steps, "{}: {:#x} - {:#x} + {:#x} = {:#x}",
             object.kind == Object::Kind::File ? "file offset" : "position", address, start, mapping.position,
             position);
  return steps;
}

MappedBinary::MappedBinary(const Machine& machine, const Object& object, std::optional<FileTime> recorded,
                           const std::optional<CodeMapping>& mapping, const Finder& finder,
                           BinaryCache& binaryCache)
    : machine_(machine), object_(object), recorded_(recorded) {
  found_.isSystem = object.kind != Object::Kind::None;
  if (object.kind == Object::Kind::Jit)
    jitMap_ = findJitMap(machine, object, recorded, finder.search(), found_);
  if (const auto kind = binaryKindOf(object.kind))
    found_ = finder.find({*kind, object.path, object.buildId, object.inode, machine.release, recorded,
                          machine.architecture, object.isDisplaced, mapping});
  binary_ = binaryCache.binaryOf(found_);
  if (binary_ && mapping && binary_->runtime().hasCode())
    offsetShift_ = offsetShift(binary_->runtime(), *mapping).value_or(0);
}

std::optional<FileTime> MappedBinary::buildTime() const {
  if (!binary_) return recorded_;
  // Copying can only make a timestamp later, so the earliest one is closest to the build.
  FileTime time = std::min(binary_->runtime().identity().modified, binary_->debug().identity().modified);
  return std::min(time, recorded_.value_or(time));
}

std::optional<ElfAddress> MappedBinary::place(uint64_t position, std::span<const Mapping> mappings,
                                              Steps* steps) const {
  if (!binary_) return std::nullopt;
  if (object_.kind == Object::Kind::Kernel) return placeInKernel(RuntimeAddress{position}, steps);
  if (object_.kind == Object::Kind::Module) return placeInModule(position, steps);
  if (const auto& segments = binary_->runtime().segments();
      object_.countsFromFirstSegment && !segments.empty())
    position += segments.front().address;
  if (object_.hasElfAddresses)
    return binary_->debug().codeSectionAt(position) != nullptr ? std::optional(ElfAddress{position})
                                                               : std::nullopt;
  if (offsetShift_ != 0)
    noteStep(steps, "{} has the code of file offset {:#x} at {:#x}", binary_->runtime().path().string(),
             position, position + offsetShift_);
  return placeInFile(FileOffset{position + offsetShift_}, mappings, steps);
}

std::optional<ElfAddress> MappedBinary::placeInFile(FileOffset offset, std::span<const Mapping> mappings,
                                                    Steps* steps) const {
  const ElfImage& image = binary_->runtime();
  std::optional<Segment> segment;
  if (!image.hasCode())
    segment = segmentFromMapping(image, mappings);
  else if (const Segment* found = image.segmentAt(offset))
    segment = *found;
  if (!segment || raw(offset) - segment->offset >= segment->fileSize) {
    noteStep(steps, "file offset {:#x} is in no segment of {}", raw(offset), image.path().string());
    return std::nullopt;
  }
  const uint64_t address = raw(offset) - segment->offset + segment->address;
  noteStep(steps, "segment of {}: file offset {:#x} is address {:#x}, for {:#x} bytes", image.path().string(),
           segment->offset, segment->address, segment->fileSize);
  noteStep(steps, "ELF address: {:#x} - {:#x} + {:#x} = {:#x}", raw(offset), segment->offset,
           segment->address, address);
  return ElfAddress{address};
}

bool MappedBinary::isKernelHidden() const {
  return object_.kind == Object::Kind::Kernel && raw(machine_.kernelSymbolAddress) == 0;
}

std::optional<ElfAddress> MappedBinary::placeInKernel(RuntimeAddress address, Steps* steps) const {
  const SymbolTable& symbols = binary_->symbols();
  const std::optional<uint64_t> slide = slide_.get([&]() -> std::optional<uint64_t> {
    const Symbol* reference = isKernelHidden() ? nullptr : symbols.named(machine_.kernelSymbol);
    if (reference != nullptr) return raw(machine_.kernelSymbolAddress) - reference->address;
    // On AArch64 _text lies before the first section of code, so it is not among the code's symbols.
    const std::vector<Segment>& segments = binary_->runtime().segments();
    if (isKernelHidden() || machine_.kernelSymbol != "_text" || segments.empty()) return std::nullopt;
    return raw(machine_.kernelSymbolAddress) - segments.front().address;
  });
  if (machine_.architecture == "x86_64" && !machine_.hasTrampolineMaps)
    if (const auto aliased = throughEntryTrampoline(address, machine_.cpus, symbols)) {
      noteStep(steps, "ELF address: {:#x} is in a CPU's entry trampoline, an alias of {:#x}", raw(address),
               raw(*aliased));
      return aliased;
    }
  if (!slide) return std::nullopt;
  const uint64_t linked = raw(address) - *slide;
  noteStep(steps, "KASLR slide: {} was at {:#x} and is linked at {:#x}, so {:#x}", machine_.kernelSymbol,
           raw(machine_.kernelSymbolAddress), raw(machine_.kernelSymbolAddress) - *slide, *slide);
  noteStep(steps, "ELF address: {:#x} - {:#x} = {:#x}", raw(address), *slide, linked);
  // The kernel's mapping ends before its init code, so check the address against the sections instead.
  if (binary_->debug().codeSectionAt(linked) != nullptr) return ElfAddress{linked};
  noteStep(steps, "{:#x} is in no code section of {}", linked, binary_->runtime().path().string());
  return std::nullopt;
}

std::optional<ElfAddress> MappedBinary::placeInModule(uint64_t position, Steps* steps) const {
  const ElfImage& debug = binary_->debug();
  const Section* section = debug.codeSectionAt(moduleBase + position);
  if (section == nullptr || !isLastingModuleCode(*section) || !hasCertainPlace(*section, debug.sections())) {
    noteStep(steps, "no section of {} is known to lie {:#x} into the module", debug.path().string(),
             position);
    return std::nullopt;
  }
  const uint64_t start = section->address - moduleBase;
  noteStep(steps, "section of {}: {} starts {:#x} into the module, so this is {}+{:#x}",
           debug.path().string(), section->name, start, section->name, position - start);
  return ElfAddress{moduleBase + position};
}

std::optional<ElfAddress> MappedBinary::placeBySymbol(const std::string& name, uint64_t offset,
                                                      uint64_t inPage) const {
  if (!binary_) return std::nullopt;
  const auto& byName = symbolsByName_.get([&] {
    std::unordered_multimap<std::string, const Symbol*> all;
    for (const Symbol& symbol : binary_->symbols().all()) {
      all.emplace(symbol.name, &symbol);
      if (!isMangled(symbol.name)) continue;
      all.emplace(readableName(symbol.name), &symbol);
      all.emplace(readableSignature(symbol.name), &symbol);
    }
    return all;
  });
  std::set<uint64_t> addresses;
  for (auto [entry, end] = byName.equal_range(isMangled(name) ? name : readableName(name)); entry != end;
       ++entry)
    if (const Symbol& symbol = *entry->second; offset < symbol.end - symbol.address)
      addresses.insert(symbol.address + offset);
  if (addresses.size() > 1)
    std::erase_if(addresses, [&](uint64_t address) { return address % smallestPage != inPage; });
  return addresses.size() == 1 ? std::optional(ElfAddress{*addresses.begin()}) : std::nullopt;
}

Resolution MappedBinary::resolveWithoutBinary(std::optional<uint64_t> position,
                                              const Kallsyms& kallsyms) const {
  using enum Object::Kind;
  Resolution result{.address = position};
  if (position && (object_.kind == Kernel || object_.kind == Module))
    result.symbol =
        kallsyms.nameAt(RuntimeAddress{*position + (object_.kind == Module ? raw(object_.start) : 0)});
  if (position && object_.kind == Jit) {
    const SymbolTable& symbols =
        jitSymbols_.get([&] { return parseJitMap(readWholeFile(jitMap_, size_t{1} << 30).value_or("")); });
    if (const Symbol* symbol = symbols.at(*position)) result.symbol = symbol->name;
  }

  if (position && isKernelHidden())
    result.reason = Reason::KernelHidden;
  else if (object_.kind == Jit || object_.kind == Generated)
    result.reason = Reason::JitCode;
  else if (object_.kind == Unmapped || (binary_ && position))
    result.reason = Reason::Unmapped;
  else if (object_.kind == None && object_.path == stacklessWaitPath)
    result.reason = Reason::NoWaitStacks;
  else if (object_.kind == None || binary_)
    result.reason = Reason::NamesOnly;
  else
    result.reason = found_.problems.front().reason;
  return result;
}

Problem MappedBinary::describeReason(Reason reason, std::string_view detail) const {
  if (!binary_ && !found_.problems.empty() && found_.problems.front().reason == reason)
    return found_.problems.front();
  switch (reason) {
  case Reason::JitCode:
    if (object_.kind == Object::Kind::Generated)
      return {reason, "BPF programs and other code that the kernel generated have no source lines.",
              "They count for their names, and for the lines that call them."};
    return {reason, "Some code that was generated at run time has no source lines.",
            "It has lines where the runtime's jitdump gives them (node --perf-prof, recorded with -k mono), "
            "and names if it writes /tmp/perf-PID.map (java -XX:+DumpPerfMapAtExit)."};
  case Reason::Unmapped:
    if (binary_)
      return {reason,
              fmt::format("Some addresses of {} have no known place in the code of {}.", object_.path,
                          binary_->runtime().path().string()),
              remedyForUnplaced(object_.kind, binary_->runtime())};
    return {reason, "Some addresses are in no mapping that the recording knows.",
            "Record the program from its start, and keep its libraries loaded until the profile is written."};
  case Reason::KernelHidden:
    return {reason, "The kernel hid its addresses from the recording.",
            "Record as root, or after `sysctl kernel.kptr_restrict=0 kernel.perf_event_paranoid=1`."};
  case Reason::NoWaitStacks:
    return {reason, "Some waits have no stack, so they count for their thread and for no line.",
            "Run `heatline record --waits` as root, or after `sudo sysctl kernel.perf_event_paranoid=1`."};
  case Reason::NamesOnly:
    return {
        reason,
        "The profile gives only a name for some frames, so they count for their function and for no line.",
        "For lines, open the perf.data itself, or a format that has file:line frames or symbol offsets."};
  default: return describe(reason, detail, binary_.get(), object_.path, found_.isSystem);
  }
}

}  // namespace heatline
