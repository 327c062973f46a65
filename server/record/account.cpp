#include "server/record/account.h"

#include <grp.h>
#include <pwd.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>

#include "resolver/support/error.h"
#include "resolver/support/words.h"

namespace heatline::recording {
namespace {

std::optional<uint32_t> idInEnvironment(const char* name) {
  const char* const value = std::getenv(name);
  return value != nullptr ? text::number<uint32_t>(value) : std::nullopt;
}

void requireIdChange(int result) {
  if (result != 0) throw Error("cannot change the user: {}", std::strerror(errno));
}

}  // namespace

std::optional<SudoUser> SudoUser::become() {
  const auto uid = idInEnvironment("SUDO_UID"), gid = idInEnvironment("SUDO_GID");
  if (geteuid() != 0 || uid.value_or(0) == 0 || !gid) return std::nullopt;
  const passwd* account = getpwuid(*uid);
  requireIdChange(account != nullptr ? initgroups(account->pw_name, *gid) : setgroups(0, nullptr));
  if (account != nullptr) {
    setenv("HOME", account->pw_dir, 1);
    setenv("SHELL", account->pw_shell, 1);
    for (const char* name : {"USER", "LOGNAME"}) setenv(name, account->pw_name, 1);
  }
  requireIdChange(setresgid(*gid, *gid, *gid));
  requireIdChange(setresuid(*uid, *uid, 0));
  return SudoUser{*uid, *gid};
}

void SudoUser::dismiss() const { requireIdChange(setresuid(uid, uid, uid)); }

Words SudoUser::commandAs(const Words& command) const {
  Words words{"setpriv", fmt::format("--reuid={}", uid), fmt::format("--regid={}", gid), "--keep-groups",
              "--"};
  words.insert(words.end(), command.begin(), command.end());
  return words;
}

AsRoot::AsRoot(const std::optional<SudoUser>& user) : user_(user) {
  if (user_) requireIdChange(setresuid(0, 0, 0));
}

AsRoot::~AsRoot() {
  // Nothing may go on as root.
  if (user_ && setresuid(user_->uid, user_->uid, 0) != 0) std::abort();
}

}  // namespace heatline::recording
