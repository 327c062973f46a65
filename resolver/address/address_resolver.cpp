#include "resolver/address/address_resolver.h"

#include "resolver/address/foreign_address.h"
#include "resolver/elf/kernel_layout.h"
#include "resolver/names/demangle.h"
#include "resolver/names/name_pattern.h"
#include "resolver/search/places.h"
#include "resolver/support/error.h"

namespace heatline {
namespace {

/// Users count a kernel module's addresses from 0, as addr2line does, rather than from moduleBase.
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

AddressResolver::AddressResolver(const std::vector<std::filesystem::path>& binaries,
                                 const SymbolizedProfile* symbolized, const Environment& environment,
                                 BinaryCache& binaryCache)
    : symbolized_(symbolized),
      environment_(environment),
      binaryCache_(binaryCache),
      finder_(environment.search, binaryCache.images(), environment.job),
      tasks_(binaryCache.threads(), environment.job.stop) {
  for (const std::filesystem::path& path : binaries) given_.push_back(open(path));
  if (symbolized == nullptr) return;
  for (const auto& mapped : symbolized->mappedBinaries->objects)
    if (mapped && mapped->binary()) recorded_.push_back(candidateOf(*mapped));
  for (const LocationId id : symbolized->frames.chains.ids())
    if (const auto address = symbolized->frames.chains[id].address) locations_.emplace(*address, id);
}

AddressResolver::Candidate AddressResolver::open(const std::filesystem::path& path) {
  if (const auto known = opened_.find(path); known != opened_.end()) return known->second;
  return opened_[path] = candidateOf(finder_.open(path));
}

AddressResolver::Candidate AddressResolver::candidateOf(const FoundBinary& found) {
  if (environment_.onFileTried) std::ranges::for_each(found.log, environment_.onFileTried);
  const std::shared_ptr<const Binary> binary = binaryCache_.binaryOf(found);
  binaryCache_.keep(binary);
  if (!binary->hasIndex()) binary->inflateAhead(tasks_);
  tasks_.wait();
  return {found.runtime->path(), binary, found.isSystem, found.runtime->identity().modified};
}

AddressResolver::Candidate AddressResolver::candidateOf(const MappedBinary& mapped) {
  return {mapped.object().path, mapped.binary(), mapped.found().isSystem, mapped.buildTime()};
}

/// Returns all known binaries if both `name` and `id` are empty.
std::vector<AddressResolver::Candidate> AddressResolver::candidatesNamed(const std::string& name,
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
  if (name.empty())
    return symbolized_ == nullptr && given_.empty() && id.empty() ? inWorkspace({})
                                                                  : std::vector<Candidate>();

  if (!id.empty()) {
    const auto [entry, isNew] = builds_.try_emplace({name, id});
    if (isNew) entry->second = finder_.find({.path = realPath(wanted), .buildId = id});
    if (entry->second.runtime) return {candidateOf(entry->second)};
    obstacle_ = entry->second.problems.front();
    return {};
  }
  // If the profile has an object of that name, do not open the file on disk, which may be another build.
  if (symbolized_ != nullptr)
    for (const auto& mapped : symbolized_->mappedBinaries->objects)
      if (mapped && goesByName(mapped->object(), wanted)) {
        if (!mapped->found().problems.empty()) obstacle_ = mapped->found().problems.front();
        return {};
      }
  for (const std::filesystem::path& root : environment_.search.workspace)
    if (identityOf(root / wanted)) return {open(root / wanted)};
  return identityOf(wanted) ? std::vector{open(wanted)} : inWorkspace(wanted.filename());
}

std::vector<AddressResolver::Candidate> AddressResolver::inWorkspace(const std::filesystem::path& name) {
  std::vector<Candidate> found;
  for (const std::filesystem::path& path : finder_.workspaceBinaries()) {
    if (found.size() == workspaceBinaryLimit) break;
    if (!name.empty() && path.filename() != name) continue;
    try {
      if (const Candidate candidate = open(path); candidate.binary->runtime().hasCode())
        found.push_back(candidate);
    } catch (const Error&) {
      continue;  // The user did not name this file, so its damage is no reason to refuse.
    }
  }
  return found;
}

AddressResolver::Answers AddressResolver::lookUp(const PastedAddress& pasted) {
  if (pasted.frame || pasted.fault) return byForeignAddress(pasted);
  // NAME+OFFSET is valid in any run, so try it first. A lone "add" or "face" is tried as a number first.
  Answers answers = pasted.offset ? byName(pasted) : Answers();
  if (answers.empty() && pasted.number) answers = byNumber(pasted);
  if (answers.empty() && !pasted.offset) answers = byName(pasted);
  return answers;
}

/// Returns no answer if the code shows that the text does not hold a return address after all.
AddressResolver::Answers AddressResolver::callBefore(PastedAddress pasted) {
  if (pasted.number) --*pasted.number;
  if (pasted.offset) --*pasted.offset;
  --pasted.symbolOffset;
  Answers answers = lookUp(pasted);
  std::erase_if(answers, [](const ResolvedAddress& resolved) { return !resolved.mayEndCall; });
  for (ResolvedAddress& resolved : answers)
    resolved.steps.insert(resolved.steps.begin(), "this is a return address, so its call is one byte before");
  return answers;
}

AddressResolver::Answers AddressResolver::byForeignAddress(const PastedAddress& pasted) {
  Answers answers;
  const std::vector<Candidate> candidates = candidatesNamed(pasted.object);
  for (const bool system : {false, true})
    for (const bool wanted = answers.empty(); const Candidate& candidate : candidates) {
      if (!wanted || candidate.isSystem != system) continue;
      std::vector<ElfAddress> addresses;
      if (pasted.frame)
        addresses = addressesOfFrame(pasted, *candidate.binary, tasks_);
      else if (!pasted.fault)
        addresses = addressesOfInlined(pasted, *candidate.binary);
      else if (const auto address = addressOfFault(pasted, *candidate.binary))
        addresses = {*address};
      for (const ElfAddress address : addresses)
        answers.push_back(inBinary(
            candidate, address,
            {fmt::format("ELF address of {} that fits the line: {:#x}", candidate.path, raw(address))}));
    }
  // gdb gives each inlined call a frame of its own, and the line is one of those.
  if (pasted.frame && pasted.frame->line != 0)
    for (ResolvedAddress& resolved : answers)
      resolved.frames.erase(resolved.frames.begin(),
                            std::ranges::find_if(resolved.frames, [&](const auto& frame) {
                              return frame.file && isAtPlace(frame.file->path, frame.line, *pasted.frame);
                            }));
  return answers;
}

std::vector<ResolvedAddress> AddressResolver::find(std::string_view text) {
  const PastedAddress pasted = parsePastedAddress(text);
  obstacle_.reset();
  Answers answers = pasted.isReturnAddress && !pasted.frame ? callBefore(pasted) : Answers();
  if (answers.empty()) answers = lookUp(pasted);
  if (const auto frame = answers.empty() ? parseSymbolizedFrame(text) : std::nullopt)
    answers = byForeignAddress(*frame);
  if (!answers.empty()) return answers;

  if (obstacle_)
    return {{.object = pasted.object.empty() ? pasted.name : pasted.object,
             .address = pasted.number.value_or(pasted.offset.value_or(0)),
             .problem = obstacle_}};
  if (given_.empty() && symbolized_ == nullptr && !looksLikeFile(pasted.name) && inWorkspace({}).empty())
    throw Error("there is nothing to look {} up in", pasted.name.empty() ? text : pasted.name)
        .withRemedy("name a binary or a profile");
  if (pasted.frame || pasted.fault)
    throw Error("no code of {} fits that line", pasted.object.empty() ? "a known binary" : pasted.object)
        .withRemedy("name the build that printed it with --binary (the binaries setting)");
  if (!pasted.number && !pasted.offset) throw Error("no symbol is called {}", pasted.name);
  if (!pasted.number)
    throw Error("no symbol or binary called {} holds code at +{:#x}", pasted.name, pasted.symbolOffset);
  return {{.address = *pasted.number,
           .problem = Problem{Reason::Unmapped,
                              fmt::format("{:#x} is in no code that is known here.", *pasted.number),
                              "An address from another run needs its binary and offset, as in app+0x1234."}}};
}

AddressResolver::Answers AddressResolver::byName(const PastedAddress& pasted) {
  if (pasted.name.empty()) return {};
  // The name alone is ambiguous: Go symbols contain slashes, and a program's name may not look like a file.
  const bool symbolFirst = !looksLikeFile(pasted.name) && pasted.buildId.empty();
  Answers answers = symbolFirst ? bySymbol(pasted) : Answers();
  if (answers.empty() && pasted.offset && pasted.object.empty())
    answers = byElfAddress(*pasted.offset, candidatesNamed(pasted.name, pasted.buildId));
  if (answers.empty() && !symbolFirst) answers = bySymbol(pasted);

  // Loading moves code by whole pages, so the number's page offset tells symbols of one name apart.
  const auto disagrees = [&](const ResolvedAddress& resolved) {
    return (resolved.address - *pasted.number) % smallestPage != 0;
  };
  if (!pasted.number) return answers;
  if (!std::ranges::all_of(answers, disagrees)) {
    std::erase_if(answers, disagrees);
  } else if (pasted.offset && !looksLikeFile(pasted.name)) {
    // perf may print an inlined function without its mark.
    if (Answers inlined = byForeignAddress(pasted); !inlined.empty() || pasted.isInlined) return inlined;
  }
  return answers;
}

AddressResolver::Answers AddressResolver::byNumber(const PastedAddress& pasted) {
  const uint64_t number = *pasted.number;
  // A number next to BINARY+OFFSET is a runtime address from some other run, so ignore it.
  if (pasted.offset && pasted.object.empty() && looksLikeFile(pasted.name)) return {};
  Answers answers = given_.empty() ? byRuntimeAddress(RuntimeAddress{number}, pasted.object) : Answers();
  // In a call chain, perf script prints file offsets.
  if (answers.empty())
    answers = pasted.object.empty() ? byElfAddress(number, candidatesNamed("", pasted.buildId))
                                    : byFileOffset(FileOffset{number}, candidatesNamed(pasted.object));
  if (answers.empty() && !given_.empty()) answers = byRuntimeAddress(RuntimeAddress{number}, pasted.object);
  return answers;
}

AddressResolver::Answers AddressResolver::bySymbol(const PastedAddress& pasted) {
  const NamePattern pattern(pasted.name);
  const std::vector<Candidate> candidates = candidatesNamed(pasted.object, pasted.buildId);
  Answers answers;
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
        answers.push_back(
            inBinary(candidate, ElfAddress{symbol.address + pasted.symbolOffset},
                     {fmt::format("symbol {} of {} is at {:#x}; plus {:#x}", symbol.name, candidate.path,
                                  symbol.address - addressBaseOf(*candidate.binary), pasted.symbolOffset)}));
      }
    }
    if (!answers.empty()) break;
  }
  return answers;
}

/// Searches all objects if `objectName` is empty.
AddressResolver::Answers AddressResolver::byRuntimeAddress(RuntimeAddress address,
                                                           const std::string& objectName) {
  if (symbolized_ == nullptr) return {};
  const Profile& profile = symbolized_->profile;
  const auto isMeant = [&](ObjectId id) {
    return symbolized_->mappedBinaries->objects[id] &&
           (objectName.empty() || goesByName(profile.objects[id], objectName));
  };
  Answers answers;
  std::map<std::pair<ObjectId, uint64_t>, size_t> seen;
  for (const Mapping& mapping : profile.mappings) {
    if (raw(address) - raw(mapping.start) >= mapping.size || !isMeant(mapping.object)) continue;
    const Object& object = profile.objects[mapping.object];
    // Old profiles have a kernel mapping that starts at 0 and spans all addresses.
    if (object.kind == Object::Kind::Kernel && raw(mapping.start) == 0) continue;
    const uint64_t position = raw(address) - raw(mapping.start) + mapping.position;
    const auto [entry, isNew] = seen.try_emplace({mapping.object, position}, answers.size());
    if (isNew) answers.push_back(inObject(mapping.object, position, stepsThrough(mapping, object, position)));
    if (mapping.pid >= 0) answers[entry->second].pids.push_back(mapping.pid);
  }
  // Init code and the entry trampolines lie outside the kernel's mapping.
  if (answers.empty() && isInUpperHalf(raw(address)))
    for (const ObjectId id : profile.objects.ids())
      if (profile.objects[id].kind == Object::Kind::Kernel && isMeant(id))
        answers.push_back(
            inObject(id, raw(address), {fmt::format("runtime address: {:#x}, in the kernel", raw(address))}));
  return answers;
}

AddressResolver::Answers AddressResolver::byElfAddress(uint64_t address,
                                                       const std::vector<Candidate>& candidates) {
  Answers answers;
  // Nearly every shared library has code at a small address, so try the user's own binaries first.
  for (const bool system : {false, true})
    for (const bool wanted = answers.empty(); const Candidate& candidate : candidates)
      if (const uint64_t inImage = address + addressBaseOf(*candidate.binary);
          wanted && candidate.isSystem == system &&
          candidate.binary->debug().codeSectionAt(inImage) != nullptr)
        answers.push_back(inBinary(candidate, ElfAddress{inImage},
                                   {fmt::format("ELF address of {}: {:#x}", candidate.path, address)}));
  return answers;
}

AddressResolver::Answers AddressResolver::byFileOffset(FileOffset offset,
                                                       const std::vector<Candidate>& candidates) {
  Answers answers;
  for (const Candidate& candidate : candidates)
    if (const Segment* segment = candidate.binary->runtime().segmentAt(offset);
        segment != nullptr && segment->executable) {
      const uint64_t address = raw(offset) - segment->offset + segment->address;
      answers.push_back(inBinary(candidate, ElfAddress{address},
                                 {fmt::format("file offset {:#x} of {} is ELF address {:#x}", raw(offset),
                                              candidate.path, address)}));
    }
  return answers.empty() ? byElfAddress(raw(offset), candidates) : answers;
}

ResolvedAddress AddressResolver::inObject(ObjectId object, uint64_t position, Steps steps) {
  const MappedBinaries& mappedBinaries = *symbolized_->mappedBinaries;
  const MappedBinary& mapped = *mappedBinaries.objects[object];
  if (const auto address = mapped.place(position, mappedBinaries.mappings[object], &steps))
    return inBinary(candidateOf(mapped), *address, std::move(steps));

  const Resolution resolution = mapped.resolveWithoutBinary(position, *mappedBinaries.kallsyms);
  ResolvedAddress resolved{.object = mapped.object().path,
                           .address = position,
                           .problem = mapped.describeReason(*resolution.reason, ""),
                           .steps = std::move(steps)};
  if (!resolution.symbol.empty()) resolved.frames.push_back({std::string(resolution.symbol)});
  for (auto [entry, end] = locations_.equal_range(position); entry != end; ++entry)
    if (symbolized_->profile.locations[entry->second].object == object)
      resolved.locations.push_back(entry->second);
  return resolved;
}

ResolvedAddress AddressResolver::inBinary(const Candidate& candidate, ElfAddress address, Steps steps) {
  const Binary& binary = *candidate.binary;
  binary.checkIntact();
  const Resolution resolution = binary.resolve(address, 0);
  ResolvedAddress resolved{
      .object = candidate.path, .address = raw(address) - addressBaseOf(binary), .steps = std::move(steps)};
  resolved.mayEndCall = mayFollowCall(binary, raw(address) + 1);
  const PlacedBody& placed = placedBody(resolution, candidate);
  for (const CompiledFrame& frame : resolution.frames) {
    ResolvedAddress::Frame& named = resolved.frames.emplace_back(ResolvedAddress::Frame{
        frame.function != nullptr ? frame.function->symbol : "", {}, frame.line, frame.column});
    if (frame.file == nullptr || frame.line == 0) continue;
    const auto [file, line] =
        placed.placer.placeOf(placed.placer.compilationOf(frame.file, resolution.body), frame.line);
    named.file = placed.files[file];
    named.placed = line;
  }
  if (!resolution.symbol.empty())
    (resolved.frames.empty() ? resolved.frames.emplace_back() : resolved.frames.back()).symbol =
        resolution.symbol;
  if (resolution.reason)
    resolved.problem =
        describe(*resolution.reason, resolution.detail, &binary, candidate.path, candidate.isSystem);

  const Section* section = binary.debug().codeSectionAt(raw(address));
  if (section != nullptr)
    resolved.steps.push_back(
        fmt::format("section: {}+{:#x}", section->name, raw(address) - section->address));
  if (const Symbol* symbol = binary.symbols().at(raw(address)))
    resolved.steps.push_back(
        fmt::format("symbol: {}+{:#x}{}", symbol->name, raw(address) - symbol->address,
                    binary.debug().section(".opd") != nullptr ? ", through its descriptor in .opd" : ""));
  if (binary.hasDwarf()) resolved.steps.push_back("DWARF: " + binary.debug().path().string());

  for (auto [entry, end] = locations_.equal_range(raw(address)); entry != end; ++entry)
    if (const auto& mapped =
            symbolized_->mappedBinaries->objects[symbolized_->profile.locations[entry->second].object];
        mapped && mapped->binary() == candidate.binary)
      resolved.locations.push_back(entry->second);
  return resolved;
}

const AddressResolver::PlacedBody& AddressResolver::placedBody(const Resolution& resolution,
                                                               const Candidate& candidate) {
  std::vector<const CompiledFile*> files;
  files.reserve(resolution.frames.size());
  for (const CompiledFrame& frame : resolution.frames) files.push_back(frame.file);
  const auto [entry, isNew] = bodies_.try_emplace({resolution.body, std::move(files)});
  PlacedBody& placed = entry->second;
  if (!isNew) return placed;
  const size_t origin =
      placed.placer.addOrigin({candidate.binary.get(), candidate.isSystem, candidate.built});
  for (const CompiledFrame& frame : resolution.frames) placed.placer.add(origin, frame, resolution.body);
  placed.files = placed.placer.settle(environment_, tasks_);
  return placed;
}

}  // namespace heatline
