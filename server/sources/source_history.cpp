#include "server/sources/source_history.h"

#include <fmt/core.h>

#include <algorithm>

#include "server/sources/landmarks.h"

namespace heatline {
namespace {

constexpr size_t sourceSizeLimit = size_t{64} << 20;

}  // namespace

TextPointer SourceHistory::observe(const std::string& path) {
  const std::lock_guard lock(mutex_);
  return observeInto(files_[path], path);
}

TextPointer SourceHistory::observeInto(Versions& versions, const std::string& path) {
  const FileTime now = std::chrono::system_clock::now();
  const auto identity = identityOf(path);
  if (!identity) return nullptr;
  if (!versions.empty() && versions.back().identity == *identity) {
    versions.back().until = std::max(versions.back().until, now);
    return versions.back().kept.text();
  }
  auto bytes = readWholeFile(path, sourceSizeLimit);
  // A file that is moved into place brings an older time with it. So does a whole tree that is copied, which
  // is why the first version is taken at its word.
  const FileTime since = versions.empty() ? identity->modified : statusChangeTime(path).value_or(now);
  if (!bytes || identityOf(path) != identity) return nullptr;

  TextPointer text = versions.empty() ? nullptr : versions.back().kept.text();
  if (!text || text->bytes() != *bytes) text = std::make_shared<const SourceText>(std::move(*bytes));
  if (!versions.empty()) versions.back().kept.pack(versions.size() > 1 ? &versions.end()[-2].kept : nullptr);
  forgetOld(versions);
  versions.push_back({*identity, since, now, KeptText(text)});
  return text;
}

void SourceHistory::forgetOld(Versions& versions) {
  constexpr size_t fewest = 3, most = 1'000, bytesLimit = size_t{16} << 20;
  size_t bytes = 0;
  for (const Version& version : versions) bytes += version.kept.bytesUsed();
  while (versions.size() > (bytes > bytesLimit ? fewest : most)) {
    const auto unused = std::ranges::find_if(versions, [](const Version& old) { return !old.kept.isHeld(); });
    if (unused == versions.end()) return;
    bytes -= unused->kept.bytesUsed();
    versions.erase(unused);
  }
}

TextPointer SourceHistory::textFor(Versions& versions, const Build& build) {
  if (!build.md5.empty()) {
    const auto same =
        std::ranges::find(versions, build.md5, [](const Version& version) { return version.kept.md5(); });
    return same != versions.end() ? same->kept.text() : nullptr;
  }
  if (!build.time) return versions.back().kept.text();
  for (const Version& version : versions)
    if (version.since <= *build.time && *build.time <= version.until) return version.kept.text();
  // A binary whose clock runs ahead gets what is on disk now, and keeps that through later edits.
  if (*build.time < std::max(versions.back().since, versions.back().until)) return nullptr;
  versions.back().until = *build.time;
  return versions.back().kept.text();
}

CompiledText SourceHistory::compiledTextOf(const SourceFile& file) {
  if (!file.found) return {};
  const std::lock_guard lock(mutex_);
  Versions& versions = files_[file.path];
  observeInto(versions, file.path);
  if (versions.empty()) return {};

  const std::string name = std::filesystem::path(file.path).filename();
  CompiledText compiled;
  for (const Build& build : file.builds) {
    const TextPointer text = textFor(versions, build);
    if (!text) {
      const auto later =
          std::ranges::find_if(versions, [&](const Version& version) { return version.since > build.time; });
      return {(later != versions.end() ? *later : versions.back()).kept.text(),
              fmt::format(build.md5.empty()
                              ? fmt::runtime("{} was changed after the binary was built.")
                              : fmt::runtime("{} is not the text that was compiled: its checksum differs."),
                          name)};
    }
    if (const std::string_view moved = movedLandmark(build, *text); !moved.empty())
      return {text,
              fmt::format("{} is not the text that was compiled: {} starts on another line.", name, moved)};
    if (compiled.text && compiled.text->fingerprints() != text->fingerprints())
      return {text, fmt::format("The profile's binaries were built from different versions of {}.", name)};
    compiled.text = text;
  }
  return compiled;
}

std::optional<std::string> SourceHistory::checksumOf(const SourceFile& file) {
  const CompiledText compiled = compiledTextOf(file);
  if (compiled.text && compiled.staleReason.empty()) return compiled.text->md5();
  const std::string& recorded = file.builds.front().md5;
  if (!recorded.empty() && std::ranges::count(file.builds, recorded, &Build::md5) == std::ssize(file.builds))
    return recorded;
  return compiled.text ? std::optional(std::string(16, '\0')) : std::nullopt;
}

}  // namespace heatline
