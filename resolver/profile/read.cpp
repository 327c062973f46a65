#include "resolver/profile/read.h"

#include "resolver/profile/foreign.h"
#include "resolver/profile/gperftools.h"
#include "resolver/profile/limits.h"
#include "resolver/profile/perf/reader.h"
#include "resolver/profile/pprof/reader.h"
#include "resolver/profile/stream.h"
#include "resolver/profile/text/callgrind.h"
#include "resolver/profile/text/firefox.h"
#include "resolver/profile/text/folded.h"
#include "resolver/profile/text/heaptrack.h"
#include "resolver/profile/text/lines.h"
#include "resolver/profile/text/script.h"
#include "resolver/support/decompressor.h"
#include "resolver/support/error.h"

namespace heatline {
namespace {

/// This many bytes are enough to recognise any binary format.
constexpr size_t signatureSize = 4096;

Profile readText(Stream& stream, const ReadOptions& options) {
  text::decodeByMark(stream);
  const std::string_view head = text::peekHead(stream);
  if (text::isFirefoxProfile(head)) return text::readFirefoxProfile(stream, options);
  if (text::isHeaptrack(head)) return text::readHeaptrack(stream);
  const std::vector<std::string_view> opening = text::openingLines(head);
  if (text::isCallgrind(head)) return text::readCallgrind(stream);
  // Skip format detection for an export, which may be empty or have names that resemble another format.
  const bool hasExportMark = head.starts_with(fmt::format("{}event=", text::exportMark));
  if (const auto layout = hasExportMark ? std::nullopt : text::scriptLayout(opening))
    return text::readScript(stream, *layout, options);
  if (const auto layout = hasExportMark ? text::FoldedLayout::CountLast : text::foldedLayout(opening))
    return text::readFolded(stream, *layout);
  throw Error("{}", describeForeign(head));
}

Profile readUnpacked(Stream& stream, const ReadOptions& options) {
  const std::string_view head = stream.peek(signatureSize);
  if (perf::recognises(head)) {
    // perf.data has its feature sections after its samples, so it cannot be read in one pass.
    Input unpacked = Input::fromBytes(stream.rest());
    return perf::read(unpacked, options);
  }
  if (gperftools::recognises(head)) return gperftools::read(stream.rest(), options.stop);
  if (pprof::recognises(head)) return pprof::read(stream.rest(), options.stop);
  return readText(stream, options);
}

}  // namespace

std::optional<FileIdentity> profileIdentity(const std::filesystem::path& path) {
  const auto identity = identityOf(path);
  return identity ? identity : identityOf(path / "data");
}

bool isExport(const std::filesystem::path& path) try {
  // Check the first bytes, to avoid reading a large recording that cannot be an export.
  Input input = Input::open(path);
  const std::string_view head = input.peek(signatureSize);
  return (compressionOf(head) == Compression::Gzip || head.starts_with(text::exportMark)) &&
         readProfile(input).isExport;
} catch (const Error&) {
  return false;
}

Profile readProfile(const std::filesystem::path& path, const ReadOptions& options) {
  std::error_code ignored;
  if (path != "-" && std::filesystem::is_directory(path, ignored)) return perf::readFolder(path, options);
  Input input = Input::open(path);
  try {
    return readProfile(input, options);
  } catch (const Error& error) {
    throw Error("{}: {}", path == "-" ? "standard input" : path.string(), error.cause())
        .withRemedy("{}", error.remedy());
  }
}

Profile readProfile(Input& input, const ReadOptions& options) {
  if (perf::recognises(input.peek(signatureSize))) return perf::read(input, options);

  Stream stream(input, options);
  for (size_t layers = 0;; ++layers) {
    const std::optional<Compression> compression = compressionOf(stream.peek(4));
    if (!compression || compression == Compression::Xz) break;
    if (layers == limits::gzipLayers)
      throw Error("it is compressed more than {} times, which is the limit", layers);
    stream.unpack(*compression);
  }
  try {
    Profile profile = readUnpacked(stream, options);
    if (stream.fault()) profile.problems.push_back(*stream.fault());
    return profile;
  } catch (const Error&) {
    if (!stream.fault()) throw;
    throw Error("its compression or encoding is {}, and what is left is no profile",
                stream.fault()->reason == Reason::Truncated ? "cut short" : "damaged")
        .withRemedy("copy it again");
  }
}

}  // namespace heatline
