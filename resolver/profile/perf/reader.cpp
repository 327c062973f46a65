#include "resolver/profile/perf/reader.h"

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <map>

#include "resolver/profile/perf/records/header.h"
#include "resolver/profile/perf/records/limits.h"
#include "resolver/profile/perf/records/time_order.h"
#include "resolver/profile/perf/replay/replay.h"
#include "resolver/support/error.h"
#include "resolver/support/words.h"

namespace heatline::perf {
namespace {

/// Copies a pipe to an unnamed temporary file, because the file format keeps its build ids at the end.
Input spool(Input& pipe, const std::stop_token& stop) {
  const auto failure = [] {
    return Error("cannot keep standard input in a temporary file: {}", std::strerror(errno))
        .withRemedy("name the file instead");
  };
  const auto closeFile = [](std::FILE* file) { std::fclose(file); };
  const std::unique_ptr<std::FILE, decltype(closeFile)> file(std::tmpfile());
  if (!file) throw failure();
  std::vector<char> buffer(Block::size);
  while (const size_t size = pipe.read(buffer)) {
    throwIfStopped(stop);
    if (std::fwrite(buffer.data(), 1, size, file.get()) < size) throw failure();
  }
  if (std::fflush(file.get()) != 0) throw failure();
  return Input::open(fmt::format("/proc/self/fd/{}", fileno(file.get())));
}

RecordSource recordsOf(Input& input, const Header& header) {
  if (header.isPipe) {
    char start[Header::pipeSize];
    if (!input.size()) input.read(start);
    return {&input, header.order, sizeof start};
  }
  const auto [offset, size] = header.data;
  return {&input, header.order, offset,
          header.unfinished() ? UINT64_MAX : offset + std::min(size, UINT64_MAX - offset)};
}

/// `parts` are the data.N files of a `perf record --threads` folder, which contain only records.
Profile readRecording(Input& input, const Header& header, std::span<Input> parts,
                      const ReadOptions& options) {
  Health health;
  Metadata metadata = header.isPipe ? Metadata() : readMetadata(input, header, health);
  std::vector<RecordSource> sources{recordsOf(input, header)};
  for (Input& part : parts) sources.push_back({&part, header.order});

  Replay replay(metadata, health, options, input.size().value_or(0));
  readInTimeOrder(sources, metadata, health, options,
                  [&](std::span<const Record> records) { replay.apply(records); });
  return std::move(replay).finish();
}

/// Opens data.0, data.1 and so on, in numeric order.
std::vector<Input> openParts(const std::filesystem::path& folder) {
  constexpr std::string_view prefix = "data.";
  std::map<uint32_t, std::filesystem::path> paths;
  std::error_code error;
  for (std::filesystem::directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error)) {
    const std::string name = entry->path().filename();
    if (!name.starts_with(prefix)) continue;
    if (const auto number = text::number<uint32_t>(name.substr(prefix.size())))
      paths.emplace(*number, entry->path());
  }
  if (error) throw Error("cannot list {}: {}", folder.string(), error.message());
  if (paths.size() > limits::perfFolderFiles)
    throw Error("{} has more than {} data files, which is the limit", folder.string(),
                limits::perfFolderFiles);

  std::vector<Input> parts;
  parts.reserve(paths.size());
  for (const auto& [number, path] : paths) parts.push_back(Input::open(path));
  return parts;
}

}  // namespace

bool recognises(std::string_view head) { return byteOrderOf(head).has_value(); }

Profile read(Input& input, const ReadOptions& options) {
  const Header header = parseHeader(input.peek(Header::largestSize));
  if (header.features[FolderFeature])
    throw Error("this perf.data is one part of a recording by perf record --threads")
        .withRemedy("name its folder instead");
  if (header.isPipe || input.size()) return readRecording(input, header, {}, options);
  Input file = spool(input, options.stop);
  return readRecording(file, header, {}, options);
}

Profile readFolder(const std::filesystem::path& folder, const ReadOptions& options) {
  if (std::error_code error; !std::filesystem::exists(folder / "data", error) && !error)
    throw Error("{} is a folder, and not one that perf record --threads wrote", folder.string())
        .withRemedy("name a profile");
  Input input = Input::open(folder / "data");
  const Header header = parseHeader(input.peek(Header::largestSize));
  std::vector<Input> parts = openParts(folder);
  return readRecording(input, header, parts, options);
}

bool isUnfinished(const std::filesystem::path& path) {
  if (path == "-") return false;
  try {
    std::error_code error;
    Input input = Input::open(std::filesystem::is_directory(path, error) ? path / "data" : path);
    return parseHeader(input.peek(Header::largestSize)).unfinished();
  } catch (const Error&) {
    return false;
  }
}

}  // namespace heatline::perf
