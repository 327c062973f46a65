#include "resolver/profile/perf/replay/jit_code.h"

#include "resolver/profile/jit_names.h"
#include "resolver/profile/limits.h"
#include "resolver/support/words.h"

namespace heatline::perf {

void JitCode::noteMapping(int32_t pid, std::string_view path) try {
  std::string_view name = path.substr(path.rfind('/') + 1);
  if (!text::dropPrefix(name, "jit-") || !name.ends_with(".dump")) return;
  // In a container, the number in the name is not the recorded pid.
  const auto named = text::number<int32_t>(text::takeUntil(name, '.'));
  if (!named) return;
  dumps_.erase(pid);
  if (!identityOf(path)) throw Error("there is no such file");
  std::optional<std::string> bytes = readWholeFile(path, limits::wholeFile);
  if (!bytes)
    throw Error("it cannot be read, or has more than {} MiB, which is the limit", limits::wholeFile >> 20);
  auto dump = std::make_unique<Jitdump>(std::move(*bytes));
  if (dump->pid() != *named) throw Error("it is of another process");
  // Later code may have taken over the addresses of what was read.
  if (dump->isDamaged())
    problems.push_back(
        {Reason::Damaged,
         fmt::format("{} is cut short or damaged, so later generated code has no lines or wrong names.",
                     path),
         "Let the program end by itself."});
  dumps_[pid].content = std::move(dump);
} catch (const Error& error) {
  if (problems.size() < 3)
    problems.push_back(
        {Reason::JitCode,
         fmt::format("Generated code has no lines, since {} cannot be used: {}.", path, error.what()),
         "Keep the jitdump where the program wrote it."});
}

bool JitCode::replacesInjected(int32_t pid, std::string_view path) {
  if (!isInjectedCode(path)) return false;
  const auto [known, isNew] = injected_.try_emplace(pid, false);
  if (!isNew) return known->second;
  // "jitted-PID-INDEX.so" is written beside "jit-PID.dump".
  std::string_view name = path.substr(path.rfind('/') + 1);
  text::takeUntil(name, '-');
  const std::string dump =
      std::filesystem::path(path).replace_filename(fmt::format("jit-{}.dump", text::takeUntil(name, '-')));
  if (identityOf(dump)) noteMapping(pid, dump);
  return known->second = hasDump(pid) && dumps_[pid].content->isV8();
}

RecordedFramesId JitCode::framesAt(int32_t pid, uint64_t address, std::optional<uint64_t> time,
                                   ProfileBuilder& builder) {
  Dump& dump = dumps_.at(pid);
  const std::optional<size_t> code =
      dump.content->codeAt(address, dump.content->hasMonotonicTimes() ? time : std::nullopt);
  if (!code) return noId<RecordedFramesId>;
  const auto [known, isNew] = dump.frames.try_emplace({*code, address});
  if (isNew) known->second = builder.recorded({dump.content->framesAt(*code, address), true});
  return known->second;
}

}  // namespace heatline::perf
