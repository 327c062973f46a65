#pragma once

#include <doctest/doctest.h>
#include <fmt/core.h>

#include <map>
#include <string>

#include "resolver/profile/read.h"
#include "resolver/support/error.h"

/// Profiles as text that a test can spell out.
namespace heatline::views {

inline Profile readBytes(std::string bytes, const ReadOptions& options = {}) {
  Input input = Input::fromBytes(std::move(bytes));
  return readProfile(input, options);
}

/// The message of the Error that reading throws, or nothing.
inline std::string refusalOf(std::string bytes, const ReadOptions& options = {}) {
  try {
    readBytes(std::move(bytes), options);
  } catch (const Error& error) {
    return error.what();
  }
  return {};
}

/// "mix mix.h:3 in run app.c:12+1c /bin/app@11dc", less the parts that the location lacks.
inline std::string show(const Profile& profile, const Location& location) {
  const RecordedFrames recorded = location.recorded == noId<RecordedFramesId>
                                      ? RecordedFrames{.hasPosition = true}
                                      : profile.recordedFrames[location.recorded];
  std::string text;
  for (const RecordedFrame& frame : recorded.frames) {
    text += (text.empty() ? "" : " in ") + frame.function;
    if (!frame.file.empty()) text += fmt::format(" {}:{}", frame.file, frame.line);
  }
  if (recorded.symbolOffset) text += fmt::format("+{:x}", *recorded.symbolOffset);
  if (const Object& object = profile.objects[location.object]; object.kind != Object::Kind::None)
    text += (text.empty() ? "" : " ") + object.path;
  if (recorded.hasPosition) text += fmt::format("@{:x}", location.position);
  return text;
}

/// A sorted line per stack of the event: "innermost < caller = samples/weight".
inline std::string stacksOf(const Profile& profile, uint32_t event = 0) {
  std::map<std::string, Count> stacks;
  for (const Tally& tally : profile.tallies) {
    if (tally.event != EventId{event}) continue;
    std::string path;
    for (StackId id = tally.stack; id != noId<StackId>; id = profile.stacks[id].caller)
      path += (path.empty() ? "" : " < ") + show(profile, profile.locations[profile.stacks[id].location]);
    stacks[path] += tally.count;
  }
  std::string text;
  for (const auto& [path, count] : stacks)
    text += fmt::format("{} = {}/{}\n", path, count.samples, count.weight);
  return text;
}

/// "time/weight" of each timed sample, in order.
inline std::string timesOf(const Profile& profile) {
  std::string text;
  profile.timedSamples.forEach({}, [&](const TimedSample& sample) {
    text += fmt::format("{}{}/{}", text.empty() ? "" : " ", sample.time, sample.weight);
  });
  return text;
}

inline std::string eventsOf(const Profile& profile) {
  std::string text;
  for (const Event& event : profile.events)
    text += fmt::format("{}{}/{}", text.empty() ? "" : " ", event.name, event.unit);
  return text;
}

inline bool mentions(const std::string& text, std::string_view part) {
  if (text.find(part) != std::string::npos) return true;
  MESSAGE("the text is: ", text);
  return false;
}

}  // namespace heatline::views
