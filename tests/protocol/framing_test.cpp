#include "protocol/framing.h"

#include <doctest/doctest.h>

#include <array>
#include <random>

namespace heatline::protocol {
namespace {

/// The bodies and faults, each followed by a bar.
std::string decodedInPieces(std::string_view bytes, size_t piece) {
  FrameDecoder decoder;
  std::string all;
  for (size_t at = 0; at < bytes.size(); at += piece)
    for (const Frame& frame : decoder.feed(bytes.substr(at, piece)))
      all += (frame.kind == Frame::Kind::Body      ? frame.text
              : frame.kind == Frame::Kind::TooLong ? "too long"
                                                   : "bad header") +
             "|";
  return all;
}

void checkDecodes(const std::string& bytes, const std::string& expected) {
  for (size_t piece = 1; piece <= bytes.size(); piece += 1 + piece / 64)
    REQUIRE(decodedInPieces(bytes, piece) == expected);
}

}  // namespace

TEST_CASE("messages are found wherever the stream is split") {
  CHECK(framed("é") == "Content-Length: 2\r\n\r\né");
  checkDecodes(framed("é🔥") + framed("") + framed("Content-Length: 1\r\n\r\n") +
                   "Content-Type: a\r\ncontent-length:  2 \r\nOther: b\r\n\r\n{}\r\nContent-Length: 1\n\nx",
               "é🔥||Content-Length: 1\r\n\r\n|{}|x|");
}

TEST_CASE("a bad header or an absurd length is one fault, and the next message is read") {
  for (const std::string header : {"Other: 1", "Content-Length: -2", "Content-Length: 2x", "Content-Length:"})
    checkDecodes(header + "\r\n\r\n{}" + framed("next"), "bad header|next|");
  checkDecodes(std::string(headerLimit + 10, 'x') + framed("next"), "bad header|next|");
  for (const std::string length : {"67108865", "1000000000", "99999999999999999999999"})
    checkDecodes("Content-Length: " + length + "\r\n\r\n{}" + framed("next"), "too long|next|");
}

TEST_CASE("noise gives the same frames however it is split") {
  std::mt19937 random(3);
  const std::array words{"Content-Length:", " ", "3", "12", "\r\n", "\n", "\r\n\r\n", "{}", "\xff"};
  for (int round = 0; round < 500; ++round) {
    std::string bytes;
    for (int count = 0; count < 40; ++count) bytes += words[random() % words.size()];
    REQUIRE(decodedInPieces(bytes, 1 + random() % 9) == decodedInPieces(bytes, bytes.size()));
  }
}

}  // namespace heatline::protocol
