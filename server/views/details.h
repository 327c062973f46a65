#pragma once

#include <optional>
#include <string>
#include <vector>

#include "server/views/view_context.h"

namespace heatline {

/// All that is known of one line, for a hover. Texts are printable.
struct Details {
  struct Entry {
    /// Such as "12.3%".
    std::string figure;
    /// A name or an address; may be empty.
    std::string code;
    /// The location of `code`; may be empty.
    std::string place;
    std::string note;
  };
  struct Section {
    std::string title;
    std::vector<Entry> entries;
  };
  std::vector<Section> sections;
};

/// Describes today's `line`, from 1. Returns nothing if it has no samples and starts no sampled function.
std::optional<Details> detailsAt(const ViewContext& view, const std::string& path, uint32_t line);

}  // namespace heatline
