#include "server/compare/file_pairs.h"

#include <algorithm>
#include <map>
#include <set>

#include "resolver/names/demangle.h"

namespace heatline {
namespace {

/// The length of the longest ending that both paths have, in whole parts.
size_t sharedEnding(std::string_view one, std::string_view other) {
  const size_t shared =
      std::mismatch(one.rbegin(), one.rend(), other.rbegin(), other.rend()).first - one.rbegin();
  const size_t slash = one.find('/', one.size() - shared);
  return shared == std::min(one.size(), other.size()) ? shared : slash != one.npos ? one.size() - slash : 0;
}

bool areInOneBinary(const SourceFile& one, const SourceFile& other) {
  return std::ranges::any_of(one.stamps, [&](const SourceStamp& stamp) {
    return std::ranges::any_of(other.stamps, [&](const SourceStamp& same) {
      return stamp.buildId.matches(same.buildId) || (stamp.time && stamp == same);
    });
  });
}

/// The names of the functions in each file, made only for the files that are asked for.
class FunctionNames {
public:
  explicit FunctionNames(const Frames& frames) : frames_(frames), files_(filesOfFunctions(frames)) {}

  const std::set<std::string>& in(FileId file) {
    if (names_.empty())
      for (const FunctionId id : files_.ids())
        names_[files_[id]].insert(readableName(frames_.functions[id].symbol));
    return names_[file];
  }

private:
  const Frames& frames_;
  Table<FunctionId, FileId> files_;
  std::map<FileId, std::set<std::string>> names_;
};

}  // namespace

std::string_view baseNameOf(std::string_view path) { return path.substr(path.rfind('/') + 1); }

Table<FunctionId, FileId> filesOfFunctions(const Frames& frames) {
  Table<FunctionId, FileId> files(frames.functions.size(), noId<FileId>);
  for (const auto& [function, line] : frames.all) {
    const LineId definition = frames.functions[function].definition;
    if (const LineId known = definition != noId<LineId> ? definition : line;
        known != noId<LineId> && files[function] == noId<FileId>)
      files[function] = frames.lines[known].file;
  }
  return files;
}

bool areOneBuild(const SourceFile& one, const SourceFile& other) {
  const auto allIn = [](const SourceFile& part, const SourceFile& whole) {
    return std::ranges::all_of(part.stamps, [&](const SourceStamp& stamp) {
      return std::ranges::any_of(whole.stamps, [&](const SourceStamp& same) {
        // An export writes a checksum of zeros for a text that was not known.
        const bool hasChecksum = stamp.md5.find_first_not_of('\0') != std::string::npos;
        if (hasChecksum && !same.md5.empty()) return stamp.md5 == same.md5;
        return stamp.buildId.matches(same.buildId) || (stamp.time && stamp == same);
      });
    });
  };
  return allIn(one, other) || allIn(other, one);
}

FilePairs::FilePairs(const Frames& before, const Frames& after)
    : partners(before.files.size(), noId<FileId>) {
  std::map<std::string_view, FileId> byPath;
  for (const FileId id : after.files.ids()) byPath.emplace(after.files[id].path, id);
  for (const FileId id : before.files.ids())
    if (const auto same = byPath.extract(before.files[id].path)) partners[id] = same.mapped();

  // In another checkout, a file has the same name and some of the same functions. A file that was
  // renamed has only the functions.
  struct Choice {
    size_t ending;
    FileId old, now;
  };
  std::vector<Choice> choices;
  std::multimap<std::string_view, FileId> byName;
  for (const auto& [path, id] : byPath) byName.emplace(baseNameOf(path), id);
  FunctionNames oldNames(before), newNames(after);
  for (const FileId old : before.files.ids()) {
    const SourceFile& oldFile = before.files[old];
    for (auto [entry, end] = oldFile.isDeleted ? std::pair(byName.begin(), byName.end())
                                               : byName.equal_range(baseNameOf(oldFile.path));
         partners[old] == noId<FileId> && entry != end; ++entry) {
      const SourceFile& newFile = after.files[entry->second];
      if (!newFile.own && entry->first != baseNameOf(oldFile.path)) continue;
      const auto isShared = [&, now = entry->second](const std::string& name) {
        return newNames.in(now).contains(name);
      };
      if (std::ranges::any_of(oldNames.in(old), isShared) &&
          !(oldFile.own && newFile.own && areInOneBinary(oldFile, newFile)))
        choices.push_back({sharedEnding(oldFile.path, newFile.path), old, entry->second});
    }
  }
  std::ranges::stable_sort(choices, std::greater(), &Choice::ending);
  std::set<FileId> taken;
  std::set<std::string> checkouts;
  for (const auto& [ending, old, now] : choices) {
    if (partners[old] != noId<FileId> || !taken.insert(now).second) continue;
    partners[old] = now;
    if (const std::string& path = before.files[old].path; after.files[now].own && ending != 0)
      checkouts.insert(path.substr(0, path.size() - ending));
  }

  for (const FileId id : before.files.ids()) {
    const auto holdsIt = [&](const std::string& checkout) {
      return isWithin(before.files[id].path, checkout);
    };
    own.push_back(partners[id] != noId<FileId> ? after.files[partners[id]].own
                                               : before.files[id].own || before.files[id].isDeleted ||
                                                     std::ranges::any_of(checkouts, holdsIt));
  }
}

}  // namespace heatline
