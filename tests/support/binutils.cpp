#include "tests/support/binutils.h"

#include <fmt/core.h>

#include <sstream>
#include <stdexcept>

#include "tests/support/programs.h"

namespace heatline::test {
namespace {

std::vector<std::string> wordsIn(const std::string& line) {
  std::vector<std::string> words;
  std::istringstream stream(line);
  for (std::string word; stream >> word;) words.push_back(word);
  return words;
}

uint64_t hexadecimal(const std::string& word) { return std::stoull(word, nullptr, 16); }

}  // namespace

Binutils::Binutils(std::filesystem::path binary, std::string prefix)
    : path_(std::move(binary)), prefix_(std::move(prefix)) {}

std::string Binutils::buildId() const {
  for (const std::string& line : linesIn(outputOf({"readelf", "-n", path_})))
    if (line.find("Build ID:") != line.npos) return wordsIn(line).back();
  return "";
}

std::map<std::string, uint64_t> Binutils::symbols() const {
  std::map<std::string, uint64_t> symbols;
  for (const std::string& line : linesIn(outputOf({prefix_ + "nm", "--defined-only", path_})))
    if (const auto words = wordsIn(line); words.size() == 3) symbols[words[2]] = hexadecimal(words[0]);
  return symbols;
}

const std::map<uint64_t, std::vector<std::string>>& Binutils::chains() {
  if (!chains_.empty()) return chains_;
  std::string addresses;
  for (const std::string& line :
       linesIn(outputOf({prefix_ + "objdump", "-d", "--no-show-raw-insn", "-j", ".text", path_})))
    if (const size_t colon = line.find(":\t"); colon != line.npos && line.find("nop") == line.npos &&
                                               line.find("int3") == line.npos &&
                                               line.find("%ax,%ax") == line.npos)
      addresses += line.substr(0, colon) + "\n";
  std::vector<std::string>* chain = nullptr;
  for (const std::string& line :
       linesIn(outputOf({prefix_ + "addr2line", "-a", "-i", "-s", "-e", path_}, {.input = addresses}))) {
    const std::string place = line.substr(0, line.find(" (discriminator"));
    if (line.starts_with("0x"))
      chain = &chains_[hexadecimal(line)];
    else if (chain != nullptr && !place.ends_with(":?") && !place.ends_with(":0"))
      chain->push_back(place);
  }
  return chains_;
}

uint64_t Binutils::addressOf(const std::string& place) {
  if (place.starts_with("0x")) return hexadecimal(place);
  for (const auto& [address, chain] : chains())
    if (!chain.empty() && chain.front() == place) return address;
  throw std::runtime_error(fmt::format("no instruction of {} is on {}", path_.string(), place));
}

PerfMap Binutils::mapping(uint64_t bias) const {
  constexpr uint64_t page = 0x1000;
  for (const std::string& line : linesIn(outputOf({"readelf", "-lW", path_})))
    if (const auto words = wordsIn(line);
        words.size() > 7 && words[0] == "LOAD" && words[words.size() - 2].ends_with('E')) {
      const uint64_t offset = hexadecimal(words[1]), address = hexadecimal(words[2]), lead = address % page;
      return {path_, bias + address - lead, (lead + hexadecimal(words[5]) + page - 1) / page * page,
              offset - lead};
    }
  throw std::runtime_error(path_.string() + " has no executable segment");
}

PerfWriter recordingOf(Binutils& binary, const std::vector<Stack>& stacks) {
  constexpr uint64_t bias = 0x5555'5555'0000, millisecond = 1'000'000;
  PerfWriter writer;
  writer.event({.period = millisecond})
      .exec(testPid, binary.path().filename().string().substr(0, 15))
      .map(binary.mapping(bias));
  if (const std::string id = binary.buildId(); !id.empty()) writer.buildId(binary.path(), id);
  uint64_t time = 1'000 * millisecond;
  for (const Stack& stack : stacks) {
    if (stack.tid != testPid) writer.fork(testPid, testPid, stack.tid);
    PerfSample sample{.ip = bias + binary.addressOf(stack.places.front()), .tid = stack.tid};
    // A return address is the byte after its call.
    for (size_t depth = 1; depth < stack.places.size(); ++depth)
      sample.callers.push_back(bias + binary.addressOf(stack.places[depth]) + 1);
    for (size_t count = 0; count < stack.samples; ++count) {
      sample.time = time += millisecond;
      writer.sample(sample);
    }
  }
  return writer;
}

}  // namespace heatline::test
