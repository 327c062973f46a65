#include "server/remarks/hot_remarks.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <map>
#include <set>

#include "resolver/resolver.h"
#include "resolver/support/error.h"
#include "resolver/support/words.h"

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

  bool isOfOtherBuild() const { return isInOtherBuildTree() || isOlderThanItsObject() || isOfOtherProgram(); }

  bool isOfOtherBuild(const SourceFile& source) const {
    // gcc's records of link-time optimisation are finished shortly before the binary, and clang's shortly
    // after.
    const auto slack = std::chrono::seconds(text::contains(path_.native(), ".opt.ld.yaml") ? 2 : 0);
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

  /// Compiling and linking in one step names the records "PROGRAM-x.c.opt-record…", and clang's link
  /// "PROGRAM.opt.ld…".
  bool isOfOtherProgram() const {
    const std::string name = path_.filename();
    for (size_t end = 0; (end = name.find_first_of("-.", end + 1)) != name.npos;) {
      const fs::path program = path_.parent_path() / name.substr(0, end);
      if ((name[end] == '-' || name.substr(end).starts_with(".opt.ld") ||
           name.substr(end).starts_with(".ltrans")) &&
          identityOf(program) && access(program.c_str(), X_OK) == 0)
        return std::ranges::count(snapshot_.symbolized().profile.objects, realPath(program).native(),
                                  &Object::path) == 0;
    }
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

/// The compiled numbers of the lines whose remarks are kept, by path.
using WantedLines = std::map<std::string, std::set<uint32_t>>;

WantedLines wantedLinesOf(const Frames& frames, const HotLoops* loops) {
  WantedLines wanted;
  for (const Line& line : frames.lines) wanted[frames.files[line.file].path].insert(line.number);
  if (loops == nullptr) return wanted;
  for (const CompiledLoop& loop : loops->compiled->loops)
    if (const auto* head = loops->compiled->sources.shownFrameOf(loop.head))
      wanted[loops->compiled->sources.files[*head->file].path].insert(head->line);
  return wanted;
}

enum class RecordUse : uint8_t { Used, OfOtherBuild, OfOtherCode };

/// A compiler without the callee's code cannot inline it. The linker may still do so.
void dropOvertaken(HotRemarks::OnLine& remarks) {
  const auto calleeOf = [](std::string_view message) {
    std::string name(message.substr(0, message.find(' ')));
    std::erase(name, '\'');
    return name;
  };
  std::set<std::string> inlined;
  for (const auto& [kind, message] : remarks)
    if (kind == Remark::Kind::Passed && text::contains(message, " inlined into "))
      inlined.insert(calleeOf(message));
  std::erase_if(remarks, [&](const auto& remark) {
    return text::contains(remark.second, "definition is unavailable") &&
           inlined.contains(calleeOf(remark.second));
  });
}

/// Adds the record's remarks on the wanted lines.
RecordUse addRemarks(const fs::path& path, const Snapshot& snapshot, const WantedLines& wanted,
                     const std::stop_token& stop, HotRemarks& remarks) {
  const RecordFile record(path, snapshot);
  if (record.isOfOtherBuild()) return RecordUse::OfOtherBuild;
  // By the name of a source in the record.
  std::map<std::string, WantedLines::const_iterator> sources;
  bool isOfOtherBuild = false;
  HotRemarks found;
  readOptimizationRecord(path, [&](Remark remark) {
    throwIfStopped(stop);
    const auto [source, isNew] = sources.try_emplace(remark.file, wanted.end());
    if (const FileStats* file = isNew ? record.sourceNamed(remark.file) : nullptr) {
      isOfOtherBuild |= record.isOfOtherBuild(*file->source);
      source->second = wanted.find(file->source->path);
    }
    if (const auto lines = source->second; lines != wanted.end() && lines->second.contains(remark.line))
      found.lines[{lines->first, remark.line}].emplace(remark.kind, std::move(remark.message));
  });
  if (isOfOtherBuild) return RecordUse::OfOtherBuild;
  for (auto& [line, onLine] : found.lines) remarks.lines[line].merge(onLine);
  return std::ranges::any_of(sources, [&](const auto& source) { return source.second != wanted.end(); })
             ? RecordUse::Used
             : RecordUse::OfOtherCode;
}

}  // namespace

const HotRemarks::OnLine& HotRemarks::on(const std::string& path, uint32_t line) const {
  static const OnLine none;
  const auto found = lines.find({path, line});
  return found != lines.end() ? found->second : none;
}

const char* nameOf(Remark::Kind kind) {
  return kind == Remark::Kind::Missed ? "missed" : kind == Remark::Kind::Analysis ? "analysis" : "passed";
}

HotRemarks hotRemarksOf(const Snapshot& snapshot, const HotLoops* loops, const std::stop_token& stop) {
  HotRemarks result;
  std::optional<WantedLines> wanted;
  std::map<RecordUse, size_t> uses;
  std::optional<bool> lacksFlag;
  for (const fs::path& path : filesUnder(snapshot.roots(), stop)) try {
      if (!isOptimizationRecord(path) || !identityOf(path)) continue;
      if (!wanted) wanted = wantedLinesOf(snapshot.frames(), loops);
      const bool isOfGcc = path.extension() == ".gz";
      if (isOfGcc && !lacksFlag)
        lacksFlag = isBuiltByGccWithout(snapshot.symbolized(), "-fsave-optimization-record");
      ++uses[isOfGcc && lacksFlag == true ? RecordUse::OfOtherBuild
                                          : addRemarks(path, snapshot, *wanted, stop, result)];
    } catch (const Error& error) {
      result.problems.push_back(
          {Reason::Damaged, fmt::format("{} is left out: {}.", path.string(), error.what()), "Build again."});
    }
  for (auto& [line, remarks] : result.lines) dropOvertaken(remarks);
  const size_t ofOtherBuilds = uses[RecordUse::OfOtherBuild];
  if (uses[RecordUse::Used] == 0 && result.problems.empty())
    result.problems.push_back({Reason::NoRemarks,
                               ofOtherBuilds == 0
                                   ? "The workspace has no optimisation records of this code."
                                   : "The workspace's optimisation records are of another build.",
                               "Build with -fsave-optimization-record, and record again."});
  else if (ofOtherBuilds > 0)
    result.problems.push_back(
        {Reason::NoRemarks,
         fmt::format("{} of the workspace's optimisation records {} of another build, and left out.",
                     ofOtherBuilds, ofOtherBuilds == 1 ? "is" : "are"),
         "If one is of a file that was compiled since, record again.", std::nullopt, Severity::Note});
  return result;
}

}  // namespace heatline
