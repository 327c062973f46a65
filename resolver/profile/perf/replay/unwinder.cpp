#include "resolver/profile/perf/replay/unwinder.h"

#include <algorithm>
#include <array>
#include <span>

namespace heatline::perf {
namespace {

using End = Unwinder::End;

/// The largest stack copy holds fewer return addresses than this, so only a signal frame loop reaches it.
constexpr size_t deepestUnwinding = 8192;
constexpr uint64_t largestCopy = 1 << 16;
constexpr uint32_t notAsked = UINT32_MAX;
constexpr uint32_t noRule = UINT32_MAX - 1;

struct Architecture {
  /// Maps DWARF register numbers to perf register numbers.
  std::span<const uint8_t> perfNumbers;
  uint8_t framePointer;
  uint8_t stackPointer;
  uint8_t programCounter;
};

constexpr uint8_t x86Numbers[] = {0, 3, 2, 1, 4, 5, 6, 7, 16, 17, 18, 19, 20, 21, 22, 23, 8};
constexpr uint8_t armNumbers[] = {0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10, 11, 12, 13, 14, 15, 16,
                                  17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31, 32};
constexpr Architecture x86{x86Numbers, 6, 7, 16};
constexpr Architecture arm{armNumbers, 29, 31, 32};
constexpr uint8_t linkRegister = 30;

const Architecture* architectureOf(const Machine& machine, const UserState& user) {
  if (!user.is64Bit) return nullptr;
  const std::string_view name = machine.architecture;
  // An unfinished recording does not name its architecture, so infer it from perf's register mask.
  if (name == "x86_64" || (name.empty() && user.mask == 0xff0fff)) return &x86;
  if (name == "aarch64" || name == "arm64" || (name.empty() && (user.mask | 1ULL << 46) == 0x4001ffffffff))
    return &arm;
  return nullptr;
}

/// Strips the pointer authentication code, which occupies the bits above the process's highest address.
uint64_t withoutSignature(uint64_t address, const Process& process) {
  constexpr uint64_t smallestSpace = (uint64_t{1} << 39) - 1;
  const auto& maps = process.space->maps();
  const uint64_t highest = maps.empty() ? 0 : maps.rbegin()->first - 1;
  return address & UINT64_MAX >> std::countl_zero(highest | smallestSpace);
}

/// Holds the register state while one stack copy is unwound frame by frame.
class Walk {
public:
  Walk(const Architecture& architecture, const UserState& user) : architecture_(architecture), user_(user) {
    for (size_t number = 0; number < architecture.perfNumbers.size(); ++number)
      set(number, user.registerValue(architecture.perfNumbers[number]));
    copyStart_ = get(architecture.stackPointer).value_or(0);
  }

  std::optional<uint64_t> programCounter() const { return get(architecture_.programCounter); }
  bool knowsStackPointer() const { return get(architecture_.stackPointer).has_value(); }
  /// Whether the program counter is an instruction's address rather than a return address.
  bool interrupted() const { return interrupted_; }

  /// follow() and followFramePointer() step to the caller, or return the reason why unwinding ends.
  std::optional<End> follow(const UnwindRule& rule) {
    const uint64_t stackPointer = *get(architecture_.stackPointer);
    const std::optional<uint64_t> cfa = evaluate(rule.cfa, 0);
    if (!cfa) return whyStuck();
    // The CFA must rise, except in a frameless leaf function or a signal frame, which may switch stacks.
    if (!rule.signalFrame && (*cfa < stackPointer || (*cfa == stackPointer && !interrupted_)))
      return End::NoRule;
    if (!rule.returnAddress.load && !interrupted_) return End::NoRule;
    const std::optional<uint64_t> returnAddress = evaluate(rule.returnAddress, *cfa);
    if (!returnAddress) return whyStuck();

    const size_t count = std::min<size_t>(rule.restoreCount, rule.restores.size());
    std::array<std::optional<uint64_t>, std::tuple_size_v<decltype(rule.restores)>> restored;
    for (size_t index = 0; index < count; ++index) {
      const auto& [number, value] = rule.restores[index];
      // Compilers keep a register's CFI rule in effect after the epilogue has popped the register.
      const bool popped =
          value.load && value.base == UnwindRule::cfaBase && *cfa + value.offset < stackPointer;
      restored[index] = popped ? get(number) : evaluate(value, *cfa);
    }
    for (size_t index = 0; index < count; ++index) set(rule.restores[index].number, restored[index]);
    set(architecture_.stackPointer, cfa);
    set(architecture_.programCounter, returnAddress);
    interrupted_ = rule.signalFrame;
    isOnOtherStack_ = isOnOtherStack_ || (rule.signalFrame && *cfa - copyStart_ > largestCopy);
    lowestFrame_ = *cfa;
    beyondCopy_ = false;
    return std::nullopt;
  }

  /// Whether the function at hand may have left its caller's frame pointer in place, so that following it
  /// would skip the caller. Its own return address is then below the frame record, or in the link register.
  template <class Test>
  bool mayLackFrame(const Test& mayBeReturnAddress) {
    const std::optional<uint64_t> frame = get(architecture_.framePointer);
    if (!frame || !knowsStackPointer() || !read(*frame + 8)) return false;
    if (const auto link = get(linkRegister); link && interrupted_ && link != read(*frame + 8))
      if (mayBeReturnAddress(*link)) return true;
    for (uint64_t address = std::max(*get(architecture_.stackPointer), copyStart_); address < *frame;
         address += 8)
      if (mayBeReturnAddress(read(address).value_or(0))) return true;
    return false;
  }

  std::optional<End> followFramePointer() {
    const std::optional<uint64_t> frame = get(architecture_.framePointer);
    if (frame == 0 && followedFramePointer_) return End::Complete;
    if (!frame || *frame % 8 != 0 || *frame < std::max(lowestFrame_, copyStart_)) return End::NoRule;
    const std::optional<uint64_t> outerFrame = read(*frame);
    const std::optional<uint64_t> returnAddress = read(*frame + 8);
    // If the first frame pointer points outside the copy, the register probably holds other data.
    if (!outerFrame || !returnAddress) return followedFramePointer_ ? whyStuck() : End::NoRule;

    known_ = 0;
    set(architecture_.framePointer, outerFrame);
    set(architecture_.programCounter, returnAddress);
    lowestFrame_ = *frame + 16;
    // Only x86 can recover the stack pointer: on AArch64 the frame record may be anywhere in its frame.
    if (&architecture_ == &x86) set(architecture_.stackPointer, lowestFrame_);
    interrupted_ = false;
    followedFramePointer_ = true;
    return std::nullopt;
  }

private:
  std::optional<uint64_t> get(size_t number) const {
    if (number >= values_.size() || !(known_ >> number & 1)) return std::nullopt;
    return values_[number];
  }

  void set(size_t number, std::optional<uint64_t> value) {
    if (number >= values_.size()) return;
    values_[number] = value.value_or(0);
    known_ = (known_ & ~(uint64_t{1} << number)) | uint64_t{value.has_value()} << number;
  }

  std::optional<uint64_t> read(uint64_t address) {
    const std::string_view copy = user_.stack.bytes;
    const uint64_t offset = address - copyStart_;
    if (offset < copy.size() && copy.size() - offset >= 8)
      return load<uint64_t>(copy, offset, user_.stack.order);
    beyondCopy_ = address >= copyStart_;
    return std::nullopt;
  }

  std::optional<uint64_t> evaluate(const UnwindRule::Value& value, uint64_t cfa) {
    const std::optional<uint64_t> base = value.base == UnwindRule::cfaBase ? cfa : get(value.base);
    const std::optional<uint64_t> index = value.scale != 0 ? get(value.index) : 0;
    if (!base || !index) return std::nullopt;
    const uint64_t sum = *base + *index * value.scale + value.offset;
    const std::optional<uint64_t> word = value.load ? read(sum) : sum;
    return word ? std::optional(*word + value.addend) : std::nullopt;
  }

  /// Blames the copy size only if the copy is full. A shorter copy would not grow with a larger request.
  End whyStuck() const {
    if (isOnOtherStack_) return End::Complete;
    return beyondCopy_ && user_.stack.bytes.size() == user_.stackAsked ? End::BeyondCopy : End::NoRule;
  }

  const Architecture& architecture_;
  const UserState& user_;
  std::array<uint64_t, std::size(armNumbers)> values_;
  uint64_t known_ = 0;
  uint64_t copyStart_ = 0;
  uint64_t lowestFrame_ = 0;
  bool interrupted_ = true;
  bool followedFramePointer_ = false;
  bool beyondCopy_ = false;
  /// Whether the copy is of a signal handler's own stack, so that no larger one would hold the callers.
  bool isOnOtherStack_ = false;
};

std::vector<int32_t> contentOf(const UnwindRule& rule) {
  std::vector<int32_t> content{rule.outermost, rule.signalFrame};
  const auto add = [&](uint8_t number, const UnwindRule::Value& value) {
    content.insert(content.end(), {number << 16 | value.base << 8 | int{value.load}, value.offset,
                                   value.addend, value.index << 8 | value.scale});
  };
  add(0, rule.cfa);
  add(0, rule.returnAddress);
  for (size_t index = 0; index < rule.restoreCount && index < rule.restores.size(); ++index)
    add(rule.restores[index].number, rule.restores[index].value);
  return content;
}

}  // namespace

End Unwinder::unwind(const UserState& user, const Process& process, std::vector<LocationId>& frames) {
  const Architecture* architecture = architectureOf(machine_, user);
  if (!architecture) return End::OtherArchitecture;
  Walk walk(*architecture, user);
  if (!walk.programCounter() || !walk.knowsStackPointer()) return End::NoRule;

  const auto stripped = [&](uint64_t word) {
    return architecture == &arm ? withoutSignature(word, process) : word;
  };
  LocationId location = locator_.locate(Mode::User, process, *walk.programCounter());
  for (size_t depth = 0; depth < deepestUnwinding; ++depth) {
    frames.push_back(location);
    const UnwindRule* rule = ruleAt(location);
    if (rule && rule->outermost) return End::Complete;
    // JIT compilers keep frame pointers for all of their code or none, and their frames hold old addresses.
    if (!rule && hasImage(location) &&
        walk.mayLackFrame([&](uint64_t word) { return mayBeReturnAddress(stripped(word), process); }))
      break;
    const bool followsRule = rule && walk.knowsStackPointer();
    if (const auto end = followsRule ? walk.follow(*rule) : walk.followFramePointer()) return *end;

    const uint64_t address = stripped(*walk.programCounter());
    if (address == 0) return End::Complete;
    location = walk.interrupted() ? locator_.inProcess(process, address) : callerAt(address, process);
    // A return address that no call has left is the one that a fiber's stack was set up with.
    if (location == noId<LocationId>)
      return followsRule && process.space->find(address) != nullptr ? End::Complete : End::NoRule;
  }
  return End::NoRule;
}

LocationId Unwinder::callerAt(uint64_t returnAddress, const Process& process) {
  const auto leavesSignal = [&](LocationId location) {
    const UnwindRule* rule = location != noId<LocationId> ? ruleAt(location) : nullptr;
    return rule && rule->signalFrame;
  };
  const LocationId call = locator_.inProcess(process, returnAddress - 1);
  if (call == noId<LocationId> || mayEndCall(call) || leavesSignal(call)) return call;
  // A handler returns to the first instruction of a trampoline, and only glibc's rules start a byte earlier.
  const LocationId trampoline = locator_.inProcess(process, returnAddress);
  return leavesSignal(trampoline) ? trampoline : noId<LocationId>;
}

bool Unwinder::mayBeReturnAddress(uint64_t word, const Process& process) {
  const LocationId call = locator_.inProcess(process, word - 1);
  return call != noId<LocationId> && mayEndCall(call);
}

bool Unwinder::hasImage(LocationId location) const {
  const Object::Kind kind = profile_.objects[profile_.locations[location].object].kind;
  return kind == Object::Kind::File || kind == Object::Kind::Vdso;
}

bool Unwinder::mayEndCall(LocationId id) {
  if (indexOf(id) >= endsCall_.size()) endsCall_.resize(profile_.locations.size());
  std::optional<bool>& known = endsCall_[indexOf(id)];
  if (const Location& location = profile_.locations[id]; !known)
    known = !hasImage(id) || !options_.endsCall ||
            options_.endsCall(machine_, profile_.objects[location.object], location.position).value_or(true);
  return *known;
}

std::optional<LocationId> Unwinder::callerInLinkRegister(const UserState& user, const Process& process,
                                                         LocationId leaf) {
  const std::optional<uint64_t> address = user.registerValue(linkRegister);
  if (!address || architectureOf(machine_, user) != &arm) return std::nullopt;
  const UnwindRule* rule = ruleAt(leaf);
  if (!rule || rule->outermost || rule->returnAddress.load || rule->returnAddress.base != linkRegister)
    return std::nullopt;
  const LocationId caller = locator_.inProcess(process, withoutSignature(*address, process) - 1);
  return caller == noId<LocationId> ? std::nullopt : std::optional(caller);
}

const UnwindRule* Unwinder::ruleAt(LocationId id) {
  if (indexOf(id) >= rulePlaces_.size()) rulePlaces_.resize(profile_.locations.size(), notAsked);
  uint32_t& place = rulePlaces_[indexOf(id)];
  if (place == notAsked) {
    place = noRule;
    const Location& location = profile_.locations[id];
    const Object& object = profile_.objects[location.object];
    if (!hasImage(id) || !options_.unwindRule) return nullptr;
    if (const std::optional<UnwindRule> rule = options_.unwindRule(machine_, object, location.position)) {
      const auto [entry, isNew] = placesByContent_.try_emplace(contentOf(*rule), rules_.size());
      if (isNew) rules_.push_back(*rule);
      place = entry->second;
    }
  }
  return place == noRule ? nullptr : &rules_[place];
}

}  // namespace heatline::perf
