#pragma once

#include <cstdint>
#include <string_view>

namespace heatline {

/// The kinds of probe site. If an address has several kinds on one line, the first one listed wins.
enum class SiteKind : uint8_t {
  /// The entry of an out-of-line function, on the line where its definition starts.
  Entry,
  /// The start of an inlined call: on the calling line, and on the line where the callee's definition starts.
  InlineCall,
  Statement,
};

constexpr std::string_view nameOf(SiteKind kind) {
  return kind == SiteKind::Entry ? "entry" : kind == SiteKind::InlineCall ? "inline-call" : "statement";
}

}  // namespace heatline
