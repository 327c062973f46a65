#include "protocol/fields.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

namespace heatline::protocol {
namespace {

const Json absentValue;

bool isNullOrEmpty(const Json& value) { return value.is_null() || (value.is_structured() && value.empty()); }

}  // namespace

Fields Fields::operator[](const char* name) const {
  if (!value_->is_object() && !isNullOrEmpty(*value_)) refuse("an object");
  return {value_->contains(name) ? (*value_)[name] : absentValue, path_ + "." + name};
}

Fields Fields::find(std::initializer_list<const char*> names) const {
  Fields found = *this;
  for (const char* name : names) found = found.value_->is_object() ? found[name] : Fields(absentValue, name);
  return found;
}

bool Fields::isNull() const { return value_->is_null(); }

bool Fields::isBlank() const { return isNull() || (value_->is_string() && text().empty()); }

bool Fields::isTrue() const { return *value_ == true; }

std::string Fields::text() const {
  if (!value_->is_string()) refuse("a string");
  return *value_;
}

bool Fields::flag() const {
  if (!value_->is_boolean()) refuse("true or false");
  return *value_;
}

double Fields::number() const {
  if (!value_->is_number()) refuse("a number");
  return *value_;
}

int32_t Fields::integer() const {
  if (!value_->is_number_integer() || number() < INT32_MIN || number() > INT32_MAX)
    refuse("a 32-bit integer");
  return *value_;
}

uint32_t Fields::index() const {
  if (!value_->is_number_integer() || number() < 0) refuse("an integer of 0 or more");
  // Some clients say "to the end" with the largest number that they have.
  return static_cast<uint32_t>(std::min<double>(number(), INT32_MAX));
}

std::vector<Fields> Fields::elements() const {
  if (!value_->is_array() && !isNullOrEmpty(*value_)) refuse("an array");
  std::vector<Fields> elements;
  for (const Json& element : *value_)
    elements.emplace_back(element, fmt::format("{}[{}]", path_, elements.size()));
  return elements;
}

std::vector<std::pair<std::string, Fields>> Fields::members() const {
  if (!value_->is_object() && !isNullOrEmpty(*value_)) refuse("an object");
  std::vector<std::pair<std::string, Fields>> members;
  for (const auto& member : value_->items())
    members.emplace_back(member.key(), Fields(member.value(), path_ + "." + member.key()));
  return members;
}

std::vector<std::string> Fields::texts() const {
  std::vector<std::string> texts;
  for (const Fields& element : elements()) texts.push_back(element.text());
  return texts;
}

size_t Fields::choice(const std::vector<const char*>& choices) const {
  for (size_t index = 0; index < choices.size(); ++index)
    if (*value_ == choices[index]) return index;
  refuse(fmt::format("one of {}", fmt::join(choices, ", ")));
}

void Fields::refuse(const std::string& expected) const {
  throw RpcError(ErrorCode::InvalidParams, fmt::format("{} must be {}", path_, expected));
}

}  // namespace heatline::protocol
