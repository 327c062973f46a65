#include "resolver/profile/timed_samples.h"

#include <algorithm>
#include <protozero/varint.hpp>

namespace heatline {
namespace {

constexpr uint64_t microsecond = 1000;
constexpr size_t timedBlockSize = 16 << 10, longestTimedSample = 30;
/// These flags lie below the tally's index.
constexpr uint64_t hasNewWeight = 1, isWaitFlag = 2, tallyShift = 2;

uint64_t endOf(const TimedSample& sample) {
  return sample.time + (sample.isWait ? std::min<uint64_t>(sample.weight, UINT64_MAX - sample.time) : 0);
}

}  // namespace

void TimedSamples::add(TimedSample sample) {
  const uint64_t end = endOf(sample);
  if (sample.isWait)
    sample.weight =
        static_cast<int64_t>((static_cast<uint64_t>(sample.weight) + microsecond / 2) / microsecond);
  if (blocks_.empty() || blocks_.back().bytes.size() + longestTimedSample > timedBlockSize) {
    blocks_.emplace_back().bytes.reserve(timedBlockSize);
    previous_ = {};
  }
  Block& block = blocks_.back();
  const auto write = [&](uint64_t number) {
    protozero::write_varint(std::back_inserter(block.bytes), number);
  };
  const auto writeStep = [&](uint64_t from, uint64_t to) {
    write(protozero::encode_zigzag64(static_cast<int64_t>(to - from)));
  };
  write(uint64_t{sample.tally} << tallyShift | (sample.isWait ? isWaitFlag : 0) |
        (sample.weight != previous_.weight ? hasNewWeight : 0));
  writeStep(previous_.time / microsecond, sample.time / microsecond);
  if (sample.weight != previous_.weight) writeStep(previous_.weight, sample.weight);
  block.first = std::min(block.first, sample.time - sample.time % microsecond);
  block.last = std::max({block.last, end, end + microsecond});
  previous_ = sample;
}

void TimedSamples::forEach(const TimeRange& range,
                           const std::function<void(const TimedSample&)>& visit) const {
  for (const Block& block : blocks_) {
    if (block.first >= range.to || block.last < range.from) continue;
    TimedSample sample{};
    uint64_t weight = 0;
    for (const char *next = block.bytes.data(), *end = next + block.bytes.size(); next != end;) {
      const auto readStep = [&] {
        return static_cast<uint64_t>(protozero::decode_zigzag64(protozero::decode_varint(&next, end)));
      };
      const uint64_t head = protozero::decode_varint(&next, end);
      sample.tally = static_cast<uint32_t>(head >> tallyShift);
      sample.isWait = (head & isWaitFlag) != 0;
      sample.time += readStep() * microsecond;
      if ((head & hasNewWeight) != 0) weight += readStep();
      sample.weight = static_cast<int64_t>(sample.isWait ? weight * microsecond : weight);

      const uint64_t from = std::max(sample.time, range.from), to = std::min(endOf(sample), range.to);
      if (sample.time >= range.to || (sample.time < range.from && to <= from)) continue;
      visit({from, sample.isWait ? static_cast<int64_t>(to - from) : sample.weight, sample.tally,
             sample.isWait});
    }
  }
}

size_t TimedSamples::bytes() const {
  size_t sum = 0;
  for (const Block& block : blocks_) sum += block.bytes.size();
  return sum;
}

}  // namespace heatline
