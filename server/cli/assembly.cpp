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

using protocol::Json;

std::string functionNameOf(const Assembly& assembly) {
  return !assembly.symbol.empty() || assembly.instructions.empty()
             ? readableName(assembly.symbol)
             : wire::hexOf(assembly.instructions.front().address);
}

Json copyJson(const Assembly& assembly, const Snapshot& snapshot) {
  const AssemblyCounts counts = countsOf(assembly, snapshot);
  std::vector<std::string> names(assembly.symbols.size());
  std::ranges::transform(assembly.symbols, names.begin(),
                         [](const std::string& symbol) { return readableName(symbol); });
  Json instructions = Json::array(), loops = Json::array();
  for (size_t index = 0; index < assembly.instructions.size(); ++index) {
    const Assembly::Instruction& instruction = assembly.instructions[index];
    Json& row = instructions.emplace_back(Json{{"address", wire::hexOf(instruction.address)},
                                               {"text", instruction.text},
                                               {"self", wire::of(counts.instructions[index])},
                                               {"frames", Json::array()}});
    if (instruction.jumpTarget) row["jumpTarget"] = wire::hexOf(*instruction.jumpTarget);
    if (!instruction.callee.empty()) row["callee"] = readableName(instruction.callee);
    if (counts.isLikelyCause[index]) row["likelyCause"] = true;
    for (const Assembly::Frame& frame : instruction.frames) {
      Json& named = row["frames"].emplace_back(Json{{"function", names[frame.symbol]}});
      if (frame.file)
        named.update(
            {{"file", assembly.files[*frame.file].path}, {"line", frame.line}, {"column", frame.column}});
    }
  }
  for (size_t index = 0; index < assembly.loops.size(); ++index) {
    const Assembly::Loop& loop = assembly.loops[index];
    Json& row = loops.emplace_back(Json{{"address", wire::hexOf(assembly.instructions[loop.header].address)},
                                        {"self", wire::of(counts.loops[index])}});
    if (loop.head && loop.head->file)
      row.update({{"file", assembly.files[*loop.head->file].path}, {"line", loop.head->line}});
    if (loop.vectorBits) row["vectorBits"] = *loop.vectorBits;
  }
  return {{"function", functionNameOf(assembly)},
          {"object", assembly.object},
          {"instructions", instructions},
          {"loops", loops}};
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
    const std::vector<bool> isShown = shownInstructions();
    for (size_t index = 0; index < isShown.size();) {
      const size_t first = index;
      while (index < isShown.size() && !isShown[index]) ++index;
      index > first ? addFold(index - first) : addInstruction(index++);
    }
    using Fit = Column::Fit;
    context_.terminal.table({{"self"}, {"samples"}, {"", Fit::Left}, {}, {"", Fit::Whole}}, rows_);
    if (std::ranges::count(counts_.isLikelyCause, true) > 0)
      context_.terminal.line(
          {{"  ◂ A timer's sample lands on the instruction after a slow one.", Style::Dim}});
    printLoops();
  }

private:
  std::vector<bool> shownInstructions() const {
    constexpr size_t usualContext = 8;
    const size_t size = assembly_.instructions.size(),
                 reach = context_.options.context.value_or(usualContext);
    // A function that only calls others has no samples to show the surroundings of.
    std::vector<bool> isShown(size, context_.options.all || !counts_.all);
    for (size_t index = 0; index < size; ++index)
      for (size_t near = index - std::min(index, reach);
           counts_.instructions[index] && near < std::min(size, index + reach + 1); ++near)
        isShown[near] = true;
    return isShown;
  }

  void addFold(size_t count) {
    rows_.push_back({{}, {}, {}, {"⋮", Style::Dim}, {fmt::format("{} without samples", count), Style::Dim}});
    place_.clear();
  }

  void addPlace(const std::vector<Assembly::Frame>& frames) {
    if (frames.empty() || !frames.front().file) return;
    // Library code that was inlined belongs to the user's line that calls it.
    const auto own = std::ranges::find_if(
        frames, [&](const Assembly::Frame& frame) { return frame.file && assembly_.files[*frame.file].own; });
    const SourceLocation place = locationOf(view_, assembly_, own != frames.end() ? *own : frames.front());
    if (std::exchange(place_, place.label) != place.label)
      rows_.push_back({{}, {}, {}, {}, {place.label + "  " + cutEnd(place.code, 70), Style::Place}});
  }

  void addInstruction(size_t index) {
    const Assembly::Instruction& instruction = assembly_.instructions[index];
    addPlace(instruction.frames);
    const Count& count = counts_.instructions[index];
    const double part = shareOf(count, counts_.all);
    const Style heat = heatStyle(heatLevel(part));
    std::string text = "  " + printable(instruction.text);
    if (!instruction.callee.empty()) text += "  <" + functionLabel(instruction.callee) + ">";
    if (instruction.jumpTarget) text += *instruction.jumpTarget <= instruction.address ? "  ↑" : "  ↓";
    if (const auto& frames = instruction.frames; frames.size() > 1)
      text += std::string(40 - std::min<size_t>(widthOf(text), 38), ' ') + "# " +
              functionLabel(assembly_.symbols[frames.front().symbol], 40);
    if (counts_.isLikelyCause[index]) text += "  ◂ likely cause";
    rows_.push_back({{count ? percentLabel(view_.share(count)) : "", heat},
                     {count ? numberLabel(count.samples) : "", Style::Dim},
                     {bar(part, 8), heat},
                     {wire::hexOf(instruction.address), Style::Dim},
                     {text, heatLevel(part) >= 3 ? Style::Bold : Style::Plain}});
  }

  void printLoops() const {
    std::vector<size_t> ranked;
    for (size_t index = 0; index < assembly_.loops.size(); ++index)
      if (counts_.loops[index]) ranked.push_back(index);
    std::ranges::stable_sort(ranked, std::greater(),
                             [&](size_t index) { return counts_.loops[index].weight; });
    if (context_.options.limit != 0) ranked.resize(std::min(ranked.size(), context_.options.limit));
    std::vector<std::vector<Cell>> rows;
    for (const size_t index : ranked) {
      const Assembly::Loop& loop = assembly_.loops[index];
      const SourceLocation head = loop.head ? locationOf(view_, assembly_, *loop.head) : SourceLocation();
      rows.push_back({{percentLabel(view_.share(counts_.loops[index]))},
                      {wire::hexOf(assembly_.instructions[loop.header].address), Style::Dim},
                      {vectorLabel(loop)},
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
  query.syntax = context.options.syntax == "intel" ? AssemblySyntax::Intel : AssemblySyntax::Att;
  const std::vector<Assembly> copies = context.run(context.workspace.assemblyTask(query));
  if (context.options.json) {
    Json json{{"copies", Json::array()}, {"problems", wire::of(view.problems())}};
    for (const Assembly& copy : copies) json["copies"].push_back(copyJson(copy, view.snapshot));
    printJson(json);
    return 0;
  }
  context.printHeader(view);
  for (const Assembly& copy : copies) AssemblyPrinter(context, view, copy).print();
  context.printClosing(view);
  return 0;
}

}  // namespace heatline::cli
