#include "resolver/profile/text/lines.h"

#include "resolver/profile/limits.h"
#include "resolver/profile/text/script_line.h"
#include "resolver/support/error.h"
#include "resolver/support/words.h"

namespace heatline::text {
namespace {

/// Files that were joined with `cat` have a byte order mark in the middle.
std::string_view withoutMarks(std::string_view line) {
  dropPrefix(line, byteOrderMark);
  return trimEnd(line);
}

}  // namespace

void decodeByMark(Stream& stream) {
  const std::string_view head = stream.peek(4);
  if (head == std::string_view("\xff\xfe\0\0", 4) || head == std::string_view("\0\0\xfe\xff", 4))
    stream.decode("UTF-32");
  else if (head.starts_with("\xff\xfe") || head.starts_with("\xfe\xff"))
    stream.decode("UTF-16");
  else if (head.starts_with(byteOrderMark))
    stream.skip(byteOrderMark.size());
}

bool isComment(std::string_view line) {
  line = trim(line);
  // Ruby and JavaScript have frames that start with '#'.
  return line.starts_with('#') && (line.starts_with("# ") || !contains(line, ";"));
}

std::vector<std::string_view> openingLines(std::string_view head) {
  constexpr size_t enough = 200;
  std::vector<std::string_view> lines;
  while (!head.empty() && lines.size() < enough) {
    if (const std::string_view line = withoutMarks(takeLine(head));
        !line.empty() && (!isComment(line) || parseSureHeader(line)))
      lines.push_back(line);
  }
  return lines;
}

std::string_view peekHead(Stream& stream) {
  for (size_t size = 256 << 10;; size *= 8) {
    const std::string_view head = stream.peek(std::min(size, 2 * limits::lineLength));
    if (head.size() < size || openingLines(head).size() > 2 * titleLines) return head;
  }
}

std::optional<std::string_view> Lines::next() {
  ++number_;
  for (size_t window = 4096;; window *= 4) {
    const std::string_view ahead = stream_.peek(std::min(window, limits::lineLength + 2));
    if (ahead.empty()) return std::nullopt;
    std::string_view rest = ahead;
    const std::string_view line = takeLine(rest);
    if (line.size() > limits::lineLength)
      throw Error("line {} is longer than {} MiB, which is the limit", number_, limits::lineLength >> 20);
    // The window must show both bytes of a CRLF.
    if (ahead.size() == window && line.size() + 2 > window) continue;
    stream_.skip(ahead.size() - rest.size());
    return withoutMarks(line);
  }
}

std::string_view Lines::peek() {
  std::string_view ahead = stream_.peek(4096);
  return withoutMarks(takeLine(ahead));
}

void Lines::reject(std::string_view line) {
  if (rejected_++ > 0) return;
  constexpr size_t shown = 60;
  firstRejected_ = number_;
  line = trim(line);
  for (const char letter : line.substr(0, shown)) excerpt_ += letter >= ' ' && letter <= '~' ? letter : '?';
  if (line.size() > shown) excerpt_ += "...";
}

void Lines::report(std::vector<Problem>& problems) const {
  if (rejected_ == 0) return;
  const std::string others = rejected_ > 1 ? fmt::format(" and {} more", rejected_ - 1) : "";
  problems.push_back({Reason::Damaged,
                      fmt::format("Line {} (\"{}\"){} could not be read.", firstRejected_, excerpt_, others),
                      "Write the text again, with no other output mixed in."});
}

}  // namespace heatline::text
