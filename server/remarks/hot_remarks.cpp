#include "server/remarks/hot_remarks.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "resolver/support/error.h"

namespace heatline {
namespace {

namespace fs = std::filesystem;

/// A record has no build id, so its place and time must show that it belongs to the binary that ran.
class RecordFile {
public:
  RecordFile(fs::path path, const Snapshot& snapshot)
      : path_(std::move(path)),
        snapshot_(snapshot),
        written_(identityOf(path_).value_or(FileIdentity()).modified) {}

  bool isOfOtherBuild() const { return isInOtherBuildTree() || isOlderThanItsObject(); }

  bool isOfOtherBuild(const SourceFile& source) const {
    // gcc's records of link-time optimisation are finished shortly before the binary, and clang's shortly
    // after.
    const auto slack = std::chrono::seconds(path_.native().ends_with(".opt.ld.yaml") ? 2 : 0);
    const FileTime edited = identityOf(source.path).value_or(FileIdentity()).modified;
    return std::ranges::none_of(source.stamps, [&](const SourceStamp& stamp) {
      const bool isBeforeLastEdit = stamp.time && written_ < edited && edited <= *stamp.time;
      return stamp.time && written_ <= *stamp.time + slack && !isBeforeLastEdit;
    });
  }

  /// `typed` is relative to the compiler's folder, which is this record's or one above it.
  const FileStats* sourceNamed(const fs::path& typed) const {
    for (fs::path folder = path_.parent_path();; folder = folder.parent_path()) {
      if (identityOf(folder / typed)) {
        const auto found = snapshot_.files.find(realPath(folder / typed));
        return found != snapshot_.files.end() ? &found->second : nullptr;
      }
      if (folder == folder.parent_path()) return nullptr;
    }
  }

private:
  bool isInOtherBuildTree() const {
    for (fs::path folder = path_.parent_path(); folder != folder.parent_path(); folder = folder.parent_path())
      if (identityOf(folder / "CMakeCache.txt") || identityOf(folder / "build.ninja"))
        return std::ranges::none_of(snapshot_.symbolized().profile.objects,
                                    [&](const Object& object) { return isWithin(object.path, folder); });
    return false;
  }

  /// A build without the flag leaves the old record in place. "x.c.o" has "x.c.opt.yaml" or
  /// "x.c.c.opt-record…".
  bool isOlderThanItsObject() const {
    constexpr std::chrono::seconds assemblingTime{2};
    const fs::path stem = path_.native().substr(0, path_.native().rfind(".opt"));
    auto object = identityOf(stem.native() + ".o");
    if (!object) object = identityOf(fs::path(stem).replace_extension(".o"));
    return object && object->modified > written_ + assemblingTime;
  }

  fs::path path_;
  const Snapshot& snapshot_;
  FileTime written_;
};

/// Adds the record's remarks on lines with samples. Returns false if it is of another build.
bool addRemarks(const fs::path& path, const Snapshot& snapshot, const std::stop_token& stop,
                std::set<HotRemark>& remarks) {
  const RecordFile record(path, snapshot);
  if (record.isOfOtherBuild()) return false;
  // By the name of a source: its lines with samples, by their compiled numbers.
  std::map<std::string, std::map<uint32_t, LineId>> sources;
  bool isOfOtherBuild = false;
  std::set<HotRemark> found;
  readOptimizationRecord(path, [&](Remark remark) {
    throwIfStopped(stop);
    const auto [source, isNew] = sources.try_emplace(remark.file);
    if (const FileStats* file = isNew ? record.sourceNamed(remark.file) : nullptr) {
      isOfOtherBuild |= record.isOfOtherBuild(*file->source);
      for (const LineStats& row : file->lines) source->second.emplace(row.line.number, row.id);
    }
    if (const auto line = source->second.find(remark.line); line != source->second.end())
      found.insert({line->second, remark.kind, std::move(remark.message)});
  });
  if (!isOfOtherBuild) remarks.merge(found);
  return !isOfOtherBuild;
}

}  // namespace

HotRemarks hotRemarksOf(const Snapshot& snapshot, const std::stop_token& stop) {
  HotRemarks result;
  std::set<HotRemark> remarks;
  size_t used = 0, ofOtherBuilds = 0;
  for (const fs::path& path : filesUnder(snapshot.roots(), stop)) try {
      if (isOptimizationRecord(path) && identityOf(path))
        ++(addRemarks(path, snapshot, stop, remarks) ? used : ofOtherBuilds);
    } catch (const Error& error) {
      result.problems.push_back(
          {Reason::Damaged, fmt::format("{} is left out: {}.", path.string(), error.what()), "Build again."});
    }
  if (used == 0 && result.problems.empty())
    result.problems.push_back({Reason::NoRemarks,
                               ofOtherBuilds == 0
                                   ? "The workspace has no optimisation records."
                                   : "The workspace's optimisation records are of another build.",
                               "Build with -fsave-optimization-record, and record again."});
  result.remarks.assign(remarks.begin(), remarks.end());
  std::ranges::stable_sort(result.remarks, std::greater(), [&](const HotRemark& remark) {
    return snapshot.heat.lines[remark.line].total.weight;
  });
  return result;
}

}  // namespace heatline
