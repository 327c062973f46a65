#include "server/lsp/configuration.h"

#include <cstdlib>
#include <functional>
#include <nlohmann/json.hpp>
#include <ranges>

#include "resolver/support/error.h"

namespace heatline::lsp {
namespace {

using protocol::Fields;

const std::vector<const char*> relativeNames{"profile", "function"}, comparisonNames{"weight", "share"},
    syntaxNames{"att", "intel"};

struct Setting {
  const char* name;
  /// Whether heatline/setView accepts the setting too.
  bool inView;
  std::function<void(const Fields&, Choices&)> read;
  std::function<void(const Choices& before, const Choices& after, Choices& current)> takeChange;
};

/// `place` picks the setting's member, and `value` reads it.
template <class Place, class Value>
Setting setting(const char* name, bool inView, Place place, Value value) {
  return {name, inView,
          [=](const Fields& fields, Choices& choices) { place(choices) = value(fields, choices.selection); },
          [=](const Choices& before, const Choices& after, Choices& current) {
            if (place(before) != place(after)) place(current) = place(after);
          }};
}

const std::vector<Setting>& allSettings() {
  const auto flag = [](const Fields& fields, const Selection&) { return fields.flag(); };
  const auto percent = [](const Fields& fields, const Selection&) {
    if (fields.number() < 0 || fields.number() > 100) fields.refuse("from 0 to 100");
    return fields.number();
  };
  const auto path = [](const Fields& fields, const Selection& selection) {
    return expandedPath(fields.text(), selection);
  };
  const auto paths = [](const Fields& fields, const Selection& selection) {
    std::vector<std::filesystem::path> all;
    for (const std::string& text : fields.texts())
      if (!text.empty()) all.push_back(expandedPath(text, selection));
    return all;
  };
  const auto isSecondOf = [](const std::vector<const char*>& names) {
    return [&names](const Fields& fields, const Selection&) { return fields.choice(names) == 1; };
  };
  static const std::vector<Setting> settings{
      setting(
          "profile", false, [](auto& in) -> auto& { return in.selection.profiles; },
          [=](const Fields& fields, const Selection& selection) {
            return std::vector{path(fields, selection)};
          }),
      setting(
          "baseline", false, [](auto& in) -> auto& { return in.selection.baselines; },
          [=](const Fields& fields, const Selection& selection) {
            return fields.json().is_array() ? paths(fields, selection) : std::vector{path(fields, selection)};
          }),
      setting(
          "drift", false, [](auto& in) -> auto& { return in.selection.drift; }, percent),
      setting(
          "binaries", false, [](auto& in) -> auto& { return in.selection.pathConfig.search.binaries; },
          paths),
      setting(
          "sysroot", false, [](auto& in) -> auto& { return in.selection.pathConfig.search.sysroot; }, path),
      setting(
          "debugDirs", false, [](auto& in) -> auto& { return in.selection.pathConfig.search.debugDirs; },
          paths),
      setting(
          "sourceMap", false, [](auto& in) -> auto& { return in.selection.pathConfig.sourceMap; },
          [=](const Fields& fields, const Selection& selection) {
            SourceMap map;
            for (const auto& [from, to] : fields.members()) map[from] = path(to, selection);
            return map;
          }),
      setting(
          "kallsyms", false, [](auto& in) -> auto& { return in.selection.pathConfig.search.kallsyms; }, path),
      setting(
          "debuginfod", false, [](auto& in) -> auto& { return in.selection.pathConfig.search.download; },
          flag),
      setting(
          "cache", false, [](auto& in) -> auto& { return in.selection.pathConfig.useCache; }, flag),
      setting(
          "asRecorded", false, [](auto& in) -> auto& { return in.selection.pathConfig.asRecorded; }, flag),
      setting(
          "event", true, [](auto& in) -> auto& { return in.selection.event; },
          [](const Fields& fields, const Selection&) { return fields.text(); }),
      setting(
          "moreEvents", true, [](auto& in) -> auto& { return in.selection.moreEvents; },
          [](const Fields& fields, const Selection&) { return fields.texts(); }),
      setting(
          "metric", true, [](auto& in) -> auto& { return in.viewOptions.metric; },
          [](const Fields& fields, const Selection&) {
            const auto names = shownMetrics | std::views::transform(&ShownMetric::name);
            return shownMetrics[fields.choice({names.begin(), names.end()})].metric;
          }),
      setting(
          "relativeTo", true, [](auto& in) -> auto& { return in.viewOptions.relativeToFunction; },
          isSecondOf(relativeNames)),
      setting(
          "compareBy", true, [](auto& in) -> auto& { return in.viewOptions.compareShares; },
          isSecondOf(comparisonNames)),
      setting(
          "minPercent", true, [](auto& in) -> auto& { return in.viewOptions.minPercent; }, percent),
      setting(
          "showStale", true, [](auto& in) -> auto& { return in.viewOptions.showStale; }, flag),
      setting(
          "assemblySyntax", true, [](auto& in) -> auto& { return in.viewOptions.intelSyntax; },
          isSecondOf(syntaxNames)),
      setting(
          "diagnostics", false, [](auto& in) -> auto& { return in.viewOptions.diagnostics; }, flag),
  };
  return settings;
}

SampleFilter filterIn(const Fields& fields) {
  SampleFilter filter{fields["pid"].optional(&Fields::integer), fields["tid"].optional(&Fields::integer),
                      fields["command"].optional(&Fields::text).value_or(""),
                      fields["function"].optional(&Fields::text).value_or("")};
  filter.without = fields["without"].texts();
  for (const Fields& tid : fields["withoutThreads"].elements())
    filter.withoutThreads.push_back(tid.integer());
  try {
    filter.time =
        timeRangeOf(fields["from"].optional(&Fields::number), fields["to"].optional(&Fields::number));
  } catch (const Error& error) {
    throw protocol::RpcError(protocol::ErrorCode::InvalidParams, error.what());
  }
  return filter;
}

}  // namespace

std::vector<std::string> readSettings(const Fields& settings, Choices& choices) {
  std::vector<std::string> complaints;
  for (const Setting& setting : allSettings()) {
    try {
      if (const Fields value(settings.find({setting.name}).json(), std::string("heatline.") + setting.name);
          !value.isBlank())
        setting.read(value, choices);
      else if (settings.json().contains(setting.name))
        setting.takeChange(choices, Choices(), choices);
    } catch (const protocol::RpcError& error) {
      complaints.push_back(fmt::format("The setting {}.", error.what()));
    }
  }
  return complaints;
}

void takeChanges(const Choices& before, const Choices& after, Choices& current) {
  for (const Setting& setting : allSettings()) setting.takeChange(before, after, current);
  if (before.selection.baselines != after.selection.baselines) current.selection.baselineIsPrevious = false;
}

void readView(const Fields& view, Choices& choices) {
  for (const Setting& setting : allSettings())
    if (setting.inView && !view[setting.name].isNull()) setting.read(view[setting.name], choices);
  choices.viewOptions.enabled = view["enabled"].optional(&Fields::flag).value_or(choices.viewOptions.enabled);
  choices.viewOptions.probes = view["probes"].optional(&Fields::flag).value_or(choices.viewOptions.probes);
  if (!view["filter"].isNull()) choices.selection.filter = filterIn(view["filter"]);
}

protocol::Json filterOf(const SampleFilter& filter) {
  const std::optional<TimeRange>& time = filter.time;
  protocol::Json json = protocol::Json::object();
  if (filter.pid) json["pid"] = *filter.pid;
  if (filter.tid) json["tid"] = *filter.tid;
  if (!filter.command.empty()) json["command"] = filter.command;
  if (!filter.function.empty()) json["function"] = filter.function;
  if (!filter.without.empty()) json["without"] = filter.without;
  if (!filter.withoutThreads.empty()) json["withoutThreads"] = filter.withoutThreads;
  if (time) json["from"] = static_cast<double>(time->from) / 1e9;
  if (time && time->to != UINT64_MAX) json["to"] = static_cast<double>(time->to) / 1e9;
  return json;
}

protocol::Json viewOf(const Choices& choices) {
  const ViewOptions& viewOptions = choices.viewOptions;
  return {{"enabled", viewOptions.enabled},
          {"probes", viewOptions.probes},
          {"event", choices.selection.event},
          {"moreEvents", choices.selection.moreEvents},
          {"metric", shownMetrics[static_cast<size_t>(viewOptions.metric)].name},
          {"relativeTo", relativeNames[viewOptions.relativeToFunction ? 1 : 0]},
          {"compareBy", comparisonNames[viewOptions.compareShares ? 1 : 0]},
          {"minPercent", viewOptions.minPercent},
          {"showStale", viewOptions.showStale},
          {"assemblySyntax", syntaxNames[viewOptions.intelSyntax ? 1 : 0]},
          {"filter", filterOf(choices.selection.filter)}};
}

std::filesystem::path expandedPath(const std::string& text, const Selection& selection) {
  const std::filesystem::path& root = selection.pathConfig.search.workspace.front();
  constexpr std::string_view variable = "${workspaceFolder}";
  std::filesystem::path path = root / text;
  if (text.starts_with(variable)) path = root.native() + text.substr(variable.size());
  if (const char* home = std::getenv("HOME"); home != nullptr && text.starts_with("~/"))
    path = home + text.substr(1);
  return path.lexically_normal();
}

}  // namespace heatline::lsp
