#include "resolver/profile/text/script_line.h"

#include "resolver/support/words.h"

namespace heatline::text {
namespace {

/// perf pads these fields. The width distinguishes them from other numbers when some fields are omitted.
constexpr size_t periodWidth = 10;
constexpr size_t addressWidth = 16;

/// In textBefore() and paddedWidth(), `word` must be a view into `line`.
std::string_view textBefore(std::string_view line, std::string_view word) {
  return line.substr(0, static_cast<size_t>(word.data() - line.data()));
}

size_t paddedWidth(std::string_view line, std::string_view word) {
  const std::string_view before = textBefore(line, word);
  return word.size() + before.size() - trimEnd(before).size();
}

/// Removes "+0x1c" from the end.
std::optional<uint64_t> takeOffset(std::string_view& text) {
  const size_t plus = text.rfind("+0x");
  const auto offset = plus == std::string_view::npos ? std::nullopt : hexNumber(text.substr(plus + 3));
  if (offset) text = text.substr(0, plus);
  return offset;
}

/// Removes "(object)" and the fields after it. A C++ symbol has brackets too, but no path in them.
std::string_view takeObject(std::string_view& text) {
  for (size_t open = text.find('('); open != std::string_view::npos; open = text.find('(', open + 1)) {
    if (open > 0 && !isBlank(text[open - 1])) continue;
    const std::string_view inside = text.substr(open + 1);
    // The object of a BPF program is its bare name, which follows an offset or repeats the symbol.
    std::string_view symbol = trimEnd(text.substr(0, open));
    const bool isBare =
        takeOffset(symbol) || symbol == "[unknown]" ||
        (!symbol.empty() && inside.starts_with(symbol) && inside.substr(symbol.size()).starts_with(')'));
    if (!isBare && !inside.starts_with('/') && !inside.starts_with('[') && !inside.starts_with("./") &&
        !inside.starts_with("inlined)") && !inside.starts_with("vmlinux"))
      continue;
    text = trimEnd(text.substr(0, open));
    for (size_t at = 0, depth = 1; at < inside.size(); ++at) {
      if (inside[at] == '(') ++depth;
      if (inside[at] == ')' && --depth == 0) return inside.substr(0, at);
    }
    break;
  }
  return {};
}

/// Converts a timestamp such as "5.000100:" to nanoseconds.
std::optional<uint64_t> parseTime(std::string_view word) {
  if (!dropSuffix(word, ":")) return std::nullopt;
  const auto seconds = number<uint64_t>(takeUntil(word, '.'));
  auto fraction = number<uint64_t>(word);
  if (!seconds || !fraction || word.size() > 9) return std::nullopt;
  for (size_t digits = word.size(); digits < 9; ++digits) *fraction *= 10;
  return *seconds * 1'000'000'000 + *fraction;
}

bool isEventWord(std::string_view word) { return word.size() > 1 && word.ends_with(':'); }

template <class Predicate>
std::optional<std::string_view> findWord(std::string_view text, const Predicate& matches) {
  while (!text.empty())
    if (const std::string_view word = takeWord(text); matches(word)) return word;
  return std::nullopt;
}

/// perf prints micro- or nanoseconds.
bool isPreciseTime(std::string_view word) { return parseTime(word) && word.size() - word.find('.') >= 8; }

/// Parses "command pid/tid [cpu] misc" backwards, as a command may contain anything. Returns whether it found
/// ids.
bool parseTask(std::string_view text, ScriptHeader& header) {
  text = trim(text);
  const auto takeIf = [&text](const auto& accept) {
    std::string_view rest = text;
    const bool accepted = accept(takeLastWord(rest), rest);
    if (accepted) text = rest;
    return accepted;
  };
  takeIf([](std::string_view misc, std::string_view rest) {
    return misc.find_first_not_of("KUHGgMESp") == std::string_view::npos && !rest.empty() &&
           (isDigit(rest.back()) || rest.back() == ']');
  });
  takeIf([](std::string_view cpu, std::string_view) {
    return dropPrefix(cpu, "[") && dropSuffix(cpu, "]") && number<int32_t>(cpu);
  });
  const bool hasIds = takeIf([&header](std::string_view ids, std::string_view) {
    const auto pid = number<int32_t>(takeUntil(ids, '/'));
    const auto tid = ids.empty() ? pid : number<int32_t>(ids);
    if (!pid || !tid) return false;
    header.pid = *pid;
    header.tid = *tid;
    return true;
  });
  header.command = text;
  return hasIds;
}

/// Finds the last padded address in `fields`, a view into `line`. A data address or a tracepoint's text may
/// precede it.
std::optional<std::string_view> findAddress(std::string_view line, std::string_view fields) {
  for (std::string_view rest = fields; !rest.empty();)
    if (const std::string_view word = takeLastWord(rest);
        hexNumber(word) && paddedWidth(line, word) >= addressWidth)
      return word;
  return std::nullopt;
}

std::optional<ScriptFrame> findFrame(std::string_view line, std::string_view fields) {
  const auto address = findAddress(line, fields);
  const auto frame = parseScriptFrame(address ? line.substr(textBefore(line, *address).size()) : fields);
  const bool followsEvent = address && address->data() == trim(fields).data();
  return frame && (followsEvent || !frame->object.empty() || frame->symbolOffset) ? frame : std::nullopt;
}

/// `time` is a view into `line`. The task fields precede it, and all other fields follow it.
ScriptHeader parseTimedHeader(std::string_view line, std::string_view time) {
  ScriptHeader header;
  header.time = parseTime(time);
  parseTask(textBefore(line, time), header);
  std::string_view fields = line.substr(textBefore(line, time).size() + time.size());
  if (std::string_view rest = fields; const auto period = number<int64_t>(takeWord(rest))) {
    std::string_view word = fields;
    std::string_view next = rest;
    if (isEventWord(takeWord(next)) || paddedWidth(line, takeWord(word)) < addressWidth) {
      header.period = period;
      fields = rest;
    }
  }
  if (std::string_view rest = fields, word = takeWord(rest); isEventWord(word)) {
    header.event = word.substr(0, word.size() - 1);
    fields = rest;
  }
  header.frame = findFrame(line, fields);
  return header;
}

/// Finds the time field. The first word that looks like one may be in the command, as in "v 1.5: io".
std::optional<std::string_view> findTime(std::string_view line) {
  std::optional<std::string_view> time = findWord(line, parseTime);
  while (time) {
    const size_t end = textBefore(line, *time).size() + time->size();
    if (trim(line.substr(0, end)).size() > longestCommand) break;
    const auto next = findWord(line.substr(end), isPreciseTime);
    if (!next) break;
    ScriptHeader task;
    parseTask(textBefore(line, *next), task);
    if (task.command.size() > longestCommand) break;
    time = next;
  }
  return time;
}

std::optional<ScriptHeader> parseUntimedHeader(std::string_view line) {
  ScriptHeader header;
  std::string_view task = line;
  const auto address = findAddress(line, line);
  if (address) task = textBefore(line, *address);
  const auto event = findWord(task, isEventWord);
  if (event) {
    header.event = event->substr(0, event->size() - 1);
    task = textBefore(line, *event);
    header.frame = findFrame(line, line.substr(task.size() + event->size()));
  } else if (address) {
    header.frame = parseScriptFrame(line.substr(task.size()));
  }
  if (std::string_view rest = task, word = takeLastWord(rest);
      number<int64_t>(word) && paddedWidth(line, word) >= periodWidth) {
    header.period = number<int64_t>(word);
    task = rest;
  }

  const bool hasIds = parseTask(task, header);
  const bool isBareEvent = event && header.command.empty() && line.ends_with(':');
  if (header.command.size() > longestCommand || !(hasIds || header.period || header.frame || isBareEvent))
    return std::nullopt;
  return header;
}

}  // namespace

std::optional<ScriptFrame> parseScriptFrame(std::string_view line) {
  const auto address = hexNumber(takeWord(line));
  if (!address) return std::nullopt;
  ScriptFrame frame{.address = *address, .object = takeObject(line)};
  frame.inlined = frame.object == "inlined";
  if (frame.inlined) frame.object = {};
  frame.fileOffset = takeOffset(frame.object);
  const auto offset = takeOffset(line);
  if (line != "[unknown]") {
    frame.symbol = line;
    frame.symbolOffset = offset;
  }
  return frame;
}

std::optional<ScriptHeader> parseScriptHeader(std::string_view line) {
  if (const auto time = findTime(line)) return parseTimedHeader(line, *time);
  return parseUntimedHeader(line);
}

std::optional<ScriptHeader> parseSureHeader(std::string_view line) {
  const auto time = findTime(line);
  if (!time || !isPreciseTime(*time) || isSideRecord(line.substr(textBefore(line, *time).size())))
    return std::nullopt;
  const ScriptHeader header = parseTimedHeader(line, *time);
  if (header.command.size() > longestCommand || (header.tid == 0 && header.event.empty()))
    return std::nullopt;
  return header;
}

std::optional<ScriptSource> parseScriptSource(std::string_view line) {
  if (!dropPrefix(line, "  ") || line.empty() || isBlank(line.front())) return std::nullopt;
  ScriptSource source{.inlined = dropSuffix(line, " (inlined)")};
  line = line.substr(0, line.find(" (discriminator"));
  // Without debug information, perf prints "??:0", "app[11dc]" or "run+28".
  if (line.ends_with(']') || line.ends_with(":?")) return source;
  const size_t cut = line.find_last_of(":+");
  const auto last = cut == std::string_view::npos ? std::nullopt : number<uint32_t>(line.substr(cut + 1));
  if (!last) return std::nullopt;
  if (line[cut] == ':' && cut > 0 && !line.starts_with("??")) {
    source.file = line.substr(0, cut);
    source.line = *last;
  }
  return source;
}

bool isSideRecord(std::string_view line) {
  return line.starts_with("PERF_RECORD_") || contains(line, " PERF_RECORD_");
}

}  // namespace heatline::text
