#include "server/record/indexer.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <thread>

namespace heatline {

void startIndexer(const std::vector<std::filesystem::path>& binaries, const SearchPaths& search) {
  std::vector<std::string> words{"heatline", "cache", "--idle"};
  for (const std::filesystem::path& file : binaries) words.push_back("--index=" + file.native());
  // These find the same debug files again.
  if (search.download) words.emplace_back("--debuginfod");
  for (const std::filesystem::path& folder : search.debugDirs)
    words.push_back("--debug-dir=" + folder.native());
  for (const std::filesystem::path& file : search.binaries) words.push_back("--binary=" + file.native());
  if (!search.sysroot.empty()) words.push_back("--sysroot=" + search.sysroot.native());
  std::vector<char*> arguments(words.size() + 1);
  std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });

  // Whoever reads this process's output must not wait for the other.
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO})
    posix_spawn_file_actions_addopen(&files, stream, "/dev/null", O_RDWR, 0);
  posix_spawn_file_actions_addclosefrom_np(&files, STDERR_FILENO + 1);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);
  if (pid_t child = 0;
      posix_spawn(&child, "/proc/self/exe", &files, &attributes, arguments.data(), environ) == 0)
    std::thread([child] { waitpid(child, nullptr, 0); }).detach();
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
}

}  // namespace heatline
