#pragma once

#include <memory>
#include <string>

#include "server/sources/source_text.h"

namespace heatline {

/// A version of a source file that may be asked for again. Once it is packed, it takes about as much memory
/// as the edits that tell it from an earlier one. One thread at a time may use it.
class KeptText {
public:
  explicit KeptText(const TextPointer& text) : whole_(text), lent_(text) {}

  /// Compresses the text against `earlier`, which must be packed already, or null.
  void pack(const KeptText* earlier);

  /// Returns the same object for as long as a caller holds it.
  TextPointer text() const;

  /// These require a packed text. A base that several versions share is counted for the first of them.
  bool isHeld() const { return !lent_.expired(); }
  size_t bytesUsed() const { return patch_.empty() ? size_ : patch_.size(); }

private:
  /// Null once it is packed.
  TextPointer whole_;
  mutable std::weak_ptr<const SourceText> lent_;

  std::shared_ptr<const std::string> base_;
  /// A zstd frame with the base as its prefix; empty if the base is the text.
  std::string patch_;
  size_t size_ = 0;
};

}  // namespace heatline
