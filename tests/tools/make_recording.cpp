// make_recording OUTPUT BINARY [TID@]FILE:LINE[,FILE:LINE...]=SAMPLES...
//
// Writes a perf.data with known counts, for tests that cannot count on being allowed to run perf. An address
// such as 0x1139 may stand for a FILE:LINE.
#include <fstream>
#include <iostream>
#include <sstream>

#include "tests/support/binutils.h"

namespace {

heatline::test::Stack parseStack(std::string text) {
  heatline::test::Stack stack;
  if (const size_t at = text.find('@'); at != text.npos) {
    stack.tid = std::stoi(text);
    text.erase(0, at + 1);
  }
  stack.samples = std::stoul(text.substr(text.rfind('=') + 1));
  std::istringstream places(text.substr(0, text.rfind('=')));
  for (std::string place; std::getline(places, place, ',');) stack.places.push_back(place);
  return stack;
}

}  // namespace

int main(int count, char** arguments) try {
  if (count < 4)
    throw std::runtime_error("usage: make_recording OUTPUT BINARY [TID@]FILE:LINE[,FILE:LINE...]=SAMPLES...");
  heatline::test::Binutils binary(std::filesystem::canonical(arguments[2]));
  std::vector<heatline::test::Stack> stacks;
  for (int index = 3; index < count; ++index) stacks.push_back(parseStack(arguments[index]));
  const std::string bytes = recordingOf(binary, stacks).bytes();
  return std::ofstream(arguments[1], std::ios::binary) << bytes << std::flush ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << "make_recording: " << error.what() << '\n';
  return 1;
}
