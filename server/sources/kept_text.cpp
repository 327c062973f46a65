#include "server/sources/kept_text.h"

#include <zstd.h>

#include <new>

#include "resolver/support/error.h"

namespace heatline {
namespace {

/// Returns an empty patch if the texts have so little in common that `text` should be the next base.
std::string patchBetween(std::string_view base, std::string_view text) {
  // The window is the largest that a decoder accepts by default, and twice the largest source.
  constexpr int windowLog = 27;
  const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(ZSTD_createCCtx(), ZSTD_freeCCtx);
  if (!context) throw std::bad_alloc();
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_compressionLevel, 1);
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_windowLog, windowLog);
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_enableLongDistanceMatching, 1);
  ZSTD_CCtx_refPrefix(context.get(), base.data(), base.size());
  std::string room(text.size() / 16 + 256, '\0');
  const size_t size = ZSTD_compress2(context.get(), room.data(), room.size(), text.data(), text.size());
  return ZSTD_isError(size) ? "" : room.substr(0, size);
}

std::string patched(std::string_view base, std::string_view patch, size_t size) {
  const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context(ZSTD_createDCtx(), ZSTD_freeDCtx);
  if (!context) throw std::bad_alloc();
  ZSTD_DCtx_refPrefix(context.get(), base.data(), base.size());
  std::string text(size, '\0');
  const size_t result = ZSTD_decompressDCtx(context.get(), text.data(), size, patch.data(), patch.size());
  if (result != size) throw Error("cannot restore an earlier text: {}", ZSTD_getErrorName(result));
  return text;
}

}  // namespace

void KeptText::pack(const KeptText* earlier) {
  const std::string& bytes = whole_->bytes();
  if (earlier != nullptr) patch_ = patchBetween(*earlier->base_, bytes);
  base_ = patch_.empty() ? std::make_shared<const std::string>(bytes) : earlier->base_;
  size_ = bytes.size();
  whole_.reset();
}

TextPointer KeptText::text() const {
  TextPointer text = lent_.lock();
  if (!text)
    lent_ = text =
        std::make_shared<const SourceText>(patch_.empty() ? *base_ : patched(*base_, patch_, size_));
  return text;
}

}  // namespace heatline
