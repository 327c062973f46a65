#include "server/workspace/source_history.h"

#include <fmt/core.h>

#include <algorithm>

namespace heatline {
namespace {

constexpr size_t sourceSizeLimit = size_t{64} << 20, historyBytesLimit = size_t{16} << 20,
                 historyLengthLimit = 1'000;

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
    versions.back().until = now;
    return versions.back().text;
  }
  auto bytes = readWholeFile(path, sourceSizeLimit);
  if (!bytes) return nullptr;

  Version version{*identity, identity->modified, now};
  if (!versions.empty()) {
    Version& last = versions.back();
    // A file that is moved into place brings an older time with it.
    version.since = std::max(version.since, last.until);
    // Between two looks this close, no third version can have been both written and compiled.
    if (now - last.until < std::chrono::milliseconds(700)) last.until = version.since;
    if (last.text->bytes() == *bytes) version.text = last.text;
  }
  if (!version.text) version.text = std::make_shared<const SourceText>(std::move(*bytes));
  const size_t kept = std::clamp<size_t>(historyBytesLimit / (identity->size + 1), 4, historyLengthLimit);
  if (versions.size() >= kept)
    if (const auto unused =
            std::ranges::find(versions, 1, [](const Version& old) { return old.text.use_count(); });
        unused != versions.end())
      versions.erase(unused);
  return versions.emplace_back(std::move(version)).text;
}

TextPointer SourceHistory::textFor(const Versions& versions, const Build& build) {
  for (auto version = versions.rbegin(); version != versions.rend(); ++version) {
    // The last version is on disk now, so it also serves a binary whose clock runs ahead.
    const bool wasThere = !build.time || (version->since <= *build.time &&
                                          (version == versions.rbegin() || *build.time <= version->until));
    if (build.md5.empty() ? wasThere : version->text->md5() == build.md5) return version->text;
  }
  return nullptr;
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
      return {(later != versions.end() ? *later : versions.back()).text,
              fmt::format(build.md5.empty()
                              ? fmt::runtime("{} was changed after the binary was built.")
                              : fmt::runtime("{} is not the text that was compiled: its checksum differs."),
                          name)};
    }
    if (compiled.text && compiled.text->fingerprints() != text->fingerprints())
      return {text, fmt::format("The profile's binaries were built from different versions of {}.", name)};
    compiled.text = text;
  }
  return compiled;
}

}  // namespace heatline
