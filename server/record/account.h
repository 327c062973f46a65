#pragma once

#include <sys/types.h>

#include <optional>

#include "server/record/arguments.h"

namespace heatline::recording {

/// The user who ran `sudo heatline`.
struct SudoUser {
  uid_t uid;
  gid_t gid;

  /// If this is root through sudo, goes on as that user, with their home folder. An AsRoot can then regain
  /// root until the SudoUser is dismissed. There must be no other thread yet.
  static std::optional<SudoUser> become();
  /// Gives up root for good.
  void dismiss() const;
  /// Returns words that run `command` as the user, when root starts them.
  Words commandAs(const Words& command) const;
};

/// Is root for as long as it lives, if there is a SudoUser.
class AsRoot {
public:
  explicit AsRoot(const std::optional<SudoUser>& user);
  AsRoot(const AsRoot&) = delete;
  AsRoot& operator=(const AsRoot&) = delete;
  ~AsRoot();

private:
  std::optional<SudoUser> user_;
};

}  // namespace heatline::recording
