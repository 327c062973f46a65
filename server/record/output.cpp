#include "server/record/output.h"

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <utility>

#include "resolver/profile/perf/reader.h"
#include "resolver/support/error.h"

namespace heatline::recording {
namespace {

namespace fs = std::filesystem;

/// Whether it is a file of perf's or callgrind's, or a folder that `perf record --threads` wrote.
bool isRecording(const fs::path& path) try {
  if (!profileIdentity(path)) return false;
  Input input = Input::open(identityOf(path) ? path : path / "data");
  return perf::recognises(input.peek(8)) || input.peek(32).starts_with("# callgrind format");
} catch (const Error&) {
  return false;
}

fs::path withEnding(fs::path path, const char* ending) { return path += ending; }

}  // namespace

PendingOutput::PendingOutput(fs::path profile) : profile_(std::move(profile)) {
  if (profile_ == "-")
    throw Error("a recording cannot go to standard output").withRemedy("name a file with -o");
  for (const fs::path& replaced : {profile_, withEnding(profile_, ".old"), withEnding(profile_, ".failed")}) {
    // A file named perf.data may be damaged or another user's, and is then no reason to refuse.
    const auto identity = identityOf(replaced);
    const bool mayGo = identity && (identity->size == 0 || profile_.filename() == "perf.data");
    if (std::error_code ignored; exists(replaced, ignored) && !mayGo && !isRecording(replaced))
      throw Error("{} exists and is not a recording", replaced.string())
          .withRemedy("name another file with -o");
  }

  std::string folder = profile_.parent_path() / ".heatline-XXXXXX";
  if (mkdtemp(folder.data()) == nullptr)
    throw Error("cannot write {}: {}", profile_.string(), std::strerror(errno))
        .withRemedy("name another file with -o");
  folder_ = folder;
}

PendingOutput::~PendingOutput() {
  if (std::error_code ignored; !isKept_) remove_all(folder_, ignored);
}

void PendingOutput::replaceProfile() {
  if (profileIdentity(profile_).value_or(FileIdentity()).size > 0)
    move(profile_, withEnding(profile_, ".old"));
  move(path(), profile_);
}

fs::path PendingOutput::keepAside() {
  move(path(), withEnding(profile_, ".failed"));
  return withEnding(profile_, ".failed");
}

void PendingOutput::move(const fs::path& from, const fs::path& to) {
  std::error_code error;
  // A rename replaces a file by a file, but neither takes a folder's place nor gives it one.
  if (is_directory(to, error) ? isRecording(to) : is_directory(from, error)) remove_all(to, error);
  rename(from, to, error);
  if (!error) return;
  isKept_ = true;
  throw Error("cannot write {}: {}", to.string(), error.message())
      .withRemedy("the new recording is {}", path().string());
}

}  // namespace heatline::recording
