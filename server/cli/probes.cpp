#include <fmt/format.h>

#include <set>

#include <nlohmann/json.hpp>

#include "server/cli/context.h"
#include "server/probes/placed_probes.h"
#include "server/probes/probe_commands.h"
#include "server/text/labels.h"
#include "server/text/plain_text.h"
#include "server/wire/wire.h"

namespace heatline::cli {
namespace {

/// Whether the target is a source file. A program on disk that is named like a function is not one.
bool namesSourceFile(const std::filesystem::path& text) {
  const std::string ending = text.extension();
  return std::ranges::count(std::array{".c", ".cc", ".cpp", ".cxx", ".C", ".h", ".hh", ".hpp", ".hxx", ".inl",
                                       ".tcc", ".rs", ".go", ".f", ".f90", ".F90", ".S", ".s", ".zig"},
                            ending) > 0 ||
         (identityOf(text) && (!ending.empty() || text.has_parent_path()));
}

/// Empty if the file on disk is the text that was compiled.
std::string changeOf(const SourceFile& file) {
  if (!file.compiled) return "";
  if (!file.compiled->staleReason.empty() || file.compiled->text == file.compiled->onDisk.text)
    return file.compiled->staleReason;
  return fmt::format("{} was changed after the binary was built.",
                     std::filesystem::path(file.path).filename().string());
}

void printProbesJson(const std::vector<BinaryProbes>& found, bool withValues) {
  std::map<std::pair<std::string, uint32_t>, ProbeBuilds> rows;
  std::vector<Problem> problems;
  for (const BinaryProbes& binary : found) {
    problems.insert(problems.end(), binary.problems.begin(), binary.problems.end());
    std::set<size_t> files;
    for (const ProbeLine& line : binary.lines) {
      const SourceFile& file = binary.files[line.file];
      rows[{file.path, line.line}].emplace_back(&binary, &line);
      if (!files.insert(line.file).second) continue;
      if (const std::string reason = changeOf(file); !reason.empty())
        problems.push_back({Reason::SourceChanged,
                            fmt::format("{} The lines of {} are those of the old text.", reason, binary.path),
                            "Build it again."});
    }
  }
  printJsonObject([&](protocol::JsonText& out) {
    out["lines"].objects(rows, [&](const auto& row) {
      out["file"].string(row.first.first);
      out["line"].number(row.first.second);
      out["functions"].json(row.second.back().second->signatures);
      wire::writeProbes(out, row.second, true, withValues);
    });
    out["problems"].json(wire::of(problems));
  });
}

/// Prints the lines of one binary, a definition at a time.
class ProbeListing {
public:
  ProbeListing(Context& context, const BinaryProbes& binary, const ViewContext* view, bool isOneLine)
      : context_(context),
        binary_(binary),
        view_(view),
        withCommands_(isOneLine || context.options.commands || context.options.values) {}

  void print() {
    context_.terminal.line({{pathLabel(binary_.path, context_.roots()), Style::Bold}});
    const std::span<const ProbeLine> lines = binary_.lines;
    // A lambda's lines interrupt those of the function around it.
    std::map<std::pair<size_t, uint32_t>, size_t> ends;
    for (size_t index = 0; index < lines.size(); ++index)
      ends[{lines[index].file, lines[index].definitionLine}] = index + 1;
    for (size_t first = 0, end = 0; first < lines.size(); first = end) {
      end = ends[{lines[first].file, lines[first].definitionLine}];
      printDefinition(lines.subspan(first, end - first));
    }
    context_.terminal.problems("Problems", binary_.problems);
  }

private:
  void printDefinition(std::span<const ProbeLine> lines) {
    constexpr size_t signatureLimit = 4;
    const SourceFile& file = binary_.files[lines.front().file];
    const auto placement =
        context_.workspace.documents.placementOf(file, context_.workspace.viewOptions.showStale);
    const std::vector<std::string>& signatures = lines.front().signatures;
    context_.terminal.line();
    for (const std::string& signature :
         std::span(signatures).first(std::min(signatures.size(), signatureLimit)))
      context_.terminal.line({{cutEnd(printable(signature), 200), Style::Bold}});
    if (signatures.size() > signatureLimit)
      context_.terminal.line(
          {{fmt::format("and {} more instances", signatures.size() - signatureLimit), Style::Dim}});
    context_.terminal.line(
        {{pathLabel(file.path, context_.roots()), Style::Place},
         {file.compiled ? "  " + printable(changeOf(file)) : "  is not on this machine", Style::Warning}});

    std::vector<std::vector<Cell>> rows;
    for (uint32_t next = lines.front().line; const ProbeLine& line : lines) {
      const uint32_t place = file.compiled ? placement->placeOf(line.line, line.placed) : 0;
      const auto textOf = [&](uint32_t number) {
        return place != 0 ? listedLine(file.compiled->text->line(number + place - line.line)) : "";
      };
      for (; place != 0 && next < line.line; ++next)
        rows.push_back({{}, {}, {std::to_string(next), Style::Dim}, {}, {textOf(next), Style::Dim}});
      next = line.line + 1;
      std::vector<const ProbeSite*> sites;
      sites.reserve(line.sites.size());
      for (const ProbeSite& site : line.sites) sites.push_back(&site);
      rows.push_back({{samplesOn(file, line, *placement)},
                      {siteKindsLabel(sites), Style::Dim},
                      {std::to_string(line.line)},
                      {"●", Style::Good},
                      {textOf(line.line)}});
    }
    context_.terminal.table({{}, {}, {}, {}, {"", Column::Fit::Whole}}, rows);
    for (const ProbeLine& line : lines)
      if (withCommands_ || context_.options.variables) printSites(line);
  }

  /// The profile may be of another build, so its lines are matched to the probes' through today's text.
  std::string samplesOn(const SourceFile& file, const ProbeLine& line, const Placement& placement) const {
    const FileStats* rows = view_ != nullptr ? view_->file(file.path) : nullptr;
    if (rows == nullptr) return "";
    const LineStats* row = view_->rowAt(*rows, placement.lineOf(line.line, line.placed).value_or(0));
    if (row == nullptr && areOneBuild(file, *rows->source))
      if (const auto same = std::ranges::find(rows->lines, line.line,
                                              [](const LineStats& other) { return other.line.number; });
          same != rows->lines.end())
        row = &*same;
    if (row == nullptr) return "";
    return fmt::format("{} · {}", percentLabel(view_->share(row->sums.total)),
                       numberLabel(row->sums.total.samples));
  }

  void printSites(const ProbeLine& line) const {
    const Terminal& terminal = context_.terminal;
    terminal.heading(fmt::format("  Line {}", line.line));
    for (const ProbeSite& site : line.sites) {
      std::vector<std::string> shared;
      shared.reserve(site.sharedWith.size());
      for (const auto& [path, number] : site.sharedWith)
        shared.push_back(
            fmt::format("{}:{}", printable(std::filesystem::path(path).filename().native()), number));
      terminal.line({{fmt::format("    {:#x}", raw(site.address))},
                     {fmt::format("  offset {:#x}, {} in {}{}{}", raw(site.offset), nameOf(site.kind),
                                  functionLabel(site.function), shared.empty() ? "" : ", shared with ",
                                  fmt::join(shared, ", ")),
                      Style::Dim}});
      for (const Variable& variable : site.variables)
        terminal.line(
            {{"      " + cutEnd(printable(variable.type), 100) + " ", Style::Dim},
             {printable(variable.name)},
             {"  " + (variable.fetches.empty() ? variable.whyNot : expressionsOf(variable)), Style::Dim}});
    }
    if (!withCommands_) return;
    for (std::set<std::string> printed;
         const ProbeCommand& command : probeCommands(binary_, line, context_.options.values))
      if (printed.insert(command.text).second) terminal.line({{"    " + command.text, Style::Good}});
  }

  Context& context_;
  const BinaryProbes& binary_;
  const ViewContext* view_;
  bool withCommands_;
};

}  // namespace

ProbeQuery probeQueryFor(const std::string& target) {
  const auto [name, line] = splitLineNumber(target);
  if (line) return {.file = name, .line = compiledLineOf(nullptr, *line, false)};
  return namesSourceFile(name) ? ProbeQuery{.file = name} : ProbeQuery{.function = name};
}

int probes(Context& context) {
  const std::optional<ViewContext> view = context.loadIfAny();
  ProbeQuery query = probeQueryFor(context.options.target);
  const bool isOneLine = static_cast<bool>(query.line);
  query.withVariables =
      context.options.json || context.options.variables || context.options.values || isOneLine;
  const std::vector<BinaryProbes> found = context.run(context.workspace.probeTask(query));
  if (context.options.json) {
    printProbesJson(found, context.options.values);
    return 0;
  }
  for (const BinaryProbes& binary : found) {
    if (&binary != &found.front()) context.terminal.line();
    ProbeListing(context, binary, view ? &*view : nullptr, isOneLine).print();
  }
  return 0;
}

}  // namespace heatline::cli
