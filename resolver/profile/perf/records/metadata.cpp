#include "resolver/profile/perf/records/metadata.h"

#include <algorithm>
#include <span>
#include <utility>

#include "resolver/support/words.h"

namespace heatline::perf {
namespace {

/// Before 5.11, perf padded every build id to 20 bytes and did not record its length.
std::string_view withoutPadding(std::string_view id) {
  for (const size_t usual : {8, 16})
    if (id.find_first_not_of('\0', usual) == std::string_view::npos) return id.substr(0, usual);
  return id;
}

bool addBuildId(Metadata& metadata, const Record& record) {
  constexpr uint16_t hasSize = 1 << 15;
  Cursor fields = record.fields();
  fields.skip(4);  // pid
  const std::string_view padded = fields.bytes(20);
  const std::string_view size = fields.bytes(4);
  std::string_view path = fields.trailingText();
  if (!fields.ok()) return false;
  if (record.mode() == Mode::Other) return true;

  // If perf found a vmlinux, it lists the kernel's build id under that file's path.
  if (record.mode() == Mode::Kernel && !isModulePath(path)) path = kernelPath;
  const BuildId id = BuildId::fromBytes(
      record.misc & hasSize ? padded.substr(0, static_cast<uint8_t>(size[0])) : withoutPadding(padded));
  if (id.empty()) return true;
  const auto [entry, isNew] = metadata.buildIds.emplace(path, id);
  if (!isNew && !entry->second.matches(id)) entry->second = {};
  return true;
}

bool addBuildIdTable(Metadata& metadata, Words content) {
  Cursor table(content.bytes, content.order);
  while (table.remaining() > 0) {
    Record record{.type = table.u32(), .misc = table.u16()};
    record.body = {table.bytes(table.u16() - recordHeaderSize), content.order};
    if (!table.ok() || !addBuildId(metadata, record)) return false;
  }
  return true;
}

void addEventNames(Events& events, Cursor& fields) {
  const uint32_t count = fields.u32();
  const uint32_t attrSize = fields.u32();
  for (uint32_t place = 0; place < count; ++place) {
    fields.skip(attrSize);
    const uint32_t idCount = fields.u32();
    const std::string_view name = fields.sizedText();
    const Words ids = fields.words(idCount);
    if (!fields.ok()) return;
    if (ids.empty())
      events.nameByPlace(EventId{place}, name);
    else
      events.nameById(ids[0], name);
  }
}

void addPmuNames(Events& events, Cursor& fields) {
  for (uint32_t left = fields.u32(); left > 0 && fields.ok(); --left) {
    const uint32_t type = fields.u32();
    if (const std::string_view name = fields.sizedText(); !name.empty()) events.namePmu(type, name);
  }
}

using Arguments = std::span<const std::string>;

bool hasArgument(Arguments options, std::string_view wanted) {
  return std::ranges::any_of(options, [&](const std::string& word) { return word.starts_with(wanted); });
}

/// Whether perf was told to pause, or to watch only some CPUs.
bool hasGapsIn(Arguments options) {
  std::string_view previous;
  for (std::string_view word : options) {
    const std::string_view before = std::exchange(previous, word);
    const auto isValueOf = [&](std::string_view letter, std::string_view name) {
      return (before == letter || before == name || text::dropPrefix(word, letter) ||
              text::dropPrefix(word, std::string(name) + "=")) &&
             !word.empty() && word.find_first_not_of("0123456789,-") == word.npos;
    };
    if (word.starts_with("--control") || isValueOf("-C", "--cpu") ||
        (isValueOf("-D", "--delay") && text::contains(word, ",")))
      return true;
  }
  return false;
}

/// Finds "--max-size 256M" among perf's arguments.
uint64_t sizeLimitIn(Arguments options) {
  std::string_view previous;
  for (std::string_view word : options) {
    if (std::exchange(previous, word) != "--max-size" && !text::dropPrefix(word, "--max-size=")) continue;
    const size_t unit = word.empty() ? word.npos : std::string_view("BKMG").find(word.back());
    if (unit != word.npos)
      return uint64_t{text::number<uint32_t>(word.substr(0, word.size() - 1)).value_or(0)} << 10 * unit;
  }
  return 0;
}

void addCommandLine(Metadata& metadata, Cursor& fields) {
  std::vector<std::string>& words = metadata.commandLine;
  words.clear();
  for (uint32_t left = fields.u32(); left > 0 && fields.ok(); --left) words.emplace_back(fields.sizedText());
  const Arguments options(words.begin(), std::ranges::find(words, "--"));
  metadata.describesAtEnd = hasArgument(options, "--tail-synthesize");
  metadata.sizeLimit = sizeLimitIn(options);
  metadata.hasGaps = hasGapsIn(options);
  metadata.hasPauses =
      hasArgument(options, "-D") || hasArgument(options, "--delay") || hasArgument(options, "--control");
}

bool addAttr(Events& events, const Record& record) {
  Cursor start = record.fields();
  start.skip(4);  // type
  const uint32_t size = start.u32();
  Cursor fields = record.fields();
  const std::string_view attr = fields.bytes(size == 0 ? smallestAttrSize : size);
  if (attr.size() < smallestAttrSize) return false;
  events.add(parseAttr(attr, record.body.order), fields.words(fields.remaining() / 8));
  return true;
}

}  // namespace

const Tracepoint* Metadata::tracepointOf(const Attr& attr) const {
  const auto found = attr.type == PERF_TYPE_TRACEPOINT ? tracepoints.find(attr.config) : tracepoints.end();
  return found != tracepoints.end() ? &found->second : nullptr;
}

bool Metadata::wants(uint64_t feature) {
  return feature == TracingDataFeature || feature == BuildIdFeature || feature == HostnameFeature ||
         feature == ReleaseFeature || feature == ArchitectureFeature || feature == CpusFeature ||
         feature == CommandLineFeature || feature == EventNamesFeature || feature == PmuNamesFeature;
}

bool Metadata::addFeature(uint64_t feature, Words content) {
  Cursor fields(content.bytes, content.order);
  switch (feature) {
  case TracingDataFeature: return addTracepoints(content.bytes, tracepoints);
  case BuildIdFeature: return addBuildIdTable(*this, content);
  case HostnameFeature: machine.name = fields.sizedText(); break;
  case ReleaseFeature: machine.release = fields.sizedText(); break;
  case ArchitectureFeature: machine.architecture = fields.sizedText(); break;
  case CpusFeature: machine.cpus = fields.u32(); break;
  case CommandLineFeature: addCommandLine(*this, fields); break;
  case EventNamesFeature: addEventNames(events, fields); break;
  case PmuNamesFeature: addPmuNames(events, fields); break;
  default: break;
  }
  return fields.ok();
}

bool Metadata::addToolRecord(const Record& record) {
  constexpr uint64_t nameUpdate = 2;
  Cursor fields = record.fields();
  switch (record.type) {
  case AttrRecord: return addAttr(events, record);
  case TracingDataRecord: return record.body.bytes.empty() || addTracepoints(record.body.bytes, tracepoints);
  case BuildIdRecord: return addBuildId(*this, record);
  case FeatureRecord: {
    const uint64_t feature = fields.u64();
    return fields.ok() && addFeature(feature, {fields.bytes(fields.remaining()), record.body.order});
  }
  case EventTypeRecord: {
    const uint64_t config = fields.u64();
    events.nameTracepoint(config, fields.trailingText());
    break;
  }
  case EventUpdateRecord:
    if (fields.u64() == nameUpdate) {
      const uint64_t id = fields.u64();
      events.nameById(id, fields.trailingText());
    }
    break;
  default: break;
  }
  return fields.ok();
}

bool isModulePath(std::string_view path) {
  if (path.starts_with('[')) return !path.starts_with(kernelPath);
  const std::string_view name = path.substr(path.rfind('/') + 1);
  return name.ends_with(".ko") || name.find(".ko.") != std::string_view::npos;
}

}  // namespace heatline::perf
