#include "resolver/address/address_book.h"

#include "resolver/elf/kernel_layout.h"
#include "resolver/names/demangle.h"
#include "resolver/names/name_pattern.h"
#include "resolver/search/places.h"
#include "resolver/support/error.h"

namespace heatline {
namespace {

/// People count a module's addresses from 0, as addr2line does.
uint64_t addressBaseOf(const Binary& binary) { return binary.debug().isRelocatable() ? moduleBase : 0; }

bool looksLikeFile(const std::string& name) {
  return name.find('/') != name.npos || name.find(".so") != name.npos;
}

bool meansKernel(const std::filesystem::path& name) {
  return name.native().starts_with("[kernel") || name.filename().native().starts_with("vmlinux");
}

/// Whether other tools may print `name` for this object.
bool goesByName(const Object& object, const std::filesystem::path& name) {
  switch (object.kind) {
  case Object::Kind::Kernel: return meansKernel(name);
  case Object::Kind::Module: return places::moduleName(name) == places::moduleName(object.path);
  case Object::Kind::Jit: return name.filename() == fmt::format("perf-{}.map", object.pid);
  default: return name.filename() == std::filesystem::path(object.path).filename();
  }
}

}  // namespace

AddressBook::AddressBook(const std::vector<std::filesystem::path>& binaries, const Recording* recording,
                         const Environment& environment, Library& library)
    : recording_(recording),
      environment_(environment),
      library_(library),
      finder_(environment.search, library.images(), environment.job),
      tasks_(library.threads(), environment.job.stop) {
  for (const std::filesystem::path& path : binaries) given_.push_back(open(path));
  if (recording == nullptr) return;
  for (const auto& binding : recording->bindings->objects)
    if (binding && binding->binary()) recorded_.push_back(candidateOf(*binding));
  for (const LocationId id : recording->frames.chains.ids())
    if (const auto address = recording->frames.chains[id].address) locations_.emplace(*address, id);
}

AddressBook::Candidate AddressBook::open(const std::filesystem::path& path) {
  if (const auto known = opened_.find(path); known != opened_.end()) return known->second;
  return opened_[path] = candidateOf(finder_.open(path));
}

AddressBook::Candidate AddressBook::candidateOf(const FoundBinary& found) {
  if (environment_.onFileTried) std::ranges::for_each(found.log, environment_.onFileTried);
  const std::shared_ptr<const Binary> binary = library_.binaryOf(found);
  library_.keep(binary);
  binary->inflateAhead(tasks_);
  tasks_.wait();
  return {found.runtime->path(), binary, found.isSystem, found.runtime->identity().modified};
}

AddressBook::Candidate AddressBook::candidateOf(const Binding& binding) {
  return {binding.object().path, binding.binary(), binding.found().isSystem, binding.buildTime()};
}

/// All that are known if `name` is empty.
std::vector<AddressBook::Candidate> AddressBook::candidatesCalled(const std::string& name,
                                                                  const BuildId& id) {
  const std::filesystem::path wanted = name;
  const auto isMeant = [&](const Candidate& candidate) {
    const ElfImage& image = candidate.binary->runtime();
    if (!id.empty()) return id.matches(image.buildId());
    return name.empty() || wanted.filename() == std::filesystem::path(candidate.path).filename() ||
           wanted.filename() == image.path().filename() || (meansKernel(wanted) && image.isKernel()) ||
           (image.isRelocatable() && places::moduleName(wanted) == places::moduleName(candidate.path));
  };
  for (const std::vector<Candidate>* known : {&given_, &recorded_}) {
    std::vector<Candidate> found;
    std::ranges::copy_if(*known, std::back_inserter(found), isMeant);
    if (!found.empty()) return found;
  }
  if (name.empty()) return {};

  if (!id.empty()) {
    const auto [entry, isNew] = builds_.try_emplace({name, id});
    if (isNew) entry->second = finder_.find({.path = realPath(wanted), .buildId = id});
    if (entry->second.runtime) return {candidateOf(entry->second)};
    obstacle_ = entry->second.problems.front();
    return {};
  }
  // The profile's word stands: today's file of that name may be another build.
  if (recording_ != nullptr)
    for (const auto& binding : recording_->bindings->objects)
      if (binding && goesByName(binding->object(), wanted)) {
        if (!binding->found().problems.empty()) obstacle_ = binding->found().problems.front();
        return {};
      }
  if (identityOf(wanted)) return {open(wanted)};
  return {};
}

std::vector<AddressMeaning> AddressBook::find(std::string_view text) {
  const PastedAddress pasted = parsePastedAddress(text);
  obstacle_.reset();
  // NAME+OFFSET holds in any run, so it goes first. A lone "add" or "face" is a number before it is a name.
  Meanings meanings = pasted.offset ? byName(pasted) : Meanings();
  if (meanings.empty() && pasted.number) meanings = byNumber(pasted);
  if (meanings.empty() && !pasted.offset) meanings = byName(pasted);
  if (!meanings.empty()) return meanings;

  if (obstacle_)
    return {{.object = pasted.object.empty() ? pasted.name : pasted.object,
             .address = pasted.number.value_or(pasted.offset.value_or(0)),
             .problem = obstacle_}};
  if (given_.empty() && recording_ == nullptr && !looksLikeFile(pasted.name))
    throw Error("there is nothing to look {} up in; name a binary or a profile",
                pasted.name.empty() ? text : pasted.name);
  if (!pasted.number && !pasted.offset) throw Error("no symbol is called {}", pasted.name);
  if (!pasted.number)
    throw Error("no symbol or binary called {} holds code at +{:#x}", pasted.name, pasted.symbolOffset);
  return {{.address = *pasted.number,
           .problem = Problem{Reason::Unmapped,
                              fmt::format("{:#x} is in no code that is known here.", *pasted.number),
                              "An address from another run needs its binary and offset, as in app+0x1234."}}};
}

AddressBook::Meanings AddressBook::byName(const PastedAddress& pasted) {
  if (pasted.name.empty()) return {};
  // Go's symbols hold slashes, and a program's name may have no sign of a file.
  const bool symbolFirst = !looksLikeFile(pasted.name) && pasted.buildId.empty();
  Meanings meanings = symbolFirst ? bySymbol(pasted) : Meanings();
  if (meanings.empty() && pasted.offset && pasted.object.empty())
    meanings = byElfAddress(*pasted.offset, candidatesCalled(pasted.name, pasted.buildId));
  if (meanings.empty() && !symbolFirst) meanings = bySymbol(pasted);

  // Loading moves code by whole pages, so the number beside a name tells namesakes apart.
  const auto disagrees = [&](const AddressMeaning& meaning) {
    return (meaning.address - *pasted.number) % smallestPage != 0;
  };
  if (pasted.number && !std::ranges::all_of(meanings, disagrees)) std::erase_if(meanings, disagrees);
  return meanings;
}

AddressBook::Meanings AddressBook::byNumber(const PastedAddress& pasted) {
  const uint64_t number = *pasted.number;
  // Beside a binary and its offset, the number is of some other run.
  if (pasted.offset && pasted.object.empty() && looksLikeFile(pasted.name)) return {};
  Meanings meanings = given_.empty() ? byRuntimeAddress(RuntimeAddress{number}, pasted.object) : Meanings();
  // In a call chain, perf script prints file offsets.
  if (meanings.empty())
    meanings = pasted.object.empty() ? byElfAddress(number, candidatesCalled("", pasted.buildId))
                                     : byFileOffset(FileOffset{number}, candidatesCalled(pasted.object));
  if (meanings.empty() && !given_.empty()) meanings = byRuntimeAddress(RuntimeAddress{number}, pasted.object);
  return meanings;
}

AddressBook::Meanings AddressBook::bySymbol(const PastedAddress& pasted) {
  const NamePattern pattern(pasted.name);
  const std::vector<Candidate> candidates = candidatesCalled(pasted.object, pasted.buildId);
  Meanings meanings;
  for (const bool exactly : {true, false}) {
    for (const Candidate& candidate : candidates) {
      std::optional<uint64_t> last;
      for (const Symbol& symbol : candidate.binary->symbols().all()) {
        if (symbol.address == last || pasted.symbolOffset >= symbol.end - symbol.address) continue;
        const bool isMeant = exactly ? symbol.name == pasted.name
                                     : isMangled(symbol.name) && pattern.matches(symbol.name) &&
                                           symbol.name.find(".cold") == symbol.name.npos;
        if (!isMeant) continue;
        last = symbol.address;
        meanings.push_back(
            inBinary(candidate, ElfAddress{symbol.address + pasted.symbolOffset},
                     {fmt::format("symbol {} of {} is at {:#x}; plus {:#x}", symbol.name, candidate.path,
                                  symbol.address - addressBaseOf(*candidate.binary), pasted.symbolOffset)}));
      }
    }
    if (!meanings.empty()) break;
  }
  return meanings;
}

/// In any object if `objectName` is empty.
AddressBook::Meanings AddressBook::byRuntimeAddress(RuntimeAddress address, const std::string& objectName) {
  if (recording_ == nullptr) return {};
  const Profile& profile = recording_->profile;
  const auto isMeant = [&](ObjectId id) {
    return recording_->bindings->objects[id] &&
           (objectName.empty() || goesByName(profile.objects[id], objectName));
  };
  Meanings meanings;
  std::map<std::pair<ObjectId, uint64_t>, size_t> seen;
  for (const Mapping& mapping : profile.mappings) {
    if (raw(address) - raw(mapping.start) >= mapping.size || !isMeant(mapping.object)) continue;
    const Object& object = profile.objects[mapping.object];
    if (object.kind == Object::Kind::Kernel && raw(mapping.start) == 0) continue;  // old ones span everything
    const uint64_t position = raw(address) - raw(mapping.start) + mapping.position;
    const auto [entry, isNew] = seen.try_emplace({mapping.object, position}, meanings.size());
    if (isNew)
      meanings.push_back(inObject(mapping.object, position, stepsThrough(mapping, object, position)));
    if (mapping.pid >= 0) meanings[entry->second].pids.push_back(mapping.pid);
  }
  // Init code and the entry trampolines lie outside the kernel's mapping.
  if (meanings.empty() && isInUpperHalf(raw(address)))
    for (const ObjectId id : profile.objects.ids())
      if (profile.objects[id].kind == Object::Kind::Kernel && isMeant(id))
        meanings.push_back(
            inObject(id, raw(address), {fmt::format("runtime address: {:#x}, in the kernel", raw(address))}));
  return meanings;
}

AddressBook::Meanings AddressBook::byElfAddress(uint64_t address, const std::vector<Candidate>& candidates) {
  Meanings meanings;
  // Nearly every library has code at a small address, so the user's own binaries go first.
  for (const bool system : {false, true})
    for (const bool wanted = meanings.empty(); const Candidate& candidate : candidates)
      if (const uint64_t inImage = address + addressBaseOf(*candidate.binary);
          wanted && candidate.isSystem == system &&
          candidate.binary->debug().codeSectionAt(inImage) != nullptr)
        meanings.push_back(inBinary(candidate, ElfAddress{inImage},
                                    {fmt::format("ELF address of {}: {:#x}", candidate.path, address)}));
  return meanings;
}

AddressBook::Meanings AddressBook::byFileOffset(FileOffset offset, const std::vector<Candidate>& candidates) {
  Meanings meanings;
  for (const Candidate& candidate : candidates)
    if (const Segment* segment = candidate.binary->runtime().segmentAt(offset);
        segment != nullptr && segment->executable) {
      const uint64_t address = raw(offset) - segment->offset + segment->address;
      meanings.push_back(inBinary(candidate, ElfAddress{address},
                                  {fmt::format("file offset {:#x} of {} is ELF address {:#x}", raw(offset),
                                               candidate.path, address)}));
    }
  return meanings.empty() ? byElfAddress(raw(offset), candidates) : meanings;
}

AddressMeaning AddressBook::inObject(ObjectId object, uint64_t position, Steps steps) {
  const Bindings& bindings = *recording_->bindings;
  const Binding& binding = *bindings.objects[object];
  if (const auto address = binding.place(position, bindings.mappings[object], &steps))
    return inBinary(candidateOf(binding), *address, std::move(steps));

  const Resolution resolution = binding.resolveWithoutBinary(position, *bindings.kallsyms);
  AddressMeaning meaning{.object = binding.object().path,
                         .address = position,
                         .problem = binding.describeReason(*resolution.reason, ""),
                         .steps = std::move(steps)};
  if (!resolution.symbol.empty()) meaning.frames.push_back({std::string(resolution.symbol)});
  for (auto [entry, end] = locations_.equal_range(position); entry != end; ++entry)
    if (recording_->profile.locations[entry->second].object == object)
      meaning.locations.push_back(entry->second);
  return meaning;
}

AddressMeaning AddressBook::inBinary(const Candidate& candidate, ElfAddress address, Steps steps) {
  const Binary& binary = *candidate.binary;
  binary.checkIntact();
  const Resolution resolution = binary.resolve(address, 0);
  AddressMeaning meaning{
      .object = candidate.path, .address = raw(address) - addressBaseOf(binary), .steps = std::move(steps)};
  const PlacedBody& placed = placedBody(resolution, candidate);
  for (const dwarf::SourceFrame& frame : resolution.frames) {
    AddressMeaning::Frame& named = meaning.frames.emplace_back(AddressMeaning::Frame{
        frame.function != nullptr ? frame.function->symbol : "", {}, frame.line, frame.column});
    if (frame.file == nullptr || frame.line == 0) continue;
    const auto [file, line] =
        placed.placer.placeOf(placed.placer.compilationOf(frame.file, resolution.body), frame.line);
    named.file = placed.files[file];
    named.placed = line;
  }
  if (!resolution.symbol.empty())
    (meaning.frames.empty() ? meaning.frames.emplace_back() : meaning.frames.back()).symbol =
        resolution.symbol;
  if (resolution.reason)
    meaning.problem = describe(*resolution.reason, resolution.detail, candidate.path, candidate.isSystem);

  const Section* section = binary.debug().codeSectionAt(raw(address));
  if (section != nullptr)
    meaning.steps.push_back(fmt::format("section: {}+{:#x}", section->name, raw(address) - section->address));
  if (const Symbol* symbol = binary.symbols().at(raw(address)))
    meaning.steps.push_back(
        fmt::format("symbol: {}+{:#x}{}", symbol->name, raw(address) - symbol->address,
                    binary.debug().section(".opd") != nullptr ? ", through its descriptor in .opd" : ""));
  if (binary.dwarf() != nullptr) meaning.steps.push_back("DWARF: " + binary.debug().path().string());

  for (auto [entry, end] = locations_.equal_range(raw(address)); entry != end; ++entry)
    if (const auto& binding =
            recording_->bindings->objects[recording_->profile.locations[entry->second].object];
        binding && binding->binary() == candidate.binary)
      meaning.locations.push_back(entry->second);
  return meaning;
}

const AddressBook::PlacedBody& AddressBook::placedBody(const Resolution& resolution,
                                                       const Candidate& candidate) {
  std::vector<const dwarf::SourceFile*> files;
  files.reserve(resolution.frames.size());
  for (const dwarf::SourceFrame& frame : resolution.frames) files.push_back(frame.file);
  const auto [entry, isNew] = bodies_.try_emplace({resolution.body, std::move(files)});
  PlacedBody& placed = entry->second;
  if (!isNew) return placed;
  const size_t origin =
      placed.placer.addOrigin({candidate.binary.get(), candidate.isSystem, candidate.built});
  for (const dwarf::SourceFrame& frame : resolution.frames) placed.placer.add(origin, frame, resolution.body);
  placed.files = placed.placer.settle(environment_, tasks_);
  return placed;
}

}  // namespace heatline
