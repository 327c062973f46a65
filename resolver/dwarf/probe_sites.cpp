#include "resolver/dwarf/probe_sites.h"

#include <map>
#include <set>

namespace heatline::dwarf {
namespace {

bool pathEndsIn(std::string_view path, std::string_view name) {
  return path.substr(path.rfind('/') + 1) == name;
}

/// Whether the compiler split this symbol off a function, so that calls to the function do not start at it.
bool isSplitOff(std::string_view symbol) {
  return std::ranges::any_of(std::array{".cold", ".part.", ".__part.", ".eh", ".split", "._omp_fn.",
                                        ".omp_outlined", ".actor", ".resume", ".destroy", ".cleanup"},
                             [&](const char* mark) { return symbol.find(mark) != symbol.npos; });
}

/// Finds the probe sites of one function body.
class BodyWalk {
public:
  BodyWalk(const DebugInfo& info, const SymbolTable& symbols, Reader& reader, const Body& body, Dwarf_Die die)
      : unit_(info.units()[body.unit]),
        symbols_(symbols),
        reader_(reader),
        body_(body),
        die_(die),
        ranges_(liveRangesOf(die_, info.image())) {}

  std::vector<Site> run(const SiteChoice& choice) && {
    if (ranges_.empty()) return {};
    addEntry();

    for (uint32_t scope = 0; scope < copies_.size(); ++scope) {
      const auto [function, callFile] = copies_[scope];
      const bool isDefinedThere = function != nullptr && choice.mayBeIn(function->file);
      if (isDefinedThere && function->hasPlace())
        definitions_[function->file][function->line].push_back(scope);
      if (isDefinedThere && function->isLocal) hasLocalDefinition_ = true;
      if (isDefinedThere || (callFile != nullptr && choice.mayBeIn(callFile))) addInlinedCall(scope);
    }
    const std::vector<LineRow> rows = ownRows();
    if (hasLocalDefinition_) findEndsOfLocalFunctions(rows);
    std::vector<const LineRow*> others;

    for (const LineRow& row : rows)
      if (row.isStatement) choice.mayBeIn(fileOf(row)) ? addStatement(row) : others.push_back(&row);
    keepAddressesOf(choice);
    addSharingLines(others);
    keepAddressesOf(choice);
    return std::move(sites_);
  }

private:
  bool isLive(uint64_t address) const {
    return std::ranges::any_of(ranges_, [&](const AddressRange& range) { return range.contains(address); });
  }

  void add(uint64_t address, SiteKind kind, const CompiledFile* file, uint32_t line, uint32_t scope,
           uint32_t column = 0) {
    if (file == nullptr || line == 0) return;
    sites_.push_back({address, kind, file, line, copies_[scope].function, copies_[0].function, body_.id(),
                      tree_.scopes()[scope].offset, column});
  }

  /// gcc lists the entry point's range first, and the cold part is usually lowest. clang may list it last.
  uint64_t entryOfBody() {
    for (const unsigned name : {DW_AT_entry_pc, DW_AT_low_pc})
      if (const auto address = addressIn(die_, name); address && isLive(*address)) return *address;
    for (const AddressRange& range : ranges_)
      if (const Symbol* symbol = symbols_.at(range.low);
          symbol != nullptr && symbol->address == range.low && !isSplitOff(symbol->name))
        return range.low;
    return ranges_.front().low;
  }

  void addEntry() {
    globalEntry_ = entry_ = entryOfBody();
    const Symbol* symbol = symbols_.at(entry_);
    if (symbol != nullptr && symbol->address == entry_) entry_ += symbol->localEntry;
    entries_[0] = entry_;
    const CompiledFunction* function = copies_[0].function;
    // A name of Go's has dots of its own, and is the same in DWARF.
    isSplitOff_ = symbol != nullptr && isSplitOff(symbol->name) &&
                  (function == nullptr || function->name != symbol->name);
    if (isSplitOff_) return;
    if (function != nullptr && function->hasPlace())
      return add(entry_, SiteKind::Entry, function->file, function->line, 0);
    // Go and -gline-tables-only do not say where a definition starts.
    if (const LineIndex* lines = unit_.lines(reader_))
      lines->forEachStartingIn({globalEntry_, globalEntry_ + 1},
                               [&](const LineRow& row, uint32_t /*sequence*/) {
                                 if (sites_.empty()) add(entry_, SiteKind::Entry, fileOf(row), row.line, 0);
                               });
  }

  /// gcc's entry_pc is often outside the call's own ranges, and a call may have only empty ones.
  void addInlinedCall(uint32_t scope) {
    if (scope == 0 || isAdded_[scope]) return;
    isAdded_[scope] = true;
    Dwarf_Die die = dieAt(die_, tree_.scopes()[scope].offset).value_or(die_);
    std::optional<uint64_t> start = addressIn(die, DW_AT_entry_pc), firstEmpty;
    if (start && !isLive(*start)) start.reset();
    if (!start)
      forEachRange(die, [&](const AddressRange& range) {
        std::optional<uint64_t>& first = range.low < range.high ? start : firstEmpty;
        if (!first && isLive(range.low)) first = range.low;
      });
    if (!start && !firstEmpty) return;
    const uint64_t entry = entries_[scope] = afterGlobalEntry(start ? *start : *firstEmpty);

    const auto [callee, callFile] = copies_[scope];
    const uint32_t caller = tree_.scopes()[scope].parent;
    const auto callLine = static_cast<uint32_t>(numberOf(die, DW_AT_call_line).value_or(0));
    // gcc inlines a function's split-off part back into it, as a call from its own first line.
    if (callee != nullptr && callee == copies_[caller].function && callLine == callee->line) return;
    add(entry, SiteKind::InlineCall, callFile, callLine, caller);
    if (callee != nullptr && callee->hasPlace())
      add(entry, SiteKind::InlineCall, callee->file, callee->line, scope);
    else if (const auto first = unit_.rowAt(entry, nullptr, 0, reader_);
             first && tree_.innermostAt(entry) == scope)
      add(entry, SiteKind::InlineCall, fileOf(first->row), first->row.line, scope);
  }

  /// On PPC64 ELFv2 only calls from other modules run the code before the local entry.
  uint64_t afterGlobalEntry(uint64_t address) const {
    return address >= globalEntry_ && address < entry_ ? entry_ : address;
  }

  const CompiledFile* fileOf(const LineRow& row) {
    if (row.file != lastFile_.first) lastFile_ = {row.file, unit_.fileOf(row, reader_)};
    return lastFile_.second;
  }

  /// Returns the body's rows. Non-statement rows are included only to find the ends of local functions.
  std::vector<LineRow> ownRows() const {
    const LineIndex* lines = unit_.lines(reader_);
    std::vector<LineRow> rows;
    if (lines == nullptr) return rows;
    for (const AddressRange& range : ranges_) {
      const auto own = unit_.rowAt(range.low, copies_[0].function, globalEntry_, reader_);
      const bool folded = own && lines->at(range.low).size() > 1;
      lines->forEachStartingIn(range, [&](const LineRow& row, uint32_t sequence) {
        if ((row.isStatement || hasLocalDefinition_) && (!folded || sequence == own->sequence))
          rows.push_back(row);
      });
    }
    return rows;
  }

  void addStatement(const LineRow& row) {
    const uint32_t scope = copyOwning(fileOf(row), row.line, row.address);
    const CompiledFunction* owner = copies_[scope].function;
    const bool entersPart =
        isSplitOff_ && row.address == entry_ && owner != nullptr && row.line == owner->line;
    if (!entersPart)
      add(afterGlobalEntry(row.address), SiteKind::Statement, fileOf(row), row.line, scope, row.column);
  }

  /// Keeps the wanted sites and any other sites at the same addresses.
  void keepAddressesOf(const SiteChoice& choice) {
    std::set<uint64_t> addresses;
    for (const Site& site : sites_)
      if (choice.isWanted(site)) addresses.insert(site.address);
    std::erase_if(sites_, [&](const Site& site) { return !addresses.contains(site.address); });
  }

  /// Adds the sites that lines of other files have at the addresses found so far.
  void addSharingLines(const std::vector<const LineRow*>& statements) {
    std::set<uint64_t> addresses;
    for (const Site& site : sites_) addresses.insert(site.address);
    for (const uint64_t address : addresses)
      for (uint32_t scope = tree_.innermostAt(address); scope != 0; scope = tree_.scopes()[scope].parent)
        addInlinedCall(scope);
    for (const LineRow* row : statements)
      if (const uint64_t address = afterGlobalEntry(row->address);
          addresses.contains(address) && fileOf(*row) != nullptr && row->line != 0)
        sites_.push_back({address, SiteKind::Statement, fileOf(*row), row->line});
  }

  /// DWARF does not say on which line a function ends. That matters for a function defined inside another, so
  /// take the highest line that is in effect anywhere in its code.
  void findEndsOfLocalFunctions(const std::vector<LineRow>& rows) {
    for (size_t index = 0; index < rows.size(); ++index) {
      const LineRow& row = rows[index];
      if (!definitions_.contains(fileOf(row))) continue;
      if (index + 1 < rows.size() && rows[index + 1].address == row.address) continue;
      const CompiledFunction* function = copies_[tree_.innermostAt(row.address)].function;
      if (function != nullptr && function->isLocal && function->file == fileOf(row))
        localEnds_[function] = std::max(localEnds_[function], row.line);
    }
  }

  /// gcc puts rows of a caller and of its inlined callees at one address, so the address does not identify a
  /// row's function. The line does: the row belongs to the nearest definition above it.
  uint32_t copyOwning(const CompiledFile* file, uint32_t line, uint64_t address) {
    const uint32_t innermost = tree_.innermostAt(address);
    const auto& inFile = definitions_[file];
    for (auto above = inFile.upper_bound(line); above != inFile.begin();) {
      const std::vector<uint32_t>& scopes = (--above)->second;
      const CompiledFunction* function = copies_[scopes.front()].function;
      const bool isInner = function->isLocal && scopes.front() != 0;
      if (isInner && line > localEnds_[function]) continue;
      // Prefer the copy that starts at this address, then the one that contains it. A lambda's first line is
      // shared with the enclosing function, which owns it up to and including the lambda's entry address.
      const bool isShared = isInner && line == function->line;
      const auto starting =
          std::ranges::find(scopes, address, [&](uint32_t scope) { return entries_[scope]; });
      if (starting != scopes.end() && isShared) continue;
      if (starting != scopes.end()) return *starting;
      for (uint32_t scope = innermost;; scope = tree_.scopes()[scope].parent) {
        if (std::ranges::binary_search(scopes, scope)) return scope;
        if (scope == 0) break;
      }
      if (!isShared)
        return *std::ranges::min_element(scopes, {},
                                         [&](uint32_t scope) { return address - entries_[scope]; });
    }
    return innermost;
  }

  const Unit& unit_;
  const SymbolTable& symbols_;
  Reader& reader_;
  const Body& body_;
  const InlineTree& tree_ = body_.tree;
  const std::vector<Body::Copy>& copies_ = body_.copies;
  Dwarf_Die die_;
  /// The entry address of each scope.
  std::vector<uint64_t> entries_ = std::vector<uint64_t>(copies_.size());
  std::vector<bool> isAdded_ = std::vector<bool>(copies_.size());
  std::vector<AddressRange> ranges_;
  uint64_t globalEntry_ = 0, entry_ = 0;
  bool isSplitOff_ = false, hasLocalDefinition_ = false;
  /// Caches the last file lookup, because consecutive rows are usually in the same file.
  std::pair<uint64_t, const CompiledFile*> lastFile_{UINT64_MAX, nullptr};
  /// The copies of each definition, by its file and first line.
  std::map<const CompiledFile*, std::map<uint32_t, std::vector<uint32_t>>> definitions_;
  std::map<const CompiledFunction*, uint32_t> localEnds_;
  std::vector<Site> sites_;
};

}  // namespace

bool hasBaseName(const CompiledFile* file, std::string_view name) {
  return file != nullptr && pathEndsIn(file->path, name);
}

std::vector<Site> SiteFinder::inBody(const Body& body, const SiteChoice& choice) const {
  Reader& reader = info_.reader(thread_);
  const auto die = info_.units()[body.unit].entry(body.id().offset, reader);
  if (!die) return {};
  return BodyWalk(info_, symbols_, reader, body, *die).run(choice);
}

std::vector<Site> SiteFinder::inUnit(size_t index, std::string_view name) const {
  const Unit& unit = info_.units()[index];
  Reader& reader = info_.reader(thread_);
  const auto skeleton = unit.root(reader);
  if (!skeleton || std::ranges::none_of(reader.filesOf(skeleton->cu),
                                        [&](const FileEntry& file) { return pathEndsIn(file.name, name); }))
    return {};
  const SiteChoice inFile{[&](const CompiledFile* file) { return hasBaseName(file, name); },
                          [&](const Site& site) { return hasBaseName(site.file, name); }};

  std::vector<Site> sites;
  std::set<uint64_t> inBodies;
  for (const Body& body : bodiesIn(info_, index, thread_)) {
    const std::vector<Site> found = inBody(body, inFile);
    for (const Site& site : found) inBodies.insert(site.address);
    sites.insert(sites.end(), found.begin(), found.end());
  }

  // Assembly, -gline-tables-only and a unit without its .dwo file have rows outside any function.
  const LineIndex* lines = unit.lines(reader);
  if (lines == nullptr) return sites;
  std::set<uint64_t> entered;
  lines->forEachStartingIn({0, UINT64_MAX}, [&](const LineRow& row, uint32_t /*sequence*/) {
    const CompiledFile* file = reader.file(skeleton->cu, row.file);
    if (!row.isStatement || row.line == 0 || !hasBaseName(file, name) || inBodies.contains(row.address))
      return;
    const Symbol* symbol = symbols_.at(row.address);
    if (symbol == nullptr) return;
    const uint64_t address = std::max(row.address, symbol->address + symbol->localEntry);
    if (inBodies.contains(address)) return;
    const bool isEntry =
        symbol->address == row.address && !isSplitOff(symbol->name) && entered.insert(address).second;
    sites.push_back({address,
                     isEntry ? SiteKind::Entry : SiteKind::Statement,
                     file,
                     row.line,
                     nullptr,
                     nullptr,
                     {static_cast<uint32_t>(index)}});
  });
  return sites;
}

}  // namespace heatline::dwarf
