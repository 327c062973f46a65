#include "resolver/profile/perf/records/record_stream.h"

#include <algorithm>

#include "resolver/profile/perf/records/limits.h"
#include "resolver/profile/perf/records/read_ahead.h"
#include "resolver/support/error.h"

namespace heatline::perf {

RecordStream::RecordStream(const RecordSource& source, BlockPool& pool, Health& health, std::stop_token stop)
    : source_(source), pool_(pool), health_(health), stop_(std::move(stop)), offset_(source.begin) {}

RecordStream::~RecordStream() {
  for (Block* block : {plain_.block, inflated_.block})
    if (block) pool_.release(block);
}

bool RecordStream::next(Record& record) {
  while (!broken_) {
    if (zstd_) {
      if (take(inflated_, record)) return true;
      if (broken_ || inflateMore()) continue;
    }
    if (!take(plain_, record)) {
      if (broken_ || readMore()) continue;
      break;
    }
    switch (record.type) {
    case CompressedRecord:
    case Compressed2Record: startInflating(record); break;
    case AuxTraceRecord: skipPayload(record.fields().u64()); break;
    case TracingDataRecord:
      tracingData_.clear();
      skipPayload(record.fields().u32(), &tracingData_);
      record.body.bytes = tracingData_;
      return true;
    default: return true;
    }
  }
  noteEnd();
  return false;
}

bool RecordStream::take(Window& window, Record& record) {
  const std::string_view unread = window.unread();
  if (unread.size() < recordHeaderSize) return false;
  const size_t size = load<uint16_t>(unread, 6, source_.order);
  if (size < recordHeaderSize) broken_ = true;
  if (broken_ || size > unread.size()) return false;
  record.type = load<uint32_t>(unread, 0, source_.order);
  record.misc = load<uint16_t>(unread, 4, source_.order);
  record.body = {{unread.data() + recordHeaderSize, size - recordHeaderSize}, source_.order};
  window.begin += size;
  current_ = window.block;
  return true;
}

/// Returns the free space after the window. If the block is full, moves its partial record to a new block.
std::span<char> RecordStream::makeRoom(Window& window) {
  throwIfStopped(stop_);
  if (!window.block || window.end == Block::size) {
    Block* fresh = pool_.acquire();
    const size_t carried = window.unread().copy(fresh->bytes, Block::size);
    if (window.block) pool_.release(window.block);
    window = {fresh, 0, carried};
  }
  return std::span(window.block->bytes).subspan(window.end);
}

void RecordStream::readAhead() {
  ahead_ = std::make_unique<ReadAhead>(*source_.input, offset_, source_.end, pool_);
}

bool RecordStream::readMore() {
  if (ahead_) {
    throwIfStopped(stop_);
    const auto [block, got] = ahead_->next();
    const std::string_view carried = plain_.unread();
    carried.copy(block->bytes + ReadAhead::lead - carried.size(), carried.size());
    if (plain_.block) pool_.release(plain_.block);
    plain_ = {block, ReadAhead::lead - carried.size(), ReadAhead::lead + got};
    offset_ += got;
    return got > 0;
  }
  std::span<char> room = makeRoom(plain_);
  room = room.first(std::min<uint64_t>(room.size(), source_.end - offset_));
  const size_t got = source_.input->size() ? source_.input->readAt(offset_, room) : source_.input->read(room);
  offset_ += got;
  plain_.end += got;
  return got > 0;
}

bool RecordStream::inflateMore() {
  if (!mayInflateMore_) return false;
  const std::span<char> room = makeRoom(inflated_);
  const auto [got, status] = zstd_->decompress(piece_, room);
  if (got > allowance_)
    throw Error("the recording inflates to more than {} times its size, which is the limit",
                limits::perfInflationRatio);
  allowance_ -= got;
  mayInflateMore_ = !piece_.empty() || got == room.size();
  broken_ = status == Decompressor::Status::Damaged;
  if (!broken_) inflated_.end += got;
  return true;
}

void RecordStream::startInflating(const Record& record) {
  Cursor fields = record.fields();
  // A COMPRESSED2 record is padded, so it starts with the size of its data.
  const std::string_view piece =
      fields.bytes(record.type == Compressed2Record ? fields.u64() : fields.remaining());
  broken_ = !fields.ok();
  if (piece.empty()) return;
  if (!zstd_) zstd_.emplace(Compression::Zstd);
  piece_ = piece;
  constexpr size_t largestPiece = 65'500;
  isPieceFull_ = piece.size() >= largestPiece;
  mayInflateMore_ = true;
  allowance_ += piece.size() * limits::perfInflationRatio;
}

void RecordStream::skipPayload(uint64_t size, std::string* copy) {
  if (size > limits::perfFeatureBytes) copy = nullptr;
  while (size > plain_.unread().size()) {
    if (copy != nullptr) copy->append(plain_.unread());
    size -= plain_.unread().size();
    plain_.begin = plain_.end;
    if (!readMore()) {
      health_.recordsCut = true;
      return;
    }
  }
  if (copy != nullptr) copy->append(plain_.unread().substr(0, size));
  plain_.begin += size;
}

void RecordStream::noteEnd() {
  // With 2>&1, a pipe ends with perf's closing message. A record header is never printable text.
  const auto isText = [](char byte) { return byte == '\n' || (byte >= ' ' && byte <= '~'); };
  const std::string_view rest = plain_.unread();
  const bool onlyText = rest.size() >= recordHeaderSize && std::ranges::all_of(rest, isText);
  // If zstd's last block does not fit into one record, perf never writes the rest. That is no damage.
  const bool leftOver = (!rest.empty() && !onlyText) || (!inflated_.unread().empty() && !isPieceFull_);
  if (broken_ || (leftOver && offset_ == source_.end))
    health_.framingLost = true;
  else if (leftOver || (source_.end != UINT64_MAX && offset_ < source_.end))
    health_.recordsCut = true;
}

}  // namespace heatline::perf
