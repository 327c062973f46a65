#include <zlib.h>

#include <algorithm>
#include <array>
#include <deque>
#include <map>
#include <memory>
#include <protozero/pbf_builder.hpp>
#include <unordered_map>

#include "resolver/names/demangle.h"
#include "resolver/profile/limits.h"
#include "resolver/profile/pprof/fields.h"
#include "resolver/profile/text/export_notes.h"
#include "resolver/profile/write.h"
#include "resolver/support/error.h"
#include "resolver/support/words.h"

namespace heatline {
namespace pprof {
namespace {

using protozero::pbf_builder;

/// pprof reserves id 0 for "none".
template <class Id>
uint64_t wireId(Id id) {
  return uint64_t{indexOf(id)} + 1;
}

bool isProgram(const Object& object) {
  return object.kind == Object::Kind::File && !text::contains(object.path, ".so");
}

class Writer {
public:
  explicit Writer(const Profile& profile) : profile_(profile) { intern(""); }

  std::string write() && {
    // Add a "samples" column unless the only event already is that column.
    const bool addSamples = profile_.events.size() != 1 || profile_.events.begin()->name != "samples" ||
                            std::ranges::any_of(profile_.tallies, [](const Tally& t) {
                              return t.count.samples != t.count.weight;
                            });
    for (const Event& event : profile_.events) writeType(event.name, event.unit);
    if (addSamples) writeType("samples", "count");
    for (const Tally& tally : profile_.tallies) writeSample(tally, addSamples);
    // pprof treats the first mapping as the main program, so write executables first.
    for (const bool programs : {true, false})
      for (const ObjectId id : profile_.objects.ids())
        if (isProgram(profile_.objects[id]) == programs) writeMapping(id);
    for (const LocationId location : profile_.locations.ids()) writeLocation(location);
    for (size_t index = 0; index < functions_.size(); ++index) writeFunction(index + 1, *functions_[index]);
    out_.add_uint64(ProfileField::Duration, profile_.duration);
    // pprof shows no comment that starts with #.
    out_.add_uint64(ProfileField::Comment, intern(exportComment));
    for (std::string& note : text::exportNotes(profile_))
      out_.add_uint64(ProfileField::Comment, intern(made_.emplace_back(std::move(note))));
    if (!profile_.events.empty())
      out_.add_uint64(ProfileField::DefaultSampleType, intern(profile_.events.begin()->name));
    for (const std::string_view string : strings_)
      out_.add_string(ProfileField::String, string.data(), string.size());
    return std::move(message_);
  }

private:
  /// `string` must outlive the writer.
  uint64_t intern(std::string_view string) {
    const auto [entry, isNew] = stringIds_.try_emplace(string, strings_.size());
    if (isNew) strings_.push_back(string);
    return entry->second;
  }

  uint64_t functionId(const RecordedFrame& frame) {
    const auto [entry, isNew] = functionIds_.try_emplace(
        {intern(frame.function), intern(frame.file), frame.functionLine}, functions_.size() + 1);
    if (isNew) functions_.push_back(&frame);
    return entry->second;
  }

  void writeType(std::string_view name, std::string_view unit) {
    pbf_builder<TypeField> type(out_, ProfileField::SampleType);
    type.add_uint64(TypeField::Name, intern(name));
    type.add_uint64(TypeField::Unit, intern(unit));
  }

  void writeSample(const Tally& tally, bool addSamples) {
    std::vector<uint64_t> locations;
    for (StackId stack = tally.stack; stack != noId<StackId>; stack = profile_.stacks[stack].caller)
      locations.push_back(wireId(profile_.stacks[stack].location));
    std::vector<int64_t> values(profile_.events.size());
    values[indexOf(tally.event)] = tally.count.weight;
    if (addSamples) values.push_back(tally.count.samples);

    pbf_builder<SampleField> sample(out_, ProfileField::Sample);
    sample.add_packed_uint64(SampleField::Location, locations.begin(), locations.end());
    sample.add_packed_int64(SampleField::Value, values.begin(), values.end());
    const auto addLabel = [&](std::string_view key, LabelField field, int64_t value) {
      if (value == 0) return;
      pbf_builder<LabelField> label(sample, SampleField::Label);
      label.add_uint64(LabelField::Key, intern(key));
      label.add_int64(field, value);
    };
    const Thread& thread = profile_.threads[tally.thread];
    addLabel("pid", LabelField::Number, thread.pid);
    addLabel("tid", LabelField::Number, thread.tid);
    addLabel("thread", LabelField::Text, static_cast<int64_t>(intern(thread.command)));
  }

  void writeMapping(ObjectId id) {
    const Object& object = profile_.objects[id];
    pbf_builder<MappingField> mapping(out_, ProfileField::Mapping);
    mapping.add_uint64(MappingField::Id, wireId(id));
    if (object.kind != Object::Kind::None) mapping.add_uint64(MappingField::File, intern(object.path));
    mapping.add_uint64(MappingField::BuildId, intern(object.buildId.hex()));
    // These flags keep pprof from looking for the binary.
    for (const MappingField flag : {MappingField::HasFunctions, MappingField::HasFiles,
                                    MappingField::HasLines, MappingField::HasInlineFrames})
      mapping.add_bool(flag, true);
  }

  void writeLocation(LocationId id) {
    const Location& row = profile_.locations[id];
    pbf_builder<LocationField> location(out_, ProfileField::Location);
    location.add_uint64(LocationField::Id, wireId(id));
    location.add_uint64(LocationField::Mapping, wireId(row.object));
    if (row.recorded == noId<RecordedFramesId>) return;
    for (const RecordedFrame& frame : profile_.recordedFrames[row.recorded].frames) {
      pbf_builder<LineField> line(location, LocationField::Line);
      line.add_uint64(LineField::Function, functionId(frame));
      line.add_uint64(LineField::Line, frame.line);
    }
  }

  void writeFunction(uint64_t id, const RecordedFrame& frame) {
    pbf_builder<FunctionField> function(out_, ProfileField::Function);
    function.add_uint64(FunctionField::Id, id);
    function.add_uint64(FunctionField::Name, intern(made_.emplace_back(readableName(frame.function))));
    if (isMangled(frame.function)) function.add_uint64(FunctionField::SystemName, intern(frame.function));
    function.add_uint64(FunctionField::File, intern(frame.file));
    function.add_uint64(FunctionField::StartLine, frame.functionLine);
  }

  const Profile& profile_;
  std::string message_;
  pbf_builder<ProfileField> out_{message_};
  std::vector<std::string_view> strings_;
  /// Owns the interned strings that the profile does not own.
  std::deque<std::string> made_;
  std::unordered_map<std::string_view, uint64_t> stringIds_;
  std::vector<const RecordedFrame*> functions_;
  std::map<std::array<uint64_t, 3>, uint64_t> functionIds_;
};

void writeGzipped(std::string bytes, std::ostream& out) {
  z_stream zlib{};
  if (deflateInit2(&zlib, Z_DEFAULT_COMPRESSION, Z_DEFLATED, MAX_WBITS + 16, 8, Z_DEFAULT_STRATEGY) != Z_OK)
    throw std::bad_alloc();
  const std::unique_ptr<z_stream, int (*)(z_stream*)> owner(&zlib, deflateEnd);
  zlib.next_in = reinterpret_cast<Bytef*>(bytes.data());
  zlib.avail_in = static_cast<uInt>(bytes.size());
  std::array<char, 16 << 10> chunk;
  for (int status = Z_OK; status == Z_OK;) {
    zlib.next_out = reinterpret_cast<Bytef*>(chunk.data());
    zlib.avail_out = chunk.size();
    status = deflate(&zlib, Z_FINISH);
    out.write(chunk.data(), static_cast<std::streamsize>(chunk.size() - zlib.avail_out));
  }
}

}  // namespace
}  // namespace pprof

void writePprof(const Profile& profile, std::ostream& out) {
  std::string message = pprof::Writer(profile).write();
  if (message.size() > limits::wholeFile)
    throw Error("the pprof would hold more than {} MiB, which is the limit", limits::wholeFile >> 20)
        .withRemedy("filter the profile");
  pprof::writeGzipped(std::move(message), out);
}

}  // namespace heatline
