#include "resolver/profile/perf/records/header.h"

#include "resolver/profile/perf/records/limits.h"
#include "resolver/support/error.h"

namespace heatline::perf {
namespace {

constexpr size_t headerSizeBeforeFeatures = 72;
constexpr size_t sectionSize = 16;
/// The kernel rejects a perf_event_attr larger than a page.
constexpr size_t largestAttrSize = 4096;

Section takeSection(Cursor& fields) { return {.offset = fields.u64(), .size = fields.u64()}; }

/// The feature bitmap is an array of the recorder's `long`, whose size the file does not state. The size
/// matters only for 32-bit big-endian, which is detected by the hostname bit that perf always sets.
std::bitset<256> featuresOf(Words words) {
  std::bitset<256> features;
  if (words.empty()) return features;
  const bool halvesSwapped = words.order == std::endian::big && !(words[0] >> HostnameFeature & 1) &&
                             (words[0] >> (32 + HostnameFeature) & 1);
  for (size_t index = 0; index < words.size(); ++index)
    features |= std::bitset<256>(halvesSwapped ? std::rotl(words[index], 32) : words[index]) << 64 * index;
  return features;
}

bool holds(const Input& input, Section section) {
  return section.offset <= *input.size() && section.size <= *input.size() - section.offset;
}

/// Returns nullopt if the file ends before the section does.
std::optional<std::string> readSection(const Input& input, Section section) {
  if (!holds(input, section)) return std::nullopt;
  if (section.size > limits::perfFeatureBytes)
    throw Error("a section of the recording's header is larger than {} MiB, which is the limit",
                limits::perfFeatureBytes >> 20);
  std::string bytes(section.size, '\0');
  if (input.readAt(section.offset, bytes) < bytes.size()) return std::nullopt;
  return bytes;
}

void readAttrs(const Input& input, const Header& header, Events& events) {
  if (header.attrSize < smallestAttrSize + sectionSize || header.attrSize > largestAttrSize + sectionSize)
    throw Error("the perf.data header is damaged: it gives {} bytes as the size of an event",
                header.attrSize);
  const auto readWhole = [&](Section section) {
    std::optional<std::string> bytes = readSection(input, section);
    if (!bytes) throw Error("the perf.data is cut short or damaged: its list of events is not in the file");
    return std::move(*bytes);
  };
  const std::string table = readWhole(header.attrs);
  for (Cursor fields(table, header.order); fields.remaining() >= header.attrSize;) {
    const Attr attr = parseAttr(fields.bytes(header.attrSize - sectionSize), header.order);
    events.add(attr, {readWhole(takeSection(fields)), header.order});
  }
  if (events.attrs().empty()) throw Error("the perf.data header is damaged: it lists no events");
}

void readFeatures(const Input& input, const Header& header, Metadata& metadata, Health& health) {
  const std::optional<std::string> table =
      readSection(input, {header.data.offset + header.data.size, header.features.count() * sectionSize});
  if (!table) {
    health.featuresCut = true;
    return;
  }
  Cursor sections(*table, header.order);
  for (size_t feature = 0; feature < header.features.size(); ++feature) {
    if (!header.features[feature]) continue;
    const Section section = takeSection(sections);
    if (!holds(input, section)) health.featuresCut = true;
    if (!Metadata::wants(feature) || section.size == 0) continue;
    const std::optional<std::string> content = readSection(input, section);
    if (content && !metadata.addFeature(feature, {*content, header.order})) ++health.damagedRecords;
  }
}

}  // namespace

std::optional<std::endian> byteOrderOf(std::string_view head) {
  if (head.starts_with("PERFILE2")) return std::endian::little;
  if (head.starts_with("2ELIFREP")) return std::endian::big;
  if (!head.starts_with("PERFFILE")) return std::nullopt;
  // Version 1 has the same magic in both byte orders, so use the next field, whose value fits in one byte.
  return head.size() > 8 && head[8] == 0 ? std::endian::big : std::endian::little;
}

Header parseHeader(std::string_view head) {
  const std::optional<std::endian> order = byteOrderOf(head);
  if (!order) throw Error("this is not a perf.data: it does not start with PERFILE2");
  Cursor fields(head, *order);
  fields.skip(8);
  const uint64_t size = fields.u64();
  Header header{.order = *order, .isPipe = size == Header::pipeSize};
  if (header.isPipe) return header;

  header.attrSize = fields.u64();
  header.attrs = takeSection(fields);
  header.data = takeSection(fields);
  takeSection(fields);  // event types, which perf no longer writes
  if (size >= Header::largestSize) header.features = featuresOf(fields.words(4));
  if (!fields.ok()) throw Error("the perf.data is cut short inside its header").withRemedy("record it again");
  if (size < headerSizeBeforeFeatures || header.data.offset < size)
    throw Error("the perf.data header is damaged: its records would start inside it");
  return header;
}

Metadata readMetadata(const Input& input, const Header& header, Health& health) {
  Metadata metadata;
  readAttrs(input, header, metadata.events);
  if (header.unfinished())
    health.unfinished = true;
  else if (!holds(input, header.data))
    health.recordsCut = true;
  else
    readFeatures(input, header, metadata, health);
  health.reachedSizeLimit = metadata.sizeLimit != 0 && header.data.size >= metadata.sizeLimit;
  return metadata;
}

}  // namespace heatline::perf
