#include "protocol/json_text.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <charconv>

namespace heatline::protocol {

void JsonText::separate() {
  if (!text_.empty() && text_.back() != '{' && text_.back() != '[' && text_.back() != ':') text_ += ',';
}

void JsonText::string(std::string_view text) {
  const auto isPlain = [](char letter) {
    return letter >= ' ' && letter <= '~' && letter != '"' && letter != '\\';
  };
  if (!std::ranges::all_of(text, isPlain)) return json(text);
  separate();
  text_ += '"';
  text_ += text;
  text_ += '"';
}

void JsonText::number(int64_t value) {
  separate();
  std::array<char, 20> digits{};
  text_.append(digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), value).ptr);
}

void JsonText::flag(bool value) {
  separate();
  text_ += value ? "true" : "false";
}

void JsonText::json(const Json& value) {
  separate();
  text_ += serialised(value);
}

JsonText& JsonText::operator[](std::string_view name) {
  string(name);
  text_ += ':';
  return *this;
}

}  // namespace heatline::protocol
