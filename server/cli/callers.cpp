#include <nlohmann/json.hpp>

#include "resolver/names/demangle.h"
#include "server/cli/context.h"
#include "server/text/labels.h"
#include "server/text/plain_text.h"
#include "server/views/call_target.h"
#include "server/views/waits.h"
#include "server/wire/wire.h"

namespace heatline::cli {
namespace {

using protocol::Json;

Json callJson(const Item& item) {
  Json json{{"name", readableName(item.symbol)}, {"count", wire::of(item.count)}, {"inlined", item.inlined}};
  if (item.recursive) json["recursive"] = true;
  if (item.location.line) json.update({{"file", item.location.path}, {"line", *item.location.line}});
  if (item.restored) json["restored"] = wire::of(item.restored);
  if (!item.via.empty()) json["via"] = item.via;
  for (const Item& line : item.lines)
    if (line.location.line)
      json["lines"].push_back(
          {{"file", line.location.path}, {"line", *line.location.line}, {"count", wire::of(line.count)}});
  return json;
}

Json callsJson(const std::vector<Item>& items) {
  Json rows = Json::array();
  for (const Item& item : items) rows.push_back(callJson(item));
  return rows;
}

std::string markOf(const Item& item) {
  if (!item.via.empty()) return "via " + cutEnd(item.via, 30);
  if (item.recursive) return "recursion";
  if (item.isMostlyRestored()) return "restored";
  return item.inlined ? "inlined call" : "";
}

std::vector<Cell> callCells(const Item& item, size_t depth) {
  return {{item.figure},
          {bar(item.share), Style::Heat3},
          {numberLabel(item.count.samples)},
          {std::string(2 * depth, ' ') + item.text},
          {markOf(item), Style::Dim},
          {item.isSpread() ? "" : item.location.label, Style::Place}};
}

std::vector<std::vector<Cell>> flatRows(const std::vector<Item>& items) {
  std::vector<std::vector<Cell>> rows;
  rows.reserve(items.size());
  for (const Item& item : items) rows.push_back(callCells(item, 0));
  return rows;
}

/// The tree of a target's callers or callees.
class CallTree {
public:
  CallTree(const Context& context, const ViewContext& view, const CallTarget& target, Direction direction)
      : options_(context.options), view_(view), target_(target), direction_(direction) {}

  Json json(const std::vector<std::string>& path = {}) const {
    Json rows = Json::array();
    for (const Item& item : itemsAt(path)) {
      Json& row = rows.emplace_back(callJson(item));
      if (path.size() + 1 < options_.depth)
        row[direction_ == Direction::Callers ? "callers" : "callees"] = json(longer(path, item));
    }
    return rows;
  }

  void addRows(std::vector<std::vector<Cell>>& rows, const std::vector<std::string>& path = {}) const {
    for (const Item& item : itemsAt(path)) {
      rows.push_back(callCells(item, path.size()));
      for (Item line : item.isSpread() ? item.lines : std::vector<Item>()) {
        line.text = "· " + line.text;
        rows.push_back(callCells(line, path.size() + 1));
      }
      if (path.size() + 1 < options_.depth) addRows(rows, longer(path, item));
    }
  }

private:
  std::vector<Item> itemsAt(const std::vector<std::string>& path) const {
    return callItems(view_, target_, {direction_, path, options_.ownCode}, options_.limit);
  }

  static std::vector<std::string> longer(std::vector<std::string> path, const Item& item) {
    path.push_back(item.function);
    return path;
  }

  const Options& options_;
  const ViewContext& view_;
  const CallTarget& target_;
  Direction direction_;
};

}  // namespace

int callers(Context& context) {
  const ViewContext view = context.load({.waits = true});
  const CallTarget target = context.callTarget(view);
  const CallTree up(context, view, target, Direction::Callers),
      down(context, view, target, Direction::Callees);
  const std::vector<Item> path = hottestPath(view, target);
  const std::vector<Item> wakers = wakerItems(view, target, context.options.limit);
  if (context.options.json) {
    Json json{{"subject", target.title},
              {"callers", up.json()},
              {"callees", down.json()},
              {"hottestPath", callsJson(path)}};
    if (view.snapshot.waits() != nullptr) json["wakers"] = callsJson(wakers);
    printJson(json);
    return 0;
  }

  using Fit = Column::Fit;
  const char* const none = view.snapshot.event().stacks == StackKind::None
                               ? "unknown without stacks; `heatline record` takes them"
                               : "none";
  const auto print = [&](const std::string& title, const std::vector<std::vector<Cell>>& rows) {
    context.terminal.heading(title + target.title, rows.empty() ? none : "");
    if (!rows.empty())
      context.terminal.table(
          {{"share"}, {"", Fit::Left}, {"samples"}, {"", Fit::CutEnd}, {"", Fit::Left}, {"", Fit::CutStart}},
          rows);
  };
  context.printHeader(view);
  std::vector<std::vector<Cell>> callerRows, calleeRows;
  up.addRows(callerRows);
  down.addRows(calleeRows);
  if (const std::string kinds = waitKindsLabel(view, target); !kinds.empty())
    context.terminal.heading("Waits of " + target.title, kinds);
  if (!wakers.empty()) print("Wakers of ", flatRows(wakers));
  print("Callers of ", callerRows);
  print("Callees of ", calleeRows);
  if (path.size() > 1 || (!path.empty() && path.front().recursive))
    print("The hottest path from ", flatRows(path));
  context.printClosing(view);
  return 0;
}

}  // namespace heatline::cli
