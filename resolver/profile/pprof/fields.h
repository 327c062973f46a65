#pragma once

#include <protozero/types.hpp>

#include <string_view>

/// The field numbers of pprof's profile.proto that are read or written.
namespace heatline::pprof {

enum class ProfileField : protozero::pbf_tag_type {
  SampleType = 1,
  Sample = 2,
  Mapping = 3,
  Location = 4,
  Function = 5,
  String = 6,
  DropFrames = 7,
  KeepFrames = 8,
  Duration = 10,
  Comment = 13,
  DefaultSampleType = 14,
};
enum class TypeField : protozero::pbf_tag_type { Name = 1, Unit = 2 };
enum class SampleField : protozero::pbf_tag_type { Location = 1, Value = 2, Label = 3 };
enum class LabelField : protozero::pbf_tag_type { Key = 1, Text = 2, Number = 3 };
enum class MappingField : protozero::pbf_tag_type {
  Id = 1,
  Start = 2,
  Limit = 3,
  FileOffset = 4,
  File = 5,
  BuildId = 6,
  HasFunctions = 7,
  HasFiles = 8,
  HasLines = 9,
  HasInlineFrames = 10,
};
enum class LocationField : protozero::pbf_tag_type { Id = 1, Mapping = 2, Address = 3, Line = 4 };
enum class LineField : protozero::pbf_tag_type { Function = 1, Line = 2 };
enum class FunctionField : protozero::pbf_tag_type {
  Id = 1,
  Name = 2,
  SystemName = 3,
  File = 4,
  StartLine = 5
};

/// The comment that marks a pprof as one of our exports.
constexpr std::string_view exportComment = "# heatline export";

}  // namespace heatline::pprof
