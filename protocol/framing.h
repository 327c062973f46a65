#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace heatline::protocol {

constexpr size_t messageLimit = size_t{64} << 20, headerLimit = 8'192;

/// A message's body, or why some bytes were none.
struct Frame {
  enum class Kind { Body, BadHeader, TooLong };
  Kind kind;
  std::string text;
};

/// Cuts a stream into messages. After a fault it goes on at the next Content-Length.
class FrameDecoder {
public:
  /// The bytes may end anywhere.
  std::vector<Frame> feed(std::string_view bytes);

private:
  bool step(std::vector<Frame>& frames);
  bool readHeader(std::vector<Frame>& frames);
  bool findHeader();

  enum class State { Header, Body, Lost } state_ = State::Header;
  std::string buffer_;
  size_t at_ = 0;
  size_t length_ = 0;
};

std::string framed(std::string_view body);

}  // namespace heatline::protocol
