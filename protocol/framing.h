#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace heatline::protocol {

constexpr size_t messageLimit = size_t{64} << 20, headerLimit = 8'192;

/// A message body, or the description of a framing error.
struct Frame {
  enum class Kind { Body, BadHeader, TooLong };
  Kind kind;
  std::string text;
};

/// Splits a byte stream into LSP messages. After an error it resumes at the next Content-Length header.
class FrameDecoder {
public:
  /// Returns the frames that `bytes` completes. The input may be split at any byte.
  std::vector<Frame> feed(std::string_view bytes);

private:
  bool step(std::vector<Frame>& frames);
  bool readHeader(std::vector<Frame>& frames);
  bool findHeader();

  enum class State { Header, Body, Lost } state_ = State::Header;
  std::string buffer_;
  size_t at_ = 0;
  size_t length_ = 0;
  bool isInUtf8_ = true;
};

std::string framed(std::string_view body);
std::string headerFor(std::string_view body);

}  // namespace heatline::protocol
