#include "protocol/framing.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <optional>

namespace heatline::protocol {
namespace {

constexpr std::string_view lengthField = "content-length:";

/// `wanted` is in lower case.
size_t findInAnyCase(std::string_view text, std::string_view wanted) {
  const auto found =
      std::ranges::search(text, wanted, {}, [](unsigned char letter) { return std::tolower(letter); });
  return found.empty() ? text.npos : found.begin() - text.begin();
}

/// UTF-8 is LSP's default and only charset. Its early versions spelled it "utf8".
bool isInUtf8(std::string_view header) {
  constexpr std::string_view parameter = "charset=";
  const size_t at = findInAnyCase(header, parameter);
  if (at == header.npos) return true;
  std::string_view charset = header.substr(at + parameter.size());
  if (charset.starts_with('"')) charset.remove_prefix(1);
  return findInAnyCase(charset, "utf-8") == 0 || findInAnyCase(charset, "utf8") == 0;
}

std::optional<uint64_t> lengthIn(std::string_view header) {
  const size_t field = findInAnyCase(header, lengthField);
  if (field == header.npos) return std::nullopt;
  std::string_view value = header.substr(field + lengthField.size());
  value = value.substr(0, value.find('\n'));
  value.remove_prefix(std::min(value.size(), value.find_first_not_of(" \t")));
  value = value.substr(0, value.find_last_not_of(" \t\r") + 1);
  uint64_t length = UINT64_MAX;
  const auto [end, error] = std::from_chars(value.data(), value.data() + value.size(), length);
  if (error == std::errc::invalid_argument || end != value.data() + value.size()) return std::nullopt;
  return length;
}

}  // namespace

std::vector<Frame> FrameDecoder::feed(std::string_view bytes) {
  buffer_.append(bytes);
  std::vector<Frame> frames;
  while (step(frames)) {
  }
  buffer_.erase(0, at_);
  at_ = 0;
  return frames;
}

bool FrameDecoder::step(std::vector<Frame>& frames) {
  if (state_ == State::Header) return readHeader(frames);
  if (state_ == State::Lost) return findHeader();
  if (buffer_.size() - at_ < length_) return false;
  frames.push_back(isInUtf8_ ? Frame{Frame::Kind::Body, buffer_.substr(at_, length_)}
                             : Frame{Frame::Kind::BadHeader, "a message's charset is not UTF-8"});
  at_ += length_;
  state_ = State::Header;
  return true;
}

bool FrameDecoder::readHeader(std::vector<Frame>& frames) {
  at_ = std::min(buffer_.size(), buffer_.find_first_not_of("\r\n", at_));
  const std::string_view window = std::string_view(buffer_).substr(at_, headerLimit);
  const size_t end = std::min(window.find("\n\r\n"), window.find("\n\n"));
  if (end == window.npos && window.size() < headerLimit) return false;

  const std::optional<uint64_t> length = end != window.npos ? lengthIn(window.substr(0, end)) : std::nullopt;
  isInUtf8_ = isInUtf8(window.substr(0, end));
  at_ += end != window.npos ? window.find('\n', end + 1) + 1 : window.size();
  // A rejected length may be wrong, so look for the next header instead of skipping that many bytes.
  state_ = length && *length <= messageLimit ? State::Body : State::Lost;
  if (state_ == State::Body)
    length_ = *length;
  else if (length)
    frames.push_back({Frame::Kind::TooLong,
                      fmt::format("a message of {} bytes is over the limit of {}", *length, messageLimit)});
  else
    frames.push_back({Frame::Kind::BadHeader, "a message's header has no valid Content-Length"});
  return true;
}

bool FrameDecoder::findHeader() {
  const std::string_view rest = std::string_view(buffer_).substr(at_);
  const size_t field = findInAnyCase(rest, lengthField);
  at_ += field != rest.npos ? field : rest.size() - std::min(rest.size(), lengthField.size() - 1);
  if (field != rest.npos) state_ = State::Header;
  return field != rest.npos;
}

std::string headerFor(std::string_view body) {
  return "Content-Length: " + std::to_string(body.size()) + "\r\n\r\n";
}

std::string framed(std::string_view body) { return headerFor(body).append(body); }

}  // namespace heatline::protocol
