#include "tests/fuzz/reading.h"

#include "resolver/profile/read.h"
#include "resolver/support/error.h"
#include "resolver/support/hash.h"
#include "tests/fuzz/invariants.h"
#include "tests/fuzz/require.h"

namespace heatline::fuzz {
namespace {

/// An export spells out every stack, so its size can be the square of the profile's.
constexpr size_t mostStacksToExport = 200;

/// The low bits of a position choose among the rules that compilers write, and ones that make no sense.
std::optional<UnwindRule> madeUpRule(const Machine& machine, const Object& /*object*/, uint64_t position) {
  constexpr uint8_t cfa = UnwindRule::cfaBase, linkRegister = 30;
  const bool isArm = machine.architecture == "aarch64";
  const uint8_t framePointer = isArm ? 29 : 6, stackPointer = isArm ? 31 : 7;
  uint64_t state = position;
  const auto any = [&] { return state = hashWords(state, 1); };
  const auto anyValue = [&] {
    return UnwindRule::Value{any() % 2 ? cfa : static_cast<uint8_t>(any() % 40), any() % 2 == 0,
                             static_cast<int32_t>(any()) >> any() % 32};
  };

  UnwindRule rule{.cfa = {stackPointer, false, 8}, .returnAddress = {cfa, true, -8}};
  switch (position % 8) {
  case 0: return rule;
  case 1:
    rule.cfa = {framePointer, false, 16};
    rule.restores.at(rule.restoreCount++) = {framePointer, {cfa, true, -16}};
    return rule;
  case 2: return UnwindRule{.cfa = {stackPointer}, .returnAddress = {linkRegister}};
  case 3: return UnwindRule{{stackPointer, true, 8}, {stackPointer, true, 0}, {}, 0, false, true};
  case 4: return UnwindRule{.outermost = true};
  case 5: return std::nullopt;
  case 6: rule = {.cfa = anyValue(), .returnAddress = anyValue(), .signalFrame = any() % 2 == 0}; break;
  default: break;
  }
  for (auto& restore : rule.restores) restore = {static_cast<uint8_t>(any() % 40), anyValue()};
  rule.restoreCount = any() % (rule.restores.size() + 1);
  return rule;
}

std::optional<Profile> profileIn(std::string_view bytes, bool keepTimes) {
  const auto checkProgress = [](double part) { require(part >= 0 && part <= 1, "progress is from 0 to 1"); };
  Input input = Input::fromBytes(std::string(bytes));
  try {
    return readProfile(input, {.keepTimes = keepTimes,
                               .unwindRule = madeUpRule,
                               .onProgress = checkProgress,
                               .readAheadFrom = bytes.size() % 16 == 2 ? 0 : UINT64_MAX});
  } catch (const Error& error) {
    require(*error.what() != '\0', "a refusal says why");
    return std::nullopt;
  }
}

}  // namespace

bool readAndCheck(std::string_view bytes, Format format) {
  const std::optional<Profile> profile = profileIn(bytes, bytes.size() % 4 == 1);
  if (!profile) return true;
  checkModel(*profile);
  // The dearer checks take turns, since the fuzzer gains more from many runs.
  if (bytes.size() % 4 == 0 && profile->stacks.size() <= mostStacksToExport) checkWeightIsKept(*profile);
  profile->timedSamples.forEach({}, [&](const TimedSample& sample) {
    require(sample.tally < profile->tallies.size() && sample.time <= profile->duration,
            "a timed sample has a tally, and lies within the duration");
  });
  return profile->format == format;
}

}  // namespace heatline::fuzz
