#pragma once

#include <array>
#include <map>

#include "resolver/heat/frames.h"
#include "server/sources/compiled_source.h"
#include "server/sources/line_map.h"

namespace heatline {

/// Maps a file's compiled lines to its text of today.
struct Placement {
  /// Null if the file is not here.
  std::shared_ptr<const CompiledSource> compiled;
  TextPointer today;
  /// From the text of `compiled` to today's.
  LineMap lines;
  /// Whether a line without a place is taken to be at its compiled number.
  bool showsStale = false;

  /// Returns a compiled line's number in the text of `compiled`, or 0. The arguments are as in Line.
  uint32_t placeOf(uint32_t number, uint32_t placed) const {
    return placed == 0 && showsStale ? number : placed;
  }
  /// Returns a compiled line's number in today's text, if it is still there.
  std::optional<uint32_t> lineOf(uint32_t number, uint32_t placed) const {
    return lines.after(placeOf(number, placed));
  }
};

/// A text that an editor has open.
struct Document {
  /// The URI as the editor spells it.
  std::string uri;
  /// Its real path. Through links, one file can be open as several documents.
  std::string path;
  int32_t version = 0;
  TextPointer text;
};

/// Today's text of each source file: the editor's where it is open, and otherwise what is on disk. It belongs
/// to one thread, and takes no lock. A `name` is the path in a document's URI, and a `path` is a real path.
class DocumentStore {
public:
  DocumentStore() = default;
  /// The copy shares the texts, and another thread may use it.
  DocumentStore(const DocumentStore& other);
  DocumentStore& operator=(const DocumentStore&) = delete;

  /// Opens or replaces a document, and activates it.
  const Document& put(const std::string& name, Document document);
  void close(const std::string& name);
  /// Null unless it is open.
  const Document* find(const std::string& name) const;
  const std::map<std::string, Document>& byName() const { return documents_; }

  /// Of the documents of one file, the active one supplies today's text.
  void activate(const Document& document) { active_[document.path] = &document; }
  /// Null unless the file is open.
  const Document* activeAt(const std::string& path) const;

  /// Returns null if the file is neither open nor readable.
  TextPointer todayOf(const std::string& path);

  /// The returned placement is immutable, so later edits do not affect it.
  std::shared_ptr<const Placement> placementOf(const SourceFile& file, bool showStale);

private:
  std::map<std::string, Document> documents_;
  std::map<std::string, const Document*> active_;
  std::map<std::string, TextOnDisk> onDisk_;
  /// Caches two placements for each file, since its probes and its profile may be of different builds.
  std::map<std::string, std::array<std::shared_ptr<const Placement>, 2>> placements_;
};

}  // namespace heatline
