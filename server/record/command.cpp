#include "server/record/command.h"

#include <fmt/format.h>

#include <cstdlib>

#include "resolver/support/files.h"
#include "resolver/support/words.h"
#include "server/record/host.h"
#include "server/text/plain_text.h"

namespace heatline::recording {
namespace {

/// The user's shell if it speaks the language of sh. dash would misread bash's `./app &>log`.
std::string shellPath() {
  const char* const chosen = std::getenv("SHELL");
  const std::filesystem::path path = chosen != nullptr ? chosen : "";
  const bool isLikeSh = text::isOneOf(path.filename().native(), {"bash", "zsh", "ksh"});
  return isLikeSh && identityOf(path) ? path.native() : "/bin/sh";
}

/// A shell that only waits for one program would count as the longest wait.
std::string withExec(const std::string& line) {
  std::string plain = line;
  for (size_t at = 0; (at = plain.find(">&")) != plain.npos;) plain.erase(at, 2);
  const std::string first = firstWordOf({line});
  const bool isProgram =
      text::contains(first, "/") ? !text::contains(first, "=") : first != "time" && isOnSearchPath(first);
  return isProgram && plain.find_first_of("|;&(`\n") == plain.npos ? "exec " + line : line;
}

}  // namespace

bool isShellLine(const Words& command) {
  return command.size() == 1 && !(text::contains(command[0], "/") && identityOf(command[0])) &&
         (shellQuoted(command[0]) != command[0] || text::contains(command[0], "="));
}

Words wordsToRun(const Words& command) {
  return isShellLine(command) ? Words{shellPath(), "-c", withExec(command[0])} : command;
}

std::string firstWordOf(const Words& command) {
  return command[0].substr(0, isShellLine(command) ? command[0].find_first_of(" ;|&<>") : std::string::npos);
}

std::string asTyped(const Words& words) {
  if (words.size() == 1) return words.front();
  Words quoted(words.size());
  std::ranges::transform(words, quoted.begin(), shellQuoted);
  return fmt::to_string(fmt::join(quoted, " "));
}

}  // namespace heatline::recording
