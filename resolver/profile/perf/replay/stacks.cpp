#include "resolver/profile/perf/replay/stacks.h"

#include <tuple>

namespace heatline::perf {
namespace {

constexpr uint64_t deferredMarker = -640;

bool isMarker(uint64_t word) { return word >= PERF_CONTEXT_MAX; }

Mode modeAfter(uint64_t marker) {
  return marker == PERF_CONTEXT_KERNEL ? Mode::Kernel
         : marker == PERF_CONTEXT_USER ? Mode::User
                                       : Mode::Other;
}

}  // namespace

void StackReader::prefetch(const Sample& sample) const {
  if (sample.chain.empty() && sample.ip) locator_.prefetch(sample.mode, sample.pid, *sample.ip);
  Mode mode = sample.mode;
  for (size_t index = 0, depth = 0; index < sample.chain.size(); ++index)
    if (const uint64_t word = sample.chain[index]; isMarker(word))
      std::tie(mode, depth) = std::pair(modeAfter(word), 0);
    else
      locator_.prefetch(mode, sample.pid, word - (depth++ > 0 ? 1 : 0));
}

StackReader::Stack StackReader::read(const Sample& sample, const Process& process, uint64_t samples) {
  frames_.clear();
  std::optional<uint64_t> cookie;
  const Words chain = sample.chain;
  Context user{Mode::User, 0, 0};
  Mode innermost = Mode::User;
  for (Context context{sample.mode, 0, 0}; context.begin < chain.size(); context.begin = context.end + 1) {
    context.end = context.begin;
    while (context.end < chain.size() && !isMarker(chain[context.end])) ++context.end;
    if (context.mode == Mode::User) {
      if (user.begin == user.end) user = context;
    } else if (sample.mode != Mode::User && context.begin < context.end) {
      // A user-mode sample has kernel frames if its interrupt came late. Those frames are not callers.
      if (frames_.empty()) innermost = context.mode;
      addContext(chain, context, process);
    }
    if (context.end == chain.size()) break;
    if (chain[context.end] == deferredMarker) {
      if (context.end + 1 < chain.size()) cookie = chain[context.end + 1];
      break;
    }
    context.mode = modeAfter(chain[context.end]);
  }
  addUserFrames(sample, user, process, samples);

  // With precise events, the chain starts slightly after the sampled instruction, so use the sample's IP.
  const LocationId leaf =
      sample.ip ? locator_.locate(sample.mode, process, *sample.ip) : locator_.unmapped(0);
  if (!frames_.empty() && innermost == sample.mode && sample.ip)
    frames_.front() = leaf;
  else
    frames_.insert(frames_.begin(), leaf);
  return {frames_, cookie};
}

std::span<const LocationId> StackReader::complete(std::span<const LocationId> frames, Words chain,
                                                  const Process& process, uint64_t samples) {
  frames_.assign(frames.begin(), frames.end());
  const size_t first = !chain.empty() && isMarker(chain[0]) ? 1 : 0;
  addContext(chain, {Mode::User, first, chain.size()}, process);
  if (frames_.size() == frames.size()) return frames_;
  judgeChain(frames.size(), samples);
  // A user-mode sample already has the chain's first address as its leaf, so drop the duplicate.
  const Object::Kind kind = profile_.objects[profile_.locations[frames.front()].object].kind;
  if (frames.size() == 1 && kind != Object::Kind::Kernel && kind != Object::Kind::Module)
    frames_.erase(frames_.begin() + 1);
  return frames_;
}

void StackReader::addContext(Words chain, const Context& context, const Process& process) {
  for (size_t index = context.begin; index < context.end; ++index) {
    const uint64_t address = chain[index];
    if (index == context.begin)
      frames_.push_back(locator_.locate(context.mode, process, address));
    else if (address != 0)  // a thread's outermost frame has return address 0
      frames_.push_back(locator_.locate(context.mode, process, address - 1));
  }
}

void StackReader::addUserFrames(const Sample& sample, const Context& context, const Process& process,
                                uint64_t samples) {
  const size_t leaf = frames_.size();
  const bool hasChain = context.begin < context.end;

  if (sample.openCalls && !sample.openCalls->empty()) {
    if (hasChain)
      addContext(sample.chain, {Mode::User, context.begin, context.begin + 1}, process);
    else if (sample.mode == Mode::User && sample.ip)
      frames_.push_back(locator_.locate(Mode::User, process, *sample.ip));
    // LBR entries are call instructions, not return addresses, so they need no adjustment.
    for (size_t index = 0; index < sample.openCalls->size(); index += 3)
      frames_.push_back(locator_.locate(Mode::User, process, (*sample.openCalls)[index]));
    return;
  }

  if (sample.user.mask != 0 && sample.user.stackAsked != 0 && sample.mode != Mode::Other) {
    switch (unwinder_.unwind(sample.user, process, frames_)) {
    case Unwinder::End::Complete: break;
    case Unwinder::End::BeyondCopy:
      health_.stacksBeyondCopy += samples;
      health_.stackCopySize = static_cast<uint32_t>(sample.user.stackAsked);
      break;
    case Unwinder::End::NoRule:
      // During execve and exit, the process has no stack to copy.
      if (sample.mode == Mode::User || !sample.user.stack.bytes.empty()) health_.stacksWithoutRule += samples;
      break;
    case Unwinder::End::OtherArchitecture: health_.stacksOfOtherArchitecture += hasChain ? 0 : samples; break;
    }
    if (frames_.size() > leaf) return;
  }

  if (!hasChain) return;
  addContext(sample.chain, context, process);
  if (sample.user.mask != 0) {
    const std::optional<LocationId> caller =
        unwinder_.callerInLinkRegister(sample.user, process, frames_[leaf]);
    if (caller && (frames_.size() == leaf + 1 || frames_[leaf + 1] != *caller))
      frames_.insert(frames_.begin() + static_cast<ptrdiff_t>(leaf) + 1, *caller);
  }
  if (!sample.openCalls) judgeChain(leaf, samples);
}

/// Detects missing frame pointers, which make the kernel follow garbage and find no caller in mapped code.
/// Only the first caller is checked, because valid chains also end in garbage beyond libc's start-up code.
/// JIT code is exempt, because the user cannot rebuild it.
void StackReader::judgeChain(size_t leaf, uint64_t samples) {
  if (frames_.size() > leaf + 1 && !locator_.isUnmapped(frames_[leaf + 1])) return;
  if (const ObjectId object = profile_.locations[frames_[leaf]].object;
      profile_.objects[object].kind == Object::Kind::File)
    health_.brokenChains[object] += samples;
}

}  // namespace heatline::perf
