#include "resolver/binary/binary.h"

#include "resolver/profile/jit_names.h"

#include "resolver/code/instruction.h"
#include "resolver/dwarf/folding.h"
#include "resolver/dwarf/variables.h"
#include "resolver/elf/elf_symbols.h"
#include "resolver/index/index_writer.h"
#include "resolver/names/demangle.h"
#include "resolver/support/error.h"
#include "resolver/support/words.h"

namespace heatline {

Binary::Binary(const FoundBinary& found, std::shared_ptr<const DebugSections> alt, unsigned threads)
    : runtime_(found.runtime),
      debug_(found.debug),
      threads_(threads),
      mayHaveFoldedCode_(dwarf::mayHaveFoldedCode(*debug_)),
      indexPlace_(IndexPlace::of(found.indexFolder, *runtime_, *debug_, found.alt.get())),
      index_(indexPlace_ ? BinaryIndex::open(*indexPlace_, pool_) : nullptr),
      sections_(debug_, index_ ? index_->copiesOfSections(false) : DebugSections::Copies()),
      altSections_(std::move(alt)) {
  if (index_ && found.alt)
    altSections_ = std::make_shared<const DebugSections>(found.alt, index_->copiesOfSections(true));
}

bool Binary::lacksIndex() const {
  const OpenedDwarf* read = dwarf_.ifMade();
  if (!indexPlace_ || read == nullptr || !read->info || !isIndexable(*read->info)) return false;
  // An open index is removed when it turns out to be damaged.
  return index_ ? !identityOf(indexPlace_->path) : !indexPlace_->open();
}

IndexOutcome Binary::writeIndex(const IndexRoom& room, Tasks& tasks) const {
  if (!debug_->hasDwarf()) return IndexOutcome::NoDwarf;
  if (!indexPlace_) return IndexOutcome::TooSmall;
  if (const auto file = indexPlace_->open(); file && file->size() <= room.most && file->isWhole())
    return IndexOutcome::AlreadyThere;
  indexPlace_->noteAttempt();
  inflateAhead(tasks);
  tasks.wait();
  if (dwarf() == nullptr) return IndexOutcome::NotIndexable;
  return heatline::writeIndex(*indexPlace_, {*dwarf(), *runtime_, symbols(), [this] { return isIntact(); }},
                              room, tasks);
}

bool Binary::isIntact() const {
  return runtime_->isIntact() && debug_->isIntact() && (!altSections_ || altSections_->image().isIntact());
}

void Binary::checkIntact() const {
  if (!isIntact())
    throw Error("{} was written over while it was in use", runtime_->path().string())
        .withRemedy("load the profile again");
}

void Binary::inflateAhead(Tasks& tasks) const {
  if (!debug_->isRelocatable()) sections_.inflateAhead(tasks);
  if (altSections_) altSections_->inflateAhead(tasks);
}

const Binary::OpenedDwarf& Binary::opened() const {
  return dwarf_.get([&]() -> OpenedDwarf {
    if (!debug_->hasDwarf()) return {nullptr, debug_->isCutShort() ? "the file is cut short" : ""};
    try {
      return {std::make_unique<dwarf::DebugInfo>(sections_, altSections_.get(), runtime_->path(), pool_,
                                                 threads_)};
    } catch (const Error& error) {
      return {nullptr, error.what()};
    }
  });
}

const dwarf::DebugInfo* Binary::dwarf() const { return opened().info.get(); }

const SymbolTable& Binary::symbols() const {
  return symbols_.get([&] {
    const bool isStrippedGo =
        !runtime_->hasSymbolTable() && !debug_->hasSymbolTable() && goTable() != nullptr;
    return readElfSymbols(runtime_, debug_, isStrippedGo ? goTable()->symbols() : std::vector<Symbol>());
  });
}

const GoTable* Binary::goTable() const {
  return goTable_.get([&] { return GoTable::of(*runtime_); }).get();
}

const code::Routines& Binary::routines() const {
  return routines_.get([&] { return code::Routines(*runtime_, symbols()); });
}

code::Exits Binary::exitsOf(const AddressRange& routine) const {
  if (auto indexed = index_ ? index_->exitsOf(routine) : std::nullopt) return std::move(*indexed);
  const std::lock_guard lock(exitsMutex_);
  const auto [known, isNew] = exits_.try_emplace({routine.low, routine.high});
  return isNew ? known->second = code::exitsOf(*runtime_, routine) : known->second;
}

const DynamicLinking& Binary::dynamicLinking() const {
  return dynamicLinking_.get([&] { return DynamicLinking(*runtime_); });
}

std::string_view Binary::calleeOf(const code::Instruction& instruction) const {
  std::optional<uint64_t> slot = instruction.slot;
  const auto routine = instruction.target ? routines().at(*instruction.target) : std::nullopt;
  if (routine && !routine->isStub) return routine->name;
  for (auto next = routine ? code::instructionAt(runtime(), routine->range.low) : std::nullopt;
       next && !slot && next->address < routine->range.high; next = code::instructionAt(runtime(), next->end))
    slot = next->slot;
  const auto& imports = dynamicLinking().importSlots;
  const auto import = slot ? imports.find(*slot) : imports.end();
  return import != imports.end() ? import->second : std::string_view();
}

std::string_view Binary::ifuncOf(std::string_view implementation) const {
  if (!text::dropPrefix(implementation, "__")) return {};
  for (size_t end = 0; (end = implementation.find('_', end + 1)) != std::string_view::npos;)
    for (auto [found, last] = dynamicLinking().exports.equal_range(implementation.substr(0, end));
         found != last; ++found)
      if (found->second.isResolver) return found->first;
  return {};
}

dwarf::Chain Binary::chainAt(ElfAddress address, unsigned thread) const {
  if (auto chain = index_ ? index_->at(raw(address)) : std::nullopt) return std::move(*chain);
  const auto& [info, damage] = opened();
  if (!damage.empty()) return {{}, Reason::BadBinary, damage};
  return info ? info->at(address, thread) : dwarf::Chain();
}

std::optional<dwarf::Chain> Binary::chainOfV8At(ElfAddress address, unsigned thread) const {
  const Symbol* symbol = isInjectedCode(runtime_->path().native()) ? symbols().at(raw(address)) : nullptr;
  const RecordedFrame named = symbol != nullptr ? frameOfJitName(symbol->name) : RecordedFrame();
  if (named.file.empty()) return std::nullopt;
  // A perf that puts the code further on also adds its offset to the lines, which are then late.
  dwarf::Chain chain =
      chainAt(ElfAddress{raw(address) + (symbol->address > v8LineShift ? v8LineShift : 0)}, thread);
  const CompiledFile* file = pool_.intern(CompiledFile{named.file});
  chain.frames.resize(1);
  // V8's own scripts, and the garbage that Node 20 writes, are no paths. A line of optimised code may be of
  // another script, which only the jitdump can tell.
  if (const CompiledFile* ofLine = chain.frames[0].file;
      (ofLine != nullptr && !ofLine->path.starts_with('/')) || isOptimisedByV8(symbol->name))
    chain.frames[0] = {};
  chain.frames[0].function =
      pool_.intern(CompiledFunction{named.function, named.function, file, named.functionLine});
  return chain;
}

Resolution Binary::resolve(ElfAddress address, unsigned thread) const {
  if (auto chain = chainOfV8At(address, thread)) return resolutionOf(std::move(*chain), address);
  dwarf::Chain chain = chainAt(address, thread);
  if (chain.frames.empty() && goTable() != nullptr)
    if (std::vector<CompiledFrame> frames = goTable()->framesAt(raw(address)); !frames.empty())
      chain = {std::move(frames)};
  return resolutionOf(std::move(chain), address);
}

Resolution Binary::resolveFolded(ElfAddress address, const BodyId& body, unsigned thread) const {
  const ElfAddress entry{routines().at(raw(address))->range.low};
  return resolutionOf(dwarf::foldedChainAt(*dwarf(), body, entry, address, thread), address);
}

Resolution Binary::resolutionOf(dwarf::Chain chain, ElfAddress address) const {
  Resolution result{
      .frames = std::move(chain.frames), .address = raw(address), .detail = chain.detail, .body = chain.body};

  // With -gline-tables-only, DWARF gives a function only an unqualified name, so prefer the ELF symbol.
  const CompiledFunction* outermost = result.frames.empty() ? nullptr : result.frames.back().function;
  const bool isNamed = outermost != nullptr && outermost->file != nullptr;
  if (const Symbol* symbol = symbols().at(raw(address))) {
    if (!isNamed) result.symbol = symbol->name;
    // Functions that a linker has folded share an address too, and are no aliases.
    if (!mayHaveFoldedCode_ && !(isNamed && isMangled(outermost->symbol)))
      result.aliases = symbols().startingAt(symbol->address);
    result.isSplitPart = symbol->name.find(".part.") != std::string_view::npos;
    // Before version 1.20, Go records no line for a function. Its first instruction is on that line.
    if (outermost != nullptr && outermost->line == 0 && goTable() != nullptr)
      if (const std::vector<CompiledFrame> entry = goTable()->framesAt(symbol->address); !entry.empty())
        result.entryLine = entry.back().line;
  }

  const bool isUnreadable = chain.fault == Reason::BadBinary;
  if (!isUnreadable) result.caveat = chain.fault;
  if (!result.frames.empty() && result.frames.front().file != nullptr && result.frames.front().line != 0)
    return result;
  const Section* section = debug_->codeSectionAt(raw(address));
  if (isUnreadable)
    result.reason = chain.fault;
  else if (!result.frames.empty() || (hasDwarf() && (section == nullptr || isPltSection(*section))))
    result.reason = Reason::NoLine;
  else
    result.reason = Reason::NoDebugInfo;
  return result;
}

std::optional<UnwindRule> Binary::unwindRule(ElfAddress address, uint64_t* callsEnd) const {
  const std::lock_guard lock(unwindingMutex_);
  const bool hasCode = code::canDecode(*runtime_);
  if (const auto rule = hasCode ? code::ruleOfStub(*runtime_, raw(address)) : std::nullopt) return rule;
  std::optional<UnwindRule> written =
      index_ ? index_->ruleAt(raw(address), goTable() == nullptr ? callsEnd : nullptr) : std::nullopt;
  if (!written) written = (unwinding_ ? *unwinding_ : unwinding_.emplace(*runtime_, &sections_)).at(address);
  if (!hasCode || (written && written->signalFrame)) return written;
  if (const auto rule = code::ruleOfSignalReturn(*runtime_, raw(address))) return rule;
  // Go's own table knows which functions switch stacks, and its DWARF rules do not.
  const std::optional<UnwindRule> ofGo =
      goTable() != nullptr ? goTable()->ruleAt(raw(address)) : std::nullopt;
  if (ofGo) return ofGo;
  if (written) return written;
  // A process starts in a few instructions that have no caller, and in glibc's ld.so no rules either.
  constexpr uint64_t startUpSize = 0x48;
  if (isDynamicLinker() && raw(address) - runtime_->entryPoint() < startUpSize)
    return UnwindRule{.outermost = true};
  if (!derivedRules_) derivedRules_.emplace(*runtime_, symbols());
  return derivedRules_->at(raw(address));
}

std::vector<Variable> Binary::variablesAt(const dwarf::Site& site, unsigned thread) const {
  const ElfAddress address{site.address};
  const Symbol* symbol = symbols().at(site.address);
  dwarf::FetchContext context{
      .address = site.address,
      .fileOffset = raw(runtime_->offsetOf(address).value_or(FileOffset())),
      .machine = runtime_->machine(),
      .isEntry = site.kind == SiteKind::Entry || (symbol != nullptr && symbol->address == site.address)};
  if (const auto rule = runtime_->isRelocatable() ? std::nullopt : unwindRule(address))
    context.cfa = rule->cfa;
  return dwarf::variablesAt(site, context, *dwarf(), thread);
}

const dwarf::Catalog& Binary::catalog(Tasks& tasks) const {
  return catalog_.get([&] { return dwarf::buildCatalog(*dwarf(), tasks); });
}

std::vector<std::string> Binary::someSources() const {
  if (auto paths = index_ ? index_->someSources() : std::nullopt) return std::move(*paths);
  return dwarf() != nullptr ? dwarf()->someSources() : std::vector<std::string>();
}

void Binary::addShapes(size_t unit, std::span<const uint64_t> bodies, const dwarf::ShapeLists& lists,
                       bool areListsShared, unsigned thread) const {
  if ((!index_ || areListsShared || !index_->addShapes(bodies, lists)) && dwarf() != nullptr)
    dwarf::addShapes(*dwarf(), unit, bodies, lists, thread);
}

std::vector<const CompiledFunction*> Binary::functionsWhere(
    const std::function<bool(std::string_view)>& isWanted, Tasks& tasks) const {
  if (auto found = index_ ? index_->functionsWhere(isWanted) : std::nullopt) return std::move(*found);
  const std::span<const dwarf::Catalog::Entry> entries = catalog(tasks).entries;
  constexpr size_t step = 8192;
  std::vector<const CompiledFunction*> found(entries.size());
  for (size_t first = 0; first < entries.size(); first += step)
    tasks.add([&, first](unsigned) {
      for (size_t index = first; index < std::min(first + step, entries.size()); ++index)
        if (isWanted(entries[index].function->symbol)) found[index] = entries[index].function;
    });
  tasks.wait();
  std::erase(found, nullptr);
  return found;
}

std::vector<const dwarf::Body*> Binary::bodiesWith(const std::set<const CompiledFunction*>& functions,
                                                   Tasks& tasks) const {
  std::vector<const dwarf::Body*> bodies;
  const auto ids = index_ ? index_->holdersOf(functions) : std::nullopt;
  if (!ids) {
    for (const auto& [function, holders] : catalog(tasks).entries)
      if (functions.contains(function)) bodies.insert(bodies.end(), holders.begin(), holders.end());
    return bodies;
  }
  std::map<uint32_t, std::vector<decltype(bodies_)::pointer>> unreadByUnit;
  for (const BodyId& id : *ids)
    if (auto& known = *bodies_.try_emplace(id).first; !known.second && id.unit < dwarf()->units().size())
      unreadByUnit[id.unit].push_back(&known);
  for (auto& [unit, unread] : unreadByUnit)
    tasks.add([this, unread = std::move(unread)](unsigned thread) {
      for (auto* const known : unread) known->second = dwarf::bodyWithId(*dwarf(), known->first, thread);
    });
  tasks.wait();
  for (const BodyId& id : *ids)
    if (const std::optional<dwarf::Body>& body = bodies_[id]) bodies.push_back(&*body);
  return bodies;
}

const std::vector<dwarf::Site>& Binary::sitesInFilesNamed(const std::string& name, Tasks& tasks) const {
  if (const auto known = sitesByFile_.find(name); known != sitesByFile_.end()) return known->second;
  const dwarf::DebugInfo& info = *dwarf();
  std::vector<std::vector<dwarf::Site>> byUnit(info.units().size());
  for (size_t unit = 0; unit < byUnit.size(); ++unit)
    tasks.add([&, unit](unsigned thread) {
      byUnit[unit] = dwarf::SiteFinder(info, symbols(), thread).inUnit(unit, name);
    });
  tasks.wait();
  std::vector<dwarf::Site>& sites = sitesByFile_[name];
  for (const std::vector<dwarf::Site>& found : byUnit) sites.insert(sites.end(), found.begin(), found.end());
  return sites;
}

Problem describe(Reason reason, std::string_view detail, const Binary* binary, const std::string& path,
                 bool isSystem) {
  switch (reason) {
  case Reason::NoDebugInfo:
    return {
        reason,
        fmt::format("{}{} has no debug information.",
                    binary != nullptr && binary->hasDwarf() ? "Part of " : "", path),
        binary != nullptr && binary->runtime().section(".gopclntab") != nullptr
            ? "Build without -ldflags=-s and -w."
        : isSystem
            ? "Install its debug package (on Debian, PACKAGE-dbgsym or -dbg), or allow downloads with "
              "--debuginfod (the debuginfod setting)."
            : "Build with -g (CMake: -DCMAKE_BUILD_TYPE=RelWithDebInfo; Cargo: debug = true), do not strip, "
              "and record again. If it has a debug file, name its folder with --debug-dir (the debugDirs "
              "setting)."};
  case Reason::BadBinary:
    return {reason, fmt::format("The debug information of {} is damaged: {}.", path, detail),
            "Build or install it again."};
  case Reason::DwoMissing:
    return {reason,
            fmt::format("{} was built with split DWARF, and {} is missing or of another build, so inlined "
                        "code is not traced to its callers.",
                        path, detail),
            "Keep those files where the compiler wrote them, or put a .dwp file beside the binary."};
  default:
    return {Reason::NoLine,
            "Some instructions belong to no source line, such as the linker's stubs and code that "
            "the compiler merged from several lines.",
            "They still count for their function."};
  }
}

}  // namespace heatline
