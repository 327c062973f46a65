#include <nlohmann/json.hpp>

#include "server/lsp/features.h"
#include "server/text/labels.h"
#include "server/views/assembly_document.h"

namespace heatline::lsp {
namespace {

using Copies = std::shared_ptr<const std::vector<Assembly>>;

/// What the worker needs of the loop's state to write a document, by the index of the assembly's files.
struct SourcesToday {
  std::vector<std::shared_ptr<const Placement>> placements;
  std::vector<std::string> uris;
  /// The line counts from 1.
  std::string askedUri;
  uint32_t askedLine = 0;
};

/// The hottest row of the line that was asked for, or else of all.
size_t firstRowToShow(const AssemblyDocument& document, const SourcesToday& today) {
  const auto isAsked = [&](uint32_t place) {
    return today.uris[document.places[place].file] == today.askedUri &&
           document.places[place].line == today.askedLine;
  };
  const auto rankOf = [&](const AssemblyDocument::Row& row) {
    return std::ranges::any_of(row.places, isAsked) ? row.heat : -1;
  };
  const auto best = std::ranges::max_element(document.rows, {}, rankOf);
  return best == document.rows.end() || rankOf(*best) <= rankOf(document.rows[document.hottest])
             ? document.hottest
             : best - document.rows.begin();
}

JsonText assemblyJson(const std::vector<Assembly>& copies, const Snapshot& snapshot,
                      const SourcesToday& today) {
  const AssemblyDocument document = documentOf(copies.front(), snapshot, today.placements);
  JsonText out;
  out.object([&] {
    out["copies"].objects(copies, [&](const Assembly& copy) {
      out["copy"].string(copy.id);
      const std::string figure = percentLabel(
                            shareOf(meanOf({0, copy.weight}, snapshot.heat.runs), snapshot.heat.all)),
                        name = functionLabel(functionNameOf(copy));
      out["label"].string(figure + "  " + name);
      out["figure"].string(figure);
      out["text"].string(name);
      out["detail"].string(pathLabel(copy.object, snapshot.roots()));
    });
    out["rows"].objects(document.rows, [&](const AssemblyDocument::Row& row) {
      out["text"].string(row.text);
      if (row.heat > 0) out["heat"].number(row.heat);
      if (row.jump) out["jump"].number(static_cast<int64_t>(*row.jump));
      out["places"].array([&] {
        for (const uint32_t place : row.places) out.number(place);
      });
    });
    out["places"].objects(document.places, [&](const AssemblyDocument::Place& place) {
      out["uri"].string(today.uris[place.file]);
      out["line"].number(place.line - 1);
    });
    out["folds"].objects(document.folds, [&](const auto& fold) {
      out["first"].number(static_cast<int64_t>(fold.first));
      out["last"].number(static_cast<int64_t>(fold.second));
    });
    out["hottest"].number(static_cast<int64_t>(firstRowToShow(document, today)));
  });
  return out;
}

void replyWithDocument(Session& session, const Copies& copies,
                       const std::shared_ptr<const Snapshot>& snapshot, const protocol::TargetParams& asked,
                       const Reply& reply) {
  SourcesToday today{.askedUri = asked.uri, .askedLine = asked.line.value_or(0) + 1};
  for (const SourceFile& file : copies->front().sources.files) {
    today.placements.push_back(
        session.workspace.documents.placementOf(file, session.workspace.viewOptions.showStale));
    today.uris.push_back(session.uriOf(file.path));
  }
  session.worker.submit(
      [copies, snapshot, today](const std::stop_token&) { return assemblyJson(*copies, *snapshot, today); },
      [reply](const JsonText& json) { reply(json); }, Session::failing(reply));
}

AssemblyQuery assemblyQueryIn(Session& session, const protocol::AssemblyParams& params) {
  const ViewContext view = session.requireView();
  AssemblyQuery query =
      !params.copy.empty() ? assemblyQueryFor(view, params.copy)
      : params.function.empty()
          ? assemblyQueryFor(view, targetAt(view, session.activate(params.uri), *params.line + 1))
          : assemblyQueryFor(view, targetNamed(view, params.function));
  query.limit = 1;
  return query;
}

}  // namespace

void addAssembly(Session& session) {
  session.client.onSlowRequest<protocol::AssemblyParams>(
      "heatline/assembly", [&](const protocol::AssemblyParams& params, const Reply& reply) {
        const auto task = session.workspace.assemblyTask(assemblyQueryIn(session, params));
        session.runJob(
            "Disassembling", reply.stop(),
            [task](const Job& job) { return std::make_shared<const std::vector<Assembly>>(task(job)); },
            [&session, snapshot = session.workspace.shown.snapshot, params, reply](const Copies& copies) {
              replyWithDocument(session, copies, snapshot, params, reply);
            },
            Session::failing(reply));
      });
}

}  // namespace heatline::lsp
