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

/// A program that is named like a function does not make that name a file's.
bool namesSourceFile(const std::filesystem::path& text) {
  const std::string ending = text.extension();
  return std::ranges::count(std::array{".c", ".cc", ".cpp", ".cxx", ".C", ".h", ".hh", ".hpp", ".hxx", ".inl",
                                       ".tcc", ".rs", ".go", ".f", ".f90", ".F90", ".S", ".s", ".zig"},
                            ending) > 0 ||
         (identityOf(text) && (!ending.empty() || text.has_parent_path()));
}

ProbeQuery queryFor(const std::string& target) {
  const auto [name, line] = splitLineNumber(target);
  if (line) return {.file = name, .line = [number = line](const SourceFile&) { return number; }};
  return namesSourceFile(name) ? ProbeQuery{.file = name} : ProbeQuery{.function = name};
}

void printProbesJson(const std::vector<BinaryProbes>& found, SourceHistory& history) {
  std::map<std::pair<std::string, uint32_t>, ProbeBuilds> rows;
  std::vector<Problem> problems;
  for (const BinaryProbes& binary : found) {
    problems.insert(problems.end(), binary.problems.begin(), binary.problems.end());
    std::set<size_t> files;
    for (const ProbeLine& line : binary.lines) {
      const SourceFile& file = binary.files[line.file];
      rows[{file.path, line.line}].emplace_back(&binary, &line);
      if (!files.insert(line.file).second) continue;
      if (const std::string reason = history.compiledTextOf(file).staleReason; !reason.empty())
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
      wire::writeProbes(out, row.second, true);
    });
    out["problems"].json(wire::of(problems));
  });
}

/// Prints the lines of one binary, a definition at a time.
class ProbeListing {
public:
  ProbeListing(Context& context, const BinaryProbes& binary, const Snapshot* snapshot, bool isOneLine)
      : context_(context),
        binary_(binary),
        snapshot_(snapshot),
        withVariables_(isOneLine || context.options.variables),
        withCommands_(isOneLine || context.options.commands) {}

  void print() {
    context_.terminal.line({{pathLabel(binary_.path, context_.roots()), Style::Bold}});
    const std::span<const ProbeLine> lines = binary_.lines;
    for (size_t first = 0, end = 0; first < lines.size(); first = end) {
      // A lambda's lines interrupt those of the function around it.
      const auto resumes = [&](const ProbeLine& line) {
        return line.file == lines[first].file && line.definitionLine == lines[first].definitionLine;
      };
      end = lines.rend() - std::find_if(lines.rbegin(), lines.rend(), resumes);
      printDefinition(lines.subspan(first, end - first));
    }
    context_.terminal.problems(binary_.problems);
  }

private:
  void printDefinition(std::span<const ProbeLine> lines) {
    constexpr size_t signatureLimit = 4;
    const SourceFile& file = binary_.files[lines.front().file];
    const Placement& placement = context_.sources.placementOf(file, context_.look.showStale);
    const TextPointer text = placement.withheld ? nullptr : placement.compiled;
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
         {placement.compiled ? "  " + printable(placement.staleReason) : "  is not on this machine",
          Style::Warning}});

    std::vector<std::vector<Cell>> rows;
    for (uint32_t next = lines.front().line; const ProbeLine& line : lines) {
      for (; text && next < line.line; ++next)
        rows.push_back(
            {{}, {}, {std::to_string(next), Style::Dim}, {}, {listedLine(text->line(next)), Style::Dim}});
      next = line.line + 1;
      std::vector<const ProbeSite*> sites;
      sites.reserve(line.sites.size());
      for (const ProbeSite& site : line.sites) sites.push_back(&site);
      rows.push_back({{samplesOn(file, line.line)},
                      {siteKindsLabel(sites), Style::Dim},
                      {std::to_string(line.line)},
                      {"●", Style::Good},
                      {text ? listedLine(text->line(line.line)) : ""}});
    }
    context_.terminal.table({{}, {}, {}, {}, {"", Column::Fit::Whole}}, rows);
    for (const ProbeLine& line : lines)
      if (withVariables_ || withCommands_) printSites(line);
  }

  /// The profile's lines are these only if it is of the same build.
  std::string samplesOn(const SourceFile& file, uint32_t line) const {
    const FileRows* rows = snapshot_ != nullptr ? snapshot_->file(file.path) : nullptr;
    const LineRow* row = rows != nullptr ? Snapshot::row(*rows, line) : nullptr;
    if (row == nullptr) return "";
    const CompiledText recorded = context_.history.compiledTextOf(*rows->source),
                       probed = context_.history.compiledTextOf(file);
    if (recorded.text != probed.text ||
        (!recorded.staleReason.empty() && rows->source->builds != file.builds))
      return "";
    return fmt::format("{} · {}", percentLabel(shareOf(row->sums.total, snapshot_->heat.all)),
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
        terminal.line({{"      " + cutEnd(printable(variable.type), 100) + " ", Style::Dim},
                       {printable(variable.name)}});
    }
    if (!withCommands_) return;
    for (std::set<std::string> printed; const ProbeCommand& command : probeCommands(binary_, line))
      if (printed.insert(command.text).second) terminal.line({{"    " + command.text, Style::Good}});
  }

  Context& context_;
  const BinaryProbes& binary_;
  const Snapshot* snapshot_;
  bool withVariables_, withCommands_;
};

}  // namespace

int probes(Context& context) {
  const Snapshot* snapshot = context.loadIfAny();
  ProbeQuery query = queryFor(context.options.target);
  const bool isOneLine = static_cast<bool>(query.line);
  query.withVariables = context.options.json || context.options.variables || isOneLine;
  const std::vector<BinaryProbes> found = context.resolver.probes(
      query, snapshot != nullptr ? &snapshot->recording() : nullptr, context.environment());
  context.progress.erase();
  if (context.options.json) {
    printProbesJson(found, context.history);
    return 0;
  }
  for (const BinaryProbes& binary : found) {
    if (&binary != &found.front()) context.terminal.line();
    ProbeListing(context, binary, snapshot, isOneLine).print();
  }
  return 0;
}

}  // namespace heatline::cli
