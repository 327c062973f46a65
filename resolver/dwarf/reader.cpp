#include "resolver/dwarf/reader.h"

#include "resolver/names/demangle.h"
#include "resolver/support/error.h"
#include "resolver/support/words.h"

namespace heatline::dwarf {
namespace {

bool namesAreWhole(Dwarf_CU* unit) {
  Dwarf_Die root = rootOf(unit);
  switch (dwarf_srclang(&root)) {
  case DW_LANG_C89:
  case DW_LANG_C:
  case DW_LANG_C99:
  case DW_LANG_C11:
  case DW_LANG_Go:
  case DW_LANG_Mips_Assembler: return true;
  default: return false;
  }
}

/// A function's attributes, gathered from its concrete DIE, then its abstract origin, then its declaration.
/// The first DIE that has an attribute wins.
struct Declaration {
  std::string_view name, linkageName;
  std::optional<Dwarf_Attribute> file, next;
  Dwarf_Word line = 0;
  bool isArtificial = false;
  Dwarf_Die last{};

  explicit Declaration(Dwarf_Die die) {
    constexpr int linkLimit = 16;  // guards against reference cycles
    for (int links = 0; links < linkLimit; ++links) {
      last = die;
      next.reset();
      dwarf_getattrs(&die, take, this, 0);
      const std::optional<Dwarf_Die> target = next ? referencedBy(&*next) : std::nullopt;
      if (!target) break;
      die = *target;
    }
  }

  static int take(Dwarf_Attribute* attribute, void* into) {
    auto& self = *static_cast<Declaration*>(into);
    switch (attribute->code) {
    case DW_AT_name:
      if (self.name.empty()) self.name = textOf(attribute);
      break;
    case DW_AT_linkage_name:
    case DW_AT_MIPS_linkage_name:
      if (self.linkageName.empty()) self.linkageName = textOf(attribute);
      break;
    case DW_AT_decl_file:
      if (!self.file) self.file = *attribute;
      break;
    case DW_AT_decl_line:
      if (self.line == 0) dwarf_formudata(attribute, &self.line);
      break;
    case DW_AT_artificial: self.isArtificial = true; break;
    case DW_AT_abstract_origin:
    case DW_AT_specification: self.next = *attribute; break;
    default: break;
    }
    return DWARF_CB_OK;
  }
};

}  // namespace

Reader::Reader(const DebugSections& sections, const DebugSections::Replacements& replacements,
               const DebugSections* alt, const SplitFiles& splitFiles, CompiledFramePool& pool)
    : main_(sections, replacements, splitFiles.hasPackage()),
      image_(sections.image()),
      splitFiles_(splitFiles),
      pool_(pool) {
  if (alt != nullptr) dwarf_setalt(main_.get(), alt_.emplace(*alt).get());
}

Dwarf_CU* Reader::openSplitUnit(Dwarf_Die skeleton) {
  // libdw opens these paths without checking the file type, and would block forever on a FIFO.
  std::vector<std::filesystem::path> paths = dwoPathsOf(skeleton, image_);
  paths.emplace_back(image_.path().native() + ".dwp");
  for (const std::filesystem::path& path : paths)
    if (std::error_code ignored; std::filesystem::is_other(path, ignored)) return nullptr;
  const Descriptor dwo = splitFiles_.dwoFor(skeleton);
  return main_.splitUnitOf(skeleton, dwo);
}

std::optional<Dwarf_Die> Reader::splitRootOf(Dwarf_Die skeleton) {
  const auto [split, isNew] = splits_.try_emplace(skeleton.cu);
  if (isNew) split->second = openSplitUnit(skeleton);
  if (isNew && split->second != nullptr) skeletons_[split->second] = skeleton.cu;
  return split->second != nullptr ? std::optional(rootOf(split->second)) : std::nullopt;
}

/// A split unit's line table and compilation folder are its skeleton's.
Dwarf_Die Reader::rootWithLines(Dwarf_CU* unit) const {
  const auto skeleton = skeletons_.find(unit);
  return rootOf(skeleton != skeletons_.end() ? skeleton->second : unit);
}

std::optional<LineProgram> Reader::linesOf(Dwarf_CU* unit) const {
  Dwarf_Die root = rootWithLines(unit);
  const auto offset = numberOf(root, DW_AT_stmt_list);
  if (!offset) return std::nullopt;
  const bool inAlt = alt_ && dwarf_cu_getdwarf(unit) == alt_->get();
  return LineProgram((inAlt ? *alt_ : main_).lineSections(), *offset);
}

Reader::FileTable& Reader::tableOf(Dwarf_CU* unit) {
  const auto [entry, isNew] = tables_.try_emplace(unit);
  FileTable& table = entry->second;
  if (!isNew) return table;
  try {
    if (const auto program = linesOf(unit)) table.entries = program->files();
  } catch (const Error&) {
    return table;  // The unit's own lookups report the damage.
  }
  Dwarf_Die root = rootWithLines(unit);
  table.compilationFolder = textOf(root, DW_AT_comp_dir);
  table.files.resize(table.entries.size());
  return table;
}

const CompiledFile* Reader::file(Dwarf_CU* unit, uint64_t index) {
  FileTable& table = tableOf(unit);
  if (index >= table.entries.size() || table.entries[index].name.empty()) return nullptr;
  const FileEntry& entry = table.entries[index];
  if (table.files[index] == nullptr)
    table.files[index] =
        pool_.intern(CompiledFile{entry.path(table.compilationFolder), std::string(entry.md5)});
  return table.files[index];
}

const CompiledFunction* Reader::functionOf(Dwarf_Die die) {
  // An inlined call is described by its abstract origin, so cache by that DIE, which many calls share.
  if (dwarf_tag(&die) == DW_TAG_inlined_subroutine) {
    const std::optional<Dwarf_Die> origin = referenceIn(die, DW_AT_abstract_origin);
    if (!origin) return nullptr;
    die = *origin;
  }
  if (const auto known = functions_.find(die.addr); known != functions_.end()) return known->second;
  constexpr int localDepthLimit = 32;  // guards against a function that is its own scope
  if (describing_ == localDepthLimit) return nullptr;
  ++describing_;
  const CompiledFunction* function = describe(die);
  --describing_;
  return functions_[die.addr] = function;
}

const CompiledFunction* Reader::describe(Dwarf_Die die) {
  Declaration declaration(die);
  if (declaration.name.empty() && declaration.linkageName.empty()) return nullptr;
  // gcc gives no place to the parts that it makes of an OpenMP region or a coroutine.
  if (const CompiledFunction* whole = !declaration.isArtificial || declaration.file ? nullptr
                                      : text::contains(declaration.name, "._omp_fn.")
                                          ? scopesAround(declaration.last).innermostFunction
                                          : coroutineOf(declaration.last, declaration.name))
    return whole;
  // gcc says where a lambda is written only on its closure type.
  if (!declaration.file && declaration.name.starts_with("operator()"))
    if (const auto closure = scopesAround(declaration.last).innermostClass) {
      const Declaration written(*closure);
      declaration.file = written.file;
      declaration.line = written.line;
    }
  CompiledFunction function{
      .name = std::string(declaration.name),
      .line = static_cast<uint32_t>(declaration.line),
      // gcc also marks lambdas as artificial, although the user wrote them.
      .isImplicit = declaration.isArtificial && !declaration.name.starts_with("operator()")};
  // The file index is relative to the attribute's unit, which with LTO or dwz may not be the DIE's unit.
  if (Dwarf_Word index = 0; declaration.file && dwarf_formudata(&*declaration.file, &index) == 0)
    function.file = file(declaration.file->cu, index);

  if (const size_t mark = declaration.name.find(".omp_outlined");
      mark != 0 && mark != std::string_view::npos) {
    // clang names an OpenMP region after the symbol of its function.
    function.symbol = declaration.name.substr(0, mark);
    function.isLocal = true;
    function.isImplicit = false;
  } else if (declaration.name.starts_with("{async_fn#") && isMangled(declaration.linkageName)) {
    // rustc makes the body of an async function a closure inside it.
    const std::string closure = readableName(declaration.linkageName);
    function.symbol = closure.substr(0, closure.rfind("::{"));
  } else if (isMangled(declaration.linkageName) || declaration.name.empty()) {
    function.symbol = declaration.linkageName;
    function.isLocal = function.symbol.starts_with("_ZZ") || function.name.starts_with("{closure");
  } else if (namesAreWhole(declaration.last.cu)) {
    function.symbol = function.name;
    function.isLocal = function.name.find(".func") != std::string::npos;  // Go's closures
  } else {
    // gcc gives no mangled name to a function with internal linkage or a template instantiated on a lambda.
    const Scopes scopes = scopesAround(declaration.last);
    function.symbol = scopes.prefix + function.name;
    function.isLocal = scopes.inFunction;
  }
  return pool_.intern(std::move(function));
}

/// The only parameter of a coroutine's part points to a type that is named after the coroutine's symbol.
const CompiledFunction* Reader::coroutineOf(Dwarf_Die actor, std::string_view name) {
  Dwarf_Die parameter;
  std::optional<Dwarf_Die> type = dwarf_child(&actor, &parameter) == 0 ? typeOf(parameter) : std::nullopt;
  if (type) type = typeOf(*type);
  std::string_view symbol = type ? textOf(*type, DW_AT_name) : "";
  if (!text::dropSuffix(symbol, ".Frame")) return nullptr;

  std::optional<Dwarf_Die> found;
  const auto consider = [&](Dwarf_Die& other) {
    if (dwarf_tag(&other) != DW_TAG_subprogram || textOf(other, DW_AT_name) != name) return;
    const Declaration candidate(other);
    const bool isBetter = !found || dwarf_hasattr(&other, DW_AT_declaration) == 0;
    if (isBetter && candidate.file && (candidate.linkageName.empty() || candidate.linkageName == symbol))
      found = other;
  };
  forEachChild(rootOf(actor.cu), consider);
  if (const auto owner = found ? std::nullopt : scopesAround(actor).innermostClass)
    forEachChild(*owner, consider);
  return found ? functionOf(*found) : nullptr;
}

CompiledFrame Reader::callSiteOf(Dwarf_Die die) {
  const auto index = numberOf(die, DW_AT_call_file);
  return {nullptr, index ? file(die.cu, *index) : nullptr,
          static_cast<uint32_t>(numberOf(die, DW_AT_call_line).value_or(0)),
          static_cast<uint32_t>(numberOf(die, DW_AT_call_column).value_or(0))};
}

/// The children of `parent` that have children, as ranges of offsets.
const std::vector<Reader::Nest>& Reader::nestsIn(Dwarf_Die& parent) {
  const auto [entry, isNew] = nests_.try_emplace(parent.addr);
  std::vector<Nest>& nests = entry->second;
  if (!isNew) return nests;
  forEachChild(parent, [&](Dwarf_Die& child) {
    const uint64_t offset = dwarf_dieoffset(&child);
    if (!nests.empty()) nests.back().end = std::min(nests.back().end, offset);
    if (dwarf_haschildren(&child) > 0) nests.push_back({offset, UINT64_MAX});
  });
  nests.shrink_to_fit();
  return nests;
}

/// An entry does not point to its parent, so this descends from the unit's root.
Reader::Scopes Reader::scopesAround(Dwarf_Die die) {
  Scopes scopes;
  const uint64_t offset = dwarf_dieoffset(&die);
  const bool mayBeLambda = textOf(die, DW_AT_name).starts_with("operator()");
  Dwarf_Die parent = rootOf(die.cu);
  for (int depth = 0; depth < nestingLimit; ++depth) {
    const std::vector<Nest>& nests = nestsIn(parent);
    const auto after =
        std::ranges::partition_point(nests, [&](const Nest& nest) { return nest.begin < offset; });
    const auto inner =
        after != nests.begin() && offset < after[-1].end ? dieAt(die, after[-1].begin) : std::nullopt;
    if (!inner || inner->cu != die.cu) break;
    parent = *inner;
    const int tag = dwarf_tag(&parent);
    const std::string_view name = textOf(parent, DW_AT_name);
    if (tag == DW_TAG_subprogram) {
      const CompiledFunction* outer = functionOf(parent);
      scopes = {outer != nullptr ? readableName(outer->symbol) + "::" : "", true, std::nullopt, outer};
    } else if (tag == DW_TAG_namespace || tag == DW_TAG_module) {
      scopes.prefix.append(name.empty() ? "(anonymous namespace)" : name).append("::");
    } else if (isClassTag(tag)) {
      scopes.innermostClass = parent;
      scopes.prefix.append(!name.empty() ? name : mayBeLambda ? "{lambda}" : "{unnamed}").append("::");
    }
  }
  return scopes;
}

}  // namespace heatline::dwarf
