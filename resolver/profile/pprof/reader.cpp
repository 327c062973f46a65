#include "resolver/profile/pprof/reader.h"

#include <tsl/robin_map.h>

#include <algorithm>
#include <protozero/pbf_reader.hpp>

#include "resolver/names/demangle.h"
#include "resolver/profile/limits.h"
#include "resolver/profile/named_object.h"
#include "resolver/profile/pprof/fields.h"
#include "resolver/profile/pprof/wire.h"
#include "resolver/profile/text/export_notes.h"
#include "resolver/support/error.h"
#include "resolver/support/hash.h"
#include "resolver/support/words.h"

namespace heatline::pprof {
namespace {

uint32_t lineNumber(uint64_t number) { return number <= INT32_MAX ? static_cast<uint32_t>(number) : 0; }

class Reader {
public:
  Reader(std::string_view message, std::stop_token stop) : message_(message), stop_(std::move(stop)) {}

  Profile read() && {
    forEach(message_, ProfileField::String, [&](std::string_view string) {
      admitRow(strings_.size());
      strings_.push_back(string);
    });
    index<MappingField>(ProfileField::Mapping, mappings_);
    index<FunctionField>(ProfileField::Function, functions_);
    index<LocationField>(ProfileField::Location, locations_);
    forEach(message_, ProfileField::SampleType, [&](std::string_view type) { addEvent(type); });
    if (columns_.empty()) throw Error("the pprof message has no sample types");
    findSampleColumns();
    forEach(message_, ProfileField::Sample, [&](std::string_view sample) { addSample(sample); });

    Profile& profile = builder_.profile();
    const Numbers<ProfileField> fields(message_);
    profile.duration = fields[ProfileField::Duration];
    profile.dropFrames = name(fields[ProfileField::DropFrames]);
    profile.keepFrames = name(fields[ProfileField::KeepFrames]);
    profile.preferredEvent = preferredEvent(string(fields[ProfileField::DefaultSampleType]));
    readRepeated(message_, ProfileField::Comment, numbers_);
    for (const uint64_t comment : numbers_)
      if (const std::string note = name(comment);
          text::readExportNote(note, profile) || note == exportComment)
        profile.isExport = true;
    if (faults_ > 0)
      profile.problems.push_back(
          {Reason::Damaged,
           fmt::format("The pprof refers to a missing location or function, or has a sample with the wrong "
                       "number of values, {} times.",
                       faults_),
           "Write the profile again."});
    return std::move(builder_).finish();
  }

private:
  /// A sample type.
  struct Column {
    EventId event;
    std::string_view type;
    bool isCount;
    /// The column that says how many samples this one's weight stands for.
    std::optional<size_t> samples;
    bool hasWeight = false;
  };
  /// Messages by their id. They are decoded when a sample needs them.
  using Rows = tsl::robin_map<uint64_t, std::string_view, WordHash>;

  void admitRow(size_t held) const {
    throwIfStopped(stop_);
    if (held == limits::pprofRows)
      throw Error("the pprof has more than {} strings, functions or locations, which is the limit", held);
  }

  template <class Field>
  void index(ProfileField field, Rows& rows) {
    forEach(message_, field, [&](std::string_view row) {
      admitRow(rows.size());
      rows[Numbers<Field>(row)[Field::Id]] = row;
    });
  }

  std::string_view string(uint64_t index) const {
    if (index >= strings_.size())
      throw Error("the pprof message is cut short or damaged: a string is missing");
    return strings_[index];
  }

  /// Copies a string from the string table, and counts its size against limits::pprofNames.
  std::string name(uint64_t index) {
    const std::string_view found = string(index);
    nameBytes_ += found.size();
    if (nameBytes_ > limits::pprofNames)
      throw Error("the pprof's frames have more than {} MiB of names, which is the limit",
                  limits::pprofNames >> 20);
    return std::string(found);
  }

  void addEvent(std::string_view message) {
    const Numbers<TypeField> type(message);
    Event event{name(type[TypeField::Name]), name(type[TypeField::Unit])};
    const bool isCount = event.unit == "count";
    if (event.name.empty()) event.name = "unnamed";
    if (event.unit.empty()) event.unit = "count";
    columns_.push_back({builder_.addEvent(std::move(event)), string(type[TypeField::Name]), isCount});
  }

  /// Sample counts come from the column named "samples". Without one, a count goes with the columns after it,
  /// as Go's "inuse_objects" does with "inuse_space", and the first count also with those before it.
  void findSampleColumns() {
    std::optional<size_t> samples;
    for (size_t index = 0; index < columns_.size(); ++index) {
      if (columns_[index].type == "samples") hasNamedSamples_ = true;
      if (columns_[index].type == "samples" || (!samples && columns_[index].isCount)) samples = index;
    }
    for (size_t index = 0; index < columns_.size(); ++index) {
      if (!hasNamedSamples_ && columns_[index].isCount) samples = index;
      columns_[index].samples = samples;
      builder_.profile().events[columns_[index].event].hasSampleCounts = samples.has_value();
    }
  }

  /// profile.proto prefers the type that is named, or else the last. One that is all zeros would show
  /// nothing.
  std::optional<EventId> preferredEvent(std::string_view named) const {
    std::optional<EventId> last;
    for (const Column& column : columns_) {
      if (!column.hasWeight) continue;
      if (!named.empty() && column.type == named) return column.event;
      last = column.event;
    }
    return last;
  }

  void addSample(std::string_view sample) {
    throwIfStopped(stop_);
    readRepeated(sample, SampleField::Location, numbers_);
    stack_.clear();
    for (const uint64_t id : numbers_) {
      auto known = located_.find(id);
      if (known == located_.end()) known = located_.emplace(id, locate(id)).first;
      stack_.push_back(known->second);
    }
    if (stack_.empty()) stack_.push_back(unmappedLocation(builder_));

    readRepeated(sample, SampleField::Value, numbers_);
    if (numbers_.size() != columns_.size()) {
      ++faults_;
      return;
    }
    const StackId stack = builder_.stack(stack_);
    const ThreadId thread = threadOf(sample);
    for (size_t index = 0; index < columns_.size(); ++index) {
      Column& column = columns_[index];
      const auto weight = static_cast<int64_t>(numbers_[index]);
      column.hasWeight |= weight != 0;
      int64_t samples = column.samples ? static_cast<int64_t>(numbers_[*column.samples]) : 1;
      // A column that is not called "samples" may count only some kinds of record.
      if (samples == 0 && !hasNamedSamples_ && weight != 0) samples = 1;
      // With several value columns, a 0 means that the sample belongs to another event.
      const bool onlyKind = hasNamedSamples_ && columns_.size() == 2;
      if (weight != 0 || (onlyKind && samples != 0))
        builder_.count(column.event, thread, stack, {samples, weight});
    }
  }

  /// These label keys are written by perf_to_profile, Parca, Pyroscope, Datadog and pprof-rs.
  ThreadId threadOf(std::string_view sample) {
    Thread thread;
    forEach(sample, SampleField::Label, [&](std::string_view message) {
      const Numbers<LabelField> label(message);
      const std::string_view key = string(label[LabelField::Key]);
      const std::string_view value = string(label[LabelField::Text]).substr(0, 256);
      const int32_t id =
          text::number<int32_t>(value).value_or(static_cast<int32_t>(label[LabelField::Number]));
      if (text::isOneOf(key, {"pid", "process_id"})) thread.pid = id;
      if (text::isOneOf(key, {"tid", "thread_id", "thread id"})) thread.tid = id;
      if (text::isOneOf(key, {"thread", "thread_name", "thread name", "thread_comm"}) ||
          (key == "comm" && thread.command.empty()))
        thread.command = value;
    });
    return builder_.thread(thread);
  }

  std::vector<RecordedFrame> framesOf(std::string_view location) {
    std::vector<RecordedFrame> frames;
    forEach(location, LocationField::Line, [&](std::string_view message) {
      const Numbers<LineField> line(message);
      const auto found = functions_.find(line[LineField::Function]);
      if (found == functions_.end()) {
        if (line[LineField::Function] != 0) ++faults_;
        return;
      }
      limits::checkStackDepth(frames.size() + 1);
      const Numbers<FunctionField> function(found->second);
      RecordedFrame frame{name(function[FunctionField::Name]), name(function[FunctionField::File]),
                          lineNumber(line[LineField::Line]), lineNumber(function[FunctionField::StartLine])};
      // The mangled name tells overloads apart.
      if (frame.function.empty() || isMangled(string(function[FunctionField::SystemName])))
        frame.function = name(function[FunctionField::SystemName]);
      if (frame.file.empty()) frame.line = 0;
      if (!frame.function.empty() || !frame.file.empty()) frames.push_back(std::move(frame));
    });
    return frames;
  }

  /// Returns nullopt for a mapping that names no binary, such as the placeholder that Go writes.
  std::optional<Object> objectOf(const Numbers<MappingField>& mapping) {
    const std::string file = name(mapping[MappingField::File]);
    const BuildId buildId = BuildId::fromHex(name(mapping[MappingField::BuildId]));
    if (file.empty() && buildId.empty()) return std::nullopt;
    const uint64_t start = mapping[MappingField::Start];
    Object object = objectNamed(file.empty() ? buildId.hex() : file, start);
    object.buildId = buildId;
    if (object.kind == Object::Kind::Module) object.start = RuntimeAddress{start};
    // As in pprof, a mapping of all memory says that the profiler has already subtracted the load address.
    const uint64_t limit = mapping[MappingField::Limit];
    object.hasElfAddresses = object.kind == Object::Kind::File && start == 0 &&
                             mapping[MappingField::FileOffset] == 0 && (limit == 0 || limit == UINT64_MAX);
    // perf_to_profile encodes the KASLR slide as perf does: a symbol in the name, its address as the offset.
    if (std::string_view symbol = file; text::dropPrefix(symbol, "[kernel.kallsyms]") && !symbol.empty()) {
      builder_.profile().machine.kernelSymbol = symbol;
      builder_.profile().machine.kernelSymbolAddress = RuntimeAddress{mapping[MappingField::FileOffset]};
    }
    return object;
  }

  /// In pprof, a caller's address already points into its call instruction, so it needs no adjustment.
  LocationId locate(uint64_t id) {
    const auto row = locations_.find(id);
    if (row == locations_.end()) {
      ++faults_;
      return unmappedLocation(builder_);
    }
    const Numbers<LocationField> location(row->second);
    const uint64_t address = location[LocationField::Address];
    RecordedFrames recorded{.frames = framesOf(row->second)};
    const auto mappingRow = mappings_.find(location[LocationField::Mapping]);
    const Numbers<MappingField> mapping(mappingRow == mappings_.end() ? "" : mappingRow->second);
    const std::optional<Object> object = objectOf(mapping);
    if (!object && recorded.frames.empty()) return unmappedLocation(builder_, address);

    Location result{.object = builder_.object(object.value_or(noObject()))};
    // Parca rewrites addresses but not their mappings. An address outside its mapping gets no position.
    const uint64_t start = mapping[MappingField::Start];
    recorded.hasPosition =
        object && address != 0 &&
        (object->hasElfAddresses || (address >= start && address < mapping[MappingField::Limit]));
    if (recorded.hasPosition)
      result.position = positionInMapping(*object, address, start, mapping[MappingField::FileOffset]);
    if (!recorded.hasPosition || !recorded.frames.empty()) result.recorded = builder_.recorded(recorded);
    return builder_.location(result);
  }

  std::string_view message_;
  std::stop_token stop_;
  ProfileBuilder builder_{Format::Pprof};
  std::vector<std::string_view> strings_;
  Rows mappings_;
  Rows functions_;
  Rows locations_;
  tsl::robin_map<uint64_t, LocationId, WordHash> located_;
  std::vector<Column> columns_;
  bool hasNamedSamples_ = false;
  std::vector<uint64_t> numbers_;
  std::vector<LocationId> stack_;
  size_t nameBytes_ = 0;
  size_t faults_ = 0;
};

/// Whether profile.proto has such a field.
bool isProfileField(protozero::pbf_tag_type tag, pbf_wire_type type) {
  constexpr protozero::pbf_tag_type periodType = 11;

  constexpr protozero::pbf_tag_type last = 15;
  const bool isMessage = tag <= static_cast<uint32_t>(ProfileField::String) || tag == periodType;
  if (type == pbf_wire_type::length_delimited)
    return isMessage || tag == static_cast<uint32_t>(ProfileField::Comment);
  return type == pbf_wire_type::varint && !isMessage && tag <= last;
}

}  // namespace

bool recognises(std::string_view head) {
  // Text can parse as a few protobuf fields, but lacks the bytes below '\t' that every message has.
  if (std::ranges::none_of(head.substr(0, 64), [](unsigned char byte) { return byte < '\t'; })) return false;
  constexpr int enough = 8;
  int fields = 0;
  try {
    for (protozero::pbf_reader reader(head.data(), head.size()); fields < enough && reader.next(); ++fields) {
      if (!isProfileField(reader.tag(), reader.wire_type())) return false;
      reader.skip();
    }
  } catch (const protozero::end_of_buffer_exception&) {
    return fields > 0;
  } catch (const protozero::exception&) {
    return false;
  }
  return true;
}

Profile read(std::string_view message, const std::stop_token& stop) try {
  return Reader(message, stop).read();
} catch (const protozero::exception&) {
  throw Error("the pprof message is cut short or damaged");
}

}  // namespace heatline::pprof
