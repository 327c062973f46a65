#include "resolver/dwarf/unit.h"

#include <tuple>

#include "resolver/core/error.h"

namespace heatline::dwarf {
namespace {

/// The places where libdw looks for a skeleton's .dwo file, in its order.
std::vector<std::filesystem::path> dwoPathsOf(Dwarf_Die& skeleton, const ElfImage& image) {
  std::string_view name = textOf(skeleton, DW_AT_dwo_name);
  if (name.empty()) name = textOf(skeleton, DW_AT_GNU_dwo_name);
  const std::filesystem::path folder = image.path().parent_path();
  return {folder / name, folder / textOf(skeleton, DW_AT_comp_dir) / name};
}

std::filesystem::path packagePathOf(const ElfImage& image) {
  return std::filesystem::path(image.path()) += ".dwp";
}

bool libdwReadsPackages() { return std::string_view(dwfl_version(nullptr)) >= "0.191"; }

}  // namespace

std::optional<Dwarf_Die> Unit::root(Reader& reader) const {
  Dwarf_Die die;
  if (dwarf_offdie(reader.dwarf(), offset_, &die) == nullptr) return std::nullopt;
  return die;
}

std::optional<Dwarf_Die> Unit::fullRoot(Reader& reader) const {
  std::optional<Dwarf_Die> die = root(reader);
  uint8_t type = 0;
  if (!die || dwarf_cu_info(die->cu, nullptr, &type, nullptr, nullptr, nullptr, nullptr, nullptr) != 0 ||
      type != DW_UT_skeleton)
    return die;
  // libdw would open whatever is there, and wait for ever on a FIFO.
  std::vector<std::filesystem::path> paths = dwoPathsOf(*die, image_);
  paths.push_back(packagePathOf(image_));
  for (const std::filesystem::path& path : paths)
    if (std::error_code ignored; std::filesystem::is_other(path, ignored)) return std::nullopt;
  return reader.splitRootOf(die->cu);
}

Unit::MissingSplit Unit::missingSplit(Dwarf_Die skeleton) const {
  if (identityOf(packagePathOf(image_)) && !libdwReadsPackages())
    return {Reason::DwpUnsupported, packagePathOf(image_)};
  return {Reason::DwoMissing, dwoPathsOf(skeleton, image_).back().lexically_normal()};
}

const Unit::Lines& Unit::linesOrDamage(Reader& reader) const {
  return lines_.get([&]() -> Lines {
    try {
      const auto die = root(reader);
      const auto program = die ? reader.linesOf(die->cu) : std::nullopt;
      if (!program) return {};
      if (reader.filesOf(die->cu).empty()) program->files();  // for its Error
      return {
          LineIndex(*program, [&](uint64_t address) { return image_.codeSectionAt(address) != nullptr; })};
    } catch (const Error& error) {
      return {std::nullopt, error.what()};
    }
  });
}

const LineIndex* Unit::lines(Reader& reader) const {
  const std::optional<LineIndex>& index = linesOrDamage(reader).index;
  return index ? &*index : nullptr;
}

std::optional<LineIndex::Match> Unit::rowAt(uint64_t address, const SourceFunction* function, uint64_t entry,
                                            Reader& reader) const {
  const LineIndex* index = lines(reader);
  const auto matches = index != nullptr ? index->at(address) : std::vector<LineIndex::Match>();
  if (matches.empty()) return std::nullopt;
  if (matches.size() == 1 || function == nullptr) return matches.front();

  // The linker folded equal functions into one, and kept the rows of all.
  const auto distance = [&, unit = root(reader)->cu](const LineIndex::Match& match) {
    return std::tuple(reader.file(unit, match.row.file) != function->file, match.row.line - function->line);
  };
  const std::vector<LineIndex::Match> atEntry = index->at(entry);
  const auto nearest = std::ranges::min_element(atEntry, {}, distance);
  if (nearest == atEntry.end()) return matches.front();
  const auto own = std::ranges::find(matches, nearest->sequence, &LineIndex::Match::sequence);
  return own != matches.end() ? *own : matches.front();
}

const RangeIndex<uint64_t>::Entry* Unit::functionAt(uint64_t address, Dwarf_Die root) const {
  const RangeIndex<uint64_t>::Entry* first = nullptr;
  const auto keepFirst = [&](const auto& entry) {
    if (first == nullptr || entry.value < first->value) first = &entry;
  };
  functions_.get([&] { return indexFunctions(root, Reach::Namespaces, image_); })
      .forEachAt(address, keepFirst);
  if (first == nullptr)
    nestedFunctions_.get([&] { return indexFunctions(root, Reach::Everything, image_); })
        .forEachAt(address, keepFirst);
  return first;
}

Chain Unit::at(uint64_t address, Reader& reader) const {
  Chain chain;
  const auto skeleton = root(reader), full = fullRoot(reader);
  if (!skeleton) return chain;
  if (const std::string& damage = linesOrDamage(reader).damage; !damage.empty()) {
    chain = {{}, Reason::BadBinary, damage};
  } else if (!full) {
    const MissingSplit& missing = missingSplit_.get([&] { return missingSplit(*skeleton); });
    chain = {{}, missing.reason, missing.file};
  }

  const auto* body = full ? functionAt(address, *full) : nullptr;
  const auto function = body != nullptr ? dieAt(*full, body->value) : std::nullopt;
  const SourceFunction* outermost = function ? reader.functionOf(*function) : nullptr;
  const auto match = rowAt(address, outermost, body != nullptr ? body->range.low : 0, reader);
  if (!match && !function) return chain;

  SourceFrame frame;
  if (match)
    frame = {nullptr, reader.file(skeleton->cu, match->row.file), match->row.line, match->row.column};
  if (function) {
    const std::lock_guard lock(treesMutex_);
    chain.frames.reserve(4);
    const InlineTree& tree = trees_.try_emplace(body->value, *function).first->second;
    for (uint32_t scope = tree.innermostAt(address); scope != 0; scope = tree.scopes()[scope].parent) {
      const auto [known, isNew] = calls_.try_emplace(tree.scopes()[scope].offset);
      SourceFrame& call = known.value();
      if (const auto die = isNew ? dieAt(*full, known->first) : std::nullopt) {
        call = reader.callSiteOf(*die);
        call.function = reader.functionOf(*die);
      }
      frame.function = call.function;
      chain.frames.push_back(std::exchange(frame, call));
    }
  }
  frame.function = outermost;
  chain.frames.push_back(frame);
  return chain;
}

}  // namespace heatline::dwarf
