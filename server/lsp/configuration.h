#pragma once

#include <string>
#include <vector>

#include "protocol/fields.h"
#include "server/model/settings.h"

namespace heatline::lsp {

/// All that settings can choose.
struct Choices {
  Selection selection;
  ViewOptions viewOptions;
};

/// Lays the client's settings over `choices`, and returns a message for each that is wrong and left out.
std::vector<std::string> readSettings(const protocol::Fields& settings, Choices& choices);

/// Copies to `current` the settings that differ between `before` and `after`, and leaves the others.
void takeChanges(const Choices& before, const Choices& after, Choices& current);

/// Like readSettings, but for the fields of heatline/setView. A wrong field throws.
void readView(const protocol::Fields& view, Choices& choices);
protocol::Json viewOf(const Choices& choices);
protocol::Json filterOf(const SampleFilter& filter);

/// Returns an absolute path. A relative one starts at the workspace's first folder.
std::filesystem::path expandedPath(const std::string& text, const Selection& selection);

}  // namespace heatline::lsp
