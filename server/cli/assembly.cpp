#include "server/views/assembly.h"

#include <nlohmann/json.hpp>

#include "resolver/names/demangle.h"
#include "server/cli/context.h"
#include "server/text/labels.h"
#include "server/text/plain_text.h"
#include "server/views/annotations.h"
#include "server/wire/wire.h"

namespace heatline::cli {
namespace {

using protocol::JsonText;
using SourceFrame = InstructionSources::Frame;

void writePlace(JsonText& out, const InstructionSources& sources, const SourceFrame& frame) {
  if (!frame.file) return;
  out["file"].string(sources.files[*frame.file].path);
  out["line"].number(frame.line);
}

void writeCopy(JsonText& out, const Assembly& assembly, const Snapshot& snapshot) {
  const AssemblyCounts counts = countsOf(assembly, snapshot);
  const InstructionSources& sources = assembly.sources;
  std::vector<std::string> names(sources.symbols.size());
  std::ranges::transform(sources.symbols, names.begin(),
                         [](const std::string& symbol) { return readableName(symbol); });
  out["function"].string(functionNameOf(assembly));
  out["object"].string(assembly.object);
  out["instructions"].objects(assembly.instructions, [&](const Assembly::Instruction& instruction) {
    const size_t index = &instruction - assembly.instructions.data();
    out["address"].string(wire::hexOf(instruction.address));
    out["text"].string(instruction.text);
    wire::writeCount(out["self"], counts.instructions[index]);
    wire::writeCount(out["total"], counts.totals[index]);
    if (instruction.jumpTarget) out["jumpTarget"].string(wire::hexOf(*instruction.jumpTarget));
    if (!instruction.callee.empty()) out["callee"].string(readableName(instruction.callee));
    if (counts.isLikelyCause[index]) out["likelyCause"].flag(true);
    out["frames"].objects(instruction.frames, [&](const SourceFrame& frame) {
      out["function"].string(names[frame.symbol]);
      writePlace(out, sources, frame);
      if (frame.file) out["column"].number(frame.column);
    });
  });
  out["loops"].objects(assembly.loops, [&](const CompiledLoop& loop) {
    out["address"].string(wire::hexOf(loop.address));
    wire::writeCount(out["self"], samplesAt(loop.locations, snapshot.heat));
    if (const SourceFrame* head = sources.shownFrameOf(loop.head)) writePlace(out, sources, *head);
    if (loop.vectorBits) out["vectorBits"].number(*loop.vectorBits);
  });
}

/// Prints one Assembly as a table, with a row for each instruction and for each change of source line.
class AssemblyPrinter {
public:
  AssemblyPrinter(const Context& context, const ViewContext& view, const Assembly& assembly)
      : context_(context), view_(view), assembly_(assembly), counts_(countsOf(assembly, view.snapshot)) {}

  void print() {
    context_.terminal.heading(functionLabel(functionNameOf(assembly_)),
                              fmt::format("{} self, in {}", percentLabel(view_.share(counts_.all)),
                                          pathLabel(assembly_.object, context_.roots())));
    const std::vector<bool> isShown =
        counts_.nearSamples(context_.options.all ? assembly_.instructions.size()
                                                 : context_.options.context.value_or(usualAssemblyContext));
    for (size_t index = 0; index < isShown.size();) {
      const size_t first = index;
      while (index < isShown.size() && !isShown[index]) ++index;
      index > first ? addFold(index - first) : addInstruction(index++);
    }
    using Fit = Column::Fit;
    context_.terminal.table({{"self"}, {"samples"}, {"", Fit::Left}, {}, {"", Fit::Whole}}, rows_);
    if (!counts_.skidNote.empty()) context_.terminal.line({{"  ◂ " + counts_.skidNote, Style::Dim}});
    printLoops();
  }

private:
  SourceLocation locationOf(const InstructionSources::Chain& chain) const {
    const SourceFrame* frame = assembly_.sources.shownFrameOf(chain);
    return frame != nullptr
               ? view_.locationOf(assembly_.sources.files[*frame->file], {{}, frame->line, frame->placed})
               : SourceLocation();
  }

  void addFold(size_t count) {
    rows_.push_back({{}, {}, {}, {"⋮", Style::Dim}, {fmt::format("{} without samples", count), Style::Dim}});
    place_.clear();
  }

  void addPlace(const InstructionSources::Chain& chain) {
    if (const SourceLocation place = locationOf(chain);
        !place.label.empty() && std::exchange(place_, place.label) != place.label)
      rows_.push_back({{}, {}, {}, {}, {place.label + "  " + cutEnd(place.code, 70), Style::Place}});
  }

  void addInstruction(size_t index) {
    const Assembly::Instruction& instruction = assembly_.instructions[index];
    addPlace(instruction.frames);
    const Count& count = counts_.instructions[index];
    const double part = shareOf(count, counts_.all);
    const Style heat = heatStyle(heatLevel(part));
    std::string text = "  " + instructionLabel(assembly_, counts_, index, view_.snapshot);
    if (const auto& frames = instruction.frames; frames.size() > 1)
      text += std::string(40 - std::min<size_t>(widthOf(text), 38), ' ') + "# " +
              functionLabel(assembly_.sources.symbols[frames.front().symbol], 40);
    rows_.push_back({{count ? percentLabel(view_.share(count)) : "", heat},
                     {count ? numberLabel(count.samples) : "", Style::Dim},
                     {bar(part, 8), heat},
                     {wire::hexOf(instruction.address), Style::Dim},
                     {text, heatLevel(part) >= 3 ? Style::Bold : Style::Plain}});
  }

  void printLoops() const {
    std::vector<std::pair<Count, const CompiledLoop*>> ranked;
    for (const CompiledLoop& loop : assembly_.loops)
      if (const Count count = samplesAt(loop.locations, view_.snapshot.heat))
        ranked.emplace_back(count, &loop);
    std::ranges::stable_sort(ranked, std::greater(), [](const auto& entry) { return entry.first.weight; });
    if (context_.options.limit != 0) ranked.resize(std::min(ranked.size(), context_.options.limit));
    std::vector<std::vector<Cell>> rows;
    for (const auto& [count, loop] : ranked) {
      const SourceLocation head = locationOf(loop->head);
      rows.push_back({{percentLabel(view_.share(count))},
                      {wire::hexOf(loop->address), Style::Dim},
                      {vectorLabel(*loop)},
                      {head.label, Style::Place},
                      {head.code}});
    }
    if (rows.empty()) return;
    using Fit = Column::Fit;
    context_.terminal.heading("Its loops", "each with its inner loops, and without its calls");
    context_.terminal.table({{"self"}, {}, {"", Fit::Left}, {"", Fit::CutStart}, {"", Fit::CutEnd}}, rows);
  }

  const Context& context_;
  const ViewContext& view_;
  const Assembly& assembly_;
  const AssemblyCounts counts_;
  std::vector<std::vector<Cell>> rows_;
  /// The source line that the last row is of.
  std::string place_;
};

}  // namespace

int assembly(Context& context) {
  const ViewContext view = context.load();
  AssemblyQuery query = assemblyQueryFor(view, context.callTarget(view));
  query.limit = context.options.limit;
  std::vector<Assembly> copies = context.run(context.workspace.assemblyTask(query));
  if (query.limit != 0 && copies.size() > query.limit) copies.resize(query.limit);
  if (context.options.json) {
    printJsonObject([&](JsonText& out) {
      out["copies"].objects(copies, [&](const Assembly& copy) { writeCopy(out, copy, view.snapshot); });
      out["problems"].json(wire::of(view.problems()));
    });
    return 0;
  }
  context.printHeader(view);
  for (const Assembly& copy : copies) AssemblyPrinter(context, view, copy).print();
  context.printClosing(view);
  return 0;
}

}  // namespace heatline::cli
