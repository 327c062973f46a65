#include "server/views/assembly_document.h"

#include <fmt/core.h>

#include "server/text/labels.h"
#include "server/text/plain_text.h"
#include "server/views/annotations.h"

namespace heatline {
namespace {

class AssemblyWriter {
public:
  AssemblyWriter(const Assembly& assembly, const Snapshot& snapshot,
                 std::span<const std::shared_ptr<const Placement>> placements)
      : assembly_(assembly),
        snapshot_(snapshot),
        placements_(placements),
        counts_(countsOf(assembly, snapshot)) {
    for (const std::string& symbol : assembly.sources.symbols)
      functions_.push_back(functionLabel(symbol, 40));
    for (const SourceFile& file : assembly.sources.files)
      fileNames_.push_back(printable(std::filesystem::path(file.path).filename().native()));
    for (const Count& count : counts_.instructions) hottest_ = std::max(hottest_, count.weight);
  }

  AssemblyDocument write() && {
    addComment(fmt::format("{}: {} self, in {}", functionLabel(functionNameOf(assembly_), 200),
                           shareLabel(counts_.all), pathLabel(assembly_.object, snapshot_.roots())));
    if (!counts_.skidNote.empty()) addComment("◂ " + counts_.skidNote);
    std::multimap<uint64_t, const CompiledLoop*> loops;
    for (const CompiledLoop& loop : assembly_.loops) loops.emplace(loop.address, &loop);
    for (size_t index = 0; index < assembly_.instructions.size(); ++index) {
      for (auto [loop, end] = loops.equal_range(assembly_.instructions[index].address); loop != end; ++loop)
        addLoop(*loop->second);
      addInstruction(index);
    }
    addJumps();
    addFolds();
    return std::move(document_);
  }

private:
  /// What is shown of an inline chain.
  struct Source {
    std::string comment;
    std::vector<uint32_t> places;
  };

  std::string shareLabel(const Count& count) const {
    return percentLabel(shareOf(count, snapshot_.heat.all));
  }
  void addComment(const std::string& text) { document_.rows.push_back({"# " + text}); }

  void addLoop(const CompiledLoop& loop) {
    const Count count = samplesAt(loop.locations, snapshot_.heat);
    if (!count) return;
    const std::string vectors = vectorLabel(loop);
    const Source& head = sourceOf(loop.head);
    document_.rows.push_back(
        {fmt::format("# loop{}{}: {} self{}{}", head.comment.empty() ? "" : " at ", head.comment,
                     shareLabel(count), vectors.empty() ? "" : " · ", vectors),
         0, head.places});
  }

  void addInstruction(size_t index) {
    constexpr size_t commentColumn = 30;
    const Assembly::Instruction& instruction = assembly_.instructions[index];
    const Count& count = counts_.instructions[index];
    const std::string label = instructionLabel(assembly_, counts_, index, snapshot_);
    const Source& source = sourceOf(instruction.frames);
    std::string text = fmt::format("{:>6} {:>6}  {:x}  {}", count ? shareLabel(count) : "",
                                   count ? numberLabel(count.samples) : "", instruction.address, label);
    if (!source.comment.empty())
      text.append(commentColumn - std::min(widthOf(label), commentColumn - 2), ' ')
          .append("# ")
          .append(source.comment);
    rowOf_.push_back(document_.rows.size());
    if (count && count.weight == hottest_) document_.hottest = document_.rows.size();
    document_.rows.push_back({std::move(text), heatLevel(shareOf(count, {0, hottest_})), source.places});
  }

  const Source& sourceOf(InstructionSources::Chain chain) {
    constexpr size_t mostFrames = 5;
    for (InstructionSources::Frame& frame : chain) frame.column = 0;
    const auto [known, isNew] = sources_.try_emplace(std::move(chain));
    Source& source = known->second;
    for (size_t depth = isNew ? known->first.size() : 0; depth-- > 0;) {
      const InstructionSources::Frame& frame = known->first[depth];
      const auto line =
          frame.file ? placements_[*frame.file]->lineOf(frame.line, frame.placed) : std::nullopt;
      if (line) source.places.insert(source.places.begin(), placeOf(*frame.file, *line));
      const size_t outer = known->first.size() - 1 - depth;
      if (outer == mostFrames - 1 && depth > 0) source.comment += " › …";
      if (outer >= mostFrames - 1 && depth > 0) continue;
      if (outer > 0) source.comment += fmt::format(" › {} ", functions_[frame.symbol]);
      if (frame.file)
        source.comment += fmt::format("{}:{}{}", fileNames_[*frame.file], line.value_or(frame.line),
                                      !line && placements_[*frame.file]->today ? " (changed)" : "");
    }
    if (isNew)
      std::ranges::stable_partition(source.places, [&](uint32_t place) {
        return assembly_.sources.files[document_.places[place].file].own;
      });
    return source;
  }

  uint32_t placeOf(uint32_t file, uint32_t line) {
    const auto [known, isNew] = places_.try_emplace({file, line}, document_.places.size());
    if (isNew) document_.places.push_back({file, line});
    return known->second;
  }

  void addJumps() {
    const auto& instructions = assembly_.instructions;
    for (size_t index = 0; index < instructions.size(); ++index)
      if (const auto target = instructions[index].jumpTarget) {
        const auto after =
            std::ranges::upper_bound(instructions, *target, {}, &Assembly::Instruction::address);
        document_.rows[rowOf_[index]].jump = rowOf_[after - 1 - instructions.begin()];
      }
  }

  void addFolds() {
    constexpr size_t shortestFold = 6;
    const std::vector<bool> isShown = counts_.nearSamples(usualAssemblyContext);
    for (size_t first = 0, end = 0; first < isShown.size(); first = end + 1) {
      for (end = first; end < isShown.size() && !isShown[end];) ++end;
      if (end - first >= shortestFold) document_.folds.emplace_back(rowOf_[first], rowOf_[end - 1]);
    }
  }

  const Assembly& assembly_;
  const Snapshot& snapshot_;
  std::span<const std::shared_ptr<const Placement>> placements_;
  const AssemblyCounts counts_;
  /// The labels of the assembly's symbols and files.
  std::vector<std::string> functions_, fileNames_;
  int64_t hottest_ = 0;
  std::map<InstructionSources::Chain, Source> sources_;
  std::map<std::pair<uint32_t, uint32_t>, uint32_t> places_;
  /// By instruction.
  std::vector<size_t> rowOf_;
  AssemblyDocument document_;
};

}  // namespace

AssemblyDocument documentOf(const Assembly& assembly, const Snapshot& snapshot,
                            std::span<const std::shared_ptr<const Placement>> placements) {
  return AssemblyWriter(assembly, snapshot, placements).write();
}

}  // namespace heatline
