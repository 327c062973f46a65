#include "resolver/profile/foreign.h"

#include <fmt/core.h>

#include <algorithm>

#include "resolver/profile/limits.h"
#include "resolver/support/words.h"

namespace heatline {
namespace {

struct ForeignKind {
  std::string_view mark;
  std::string_view name;
  std::string_view advice =
      "heatline reads perf.data, `perf script` text, folded stacks, pprof, gperftools, callgrind, heaptrack "
      "and samply";
};

constexpr std::string_view unpackAdvice = "unpack it and name the profile inside";

constexpr ForeignKind byFirstBytes[] = {
    {"\177ELF", "an ELF executable or library", "record it with `heatline record`"},
    {"PK\3\4", "a zip archive", unpackAdvice},
    {"BZh", "a bzip2 archive",
     "unpack it; what `perf archive` writes holds the binaries of a recording and not its samples"},
    {"\3757zXZ", "an xz archive", unpackAdvice},
    {"\x04\x22\x4d\x18", "an lz4 archive", unpackAdvice},
    {"7z\xbc\xaf", "a 7-Zip archive", unpackAdvice},
    {"gmon", "gprof's output"},
    {{"FLR\0", 4},
     "a Java Flight Recorder file",
     "convert it to folded stacks or pprof, with jfrconv for one"},
    {"SIMPLEPERF", "a simpleperf report", "name the perf.data that it was made from"},
    {"DTiJ", "a jitdump file", "name the perf.data that was recorded with it"},
    {"%PDF", "a PDF document"},
    {"\x89PNG", "a PNG image"},
    {"version https://git-lfs", "a Git LFS pointer", "fetch the file with `git lfs pull`"},
    {"heap profile:", "a heap profile in text", "convert it with `pprof -proto`"},
};

constexpr std::string_view reportAdvice =
    "name the perf.data itself, or use `perf report --no-children -g folded,0,caller,count`";

constexpr ForeignKind byPhrase[] = {
    {"# Overhead", "a `perf report` table", reportAdvice},
    {"# Children", "a `perf report` table", reportAdvice},
    {"Performance counter stats", "the output of `perf stat`", "record samples with `heatline record`"},
    {"# captured on", "the header of a perf.data without its samples", "name the perf.data itself"},
    {"Flat profile:", "gprof's output"},
    {"<svg", "an SVG image, such as a flame graph", "name the stacks that it was drawn from"},
    {"<html", "an HTML page"},
    {"<?xml", "XML"},
};

bool isBinary(std::string_view head) {
  return std::ranges::any_of(head, [](unsigned char byte) { return byte < '\t'; });
}

ForeignKind foreignKindOf(std::string_view head) {
  for (const ForeignKind& kind : byFirstBytes)
    if (head.starts_with(kind.mark)) return kind;
  constexpr size_t tarMagicAt = 257;
  if (head.size() > tarMagicAt && head.substr(tarMagicAt).starts_with("ustar"))
    return {.name = "a tar archive", .advice = unpackAdvice};
  if (head.find_first_not_of('\0') == std::string_view::npos)
    return {.name = "filled with zeros", .advice = "its writer may have been stopped, so record again"};
  if (head.size() >= 4 && head[0] != head[1] && ((!head[0] && !head[2]) || (!head[1] && !head[3])) &&
      std::ranges::count(head, '\0') * 2 == std::ssize(head))
    return {.name = "UTF-16 text without a byte order mark", .advice = "save it as UTF-8"};
  if (isBinary(head)) return {.name = "binary data of an unknown kind"};

  for (const ForeignKind& kind : byPhrase)
    if (text::contains(head, kind.mark)) return kind;
  const std::string_view start = head.substr(std::min(head.find_first_not_of(" \t\r\n"), head.size()));
  if (start.starts_with('{') || start.starts_with('[')) return {.name = "JSON"};
  return {.name = "source code or plain text"};
}

}  // namespace

std::string describeForeign(std::string_view head) {
  if (head.find_first_not_of(" \t\r\n") == std::string_view::npos) return "the file is empty";
  const std::string_view start = head.substr(0, 16 << 10);
  if (!isBinary(start) && start[0] != '{')
    for (size_t number = 1; head.size() > limits::lineLength; ++number)
      if (text::takeLine(head).size() > limits::lineLength)
        return fmt::format("line {} is longer than {} MiB, which is the limit", number,
                           limits::lineLength >> 20);
  const ForeignKind kind = foreignKindOf(start);
  return fmt::format("not a profile: it seems to be {}; {}", kind.name, kind.advice);
}

}  // namespace heatline
