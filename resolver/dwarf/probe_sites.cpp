#include "resolver/dwarf/probe_sites.h"

#include <map>
#include <set>

namespace heatline::dwarf {
namespace {

bool pathEndsIn(std::string_view path, std::string_view name) {
  return path.substr(path.rfind('/') + 1) == name;
}

std::optional<uint64_t> addressIn(Dwarf_Die& die, unsigned name) {
  Dwarf_Attribute attribute;
  Dwarf_Addr address = 0;
  if (dwarf_formaddr(dwarf_attr(&die, name, &attribute), &address) != 0) return std::nullopt;
  return address;
}

/// Whether the compiler split this symbol off a function, so that calls to the function do not start at it.
bool isSplitOff(std::string_view symbol) {
  return std::ranges::any_of(std::array{".cold", ".part.", ".__part.", ".eh", ".split"},
                             [&](const char* mark) { return symbol.find(mark) != symbol.npos; });
}

/// The sites of one function body.
class BodyWalk {
public:
  BodyWalk(const DebugInfo& info, const SymbolTable& symbols, Reader& reader, Body body, Dwarf_Die die)
      : unit_(info.units()[body.unit]),
        symbols_(symbols),
        reader_(reader),
        body_(body),
        die_(die),
        tree_(die),
        ranges_(liveRangesOf(die_, info.image())) {
    for (const InlineTree::Scope& scope : tree_.scopes()) {
      const Dwarf_Die copy = dieAt(die_, scope.offset).value_or(die_);
      copies_.push_back({copy, reader_.functionOf(copy)});
    }
  }

  std::vector<Site> run(const SiteFinder::FileChoice& isWanted) && {
    if (ranges_.empty()) return {};
    addEntry();
    const std::vector<LineRow> rows = ownRows();
    for (uint32_t scope = 0; scope < copies_.size(); ++scope) {
      Copy& copy = copies_[scope];
      const bool isDefinedThere = copy.function != nullptr && isWanted(copy.function->file);
      if (isDefinedThere && copy.function->file != nullptr)
        definitions_[copy.function->file][copy.function->line].push_back(scope);
      const auto callFile = isDefinedThere ? std::nullopt : numberOf(copy.die, DW_AT_call_file);
      if (isDefinedThere || (callFile && isWanted(reader_.file(copy.die.cu, *callFile))))
        addInlinedCall(scope);
    }
    findEndsOfLocalFunctions(rows);
    std::vector<const LineRow*> others;
    for (const LineRow& row : rows)
      if (row.isStatement) isWanted(fileOf(row)) ? addStatement(row) : others.push_back(&row);
    addSharingLines(others);
    return std::move(sites_);
  }

private:
  struct Copy {
    Dwarf_Die die;
    const SourceFunction* function;
    uint64_t entry = 0;
    bool isAdded = false;
  };

  bool isLive(uint64_t address) const {
    return std::ranges::any_of(ranges_, [&](const AddressRange& range) { return range.contains(address); });
  }

  void add(uint64_t address, SiteKind kind, const SourceFile* file, uint32_t line, uint32_t scope) {
    if (file == nullptr || line == 0) return;
    sites_.push_back({address,
                      kind,
                      file,
                      line,
                      copies_[scope].function,
                      copies_[0].function,
                      {body_.unit, tree_.scopes()[scope].offset}});
  }

  /// gcc lists the entry's range first, and its cold part is usually the lowest. clang may list it last.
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
    copies_[0].entry = entry_;
    isSplitOff_ = symbol != nullptr && isSplitOff(symbol->name);
    const SourceFunction* function = copies_[0].function;
    if (isSplitOff_) return;
    if (function != nullptr && function->file != nullptr)
      add(entry_, SiteKind::Entry, function->file, function->line, 0);
    else if (const auto first = unit_.lines(reader_) != nullptr
                                    ? unit_.lines(reader_)->startingIn({globalEntry_, globalEntry_ + 1})
                                    : std::vector<LineIndex::Match>();
             !first.empty())
      add(entry_, SiteKind::Entry, fileOf(first.front().row), first.front().row.line,
          0);  // -gline-tables-only
  }

  /// gcc's entry_pc is often outside the call's own ranges, and a call may have only empty ones.
  void addInlinedCall(uint32_t scope) {
    Copy& copy = copies_[scope];
    if (scope == 0 || std::exchange(copy.isAdded, true)) return;
    std::optional<uint64_t> entry = addressIn(copy.die, DW_AT_entry_pc), firstEmpty;
    if (entry && !isLive(*entry)) entry.reset();
    if (!entry)
      forEachRange(copy.die, [&](const AddressRange& range) {
        std::optional<uint64_t>& first = range.low < range.high ? entry : firstEmpty;
        if (!first && isLive(range.low)) first = range.low;
      });
    if (!entry && !firstEmpty) return;
    copy.entry = afterGlobalEntry(entry ? *entry : *firstEmpty);

    const uint32_t caller = tree_.scopes()[scope].parent;
    const SourceFrame call = reader_.callSiteOf(copy.die);
    // gcc inlines a function's split-off part back into it, as a call from its own first line.
    if (copy.function != nullptr && copy.function == copies_[caller].function &&
        call.line == copy.function->line)
      return;
    add(copy.entry, SiteKind::InlineCall, call.file, call.line, caller);
    if (copy.function != nullptr && copy.function->file != nullptr)
      add(copy.entry, SiteKind::InlineCall, copy.function->file, copy.function->line, scope);
    else if (const auto first = unit_.rowAt(copy.entry, nullptr, 0, reader_);
             first && tree_.innermostAt(copy.entry) == scope)
      add(copy.entry, SiteKind::InlineCall, fileOf(first->row), first->row.line,
          scope);  // Go declares no place
  }

  /// On PPC64 ELFv2 only calls from other modules run the code before the local entry.
  uint64_t afterGlobalEntry(uint64_t address) const {
    return address >= globalEntry_ && address < entry_ ? entry_ : address;
  }

  const SourceFile* fileOf(const LineRow& row) {
    if (row.file != lastFile_.first) lastFile_ = {row.file, reader_.file(skeleton_, row.file)};
    return lastFile_.second;
  }

  std::vector<LineRow> ownRows() const {
    const LineIndex* lines = unit_.lines(reader_);
    std::vector<LineRow> rows;
    if (lines == nullptr) return rows;
    for (const AddressRange& range : ranges_) {
      const auto own = unit_.rowAt(range.low, copies_[0].function, globalEntry_, reader_);
      const bool folded = own && lines->at(range.low).size() > 1;
      for (const LineIndex::Match& match : lines->startingIn(range))
        if (!folded || match.sequence == own->sequence) rows.push_back(match.row);
    }
    return rows;
  }

  void addStatement(const LineRow& row) {
    const uint32_t scope = copyOwning(fileOf(row), row.line, row.address);
    const SourceFunction* owner = copies_[scope].function;
    const bool entersPart =
        isSplitOff_ && row.address == entry_ && owner != nullptr && row.line == owner->line;
    if (!entersPart) add(afterGlobalEntry(row.address), SiteKind::Statement, fileOf(row), row.line, scope);
  }

  /// Adds what other files have at the addresses found so far.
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

  /// DWARF does not say where a function's text ends. For one written inside another it matters, so take
  /// the last line that is in force in its code.
  void findEndsOfLocalFunctions(const std::vector<LineRow>& rows) {
    if (std::ranges::none_of(
            copies_, [](const Copy& copy) { return copy.function != nullptr && copy.function->isLocal; }))
      return;
    for (size_t index = 0; index < rows.size(); ++index) {
      const LineRow& row = rows[index];
      if (!definitions_.contains(fileOf(row))) continue;
      if (index + 1 < rows.size() && rows[index + 1].address == row.address) continue;
      const SourceFunction* function = copies_[tree_.innermostAt(row.address)].function;
      if (function != nullptr && function->isLocal && function->file == fileOf(row))
        localEnds_[function] = std::max(localEnds_[function], row.line);
    }
  }

  /// gcc puts rows of a caller and of its inlined callees at one address, so the address does not tell whose
  /// a row is. The text does: it belongs to the nearest definition above it.
  uint32_t copyOwning(const SourceFile* file, uint32_t line, uint64_t address) {
    const uint32_t innermost = tree_.innermostAt(address);
    const auto& inFile = definitions_[file];
    for (auto above = inFile.upper_bound(line); above != inFile.begin();) {
      const std::vector<uint32_t>& scopes = (--above)->second;
      const SourceFunction* function = copies_[scopes.front()].function;
      const bool isInner = function->isLocal && scopes.front() != 0;
      if (isInner && line > localEnds_[function]) continue;
      // Of that definition's copies, the one that starts here, or else the one that is running. A lambda's
      // first line is also a line of the function around it, which has it up to where the lambda starts.
      const bool isShared = isInner && line == function->line;
      const auto starting =
          std::ranges::find(scopes, address, [&](uint32_t scope) { return copies_[scope].entry; });
      if (starting != scopes.end() && isShared) continue;
      if (starting != scopes.end()) return *starting;
      for (uint32_t scope = innermost;; scope = tree_.scopes()[scope].parent) {
        if (std::ranges::binary_search(scopes, scope)) return scope;
        if (scope == 0) break;
      }
      if (!isShared)
        return *std::ranges::min_element(scopes, {},
                                         [&](uint32_t scope) { return address - copies_[scope].entry; });
    }
    return innermost;
  }

  const Unit& unit_;
  const SymbolTable& symbols_;
  Reader& reader_;
  Body body_;
  Dwarf_Die die_;
  Dwarf_CU* skeleton_ = unit_.root(reader_)->cu;
  InlineTree tree_;
  std::vector<AddressRange> ranges_;
  std::vector<Copy> copies_;
  uint64_t globalEntry_ = 0, entry_ = 0;
  bool isSplitOff_ = false;
  /// Rows come in runs of one file.
  std::pair<uint64_t, const SourceFile*> lastFile_{UINT64_MAX, nullptr};
  /// The copies of each definition, by its file and first line.
  std::map<const SourceFile*, std::map<uint32_t, std::vector<uint32_t>>> definitions_;
  std::map<const SourceFunction*, uint32_t> localEnds_;
  std::vector<Site> sites_;
};

}  // namespace

bool isCalled(const SourceFile* file, std::string_view name) {
  return file != nullptr && pathEndsIn(file->path, name);
}

void keepAddressesOf(std::vector<Site>& sites, const std::function<bool(const Site&)>& wanted) {
  std::set<uint64_t> addresses;
  for (const Site& site : sites)
    if (wanted(site)) addresses.insert(site.address);
  std::erase_if(sites, [&](const Site& site) { return !addresses.contains(site.address); });
}

std::vector<Site> SiteFinder::inBody(Body body, const FileChoice& isWanted) const {
  const auto root = info_.units()[body.unit].fullRoot(reader_);
  auto die = root ? dieAt(*root, body.offset) : std::nullopt;
  if (!die) return {};
  return BodyWalk(info_, symbols_, reader_, body, *die).run(isWanted);
}

std::vector<Site> SiteFinder::inUnit(size_t index, std::string_view name) const {
  const Unit& unit = info_.units()[index];
  const auto skeleton = unit.root(reader_);
  if (!skeleton || std::ranges::none_of(reader_.filesOf(skeleton->cu),
                                        [&](const FileEntry& file) { return pathEndsIn(file.name, name); }))
    return {};
  const auto inFile = [&](const Site& site) { return isCalled(site.file, name); };

  std::vector<Site> sites;
  std::set<uint64_t> inBodies;
  if (const auto root = unit.fullRoot(reader_))
    for (const uint64_t offset : bodiesIn(*root, info_.image())) {
      std::vector<Site> found =
          inBody({index, offset}, [&](const SourceFile* file) { return isCalled(file, name); });
      keepAddressesOf(found, inFile);
      for (const Site& site : found) inBodies.insert(site.address);
      sites.insert(sites.end(), found.begin(), found.end());
    }

  // Assembly, -gline-tables-only and a unit without its .dwo file have rows outside any function.
  const LineIndex* lines = unit.lines(reader_);
  if (lines == nullptr) return sites;
  std::set<uint64_t> entered;
  for (const auto& [row, sequence] : lines->startingIn({0, UINT64_MAX})) {
    const SourceFile* file = reader_.file(skeleton->cu, row.file);
    if (!row.isStatement || row.line == 0 || !isCalled(file, name) || inBodies.contains(row.address))
      continue;
    const Symbol* symbol = symbols_.at(row.address);
    if (symbol == nullptr) continue;
    const uint64_t address = std::max(row.address, symbol->address + symbol->localEntry);
    if (inBodies.contains(address)) continue;
    const bool isEntry =
        symbol->address == row.address && !isSplitOff(symbol->name) && entered.insert(address).second;
    sites.push_back({address, isEntry ? SiteKind::Entry : SiteKind::Statement, file, row.line});
  }
  return sites;
}

}  // namespace heatline::dwarf
