#include "tests/support/programs.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <sstream>
#include <stdexcept>

#include "tests/support/scratch.h"

namespace heatline::test {

Outcome run(const std::vector<std::string>& command, const Surroundings& surroundings) {
  const Scratch streams;
  std::vector<std::string> words{"env"};
  if (!surroundings.folder.empty()) words.push_back("--chdir=" + surroundings.folder.string());
  for (const auto& [name, value] : surroundings.environment)
    words.emplace_back(name).append("=").append(value);
  words.insert(words.end(), command.begin(), command.end());
  std::vector<char*> arguments(words.size() + 1);
  for (size_t index = 0; index < words.size(); ++index) arguments[index] = words[index].data();

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, 0, streams.write("in", surroundings.input).c_str(), O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&actions, 1, streams.write("out", "").c_str(), O_WRONLY, 0);
  posix_spawn_file_actions_addopen(&actions, 2, streams.write("error", "").c_str(), O_WRONLY, 0);
  pid_t child = 0;
  const int failure = posix_spawnp(&child, "env", &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  int status = 0;
  if (failure != 0 || waitpid(child, &status, 0) != child)
    throw std::runtime_error("cannot run " + command.front());
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), contentOf(streams / "out"),
          contentOf(streams / "error")};
}

std::string outputOf(const std::vector<std::string>& command, const Surroundings& surroundings) {
  const Outcome outcome = run(command, surroundings);
  if (outcome.status != 0)
    throw std::runtime_error(command.front() + " ended with " + std::to_string(outcome.status) + ": " +
                             outcome.error);
  return outcome.out;
}

std::vector<std::string> linesIn(const std::string& text) {
  std::vector<std::string> lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  return lines;
}

}  // namespace heatline::test
