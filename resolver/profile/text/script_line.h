#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

/// The kinds of line that `perf script` prints. Its -F option can leave out any field.
namespace heatline::text {

/// The kernel truncates a command to this length, so longer text is not a command.
constexpr size_t longestCommand = 15;

/// A frame, such as "4011dc run+0x1c (/usr/bin/app)".
struct ScriptFrame {
  uint64_t address = 0;
  /// Empty if perf found no symbol.
  std::string_view symbol;
  std::optional<uint64_t> symbolOffset;
  std::string_view object;
  /// From the dsoff field.
  std::optional<uint64_t> fileOffset;
  /// An inlined frame names no object. The next frame with the same address names it.
  bool inlined = false;
};

/// "app 12/13 [001] 5.000100: 250000 cpu-clock:", then a frame unless a call chain follows.
struct ScriptHeader {
  std::string_view command;
  int32_t pid = 0;
  int32_t tid = 0;
  std::optional<uint64_t> time;
  std::optional<int64_t> period;
  std::string_view event;
  std::optional<ScriptFrame> frame;
};

/// "  app.c:12", below a frame. The line is 0 where perf found none.
struct ScriptSource {
  std::string_view file;
  uint32_t line = 0;
  bool inlined = false;
};

std::optional<ScriptFrame> parseScriptFrame(std::string_view line);
std::optional<ScriptHeader> parseScriptHeader(std::string_view line);
/// Accepts only a line that is surely a sample's header, by its time and ids. A thread can have any name, so
/// such a line may start like a comment, a frame or a side record.
std::optional<ScriptHeader> parseSureHeader(std::string_view line);
std::optional<ScriptSource> parseScriptSource(std::string_view line);

/// Whether the line is a non-sample record from --show-mmap-events, --show-task-events or a similar option.
bool isSideRecord(std::string_view line);

}  // namespace heatline::text
