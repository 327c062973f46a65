#include "server/page/page.h"

#include <nlohmann/json.hpp>

#include "server/lsp/features.h"

namespace heatline::lsp {

void addPage(Session& session) {
  session.client.onSlowRequest<protocol::PageParams>(
      "heatline/exportPage", [&](const protocol::PageParams& params, const Reply& reply) {
        session.requireView();
        session.computeView(
            [params, path = expandedPath(params.path, session.workspace.selection())](ViewSources& sources) {
              if (const auto old = identityOf(path);
                  old && old->size > 0 && !params.force && !page::isPage(path))
                throw Error("{} exists and is not an earlier page", path.string())
                    .withRemedy("name another file");
              try {
                replaceFile(realPath(path), page::pageOf(*sources.view(), params.withSource));
              } catch (const Error& error) {
                throw Error("cannot write {}: {}", path.string(), error.what());
              }
              return path.native();
            },
            [reply](const std::string& path) { reply(Json{{"path", path}}); }, Session::failing(reply));
      });
}

}  // namespace heatline::lsp
