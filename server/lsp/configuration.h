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

/// Takes over what differs between two readings of the settings. The rest keeps what commands made of it.
void takeChanges(const Choices& before, const Choices& after, Choices& current);

/// The same for the fields of heatline/setView, except that a wrong one throws.
void readView(const protocol::Fields& view, Choices& choices);
protocol::Json viewOf(const Choices& choices);
protocol::Json filterOf(const SampleFilter& filter);

/// Absolute. A relative path starts at the workspace's first folder.
std::filesystem::path expandedPath(const std::string& text, const Selection& selection);

}  // namespace heatline::lsp
