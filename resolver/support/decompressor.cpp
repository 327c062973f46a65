#include "resolver/support/decompressor.h"

#define ZLIB_CONST
#include <lzma.h>
#include <zlib.h>
#include <zstd.h>

#include <array>
#include <memory>

#include "resolver/support/error.h"

namespace heatline {
namespace {

using DecompressionStatus = Decompressor::Status;

/// Wraps a liblzma or zlib stream, which have the same fields. `idle` is the status that the library returns
/// when a call makes no progress.
template <class Stream, class Advance>
auto decompressingWith(const std::shared_ptr<Stream>& stream, Advance advance, int idle) {
  return [stream, advance, idle](std::string_view& input, std::span<char> output) {
    const auto offered = static_cast<uint32_t>(std::min<size_t>(input.size(), UINT32_MAX));
    stream->next_in = reinterpret_cast<const uint8_t*>(input.data());
    stream->avail_in = offered;
    stream->next_out = reinterpret_cast<uint8_t*>(output.data());
    stream->avail_out = output.size();
    static_assert(LZMA_OK == Z_OK && LZMA_STREAM_END == Z_STREAM_END);
    const int status = advance(stream.get());
    input.remove_prefix(offered - stream->avail_in);
    return Decompressor::Step{output.size() - stream->avail_out,
                              status == Z_STREAM_END             ? DecompressionStatus::Ended
                              : status == Z_OK || status == idle ? DecompressionStatus::More
                                                                 : DecompressionStatus::Damaged};
  };
}

/// Returns a zeroed stream whose deleter calls `end`.
template <class Stream, class End>
std::shared_ptr<Stream> streamEndedBy(End end) {
  return {new Stream{}, [end](Stream* stream) {
            end(stream);
            delete stream;
          }};
}

}  // namespace

std::optional<Compression> compressionOf(std::string_view head) {
  if (head.starts_with("\x1f\x8b")) return Compression::Gzip;
  if (head.starts_with("\3757zXZ")) return Compression::Xz;
  if (head.starts_with("\x28\xb5\x2f\xfd")) return Compression::Zstd;
  return std::nullopt;
}

Decompressor::Decompressor(Compression compression) {
  if (compression == Compression::Gzip) {
    constexpr int withGzipHeader = 16;
    const auto stream = streamEndedBy<z_stream>(inflateEnd);
    if (inflateInit2(stream.get(), MAX_WBITS + withGzipHeader) != Z_OK) throw std::bad_alloc();
    decompress_ =
        decompressingWith(stream, [](z_stream* zlib) { return inflate(zlib, Z_NO_FLUSH); }, Z_BUF_ERROR);
  } else if (compression == Compression::Xz) {
    constexpr uint64_t memoryLimit = 256 << 20;
    const auto stream = streamEndedBy<lzma_stream>(lzma_end);
    if (lzma_stream_decoder(stream.get(), memoryLimit, 0) != LZMA_OK) throw std::bad_alloc();
    decompress_ = decompressingWith(
        stream, [](lzma_stream* lzma) { return lzma_code(lzma, LZMA_RUN); }, LZMA_BUF_ERROR);
  } else {
    const std::shared_ptr<ZSTD_DCtx> context(ZSTD_createDCtx(), ZSTD_freeDCtx);
    if (!context) throw std::bad_alloc();
    decompress_ = [context](std::string_view& input, std::span<char> output) {
      ZSTD_inBuffer from{input.data(), input.size(), 0};
      ZSTD_outBuffer to{output.data(), output.size(), 0};
      const size_t status = ZSTD_decompressStream(context.get(), &to, &from);
      input.remove_prefix(from.pos);
      return Step{to.pos, ZSTD_isError(status) != 0 ? Status::Damaged
                          : status == 0             ? Status::Ended
                                                    : Status::More};
    };
  }
}

std::optional<std::string> decompressed(std::string_view bytes, size_t limit) {
  const std::optional<Compression> compression = compressionOf(bytes);
  if (!compression) return std::nullopt;
  Decompressor decompressor(*compression);
  std::string content;
  for (std::array<char, 65'536> chunk{};;) {
    const auto [written, status] = decompressor.decompress(bytes, chunk);
    content.append(chunk.data(), written);
    if (content.size() > limit) throw Error("it unpacks to more than {} MiB", limit >> 20);
    if (status == Decompressor::Status::Ended) return content;
    if (status == Decompressor::Status::Damaged || (bytes.empty() && written < chunk.size()))
      throw Error("its compressed data is damaged or cut short");
  }
}

}  // namespace heatline
