#include "resolver/profile/perf/records/tracepoints.h"

#include <fmt/core.h>

#include "resolver/profile/limits.h"
#include "resolver/support/words.h"

namespace heatline::perf {
namespace {

/// Parses "char comm[16];\toffset:8;\tsize:16;\tsigned:0;".
TraceField parseTraceField(std::string_view line) {
  std::string_view declaration = text::takeUntil(line, ';');
  const bool isString = declaration.starts_with("__data_loc char[]");
  const std::string_view name = text::takeLastWord(declaration);
  const auto nextNumber = [&] {
    text::takeUntil(line, ':');
    return text::number<uint32_t>(text::takeUntil(line, ';')).value_or(0);
  };
  return {std::string(name), nextNumber(), nextNumber(), nextNumber() != 0, isString};
}

void addFormat(std::string_view system, std::string_view format, Tracepoints& tracepoints) {
  Tracepoint tracepoint;
  std::optional<uint64_t> id;
  while (!format.empty()) {
    std::string_view line = text::trim(text::takeLine(format));
    if (text::dropPrefix(line, "name: "))
      tracepoint.name = fmt::format("{}:{}", system, line);
    else if (text::dropPrefix(line, "ID: "))
      id = text::number<uint64_t>(line);
    else if (text::dropPrefix(line, "field:"))
      tracepoint.fields.push_back(parseTraceField(line));
  }
  if (id && tracepoints.size() < limits::events) tracepoints.try_emplace(*id, std::move(tracepoint));
}

}  // namespace

std::optional<uint64_t> TraceField::numberIn(Words raw) const {
  Cursor fields(raw.bytes, raw.order);
  fields.skip(offset);
  if (!std::has_single_bit(size) || size > 8 || !fields.ok() || fields.remaining() < size)
    return std::nullopt;
  const uint64_t number = size == 8   ? fields.u64()
                          : size == 4 ? fields.u32()
                          : size == 2 ? fields.u16()
                                      : static_cast<uint8_t>(fields.bytes(1)[0]);
  const uint32_t unused = 64 - 8 * size;
  return isSigned ? static_cast<uint64_t>(static_cast<int64_t>(number << unused) >> unused) : number;
}

std::optional<std::string_view> TraceField::stringIn(Words raw) const {
  const uint64_t place = numberIn(raw).value_or(0), length = place >> 16 & 0xffff;
  Cursor fields(raw.bytes, raw.order);
  fields.skip(place & 0xffff);
  const std::string_view text = fields.text(length);
  return fields.ok() && length > 0 ? std::optional(text) : std::nullopt;
}

std::optional<uint64_t> Tracepoint::numberIn(Words raw, std::string_view field) const {
  const auto found = std::ranges::find(fields, field, &TraceField::name);
  return found != fields.end() ? found->numberIn(raw) : std::nullopt;
}

bool addTracepoints(std::string_view tracingData, Tracepoints& tracepoints) {
  if (!text::dropPrefix(tracingData, "\x17\x08\x44tracing")) return false;
  text::takeUntil(tracingData, '\0');  // version
  if (tracingData.empty()) return false;
  Cursor fields(tracingData, tracingData.front() != 0 ? std::endian::big : std::endian::little);
  fields.skip(6);  // byte order, size of a long, size of a page
  const auto takeName = [&] {
    const std::string_view name = Cursor(fields).trailingText();
    fields.skip(name.size() + 1);
    return name;
  };
  const auto takeBlob = [&] { return fields.bytes(fields.u64()); };
  // The layouts of ftrace's own pages and events come first.
  for (int header = 0; header < 2; ++header) {
    takeName();
    takeBlob();
  }
  for (uint32_t formats = fields.u32(); formats > 0 && fields.ok(); --formats)
    addFormat("ftrace", takeBlob(), tracepoints);
  for (uint32_t systems = fields.u32(); systems > 0 && fields.ok(); --systems) {
    const std::string_view system = takeName();
    for (uint32_t formats = fields.u32(); formats > 0 && fields.ok(); --formats)
      addFormat(system, takeBlob(), tracepoints);
  }
  return fields.ok();
}

}  // namespace heatline::perf
