#include "tests/support/perf_writer.h"

#include <zstd.h>

#include <algorithm>
#include <memory>
#include <utility>

namespace heatline::test {
namespace {

/// The records that perf itself adds. The kernel's have smaller numbers.
enum ToolRecord : uint32_t {
  FirstToolRecord = 64,
  AttrRecord = 64,
  TracingDataRecord = 66,
  BuildIdRecord = 67,
  FinishedRoundRecord = 68,
  FeatureRecord = 80,
  CompressedRecord = 81,
  FinishedInitRecord = 82,
  Compressed2Record = 83,
};

enum HeaderFeature : uint64_t {
  TracingDataFeature = 1,
  BuildIdFeature = 2,
  HostNameFeature = 3,
  ReleaseFeature = 4,
  ArchitectureFeature = 6,
  CpusFeature = 7,
  EventsFeature = 12,
  FolderFeature = 24,
  CompressionFeature = 27,
};

constexpr int sampleIdAllFlag = 18;

}  // namespace

/// Bytes being written, and what their form depends on.
class PerfWriter::Output {
public:
  Output(const PerfWriter& writer, const PerfLayout& layout)
      : events(writer.allEvents()), registerMask_(writer.registerMask_), layout_(layout) {}

  const std::vector<PerfEvent> events;
  std::string bytes;

  static uint64_t idOf(size_t event) { return 10 + event; }

  Output& number(uint64_t value, size_t size) {
    bytes.append(size, '\0');
    return patch(bytes.size() - size, value, size);
  }
  Output& u32(uint64_t value) { return number(value, 4); }
  Output& u64(uint64_t value) { return number(value, 8); }
  Output& words(const std::vector<uint64_t>& values) {
    for (const uint64_t value : values) u64(value);
    return *this;
  }
  Output& padded(std::string text, size_t size) {
    text.resize(size);
    bytes += text;
    return *this;
  }
  Output& text(const std::string& text) { return padded(text, text.size() / 8 * 8 + 8); }
  Output& sizedText(const std::string& value) { return u32(value.size() / 8 * 8 + 8).text(value); }
  Output& hex(const std::string& digits) {
    std::string id;
    for (size_t at = 0; at < digits.size(); at += 2)
      id += static_cast<char>(std::stoi(digits.substr(at, 2), nullptr, 16));
    return padded(id, 20);
  }

  void record(uint32_t type, uint16_t misc, const std::function<void()>& body) {
    const size_t start = bytes.size();
    u32(type).number(misc, 2).number(0, 2);
    body();
    patch(start + 6, bytes.size() - start, 2);
  }

  void attr(const PerfEvent& event) {
    const size_t start = bytes.size();
    uint64_t flags = 0;
    for (const int flag : event.flags)
      flags |= uint64_t{1} << (layout_.order == std::endian::big ? 63 - flag : flag);
    u32(event.type).u32(layout_.attrSize);
    words({event.config, event.period, event.fields, event.readFormat, flags, 0, 0, 0});
    words({event.fields & PERF_SAMPLE_BRANCH_STACK ? event.branchType : 0, registerMask_})
        .u32(event.stackSize);
    bytes.resize(start + layout_.attrSize);
  }

  void stamp(const Stamp& stamp) {
    const PerfEvent& event = events.front();
    if (std::ranges::count(event.flags, sampleIdAllFlag) == 0) return;
    if (event.fields & PERF_SAMPLE_TID) u32(stamp.pid).u32(stamp.tid);
    if (event.fields & PERF_SAMPLE_TIME) u64(stamp.time);
    for (const uint64_t field :
         {PERF_SAMPLE_ID, PERF_SAMPLE_STREAM_ID, PERF_SAMPLE_CPU, PERF_SAMPLE_IDENTIFIER})
      if (event.fields & field) u64(idOf(0));
  }

  void sample(const PerfSample& sample, uint64_t time) {
    const PerfEvent& event = events.at(sample.event);
    const auto has = [&](uint64_t field) { return (event.fields & field) != 0; };
    if (has(PERF_SAMPLE_IDENTIFIER)) u64(idOf(sample.event));
    if (has(PERF_SAMPLE_IP)) u64(sample.ip);
    if (has(PERF_SAMPLE_TID)) u32(sample.pid).u32(sample.tid.value_or(sample.pid));
    if (has(PERF_SAMPLE_TIME)) u64(time);
    for (const uint64_t field : {PERF_SAMPLE_ADDR, PERF_SAMPLE_ID, PERF_SAMPLE_STREAM_ID, PERF_SAMPLE_CPU})
      if (has(field)) u64(idOf(sample.event));
    if (has(PERF_SAMPLE_PERIOD)) u64(sample.period.value_or(event.period));
    if (has(PERF_SAMPLE_READ)) counters(sample.counters, event.readFormat);
    if (has(PERF_SAMPLE_CALLCHAIN)) {
      const std::vector<uint64_t> chain = sample.chain.value_or(chainOf(sample));
      u64(chain.size()).words(chain);
    }
    if (has(PERF_SAMPLE_RAW)) u32(8 * sample.raw.size() + 4).words(sample.raw).u32(0);
    if (has(PERF_SAMPLE_BRANCH_STACK)) {
      u64(sample.branches.size());
      if (event.branchType & PERF_SAMPLE_BRANCH_HW_INDEX) u64(0);
      for (const uint64_t source : sample.branches) words({source, 0, 0});
    }
    if (has(PERF_SAMPLE_REGS_USER)) registers(sample.registers);
    if (has(PERF_SAMPLE_STACK_USER)) stack(sample.stack, sample.registers.empty() ? 0 : event.stackSize);
  }

private:
  Output& patch(size_t at, uint64_t value, size_t size) {
    for (size_t index = 0; index < size; ++index)
      bytes[at + (layout_.order == std::endian::big ? size - 1 - index : index)] =
          static_cast<char>(value >> 8 * index);
    return *this;
  }

  /// With a stack copy, the kernel leaves the user's part out.
  static std::vector<uint64_t> chainOf(const PerfSample& sample) {
    std::vector<uint64_t> chain;
    uint64_t context = 0;
    for (size_t depth = 0; depth <= sample.callers.size(); ++depth) {
      const uint64_t address = depth == 0 ? sample.ip : sample.callers[depth - 1];
      const uint64_t marker =
          address >> 63 && context != PERF_CONTEXT_USER ? PERF_CONTEXT_KERNEL : PERF_CONTEXT_USER;
      if (marker == PERF_CONTEXT_USER && !sample.stack.empty()) break;
      if (marker != context) chain.push_back(context = marker);
      chain.push_back(address);
    }
    return chain;
  }

  void counters(const std::vector<uint64_t>& values, uint64_t format) {
    const auto times = [&] {
      for (const uint64_t field : {PERF_FORMAT_TOTAL_TIME_ENABLED, PERF_FORMAT_TOTAL_TIME_RUNNING})
        if (format & field) u64(7);
    };
    const bool group = format & PERF_FORMAT_GROUP;
    if (group) {
      u64(values.size());
      times();
    }
    for (size_t event = 0; event < values.size(); ++event) {
      u64(values[event]);
      if (!group) times();
      if (format & PERF_FORMAT_ID) u64(idOf(event));
      if (format & 1 << 4) u64(0);  // lost
    }
  }

  void registers(const std::map<unsigned, uint64_t>& values) {
    u64(values.empty() ? PERF_SAMPLE_REGS_ABI_NONE : PERF_SAMPLE_REGS_ABI_64);
    for (unsigned number = 0; number < 64 && !values.empty(); ++number)
      if (registerMask_ >> number & 1) u64(values.contains(number) ? values.at(number) : 0);
  }

  void stack(std::vector<uint64_t> copy, size_t size) {
    u64(size);
    if (size == 0) return;
    const size_t filled = std::min(size, copy.size() * 8);
    copy.resize(size / 8);
    words(copy).u64(filled);
  }

  uint64_t registerMask_;
  PerfLayout layout_;
};

PerfWriter& PerfWriter::event(PerfEvent event) {
  events_.push_back(std::move(event));
  return *this;
}

PerfWriter& PerfWriter::buildId(std::string path, std::string hex) {
  buildIds_.emplace_back(std::move(path), std::move(hex));
  return *this;
}

PerfWriter& PerfWriter::map(PerfMap map) {
  uint16_t misc = map.pid == -1 ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER;
  if (!map.executable) misc |= PERF_RECORD_MISC_MMAP_DATA;
  if (!map.buildId.empty()) misc |= PERF_RECORD_MISC_MMAP_BUILD_ID;
  const Stamp stamp{map.pid, map.pid, timeOr(map.time)};
  const uint32_t type = map.oldRecord ? PERF_RECORD_MMAP : PERF_RECORD_MMAP2;
  return add(type, misc, stamp, [map = std::move(map)](Output& out) {
    out.u32(map.pid).u32(map.pid).words({map.start, map.size, map.offset});
    if (!map.buildId.empty())
      out.number(map.buildId.size() / 2, 1).number(0, 3).hex(map.buildId).u64(0);
    else if (!map.oldRecord)
      out.words({0, map.inode, map.generation, 0});
    out.text(map.path);
  });
}

PerfWriter& PerfWriter::kernel(uint64_t start, uint64_t size, const std::string& symbol) {
  return map({.path = "[kernel.kallsyms]" + symbol,
              .start = start,
              .size = size,
              .offset = start,
              .pid = -1,
              .oldRecord = true,
              .time = 0});
}

PerfWriter& PerfWriter::module(std::string path, uint64_t start, uint64_t size) {
  return map(
      {.path = std::move(path), .start = start, .size = size, .pid = -1, .oldRecord = true, .time = 0});
}

PerfWriter& PerfWriter::comm(int32_t pid, int32_t tid, const std::string& name,
                             std::optional<uint64_t> time) {
  return addComm(0, {pid, tid, timeOr(time)}, name);
}

PerfWriter& PerfWriter::exec(int32_t pid, const std::string& name, std::optional<uint64_t> time) {
  return addComm(PERF_RECORD_MISC_COMM_EXEC, {pid, pid, timeOr(time)}, name);
}

PerfWriter& PerfWriter::fork(int32_t parent, int32_t pid, int32_t tid, std::optional<uint64_t> time) {
  return addTask(PERF_RECORD_FORK, parent, {pid, tid, timeOr(time)});
}

PerfWriter& PerfWriter::exit(int32_t pid, int32_t tid, std::optional<uint64_t> time) {
  return addTask(PERF_RECORD_EXIT, 1, {pid, tid, timeOr(time)});
}

PerfWriter& PerfWriter::sample(const PerfSample& sample, size_t times) {
  uint64_t& added = addedFields_[sample.event];
  if (!sample.raw.empty()) added |= PERF_SAMPLE_RAW;
  if (!sample.counters.empty()) added |= PERF_SAMPLE_READ;
  if (!sample.branches.empty()) added |= PERF_SAMPLE_BRANCH_STACK;
  if (!sample.registers.empty()) added |= PERF_SAMPLE_REGS_USER;
  if (!sample.stack.empty()) added |= PERF_SAMPLE_STACK_USER;
  for (const auto& [number, value] : sample.registers) registerMask_ |= uint64_t{1} << number;

  const uint16_t mode =
      sample.mode.value_or(sample.ip >> 63 ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER);
  const auto shared = std::make_shared<PerfSample>(sample);
  for (size_t turn = 0; turn < times; ++turn)
    records_.emplace_back([shared, mode, time = timeOr(sample.time)](Output& out) {
      out.record(PERF_RECORD_SAMPLE, mode, [&] { out.sample(*shared, time); });
    });
  return *this;
}

PerfWriter& PerfWriter::round() { return record(FinishedRoundRecord, {}); }

PerfWriter& PerfWriter::switchOut(int32_t tid, uint64_t time, bool isPreempted) {
  return add(PERF_RECORD_SWITCH,
             PERF_RECORD_MISC_SWITCH_OUT | (isPreempted ? PERF_RECORD_MISC_SWITCH_OUT_PREEMPT : 0),
             {testPid, tid, time}, [](Output&) {});
}

PerfWriter& PerfWriter::switchIn(int32_t tid, uint64_t time) {
  return add(PERF_RECORD_SWITCH, 0, {testPid, tid, time}, [](Output&) {});
}

PerfWriter& PerfWriter::lost(uint64_t time) {
  return add(PERF_RECORD_LOST, 0, {testPid, testPid, time},
             [](Output& out) { out.words({Output::idOf(0), 2}); });
}

PerfWriter& PerfWriter::tracepoint(const std::string& name, const std::vector<std::string>& fields) {
  const uint64_t id = 300 + formats_.size();
  std::string format =
      "name: " + name.substr(name.find(':') + 1) + "\nID: " + std::to_string(id) + "\nformat:\n";
  for (size_t index = 0; index < fields.size(); ++index)
    format += "\tfield:long " + fields[index] + ";\toffset:" + std::to_string(8 * index) +
              ";\tsize:8;\tsigned:1;\n";
  formats_.emplace_back(name.substr(0, name.find(':')), format);
  return event({name, PERF_TYPE_TRACEPOINT, id, 1});
}

std::string PerfWriter::tracingData(const PerfLayout& layout) const {
  Output out(*this, layout);
  const auto name = [&](const std::string& text) -> Output& { return out.padded(text, text.size() + 1); };
  name("\x17\x08\x44tracing0.6").number(layout.order == std::endian::big, 1).number(8, 1).u32(4096);
  name("header_page").u64(0);
  name("header_event").u64(0).u32(0).u32(formats_.size());
  for (const auto& [system, format] : formats_) name(system).u32(1).u64(format.size()).bytes += format;
  return out.padded("", 8 - out.bytes.size() % 8).bytes;
}

PerfWriter& PerfWriter::record(uint32_t type, std::vector<uint64_t> words, std::string payload) {
  if (type < FirstToolRecord)
    return add(type, 0, {testPid, testPid, timeOr({})},
               [words = std::move(words)](Output& out) { out.words(words); });
  records_.emplace_back([type, words = std::move(words), payload = std::move(payload)](Output& out) {
    out.record(type, 0, [&] { out.words(words); });
    out.bytes += payload;
  });
  return *this;
}

uint64_t PerfWriter::timeOr(std::optional<uint64_t> time) { return time ? *time : clock_ += 1000; }

PerfWriter& PerfWriter::add(uint32_t type, uint16_t misc, Stamp stamp, std::function<void(Output&)> body) {
  records_.emplace_back([=, body = std::move(body)](Output& out) {
    out.record(type, misc, [&] {
      body(out);
      out.stamp(stamp);
    });
  });
  return *this;
}

PerfWriter& PerfWriter::addComm(uint16_t misc, Stamp stamp, const std::string& name) {
  return add(PERF_RECORD_COMM, misc, stamp,
             [=](Output& out) { out.u32(stamp.pid).u32(stamp.tid).text(name); });
}

PerfWriter& PerfWriter::addTask(uint32_t type, int32_t parent, Stamp stamp) {
  return add(type, 0, stamp,
             [=](Output& out) { out.u32(stamp.pid).u32(parent).u32(stamp.tid).u32(parent).u64(stamp.time); });
}

std::vector<PerfEvent> PerfWriter::allEvents() const {
  std::vector<PerfEvent> events = events_;
  if (events.empty()) events.emplace_back();
  for (const auto& [event, fields] : addedFields_) events.at(event).fields |= fields;
  return events;
}

std::map<uint64_t, std::string> PerfWriter::features(const PerfLayout& layout) const {
  std::map<uint64_t, std::string> features;
  Output out(*this, layout);
  const auto keepAs = [&](HeaderFeature feature, Output& written) {
    features[feature] = std::exchange(written.bytes, {});
  };
  for (const auto& entry : buildIds_) {
    const std::string& path = entry.first;
    const bool kernel = path == "[kernel.kallsyms]" || path.find(".ko") != std::string::npos;
    out.record(BuildIdRecord, 1 << 15 | (kernel ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER), [&] {
      out.u32(-1).hex(entry.second).number(entry.second.size() / 2, 1).number(0, 3).text(path);
    });
  }
  if (!buildIds_.empty()) keepAs(BuildIdFeature, out);
  if (!formats_.empty()) features[TracingDataFeature] = tracingData(layout);
  keepAs(HostNameFeature, out.sizedText(hostName));
  if (!release.empty()) keepAs(ReleaseFeature, out.sizedText(release));
  if (!architecture.empty()) keepAs(ArchitectureFeature, out.sizedText(architecture));
  if (cpus != 0) keepAs(CpusFeature, out.u32(cpus).u32(cpus));
  if (layout.folderHead) keepAs(FolderFeature, out.u64(1));
  if (layout.compressedPiece != 0) keepAs(CompressionFeature, out.u32(0).u32(1).u32(1).u32(1).u32(1 << 20));
  if (std::ranges::all_of(out.events, [](const PerfEvent& event) { return event.name.empty(); }))
    return features;
  out.u32(out.events.size()).u32(layout.attrSize);
  for (size_t event = 0; event < out.events.size(); ++event) {
    out.attr(out.events[event]);
    out.u32(1).sizedText(out.events[event].name).u64(Output::idOf(event));
  }
  keepAs(EventsFeature, out);
  return features;
}

std::string PerfWriter::records(const PerfLayout& layout) const {
  Output out(*this, layout);
  for (const auto& write : records_) write(out);
  if (layout.compressedPiece == 0) return out.bytes;

  // Like perf, this flushes the frame and never ends it.
  const std::string plain = std::exchange(out.bytes, {});
  std::string packed(ZSTD_compressBound(plain.size()), '\0');
  const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(ZSTD_createCCtx(), ZSTD_freeCCtx);
  ZSTD_inBuffer from{plain.data(), plain.size(), 0};
  ZSTD_outBuffer to{packed.data(), packed.size(), 0};
  ZSTD_compressStream2(context.get(), &to, &from, ZSTD_e_flush);
  packed.resize(layout.dropsLastPiece ? to.pos - to.pos % layout.compressedPiece : to.pos);
  for (size_t at = 0; at < packed.size(); at += layout.compressedPiece) {
    const std::string piece = packed.substr(at, layout.compressedPiece);
    if (layout.compressed2)
      out.record(Compressed2Record, 0, [&] { out.u64(piece.size()).text(piece); });
    else
      out.record(CompressedRecord, 0, [&] { out.bytes += piece; });
  }
  return out.bytes;
}

std::string PerfWriter::bytes(const PerfLayout& layout) const {
  Output out(*this, layout);
  const std::map<uint64_t, std::string> sections = features(layout);
  const size_t eventCount = out.events.size();
  out.bytes = layout.order == std::endian::big ? "2ELIFREP" : "PERFILE2";

  if (layout.pipe) {
    out.u64(16);
    for (size_t event = 0; event < eventCount; ++event)
      out.record(AttrRecord, 0, [&] {
        out.attr(out.events[event]);
        out.u64(Output::idOf(event));
      });
    for (const auto& section : sections) {
      if (section.first == BuildIdFeature)  // the table's entries are records already
        out.bytes += section.second;
      else if (section.first == TracingDataFeature) {
        out.record(TracingDataRecord, 0, [&] { out.u32(section.second.size()).u32(0); });
        out.bytes += section.second;
      } else
        out.record(FeatureRecord, 0, [&] { out.u64(section.first).bytes += section.second; });
    }
    return out.bytes + records(layout);
  }

  // A file without any record would pass for unfinished.
  Output data(*this, layout);
  data.record(FinishedInitRecord, 0, [] {});
  data.bytes += records(layout);

  constexpr uint64_t headerSize = 104;
  const uint64_t entrySize = layout.attrSize + 16;
  const uint64_t attrsStart = headerSize + 8 * eventCount;
  uint64_t featureBits = 0;
  for (const auto& section : sections) featureBits |= uint64_t{1} << section.first;
  out.words({headerSize, entrySize, attrsStart, entrySize * eventCount, attrsStart + entrySize * eventCount,
             layout.unfinished ? 0 : data.bytes.size(), 0, 0, featureBits, 0, 0, 0});
  for (size_t event = 0; event < eventCount; ++event) out.u64(Output::idOf(event));
  for (size_t event = 0; event < eventCount; ++event) {
    out.attr(out.events[event]);
    out.words({headerSize + 8 * event, 8});
  }
  out.bytes += data.bytes;
  if (layout.unfinished) return out.bytes;

  uint64_t offset = out.bytes.size() + 16 * sections.size();
  for (const auto& [feature, content] : sections) {
    out.words({offset, content.size()});
    offset += content.size();
  }
  for (const auto& [feature, content] : sections) out.bytes += content;
  return out.bytes;
}

}  // namespace heatline::test
