#include "server/page/page.h"

#include <fmt/core.h>

#include <fstream>

#include "server/page/template.h"
#include "server/text/labels.h"
#include "server/text/plain_text.h"
#include "server/views/annotations.h"
#include "server/views/call_target.h"
#include "server/views/changes.h"
#include "server/views/summary.h"
#include "server/wire/flame.h"

namespace heatline::page {
namespace {

using Json = nlohmann::json;

/// With these, a page stays under 5 MB.
constexpr size_t mostRows = 200, mostCallers = 8, mostExcerpts = 500, mostExcerptBytes = 1'500'000,
                 longestLine = 300;

/// A function of the workspace, or a few lines where its extent is not known.
struct Excerpt {
  const FileStats* file = nullptr;
  uint32_t first = 0, last = 0;
  std::string name, label;
  int64_t weight = 0;
  std::map<uint32_t, std::pair<std::string, int>> annotations;
  FunctionId function = noId<FunctionId>;
};

void addExcerpts(const ViewContext& view, const FileStats& file, std::vector<Excerpt>& excerpts) {
  const TextPointer text = view.placementOf(*file.source).today;
  if (!text || !view.mayShareTextOf(file.source->path)) return;
  const auto& functions = text->outline().functions();
  const size_t start = excerpts.size();
  const Annotations annotations = annotate(view, file.source->path);
  const auto excerptAt = [&](uint32_t line) -> Excerpt& {
    const auto after = std::ranges::upper_bound(functions, line, {}, &Outline::Function::head);
    const bool isInFunction = after != functions.begin() && line <= after[-1].last;
    if (excerpts.size() > start && line <= excerpts.back().last + (isInFunction ? 0 : 1)) {
      excerpts.back().last = std::max(excerpts.back().last, line);
      return excerpts.back();
    }
    return excerpts.emplace_back(
        isInFunction ? Excerpt{&file, after[-1].head, after[-1].last, printable(after[-1].name)}
                     : Excerpt{&file, line, line});
  };
  std::map<uint32_t, std::pair<const LineAnnotation*, const FunctionAnnotation*>> byLine;
  for (const LineAnnotation& line : annotations.lines) byLine[line.line].first = &line;
  for (const FunctionAnnotation& function : annotations.functions) byLine[function.line].second = &function;
  for (const auto& [number, annotated] : byLine) {
    const auto [line, function] = annotated;
    Excerpt& excerpt = excerptAt(number);
    if (function != nullptr && excerpt.label.empty())
      std::tie(excerpt.name, excerpt.label) = std::tie(function->name, function->label);
    if (line == nullptr) continue;
    excerpt.annotations[number] = {line->label, line->heat};
    excerpt.weight = std::max(excerpt.weight, line->row->sums.total.weight);
    if (excerpt.function == noId<FunctionId>) excerpt.function = line->row->function;
  }
}

/// The name of the busiest process, or else of the profile, and the day of the recording.
std::string titleOf(const Snapshot& snapshot) {
  std::string name = snapshot.symbolized().paths.front().filename();
  const std::vector<FilterChoice> choices = filterChoices(snapshot);
  const auto busiest =
      std::ranges::find_if(choices, [](const FilterChoice& choice) { return choice.filter.pid.has_value(); });
  const int32_t pid = busiest != choices.end() ? busiest->filter.pid.value_or(0) : 0;
  for (const Thread& thread : snapshot.symbolized().profile.threads)
    if (thread.tid == pid && !thread.command.empty()) name = thread.command;
  if (!snapshot.run->identities.front()) return printable(name);
  const std::chrono::year_month_day day(floor<std::chrono::days>(snapshot.run->endTime()));
  return fmt::format("{}, {}-{:02}-{:02}", printable(name), static_cast<int>(day.year()),
                     static_cast<unsigned>(day.month()), static_cast<unsigned>(day.day()));
}

class PageWriter {
public:
  PageWriter(const ViewContext& view, bool withSource) : view_(view), withSource_(withSource) {
    chooseExcerpts();
  }

  Json write() && {
    Json data{{"title", titleOf(view_.snapshot)},
              {"summary", joinedSummary(summaryOf(view_.snapshot, view_.comparison))},
              {"problems", Json::array()},
              {"files", Json::array()},
              {"flames", Json::array()}};
    const auto addList = [&](const char* tab, const char* title, const std::vector<Item>& items) {
      data["lists"].push_back({{"tab", tab}, {"title", title}, {"rows", rowsOf(items)}});
    };
    addList("Lines",
            view_.snapshot.heat.own ? "Your lines, each with the library code that it calls"
                                    : "The hottest lines",
            hotLines(view_, false, mostRows));
    addList("Functions", "The hottest functions", hotFunctions(view_, true, mostRows));
    if (view_.comparison != nullptr) {
      const Changes found = changes(view_, mostRows / 4);
      addList("Changes", "Losses", found.losses);
      addList("Changes", "Gains", found.gains);
      addList("Changes", "Losses by function", found.functionLosses);
      addList("Changes", "Gains by function", found.functionGains);
    }
    for (const Problem& problem : view_.problems())
      if (problem.severity != Severity::Note)
        data["problems"].push_back(withoutRoots(printable(problem.cause)));
    for (const auto& [path, file] : files_) {
      Json& json = data["files"].emplace_back(Json{{"label", pathLabel(path, view_.snapshot.roots())}});
      for (const Excerpt& excerpt : file.excerpts) json["excerpts"].push_back(excerptJson(excerpt));
    }
    data["contents"] = fmt::format(
        "Of the sources, this page holds {} below, and nothing else.{}",
        withSource_ ? "the text of the sampled functions" : "the names and line numbers",
        leftOut_ == 0 ? "" : fmt::format(" {} cooler functions are left out, to keep it small.", leftOut_));
    for (const Direction direction : {Direction::Callees, Direction::Callers})
      if (view_.snapshot.symbolized().profile.calls.empty())
        data["flames"].push_back(packed(wire::flameJson(
            view_, wire::flameNodesOf(view_.snapshot, view_.comparison, direction),
            [&](Json& frame, const SourceLocation& location) { addPlace(frame, location); })));
    data["identities"] = std::move(identities_);
    return data;
  }

private:
  struct File {
    size_t index = 0;
    std::vector<Excerpt> excerpts;
  };

  /// The page's reader need not learn where the workspace is.
  std::string withoutRoots(std::string text) const {
    for (const std::filesystem::path& root : view_.snapshot.roots())
      if (const std::string prefix = (root / "").native(); root.has_relative_path())
        for (size_t at = 0; (at = text.find(prefix, at)) != text.npos;) text.erase(at, prefix.size());
    return text;
  }

  void chooseExcerpts() {
    std::vector<Excerpt> all;
    for (const auto& [path, file] : view_.files()) addExcerpts(view_, file, all);
    std::ranges::stable_sort(all, std::greater(), &Excerpt::weight);
    size_t bytes = 0, count = 0;
    for (Excerpt& excerpt : all) {
      size_t size = 0;
      for (uint32_t line = excerpt.first; line <= excerpt.last; ++line)
        size += std::min(codeOf(excerpt, line).size(), longestLine) + 12;
      if (bytes + size > mostExcerptBytes || count == mostExcerpts) continue;
      bytes += size;
      ++count;
      files_[excerpt.file->source->path].excerpts.push_back(std::move(excerpt));
    }
    leftOut_ = all.size() - count;
    for (size_t index = 0; auto& [path, file] : files_) {
      file.index = index++;
      std::ranges::sort(file.excerpts, {}, &Excerpt::first);
    }
  }

  std::string_view codeOf(const Excerpt& excerpt, uint32_t line) const {
    return withSource_ ? view_.placementOf(*excerpt.file->source).today->line(line) : "";
  }

  /// Returns whether the page has the location.
  bool addPlace(Json& json, const SourceLocation& location) const {
    const auto file = location.line ? files_.find(location.path) : files_.end();
    const auto holds = [&](const Excerpt& excerpt) {
      return excerpt.first <= location.line && location.line <= excerpt.last;
    };
    if (file == files_.end() || std::ranges::none_of(file->second.excerpts, holds)) return false;
    json["place"] = {file->second.index, location.line.value_or(0)};
    return true;
  }

  Json rowsOf(const std::vector<Item>& items) const {
    Json rows = Json::array();
    for (const Item& item : items) {
      const bool hasSamples =
          view_.snapshot.event().hasSampleCounts && item.count.samples > 0 && item.figure.ends_with('%');
      const std::string amount = view_.snapshot.event().isShownByWeight() ? view_.weightLabel(item.count)
                                                                          : numberLabel(item.count.samples);
      Json& row = rows.emplace_back(Json{{"figure", item.figure + (hasSamples ? " · " + amount : "")},
                                         {"share", item.share},
                                         {"label", item.location.label}});
      const bool mayShowCode = addPlace(row, item.location) && withSource_;
      row["text"] = item.text != item.location.code || mayShowCode ? item.text : functionLabel(item.symbol);
    }
    return rows;
  }

  Json excerptJson(const Excerpt& excerpt) const {
    Json lines = Json::array();
    for (uint32_t number = excerpt.first; number <= excerpt.last; ++number) {
      const auto annotated = excerpt.annotations.find(number);
      if (!withSource_ && annotated == excerpt.annotations.end() && number != excerpt.first) continue;
      Json& line =
          lines.emplace_back(Json::array({number, cutEnd(listedLine(codeOf(excerpt, number)), longestLine)}));
      if (annotated != excerpt.annotations.end())
        line.insert(line.end(), {annotated->second.first, annotated->second.second});
    }
    const CallTarget target{.functions = {excerpt.function}};
    const auto callers = excerpt.function != noId<FunctionId>
                             ? callItems(view_, target, {Direction::Callers}, mostCallers)
                             : std::vector<Item>();
    return {{"name", excerpt.name},
            {"label", excerpt.label},
            {"lines", std::move(lines)},
            {"callers", rowsOf(callers)}};
  }

  /// A frame as an array, with what many frames repeat in `identities_`.
  Json packed(const Json& frame) {
    const std::string name = frame["name"];
    const size_t function =
        functions_.try_emplace(frame.value("function", ""), functions_.size()).first->second;
    Json identity{{"name", name}, {"function", std::to_string(function)}};
    if (frame.contains("place")) identity["place"] = frame["place"];
    const auto [known, isNew] = identityNumbers_.try_emplace(identity.dump(), identities_.size());
    const size_t number = known->second;
    if (isNew) identities_.push_back(std::move(identity));
    Json children = Json::array();
    for (const Json& child : frame["children"]) children.push_back(packed(child));
    return Json::array({number, frame["value"], frame["title"].get<std::string>().substr(name.size()),
                        frame.contains("inlined"), frame.value("change", Json()), std::move(children)});
  }

  const ViewContext& view_;
  bool withSource_;
  std::map<std::string, File> files_;
  size_t leftOut_ = 0;
  Json identities_ = Json::array();
  std::map<std::string, size_t> identityNumbers_, functions_;
};

}  // namespace

std::string pageOf(const ViewContext& view, bool withSource) {
  ViewOptions options = view.options;
  options.enabled = true;
  // The values that probes fetched may be secrets.
  const ViewContext withoutRuns{view.snapshot, view.comparison, view.documents, options};
  std::string page(opening);
  // Nothing in the data may end its script element.
  for (const char letter :
       PageWriter(withoutRuns, withSource).write().dump(-1, ' ', false, Json::error_handler_t::replace))
    letter == '<' ? page.append("\\u003c") : page.append(1, letter);
  return page.append(closing);
}

bool isPage(const std::filesystem::path& path) {
  std::string head(opening.find("<meta http-equiv"), '\0');
  return identityOf(path) && std::ifstream(path).read(head.data(), std::ssize(head)) &&
         opening.starts_with(head);
}

}  // namespace heatline::page
