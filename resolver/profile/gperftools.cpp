#include "resolver/profile/gperftools.h"

#include <map>

#include "resolver/profile/limits.h"
#include "resolver/profile/named_object.h"
#include "resolver/support/error.h"
#include "resolver/support/words.h"

namespace heatline::gperftools {
namespace {

/// Views the file as words with the profiled machine's width and byte order.
struct Words {
  std::string_view bytes;
  size_t width;
  bool bigEndian;

  size_t size() const { return bytes.size() / width; }
  uint64_t operator[](size_t index) const {
    uint64_t word = 0;
    for (size_t byte = 0; byte < width; ++byte)
      word = word << 8 | static_cast<uint8_t>(bytes[index * width + (bigEndian ? byte : width - 1 - byte)]);
    return word;
  }
};

/// The header is 0, 3, version 0, the period in microseconds, 0.
constexpr size_t headerWords = 5;
constexpr size_t periodWord = 3;

std::optional<Words> wordsOf(std::string_view bytes) {
  for (const size_t width : {8, 4})
    for (const bool bigEndian : {false, true})
      if (const Words words{bytes, width, bigEndian}; words.size() >= headerWords && words[0] == 0 &&
                                                      words[1] == 3 && words[2] == 0 && words[periodWord] > 0)
        return words;
  return std::nullopt;
}

/// Records are a count, a depth and that many addresses. The trailer is a record of address 0.
struct Extent {
  size_t recordsEnd;
  bool hasTrailer;
};

Extent measure(const Words& words) {
  size_t at = headerWords;
  for (; words.size() - at > 2 && words[at + 1] <= words.size() - at - 2; at += 2 + words[at + 1])
    if (words[at] == 0 && words[at + 1] == 1 && words[at + 2] == 0) return {at, true};
  return {at, false};
}

/// Mappings keyed by their start address.
using Regions = std::map<uint64_t, Mapping>;

/// Parses lines in /proc/self/maps format. `$build` in a path stands for the last `build=` line's value.
Regions readMaps(ProfileBuilder& builder, std::string_view maps) {
  Regions regions;
  std::string_view build;
  while (!maps.empty() && regions.size() < limits::objects) {
    std::string_view line = text::trim(text::takeUntil(maps, '\n'));
    if (text::dropPrefix(line, "build=")) {
      build = line.substr(0, 4096);
      continue;
    }
    std::string_view range = text::takeWord(line);
    const auto start = text::hexNumber(text::takeUntil(range, '-'));
    const auto end = text::hexNumber(range);
    const bool executable = text::contains(text::takeWord(line), "x");
    const auto fileOffset = text::hexNumber(text::takeWord(line));
    text::takeWord(line);  // the device
    const auto inode = text::number<uint64_t>(text::takeWord(line));
    if (!start || !end || *end <= *start || !executable || !fileOffset || !inode) continue;

    std::string path(line.empty() ? "//anon" : line);
    if (path.starts_with("$build")) path.replace(0, 6, build);
    Object object = objectNamed(path, *start);
    object.inode = *inode;
    regions[*start] = {.start = RuntimeAddress{*start},
                       .size = *end - *start,
                       .object = builder.object(object),
                       .position = positionInMapping(object, *start, *start, *fileOffset)};
  }
  return regions;
}

LocationId locate(ProfileBuilder& builder, const Regions& regions, uint64_t address) {
  const auto after = regions.upper_bound(address);
  if (after == regions.begin()) return unmappedLocation(builder, address);
  const auto& [start, mapping] = *std::prev(after);
  if (address - start >= mapping.size) return unmappedLocation(builder, address);
  return builder.location({.object = mapping.object, .position = mapping.position + (address - start)});
}

}  // namespace

bool recognises(std::string_view head) { return wordsOf(head).has_value(); }

Profile read(std::string_view bytes, const std::stop_token& stop) {
  const Words words = *wordsOf(bytes);
  const auto [recordsEnd, hasTrailer] = measure(words);
  ProfileBuilder builder(Format::Gperftools);
  const Regions regions =
      hasTrailer ? readMaps(builder, bytes.substr((recordsEnd + 3) * words.width)) : Regions();

  const EventId event = builder.addEvent({"cpu", "nanoseconds"});
  const ThreadId thread = builder.thread({});
  std::vector<LocationId> stack;
  for (size_t at = headerWords; at < recordsEnd; at += 2 + words[at + 1]) {
    throwIfStopped(stop);
    const size_t first = at + 2;
    limits::checkStackDepth(words[at + 1]);
    stack.clear();
    for (size_t depth = 0; depth < words[at + 1]; ++depth) {
      // The sampled address comes from the signal context, and some unwinders then give it again.
      if (depth == 1 && words[first + 1] == words[first]) continue;
      stack.push_back(locate(builder, regions, words[first + depth] - (depth > 0 ? 1 : 0)));
    }
    if (stack.empty()) stack.push_back(unmappedLocation(builder));
    builder.count(event, thread, builder.stack(stack),
                  {limits::checkedWeight(words[at], 1),
                   limits::checkedWeight(words[at], limits::checkedWeight(words[periodWord], 1000))});
  }

  Profile& profile = builder.profile();
  for (const auto& [start, mapping] : regions) profile.mappings.push_back(mapping);
  if (regions.empty())
    profile.problems.push_back({Reason::Truncated,
                                "The profile ends before its list of mappings, so no address has a binary.",
                                "Let the program exit normally, or call ProfilerStop()."});
  return std::move(builder).finish();
}

}  // namespace heatline::gperftools
