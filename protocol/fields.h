#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "protocol/json.h"

namespace heatline::protocol {

/// A JSON value that a client sent, and its path for messages. What does not fit throws InvalidParams.
class Fields {
public:
  Fields(const Json& value, std::string path) : value_(&value), path_(std::move(path)) {}

  /// A member that is absent is null, and so are all members of null.
  Fields operator[](const char* name) const;
  /// The same, but a value that is no object is taken as null: for reading capabilities.
  Fields find(std::initializer_list<const char*> names) const;
  const Json& json() const { return *value_; }
  bool isNull() const;
  /// Null, or an empty string.
  bool isBlank() const;
  bool isTrue() const;

  std::string text() const;
  bool flag() const;
  double number() const;
  int32_t integer() const;
  /// An integer that is not negative.
  uint32_t index() const;
  /// Null has none. Lua writes an empty object and an empty array alike, so each passes for the other.
  std::vector<Fields> elements() const;
  std::vector<std::pair<std::string, Fields>> members() const;
  std::vector<std::string> texts() const;
  /// The index of the text in `choices`.
  size_t choice(const std::vector<const char*>& choices) const;

  /// `read` is one of the above.
  template <class T>
  std::optional<T> optional(T (Fields::*read)() const) const {
    return isNull() ? std::nullopt : std::optional<T>((this->*read)());
  }

  [[noreturn]] void refuse(const std::string& expected) const;

private:
  const Json* value_;
  std::string path_;
};

}  // namespace heatline::protocol
