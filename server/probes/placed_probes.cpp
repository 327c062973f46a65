#include "server/probes/placed_probes.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "server/text/labels.h"

namespace heatline {

std::string siteKindsLabel(const std::vector<const ProbeSite*>& sites) {
  std::vector<std::string> parts;
  for (const auto& [kind, one, many] : {std::tuple{SiteKind::Entry, "entry", "entries"},
                                        {SiteKind::Statement, "statement", "statements"},
                                        {SiteKind::InlineCall, "inline call", "inline calls"}})
    if (const auto count = std::ranges::count(sites, kind, &ProbeSite::kind))
      parts.push_back(count == 1 ? one : fmt::format("{} {}", count, many));
  return fmt::to_string(fmt::join(parts, ", "));
}

std::string PlacedProbes::label() const {
  std::vector<const ProbeSite*> sites;
  for (const auto& [binary, probe] : builds)
    for (const ProbeSite& site : probe->sites) sites.push_back(&site);
  const ProbeLine& first = *builds.front().second;
  return fmt::format(
      "{} in {}", siteKindsLabel(sites),
      functionLabel(first.signatures.empty() ? sites.front()->function : first.signatures.front()));
}

std::vector<PlacedProbes> placeProbes(const std::vector<BinaryProbes>& probes, DocumentStore& documents,
                                      const ViewOptions& options, std::optional<uint32_t> onlyLine) {
  std::map<std::pair<std::string, uint32_t>, PlacedProbes> byLine;
  for (const BinaryProbes& binary : probes) {
    const SourceFile* file = nullptr;
    std::shared_ptr<const Placement> placement;
    for (const ProbeLine& line : binary.lines) {
      if (std::exchange(file, &binary.files[line.file]) != &binary.files[line.file])
        placement = documents.placementOf(*file, options.showStale);
      if (const auto today = placement->lineOf(line.line, line.placed);
          today && *today == onlyLine.value_or(*today))
        byLine.try_emplace({file->path, *today}, PlacedProbes{file->path, *today})
            .first->second.builds.emplace_back(&binary, &line);
    }
  }
  std::vector<PlacedProbes> placed;
  placed.reserve(byLine.size());
  for (auto& [place, entry] : byLine) placed.push_back(std::move(entry));
  return placed;
}

std::function<std::optional<uint32_t>(const SourceFile&)> compiledLineOf(TextPointer today, uint32_t line,
                                                                         bool orAbove) {
  return [today = std::move(today), line, orAbove](const SourceFile& file) -> std::optional<uint32_t> {
    if (!file.compiled) return line;
    const TextPointer now = today ? today : file.compiled->onDisk.text;
    const LineMap lines(*file.compiled->text, *now);
    if (!orAbove) return line <= now->lineCount() ? lines.before(line) : line;
    auto above = static_cast<uint32_t>(std::min<size_t>(line, now->lineCount()));
    while (above > 0 && !lines.before(above)) --above;
    return lines.before(above);
  };
}

}  // namespace heatline
