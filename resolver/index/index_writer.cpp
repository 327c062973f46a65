#include "resolver/index/index_writer.h"

#include <deque>

#include "resolver/dwarf/catalog.h"
#include "resolver/dwarf/unwind_table.h"
#include "resolver/index/index_format.h"

namespace heatline {
namespace {

using indexing::BlockWriter;

/// Thrown for DWARF that gets no index.
struct NotIndexable {
  IndexOutcome why;
};

/// Numbers pointers from 1 in the order in which they come. Null is 0.
template <class T>
struct Numbering {
  std::vector<const T*> all;
  tsl::robin_map<const void*, size_t, WordHash> numbers{{nullptr, 0}};

  size_t of(const T* value) {
    const auto [known, isNew] = numbers.try_emplace(value, all.size() + 1);
    if (isNew) all.push_back(value);
    return known->second;
  }
};

bool isSameFrame(const CompiledFrame& one, const CompiledFrame& other) {
  return one.function == other.function && one.file == other.file && one.line == other.line &&
         one.column == other.column;
}

class IndexWriter {
public:
  IndexWriter(const IndexPlace& place, const IndexedBinary& binary, const IndexRoom& room, Tasks& tasks)
      : place_(place), binary_(binary), info_(binary.info), room_(room), tasks_(tasks) {}

  void write() && {
    add(IndexBlock::Kind::Identity, 0, place_.identity);
    BlockWriter sources;
    for (const std::string& path : info_.someSources()) sources.text(path);
    add(IndexBlock::Kind::Sources, 0, sources.bytes);

    tasks_.add([this](unsigned) { addRoutines(); });
    for (size_t unit = 0; unit < info_.units().size(); ++unit)
      tasks_.add([this, unit](unsigned thread) { addUnit(unit, thread); });
    tasks_.wait();
    std::ranges::copy(info_.unitBounds(0), std::back_inserter(bounds_));
    std::ranges::sort(bounds_);
    bounds_.erase(std::unique(bounds_.begin(), bounds_.end()), bounds_.end());
    static constexpr size_t boundsPerTask = 8192;
    for (size_t first = 0; first < bounds_.size(); first += boundsPerTask)
      tasks_.add([this, first](unsigned thread) {
        addChains(std::span(bounds_).subspan(first, std::min(boundsPerTask, bounds_.size() - first)), thread);
      });
    tasks_.wait();
    addFunctions();
    addFiles();
    addSections();
    if (!binary_.isIntact()) throw Error("it was written over meanwhile");
    std::move(file_).finish();
  }

private:
  using ShapesByFile = std::deque<std::pair<const CompiledFile*, std::vector<FunctionShape>>>;

  void add(IndexBlock::Kind kind, uint64_t key, std::string_view bytes) {
    if (file_.size() + bytes.size() > room_.most) throw NotIndexable{IndexOutcome::TooLarge};
    file_.add(kind, key, bytes);
  }

  void addUnit(size_t index, unsigned thread) {
    // Nobody waits for this work, so it must end by itself when the cache is removed.
    if (std::error_code ignored; !exists(place_.path.parent_path(), ignored))
      throw Error("the cache was removed");
    const dwarf::Unit& unit = info_.units()[index];
    const dwarf::Unit::Extent extent = unit.extent(info_.reader(thread));
    ShapesByFile shapes;
    tsl::robin_map<const void*, std::vector<FunctionShape>*, WordHash> lists{{nullptr, nullptr}};
    const auto listOf = [&](const CompiledFile* file) {
      const auto [known, isNew] = lists.try_emplace(file);
      if (isNew) known.value() = &shapes.emplace_back(file, std::vector<FunctionShape>()).second;
      return known->second;
    };
    dwarf::addShapes(info_, index, std::vector(extent.bodies.begin(), extent.bodies.end()), listOf, thread,
                     [&](uint64_t body) { addShapes(body, shapes); });

    const std::vector<dwarf::Body> bodies = dwarf::bodiesIn(info_, index, thread);
    const std::lock_guard lock(mutex_);
    bounds_.insert(bounds_.end(), extent.bounds.begin(), extent.bounds.end());
    for (const dwarf::Body& body : bodies)
      for (const auto& [function, callFile] : body.copies)
        if (functions_.of(function) != 0)
          if (std::vector<BodyId>& holders = holders_[function];
              holders.empty() || holders.back() != body.id())
            holders.push_back(body.id());
  }

  void addRoutines() {
    if (!code::canDecode(binary_.runtime)) return;
    dwarf::UnwindTable table(binary_.runtime, nullptr);
    for (std::optional<uint64_t> last; const Symbol& symbol : binary_.symbols.all()) {
      if (!symbol.hasSize || std::exchange(last, symbol.address) == symbol.address) continue;
      const code::Exits exits = code::exitsOf(binary_.runtime, {symbol.address, symbol.end});
      BlockWriter out;
      out.numbers(symbol.end - symbol.address, exits.isWhole, exits.runsOn);
      for (const code::Instruction& exit : exits.instructions) {
        out.numbers(exit.address - symbol.address, exit.end - exit.address, static_cast<uint8_t>(exit.flow),
                    exit.target ? 1
                    : exit.slot ? 2
                                : 0);
        if (const auto address = exit.target ? exit.target : exit.slot) out.numbers(*address);
      }
      const std::string rules = rulesOf(symbol, table);
      const std::lock_guard lock(mutex_);
      add(IndexBlock::Kind::Exits, symbol.address, out.bytes);
      if (!rules.empty()) add(IndexBlock::Kind::Rules, symbol.address, rules);
    }
  }

  /// It stops at a row that has no rule, or whose rule depends on the address.
  static std::string rulesOf(const Symbol& symbol, dwarf::UnwindTable& table) {
    const auto textOf = [](const std::optional<UnwindRule>& rule) {
      BlockWriter fields;
      if (rule)
        indexing::forEachFieldOf(
            *rule, [&](auto... values) { fields.numbers(protozero::encode_zigzag64(values)...); });
      return fields.bytes;
    };
    BlockWriter out;
    for (uint64_t address = symbol.address, end = 0; address < symbol.end; address = end) {
      const std::string rule = textOf(table.at(ElfAddress{address}, &end));
      end = std::min(end, symbol.end);
      if (rule.empty() || end <= address || rule != textOf(table.at(ElfAddress{end - 1}))) break;
      out.numbers(end - address);
      out.text(rule);
    }
    return out.bytes;
  }

  /// Empties the lists.
  void addShapes(uint64_t body, ShapesByFile& byFile) {
    const std::lock_guard lock(mutex_);
    BlockWriter out;
    for (auto& [file, list] : byFile)
      for (const FunctionShape& shape : std::exchange(list, {})) {
        out.numbers(files_.of(file));
        out.text(shape.name);
        out.text(shape.symbol);
        out.numbers(shape.line, shape.column);
        BlockWriter marks;
        for (uint32_t line = 0; const SourceMark& mark : shape.marks) {
          marks.numbers(mark.line - std::exchange(line, mark.line), mark.column);
          marks.text(mark.name);
          marks.text(mark.callee);
        }
        out.text(marks.bytes);
      }
    add(IndexBlock::Kind::Shapes, body, out.bytes);
  }

  void addChains(std::span<const uint64_t> bounds, unsigned thread) {
    std::vector<std::pair<uint64_t, dwarf::Chain>> changes;
    for (const uint64_t address : bounds) {
      dwarf::Chain chain = info_.at(ElfAddress{address}, thread);
      if (chain.fault) throw NotIndexable{IndexOutcome::NotIndexable};
      std::ranges::reverse(chain.frames);
      if (changes.empty() || changes.back().second.body != chain.body ||
          !std::ranges::equal(changes.back().second.frames, chain.frames, isSameFrame))
        changes.emplace_back(address, std::move(chain));
    }

    const std::lock_guard lock(mutex_);
    for (size_t first = 0; first < changes.size(); first += indexing::recordsPerBlock) {
      BlockWriter out;
      for (size_t index = first; index < std::min(first + indexing::recordsPerBlock, changes.size());
           ++index) {
        const auto& [address, chain] = changes[index];
        const auto& [addressBefore, before] = changes[index > first ? index - 1 : first];
        const bool goesOn = index > first && before.body == chain.body;
        const size_t kept = goesOn ? std::ranges::mismatch(chain.frames, before.frames, isSameFrame).in1 -
                                         chain.frames.begin()
                                   : 0;
        out.numbers(address - addressBefore, kept);
        if (kept == 0) out.numbers(chain.body.unit, chain.body.offset);
        out.numbers(chain.frames.size() - kept);
        for (const CompiledFrame& frame : std::span(chain.frames).subspan(kept))
          out.numbers(functions_.of(frame.function), files_.of(frame.file), frame.line, frame.column);
      }
      add(IndexBlock::Kind::Chains, changes[first].first, out.bytes);
    }
  }

  template <class T, class Write>
  void addRecords(IndexBlock::Kind kind, const std::vector<const T*>& all, Write write) {
    for (size_t first = 0; first < all.size(); first += indexing::recordsPerBlock) {
      BlockWriter out;
      for (const T* value :
           std::span(all).subspan(first, std::min(indexing::recordsPerBlock, all.size() - first)))
        write(*value, out);
      add(kind, first + 1, out.bytes);
    }
  }

  void addFunctions() {
    addRecords(IndexBlock::Kind::Functions, functions_.all,
               [&](const CompiledFunction& function, BlockWriter& out) {
                 out.text(function.symbol);
                 out.text(function.name);
                 out.numbers(files_.of(function.file), function.line,
                             (function.isLocal ? indexing::IsLocal : 0) |
                                 (function.isImplicit ? indexing::IsImplicit : 0) |
                                 (holders_.contains(&function) ? indexing::HasHolders : 0));
               });
    addRecords(IndexBlock::Kind::Holders, functions_.all,
               [&](const CompiledFunction& function, BlockWriter& out) {
                 std::vector<BodyId>& holders = holders_[&function];
                 std::ranges::sort(holders);
                 BlockWriter steps;
                 for (BodyId last; const BodyId& holder : holders) {
                   steps.numbers(holder.unit - last.unit, holder.offset - last.offset);
                   last = holder;
                 }
                 out.text(steps.bytes);
               });
  }

  void addFiles() {
    addRecords(IndexBlock::Kind::Files, files_.all, [](const CompiledFile& file, BlockWriter& out) {
      out.text(file.path);
      out.text(file.md5);
    });
  }

  /// Probes and variables need the DWARF itself. These copies spare them inflating it, where there is room.
  void addSections() {
    for (const DebugSections* sections : {&info_.sections(), info_.altSections()})
      if (sections != nullptr)
        for (const auto& [section, bytes] : sections->inflatedSections())
          if (file_.size() + bytes.size() <= std::min(room_.most, room_.free))
            add(IndexBlock::Kind::Section, indexing::sectionKey(sections != &info_.sections(), section),
                bytes);
  }

  const IndexPlace& place_;
  const IndexedBinary& binary_;
  const dwarf::DebugInfo& info_;
  IndexRoom room_;
  Tasks& tasks_;
  /// The mutex guards all that follows it.
  std::mutex mutex_;
  IndexFileWriter file_{place_.path};
  std::vector<uint64_t> bounds_;
  Numbering<CompiledFile> files_;
  Numbering<CompiledFunction> functions_;
  std::unordered_map<const CompiledFunction*, std::vector<BodyId>> holders_;
};

}  // namespace

IndexOutcome writeIndex(const IndexPlace& place, const IndexedBinary& binary, const IndexRoom& room,
                        Tasks& tasks) try {
  if (!isIndexable(binary.info)) return IndexOutcome::NotIndexable;
  IndexWriter(place, binary, room, tasks).write();
  return IndexOutcome::Written;
} catch (const NotIndexable& refusal) {
  return refusal.why;
}

}  // namespace heatline
