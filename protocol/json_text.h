#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "protocol/json.h"

namespace heatline::protocol {

/// A streaming JSON writer for messages with thousands of rows, where building and freeing a Json tree would
/// take most of the time.
class JsonText {
public:
  /// object() and array() call `writeInside()` to add the members or elements.
  template <class Write>
  void object(Write writeInside) {
    nest('{', writeInside, '}');
  }
  template <class Write>
  void array(Write writeInside) {
    nest('[', writeInside, ']');
  }
  /// Writes an array with one object per row. `write(row)` adds the object's members.
  template <class Rows, class Write>
  void objects(const Rows& rows, Write write) {
    array([&] {
      for (const auto& row : rows) object([&] { write(row); });
    });
  }
  void string(std::string_view text);
  void number(int64_t value);
  void flag(bool value);
  void json(const Json& value);

  /// Starts a member, whose value is written next.
  JsonText& operator[](std::string_view name);

  const std::string& text() const { return text_; }

private:
  template <class Write>
  void nest(char opening, Write writeInside, char closing) {
    separate();
    text_ += opening;
    writeInside();
    text_ += closing;
  }
  void separate();

  std::string text_;
};

}  // namespace heatline::protocol
