#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "protocol/json.h"

namespace heatline::protocol {

/// A client's JSON value and its path for error messages. Accessors throw InvalidParams on a wrong type.
class Fields {
public:
  Fields(const Json& value, std::string path) : value_(&value), path_(std::move(path)) {}

  /// A member that is absent is null, and so are all members of null.
  Fields operator[](const char* name) const;
  /// Follows a path of members, treating a non-object as null instead of throwing. Used for capabilities.
  Fields find(std::initializer_list<const char*> names) const;
  const Json& json() const { return *value_; }
  bool isNull() const;
  /// Whether the value is null or an empty string.
  bool isBlank() const;
  bool isTrue() const;

  std::string text() const;
  bool flag() const;
  double number() const;
  int32_t integer() const;
  /// Reads a non-negative integer.
  uint32_t index() const;
  /// Null, {} and [] all count as empty, because Lua cannot tell an empty object from an empty array.
  std::vector<Fields> elements() const;
  std::vector<std::pair<std::string, Fields>> members() const;
  std::vector<std::string> texts() const;
  /// Returns the index of this string value in `choices`.
  size_t choice(const std::vector<const char*>& choices) const;

  /// Returns nullopt for null, and otherwise the result of the accessor `read`.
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
