#pragma once

#include <array>
#include <cstdint>
#include <protozero/pbf_reader.hpp>
#include <string_view>
#include <type_traits>
#include <vector>

#include "resolver/profile/limits.h"
#include "resolver/profile/pprof/fields.h"

/// Reading the fields of a protobuf message in any order. A damaged message throws protozero::exception.
namespace heatline::pprof {

using protozero::pbf_wire_type;

/// Calls `visit` with each string or message in `field`.
template <class Field, class Visit>
void forEach(std::string_view message, Field field, const Visit& visit) {
  protozero::pbf_reader reader(message.data(), message.size());
  while (reader.next(static_cast<protozero::pbf_tag_type>(field), pbf_wire_type::length_delimited)) {
    const protozero::data_view view = reader.get_view();
    visit(std::string_view(view.data(), view.size()));
  }
}

/// Reads a repeated integer field, packed or not. Go packs it only when there are more than two values.
template <class Field>
void readRepeated(std::string_view message, Field field, std::vector<uint64_t>& into) {
  into.clear();
  protozero::pbf_reader reader(message.data(), message.size());
  const auto add = [&](uint64_t number) {
    // An export has a comment for each source file, and those can be more than a stack has frames.
    if constexpr (std::is_same_v<Field, SampleField>) limits::checkStackDepth(into.size() + 1);
    into.push_back(number);
  };
  while (reader.next(static_cast<protozero::pbf_tag_type>(field))) {
    if (reader.wire_type() == pbf_wire_type::varint)
      add(reader.get_uint64());
    else if (reader.wire_type() == pbf_wire_type::length_delimited)
      for (const uint64_t number : reader.get_packed_uint64()) add(number);
    else
      reader.skip();
  }
}

/// The varint fields of a message, indexed by field number. An absent field is 0.
template <class Field>
class Numbers {
public:
  explicit Numbers(std::string_view message) {
    for (protozero::pbf_reader reader(message.data(), message.size()); reader.next();) {
      if (const size_t tag = reader.tag();
          reader.wire_type() == pbf_wire_type::varint && tag < values_.size())
        values_[tag] = reader.get_uint64();
      else
        reader.skip();
    }
  }
  uint64_t operator[](Field field) const { return values_[static_cast<size_t>(field)]; }

private:
  std::array<uint64_t, 16> values_{};
};

}  // namespace heatline::pprof
