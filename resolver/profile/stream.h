#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "resolver/profile/read.h"

namespace heatline {

/// An input read from front to back, through any layers of gzip and text encoding. It reports progress and
/// throws Cancelled, so that its readers need not.
class Stream {
public:
  class Layer;

  Stream(Input& input, const ReadOptions& options);
  ~Stream();

  /// The next bytes, left unread; fewer than `count` only at the end. Valid until the next peek.
  std::string_view peek(size_t count);
  /// Passes over bytes that were peeked.
  void skip(size_t count);
  /// All that is left. Throws Error past limits::wholeFile.
  std::string rest();

  /// From here on, gives what the bytes inflate to.
  void gunzip();
  /// From here on, gives UTF-8. `encoding` is a name that iconv knows.
  void decode(const char* encoding);

  /// Why a layer ended early, if one did.
  const std::optional<Problem>& fault() const { return fault_; }

private:
  Input& input_;
  const ReadOptions& options_;
  std::optional<Problem> fault_;
  std::unique_ptr<Layer> top_;
};

}  // namespace heatline
