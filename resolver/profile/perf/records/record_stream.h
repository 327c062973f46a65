#pragma once

#include <memory>
#include <span>
#include <stop_token>

#include "resolver/profile/input.h"
#include "resolver/profile/perf/records/blocks.h"
#include "resolver/profile/perf/records/health.h"
#include "resolver/profile/perf/records/limits.h"
#include "resolver/profile/perf/records/record.h"
#include "resolver/support/decompressor.h"

namespace heatline::perf {

/// A byte range that holds records. An input of unknown size must already be positioned at `begin`.
struct RecordSource {
  Input* input = nullptr;
  std::endian order = std::endian::little;
  uint64_t begin = 0;
  uint64_t end = UINT64_MAX;
};

/// The records of a source in the file's order, with compressed ones unpacked and payloads skipped.
class RecordStream {
public:
  RecordStream(const RecordSource& source, BlockPool& pool, Health& health, std::stop_token stop);
  ~RecordStream();

  /// Starts reading on a background thread, which helps with large files. Call it before next().
  void readAhead();

  /// Returns false at the end, or if the rest is unreadable, which Health records. The record is valid until
  /// the next call, or for as long as the caller holds a reference in block()->users.
  bool next(Record& record);
  Block* block() const { return current_; }
  /// How much of the source has been read.
  uint64_t progress() const { return offset_ - source_.begin; }

private:
  /// The unread part of a block.
  struct Window {
    Block* block = nullptr;
    size_t begin = 0;
    size_t end = 0;
    std::string_view unread() const { return {block ? block->bytes + begin : nullptr, end - begin}; }
  };

  bool take(Window& window, Record& record);
  std::span<char> makeRoom(Window& window);
  bool readMore();
  bool inflateMore();
  void startInflating(const Record& record);
  void skipPayload(uint64_t size, std::string* copy = nullptr);
  void noteEnd();

  RecordSource source_;
  BlockPool& pool_;
  Health& health_;
  std::stop_token stop_;
  uint64_t offset_;
  bool broken_ = false;
  Window plain_;
  Window inflated_;
  /// A pipe has this after its record, whose body it becomes.
  std::string tracingData_;
  Block* current_ = nullptr;
  /// A file's compressed records form one zstd frame, which is split at arbitrary bytes and never closed.
  std::optional<Decompressor> zstd_;
  std::string_view piece_;
  bool isPieceFull_ = false;
  bool mayInflateMore_ = false;
  /// How many more bytes may be decompressed before the inflation limit is exceeded.
  uint64_t allowance_ = limits::perfInflationAllowance;
  std::unique_ptr<class ReadAhead> ahead_;
};

}  // namespace heatline::perf
