#include "resolver/elf/unpack.h"

#define ZLIB_CONST
#include <lzma.h>
#include <zlib.h>
#include <zstd.h>

#include <array>
#include <memory>

#include "resolver/support/error.h"

namespace heatline {
namespace {

using UnpackedChunk = std::array<uint8_t, 65'536>;

struct UnpackStep {
  size_t written;
  bool isLast, failed;
};

/// Calls `fill` with a chunk to write to until the data ends.
template <class Fill>
std::string unpackInChunks(size_t limit, Fill fill) {
  std::string content;
  for (UnpackedChunk chunk{};;) {
    const UnpackStep step = fill(chunk);
    content.append(chunk.begin(), chunk.begin() + step.written);
    if (content.size() > limit) throw Error("it unpacks to more than {} MiB", limit >> 20);
    if (step.isLast) return content;
    if (step.failed) throw Error("its compressed data is damaged or cut short");
  }
}

/// The streams of liblzma and zlib have the same fields.
template <class Stream, class Advance>
std::string unpackStream(Stream& stream, std::string_view bytes, size_t limit, Advance advance) {
  stream.next_in = reinterpret_cast<const uint8_t*>(bytes.data());
  stream.avail_in = bytes.size();
  return unpackInChunks(limit, [&](UnpackedChunk& chunk) {
    stream.next_out = chunk.data();
    stream.avail_out = chunk.size();
    static_assert(LZMA_OK == Z_OK && LZMA_STREAM_END == Z_STREAM_END);
    const int status = advance();
    return UnpackStep{chunk.size() - stream.avail_out, status == Z_STREAM_END, status != Z_OK};
  });
}

std::string unpackXz(std::string_view bytes, size_t limit) {
  lzma_stream stream = LZMA_STREAM_INIT;
  if (lzma_stream_decoder(&stream, limit, 0) != LZMA_OK) throw std::bad_alloc();
  const std::unique_ptr<lzma_stream, decltype(&lzma_end)> owner(&stream, lzma_end);
  return unpackStream(stream, bytes, limit, [&] { return lzma_code(&stream, LZMA_FINISH); });
}

std::string unpackGzip(std::string_view bytes, size_t limit) {
  constexpr int withGzipHeader = 16;
  z_stream stream{};
  if (inflateInit2(&stream, MAX_WBITS + withGzipHeader) != Z_OK) throw std::bad_alloc();
  const std::unique_ptr<z_stream, decltype(&inflateEnd)> owner(&stream, inflateEnd);
  return unpackStream(stream, bytes, limit, [&] { return inflate(&stream, Z_NO_FLUSH); });
}

std::string unpackZstd(std::string_view bytes, size_t limit) {
  const std::unique_ptr<ZSTD_DStream, decltype(&ZSTD_freeDStream)> stream(ZSTD_createDStream(),
                                                                          ZSTD_freeDStream);
  if (!stream) throw std::bad_alloc();
  ZSTD_inBuffer input{bytes.data(), bytes.size(), 0};
  return unpackInChunks(limit, [&](UnpackedChunk& chunk) {
    ZSTD_outBuffer output{chunk.data(), chunk.size(), 0};
    const size_t status = ZSTD_decompressStream(stream.get(), &output, &input);
    const bool starved = input.pos == input.size && output.pos < output.size;
    return UnpackStep{output.pos, status == 0, ZSTD_isError(status) != 0 || starved};
  });
}

}  // namespace

std::optional<std::string> unpacked(std::string_view bytes, size_t limit) {
  if (bytes.starts_with("\3757zXZ")) return unpackXz(bytes, limit);
  if (bytes.starts_with("\x1f\x8b")) return unpackGzip(bytes, limit);
  if (bytes.starts_with("\x28\xb5\x2f\xfd")) return unpackZstd(bytes, limit);
  return std::nullopt;
}

}  // namespace heatline
