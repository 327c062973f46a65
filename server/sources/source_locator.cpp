#include "server/sources/source_locator.h"

#include <algorithm>
#include <set>

#include "resolver/support/error.h"
#include "resolver/support/words.h"
#include "server/sources/file_kinds.h"

namespace heatline {
namespace {

std::string tidiedPath(const std::string& path) {
  const bool isTidy = !path.starts_with('.') && path.find("/.") == path.npos && path.find("//") == path.npos;
  return isTidy ? path : std::filesystem::path(path).lexically_normal().native();
}

/// Where compilers and package managers keep other people's code.
bool isToolchainPath(const std::string& path) {
  const auto within = [&](const char* folder) { return isWithin(path, folder); };
  const auto holds = [&](const char* part) { return path.find(part) != path.npos; };
  return std::ranges::any_of(std::array{"/usr/include", "/usr/lib", "/usr/local/include", "/usr/local/go",
                                        "/usr/src/debug", "/usr/share", "/rustc", "/rust/deps", "/nix/store"},
                             within) ||
         std::ranges::any_of(std::array{"/include/c++/", "/.cargo/", "/.rustup/", "/pkg/mod/",
                                        "/site-packages/", "/usr/src/rustc-"},
                             holds);
}

/// Where the longest run of whole parts starts that both paths end in, counted from their ends.
size_t commonEnding(std::string_view a, std::string_view b) {
  size_t whole = 0;
  for (size_t length = 1;
       length <= std::min(a.size(), b.size()) && a[a.size() - length] == b[b.size() - length]; ++length) {
    const auto startsPart = [&](std::string_view path) {
      return length == path.size() || path[path.size() - length - 1] == '/';
    };
    if (startsPart(a) && startsPart(b)) whole = length;
  }
  return whole;
}

}  // namespace

bool SourceLocator::exists(const std::string& path) {
  const auto [entry, isNew] = exists_.try_emplace(path);
  if (isNew) entry->second = identityOf(path).has_value();
  return entry->second;
}

bool SourceLocator::hasFolder(const std::filesystem::path& root, const std::string& name) {
  const auto [entry, isNew] = exists_.try_emplace(root.native() + '/' + name + '/');
  if (std::error_code ignored; isNew) entry->second = std::filesystem::is_directory(entry->first, ignored);
  return entry->second;
}

/// The file that the source map or the path itself names.
std::optional<std::string> SourceLocator::named(const std::string& recorded) {
  const std::filesystem::path tidy = tidiedPath(recorded);
  // Backwards, so that the longer of two prefixes wins.
  for (auto entry = sourceMap_.rbegin(); entry != sourceMap_.rend(); ++entry) {
    const std::filesystem::path from = tidiedPath(entry->first);
    const bool allRelative = from == "." || from.empty();
    if (allRelative ? !tidy.is_relative() : !isWithin(tidy, from)) continue;
    const std::filesystem::path rest =
        tidy.native().substr(allRelative ? 0 : std::min(from.native().size(), tidy.native().size()));
    if (std::string mapped = rest.empty() ? entry->second : entry->second / rest.relative_path();
        exists(mapped))
      return mapped;
  }
  // Bazel compiles in /proc/self/cwd, which would be our own folder.
  if (!tidy.is_absolute() || isWithin(tidy, "/proc")) return std::nullopt;
  // The path as written goes before the tidy one: after a link, .. leads elsewhere.
  for (const std::string& path :
       {sysroot_.empty() ? recorded : sysroot_.native() + tidy.native(), recorded, tidy.native()})
    if (exists(path)) return path;
  return std::nullopt;
}

/// Returns the workspace's files that have the file name of `path`.
std::vector<std::string> SourceLocator::workspaceFilesNamed(const std::string& path) {
  if (!workspace_) {
    workspace_.emplace();
    for (const std::filesystem::path& file : filesUnder(roots_, stop_))
      workspace_->emplace(file.filename(), file);
  }
  std::vector<std::string> files;
  for (auto [entry, end] = workspace_->equal_range(path.substr(path.rfind('/') + 1)); entry != end; ++entry)
    files.push_back(entry->second);
  return files;
}

std::vector<std::string> SourceLocator::namesakesOf(const std::string& recorded) {
  return isToolchainPath(recorded) ? std::vector<std::string>() : workspaceFilesNamed(recorded);
}

bool SourceLocator::isInWorkspace(const std::string& path) const {
  return std::ranges::any_of(roots_, [&](const std::filesystem::path& root) { return isWithin(path, root); });
}

bool SourceLocator::isRelativeToWorkspace(const std::string& recorded, const std::string& path) const {
  return std::ranges::any_of(
      roots_, [&](const std::filesystem::path& root) { return realPath(root / recorded) == path; });
}

/// The moves that would explain `path` by its longest ending that the workspace has.
std::vector<SourceLocator::Move> SourceLocator::movesFor(const std::string& path, bool searchWorkspace) {
  // Trying each ending under each root also reaches where the walk does not go, such as Bazel's links.
  std::vector<std::string> candidates;
  for (const std::filesystem::path& root : roots_)
    for (size_t start = 0, slash = 0; slash != path.npos; start = slash + 1) {
      slash = path.find('/', start);
      const std::string first = path.substr(start, slash - start);
      if (first.empty() || first == ".." || (slash != path.npos && !hasFolder(root, first))) continue;
      if (const std::string candidate = root / path.substr(start); exists(candidate))
        candidates.push_back(candidate);
    }
  if (searchWorkspace) std::ranges::copy(workspaceFilesNamed(path), std::back_inserter(candidates));

  size_t longest = 1;
  for (const std::string& candidate : candidates) longest = std::max(longest, commonEnding(path, candidate));
  std::vector<Move> moves;
  std::set<std::filesystem::path> files;
  for (const std::string& candidate : candidates) {
    if (const size_t length = commonEnding(path, candidate);
        length == longest && files.insert(realPath(candidate)).second)
      moves.push_back({path.substr(0, path.size() - length), candidate.substr(0, candidate.size() - length)});
  }
  return moves;
}

/// A name alone proves nothing: every crate has a src/lib.rs. A move is believed if it also finds most of the
/// binary's other files from that folder. For a library of the system's, it must find several.
SourceFile SourceLocator::bySuffix(const std::string& path, const SourceQuery& query,
                                   const std::vector<std::string>& all, std::map<Move, Support>& supports) {
  const bool isForeign = query.isSystem || isToolchainPath(path);
  const auto supportOf = [&](const Move& move) {
    const auto [entry, isNew] = supports.try_emplace(move);
    for (auto other = std::ranges::lower_bound(all, move.from);
         isNew && other != all.end() && other->starts_with(move.from); ++other) {
      if ((move.from.empty() && other->starts_with('/')) || (!isForeign && isToolchainPath(*other))) continue;
      ++entry->second.under;
      if (exists(move.to + other->substr(move.from.size()))) ++entry->second.found;
    }
    return entry->second;
  };
  // A relative path is first of all relative to the workspace.
  const auto rankOf = [&](const Move& move) {
    const auto isRoot = [&](const std::filesystem::path& root) { return root / "" == move.to; };
    return std::pair(supportOf(move).found, move.from.empty() && std::ranges::any_of(roots_, isRoot));
  };

  std::vector<Move> moves = movesFor(path, !isForeign);
  std::ranges::stable_sort(moves, std::greater(), rankOf);
  SourceFile file{path};
  if (moves.empty()) return file;
  const Support best = supportOf(moves.front());
  const bool isBelievable = best.found * 2 >= best.under && best.found >= (isForeign ? 3U : 1U);
  const bool isAlone = moves.size() == 1 || rankOf(moves[0]) != rankOf(moves[1]);
  if (isBelievable && isAlone)
    return foundAt(moves.front().to + path.substr(moves.front().from.size()), query.isRecorded);
  for (const Move& move : moves)
    if (file.rivals.size() < 4) file.rivals.push_back(move.to + path.substr(move.from.size()));
  return file;
}

/// Anyone can write a profile that names ~/.ssh/id_rsa. So a file that is not named like a source is read
/// only in the folders that the user has opened or mapped, and there only if it is not hidden.
bool SourceLocator::mayBePrivate(const std::filesystem::path& real) const {
  const auto showsIt = [&](const std::filesystem::path& folder) {
    return isWithin(real, folder) &&
           real.native().find("/.", folder.native().size() - 1) == std::string::npos;
  };
  return !isSourceFileName(real) && std::ranges::none_of(roots_, showsIt) &&
         std::ranges::none_of(sourceMap_, [&](const auto& entry) { return showsIt(realPath(entry.second)); });
}

SourceFile SourceLocator::foundAt(const std::string& path, bool isRecorded) const {
  const std::filesystem::path real = realPath(path);
  // A binary can name any file too, with #line. But real ones are also built from grammars and templates.
  if ((isRecorded || text::contains(real.native(), "/.")) && mayBePrivate(real))
    return {.path = path, .isWithheld = true};
  const auto holdsIt = [&](const std::filesystem::path& root) {
    return (isWithin(real, root) || isWithin(tidiedPath(path), root)) &&
           (!isToolchainPath(real) || isToolchainPath(root / ""));
  };
  return {real, true, std::ranges::any_of(roots_, holdsIt)};
}

std::vector<SourceFile> SourceLocator::place(const SourceQuery& query) {
  std::vector<std::string> all;
  for (const auto* paths : {&query.paths, &query.witnesses})
    for (const std::string& path : *paths) all.push_back(tidiedPath(path));
  std::ranges::sort(all);
  all.erase(std::unique(all.begin(), all.end()), all.end());

  std::vector<SourceFile> files;
  std::map<Move, Support> supports;
  for (const std::string& recorded : query.paths) {
    throwIfStopped(stop_);
    const std::optional<std::string> path = named(recorded);
    SourceFile& file = files.emplace_back(path ? foundAt(*path, query.isRecorded)
                                               : bySuffix(tidiedPath(recorded), query, all, supports));
    file.isDeleted =
        !file.found && !file.isWithheld && isInWorkspace(file.path) && !isToolchainPath(file.path);
  }
  return files;
}

}  // namespace heatline
