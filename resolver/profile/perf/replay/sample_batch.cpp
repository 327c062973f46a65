#include "resolver/profile/perf/replay/sample_batch.h"

namespace heatline::perf {

void SampleBatch::add(std::span<const LocationId> frames, std::span<const Share> shares, ThreadId thread,
                      std::optional<uint64_t> time) {
  constexpr size_t mostSamples = 64;
  if (samples_.size() == mostSamples) flush();
  frames_.insert(frames_.end(), frames.begin(), frames.end());
  for (const auto& [event, weight, isWait] : shares) {
    tallies_.push_back({event, thread, noId<StackId>, {1, static_cast<int64_t>(weight)}});
    areWaits_.push_back(isWait);
  }
  samples_.push_back({frames_.size(), tallies_.size(), time});
}

StackId SampleBatch::flush() {
  if (samples_.empty()) return noId<StackId>;
  descents_.clear();
  for (size_t begin = 0; const Held& sample : samples_) {
    descents_.push_back({std::span(frames_).first(sample.framesEnd).subspan(begin)});
    begin = sample.framesEnd;
  }
  builder_.stacks(descents_);

  for (size_t index = 0, tally = 0; index < samples_.size(); ++index)
    for (; tally < samples_[index].talliesEnd; ++tally) tallies_[tally].stack = descents_[index].reached;
  builder_.prefetch(tallies_);
  for (size_t tally = 0; const Held& sample : samples_)
    for (; tally < sample.talliesEnd; ++tally)
      builder_.sample(tallies_[tally], sample.time, areWaits_[tally]);

  samples_.clear();
  frames_.clear();
  tallies_.clear();
  areWaits_.clear();
  return descents_.back().reached;
}

}  // namespace heatline::perf
