#include "resolver/dwarf/shapes.h"

#include <map>
#include <set>

namespace heatline::dwarf {
namespace {

/// The name as it stands in the text, if it does.
std::string_view writtenNameOf(const CompiledFunction& function) {
  const std::string_view name = function.name;
  if (function.isImplicit || name.starts_with("operator()") || name.starts_with('{')) return {};
  if (name.starts_with("operator") && name.find_first_of(" !%&*+,-/<=>[^|~\"") == 8) return name.substr(0, 8);
  const std::string_view plain = name.substr(0, name.find_first_of("<["));
  return plain.substr(plain.rfind('.') + 1);
}

uint32_t inheritedNumber(Dwarf_Die& die, unsigned name) {
  Dwarf_Attribute attribute;
  Dwarf_Word value = 0;
  dwarf_formudata(inherited(die, name, attribute), &value);
  return static_cast<uint32_t>(value);
}

class ShapeCollector {
public:
  ShapeCollector(const DebugInfo& info, const Unit& unit, const ShapeLists& lists, Reader& reader)
      : info_(info), unit_(unit), lists_(lists), reader_(reader) {}

  void addBody(uint64_t offset) {
    auto body = unit_.entry(offset, reader_);
    const Unit::Copies copies = unit_.copiesIn(offset, reader_);
    if (!body || copies.tree == nullptr) return;
    const InlineTree& tree = *copies.tree;
    heads_.clear();
    copies_.clear();
    for (size_t scope = 0; scope < copies.calls.size(); ++scope)
      addCopy(copies.calls[scope].function, *body, tree.scopes()[scope].offset);
    for (uint32_t scope = 1; scope < copies_.size(); ++scope) {
      const CompiledFrame& call = copies.calls[scope];
      const CompiledFunction* callee = call.function;
      if (FunctionShape* owner = ownerOf(call.file, call.line, tree, tree.scopes()[scope].parent))
        owner->marks.push_back({call.line, call.column, {}, callee != nullptr ? writtenNameOf(*callee) : ""});
    }
    addRows(*body, tree);
  }

  void flush() {
    moveToLists(std::exchange(shapes_, {}));
    added_.clear();
  }

private:
  /// A file's list, and the line where a definition starts.
  using Head = std::pair<std::vector<FunctionShape>*, uint32_t>;

  void addCopy(const CompiledFunction* function, Dwarf_Die body, uint64_t offset) {
    const Head head{function != nullptr && function->hasPlace() ? lists_(function->file) : nullptr,
                    function != nullptr ? function->line : 0};
    copies_.push_back(head);
    if (head.first == nullptr) return;
    heads_.emplace(head, function->isLocal);
    if (!added_.insert(function).second) return;
    const auto [known, isNew] = declarations_.try_emplace(function);
    if (isNew) known->second = declarationsOf(*function, dieAt(body, offset).value_or(body), head);
    if (const auto [entry, isFirst] = shapes_.try_emplace(head, known->second); !isFirst)
      std::ranges::copy(known->second.marks, std::back_inserter(entry->second.marks));
  }

  FunctionShape declarationsOf(const CompiledFunction& function, Dwarf_Die die, const Head& head) {
    FunctionShape shape{writtenNameOf(function), function.symbol, function.line,
                        inheritedNumber(die, DW_AT_decl_column)};
    // The abstract origin lists every variable, while a copy lists those that are left in it.
    for (int links = 0; links < 4; ++links) die = referenceIn(die, DW_AT_abstract_origin).value_or(die);
    if (!function.isImplicit) addDeclarations(die, head, shape, 0);
    return shape;
  }

  void addDeclarations(Dwarf_Die scope, const Head& head, FunctionShape& shape, int depth) {
    forEachChild(scope, [&](Dwarf_Die& child) {
      const int tag = dwarf_tag(&child);
      if (isBlockTag(tag) && depth < nestingLimit) return addDeclarations(child, head, shape, depth + 1);
      if (tag != DW_TAG_formal_parameter && tag != DW_TAG_variable && tag != DW_TAG_label) return;
      Dwarf_Attribute file;
      Dwarf_Word index = 0;
      const auto line = static_cast<uint32_t>(numberOf(child, DW_AT_decl_line).value_or(0));
      const std::string_view name = textOf(child, DW_AT_name);
      // gcc numbers the members of a parameter pack, and places them at its dots.
      if (line >= head.second && !name.empty() && name.find('#') == name.npos &&
          dwarf_hasattr(&child, DW_AT_artificial) == 0 && dwarf_hasattr(&child, DW_AT_declaration) == 0 &&
          dwarf_formudata(dwarf_attr(&child, DW_AT_decl_file, &file), &index) == 0 &&
          lists_(reader_.file(file.cu, index)) == head.first)
        shape.marks.push_back({line, inheritedNumber(child, DW_AT_decl_column), name});
    });
  }

  void addRows(Dwarf_Die& body, const InlineTree& tree) {
    const LineIndex* lines = unit_.lines(reader_);
    const std::vector<AddressRange> ranges = liveRangesOf(body, info_.image());
    if (lines == nullptr) return;
    for (const AddressRange& range : ranges) {
      // Where the linker folded functions, the rows of all of them cover this one.
      const auto first = unit_.rowAt(range.low, reader_.functionOf(body), ranges.front().low, reader_);
      const bool isFolded = lines->at(range.low).size() > 1;
      lines->forEachStartingIn(range, [&](const LineRow& row, uint32_t sequence) {
        // The code before this range may end with a row that covers nothing.
        const bool mayBeForeign = row.address == range.low && first && row.line != first->row.line;
        if (mayBeForeign || (isFolded && sequence != first->sequence)) return;
        const CompiledFile* file = unit_.fileOf(row, reader_);
        if (lists_(file) == nullptr) return;
        if (FunctionShape* owner = ownerOf(file, row.line, tree, tree.innermostAt(row.address)))
          owner->marks.push_back({row.line, row.column});
      });
    }
  }

  /// Compilers put rows of a caller and of its inlined callees at one address, so the address does not tell
  /// whose a line is. It belongs to the nearest definition above it. A lambda is passed over unless its code
  /// is running in `scope`, because the function around it goes on below it.
  FunctionShape* ownerOf(const CompiledFile* file, uint32_t line, const InlineTree& tree, uint32_t scope) {
    std::vector<FunctionShape>* const list = lists_(file);
    if (list == nullptr || line == 0) return nullptr;
    const auto isRunning = [&](const Head& head) {
      for (uint32_t inner = scope;; inner = tree.scopes()[inner].parent) {
        if (copies_[inner] == head) return true;
        if (inner == 0) return false;
      }
    };
    std::optional<Head> nearest;
    for (auto above = std::reverse_iterator(heads_.upper_bound({list, line}));
         above != heads_.rend() && above->first.first == list; ++above) {
      const auto& [head, isLocal] = *above;
      if (!isLocal || isRunning(head)) return &shapes_[head];
      nearest = nearest.value_or(head);
    }
    return &shapes_[nearest.value_or(Head{list, 0})];
  }

  const DebugInfo& info_;
  const Unit& unit_;
  const ShapeLists& lists_;
  Reader& reader_;
  ShapesByHead shapes_;
  std::unordered_map<const CompiledFunction*, FunctionShape> declarations_;
  /// The functions whose declarations are in `shapes_`.
  std::set<const CompiledFunction*> added_;
  /// For the body at hand: the head of each scope, and whether each head is that of a local function.
  std::vector<Head> copies_;
  std::map<Head, bool> heads_;
};

}  // namespace

void moveToLists(ShapesByHead shapes) {
  for (auto& [key, shape] : shapes) {
    std::ranges::sort(shape.marks);
    shape.marks.erase(std::unique(shape.marks.begin(), shape.marks.end()), shape.marks.end());
    key.first->push_back(std::move(shape));
  }
}

void addShapes(const DebugInfo& info, size_t unit, std::span<const uint64_t> bodies, const ShapeLists& lists,
               unsigned thread, const std::function<void(uint64_t body)>& afterEach) {
  ShapeCollector collector(info, info.units()[unit], lists, info.reader(thread));
  for (const uint64_t body : bodies) {
    collector.addBody(body);
    if (!afterEach) continue;
    collector.flush();
    afterEach(body);
  }
  collector.flush();
}

}  // namespace heatline::dwarf
