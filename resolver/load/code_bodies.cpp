#include "resolver/load/code_bodies.h"

#include <elf.h>

#include <algorithm>

#include "resolver/code/disassembly.h"
#include "resolver/code/frame_pointer.h"

namespace heatline {
namespace {

using Flow = code::Instruction::Flow;

}  // namespace

bool CodeBody::contains(const CodeAddress& code) const {
  return std::ranges::any_of(routines, [&](const auto& routine) {
    return routine.first == code.object && routine.second.range.contains(code.address);
  });
}

std::string_view wholeFunctionOf(const code::Routine& routine) {
  size_t end = routine.name.size();
  for (const char* mark : {".cold", ".part.", ".isra.", ".constprop.", ".lto_priv.", ".__part."})
    end = std::min(end, routine.name.find(mark));
  return routine.name.substr(0, end);
}

bool CodeBodies::addBinary(ObjectId object, const MappedBinary& mapped) {
  // The kernel patches its code at boot, so that of a vmlinux is not what ran.
  const bool isUsers =
      mapped.object().kind == Object::Kind::File || mapped.object().kind == Object::Kind::Vdso;
  const Binary* binary = mapped.binary().get();
  if (!isUsers || binary == nullptr || !code::canDecode(binary->runtime())) return true;
  while (binaries_.size() <= indexOf(object)) {
    binaries_.add(nullptr);
    framePointers_.add({});
  }
  binaries_[object] = binary;
  if (std::ranges::none_of(
          imported_, [&](std::string_view name) { return binary->dynamicLinking().exports.contains(name); }))
    return true;
  bodies_.clear();
  imported_.clear();
  return false;
}

std::optional<CodeAddress> CodeBodies::targetOf(ObjectId object, const code::Instruction& instruction) const {
  if (instruction.target) return CodeAddress{object, *instruction.target};
  if (!instruction.slot) return std::nullopt;
  const DynamicLinking& linking = binaryOf(object)->dynamicLinking();
  const bool isInGot =
      linking.importSlots.contains(*instruction.slot) || linking.localSlots.contains(*instruction.slot);
  return isInGot ? std::optional(CodeAddress{object, *instruction.slot}) : std::nullopt;
}

std::optional<CallSite> CodeBodies::directCallAt(const CodeAddress& code) const {
  const Binary& binary = *binaryOf(code.object);
  const auto call = code::directCallAround(binary.runtime(), code.address);
  const auto target = call ? targetOf(code.object, *call) : std::nullopt;
  if (!target) return std::nullopt;
  if (const auto routine = binary.routines().at(target->address);
      call->target && (!routine || routine->range.low != target->address))
    return std::nullopt;
  return CallSite{code.object, {call->address, call->end}, false, target};
}

FramePointer CodeBodies::framePointerAt(const CodeAddress& code) const {
  const auto [known, isNew] = framePointers_[code.object].try_emplace(code.address);
  if (isNew) known.value() = framePointerIn(*binaryOf(code.object), code.address);
  return known->second;
}

FramePointer CodeBodies::framePointerIn(const Binary& binary, uint64_t address, uint64_t* callsEnd) {
  const bool isX86 = binary.runtime().machine() == EM_X86_64;
  const uint8_t framePointer = isX86 ? 6 : 29;
  const std::optional<UnwindRule> rule = binary.unwindRule(ElfAddress{address}, callsEnd);
  if (rule && rule->signalFrame) return FramePointer::InSignalFrame;
  if (!rule) return FramePointer::Untouched;
  if (rule->cfa.base == framePointer) return FramePointer::Set;
  const auto saved = std::span(rule->restores).first(rule->restoreCount);
  if (std::ranges::count(saved, framePointer, &UnwindRule::Restore::number) == 0)
    return FramePointer::Untouched;
  // On AArch64 the rule stays with the stack pointer, and the frame pointer is saved for nothing else.
  return isX86 ? FramePointer::Saved : FramePointer::Set;
}

bool CodeBodies::mayKeepFramePointer(const CallSite& call) {
  const Binary& binary = *binaryOf(call.object);
  if (lastCalls_.object != call.object || !lastCalls_.range.contains(call.instruction.low)) {
    lastCalls_ = {call.object, call.instruction};
    lastCalls_.state = framePointerIn(binary, call.instruction.low, &lastCalls_.range.high);
  }
  if (lastCalls_.state != FramePointer::Saved) return lastCalls_.state == FramePointer::Untouched;
  const AddressRange routine = binary.routines().at(call.instruction.low)->range;
  const auto [known, isNew] = earlyCalls_.try_emplace({call.object, routine.low});
  if (isNew) known->second = code::callsBeforeFramePointerIsWritten(binary.runtime(), routine);
  // A cold part is entered in the middle of its function.
  return !known->second || known->second->contains(call.instruction.low) ||
         framePointerAt({call.object, routine.low}) == FramePointer::Saved;
}

bool CodeBodies::hasEmptyFrameAt(const CodeAddress& code) const {
  const Binary& binary = *binaryOf(code.object);
  const bool isX86 = binary.runtime().machine() == EM_X86_64;
  const std::optional<UnwindRule> rule = binary.unwindRule(ElfAddress{code.address});
  return !rule ||
         (rule->cfa.base == (isX86 ? 7 : 31) && !rule->cfa.load && rule->cfa.offset == (isX86 ? 8 : 0));
}

const CodeBody& CodeBodies::bodyAt(const CodeAddress& target) {
  const auto [entry, isNew] = bodies_.try_emplace(target);
  if (isNew) addTarget(target, entry->second);
  return entry->second;
}

void CodeBodies::addTarget(const CodeAddress& target, CodeBody& body) const {
  const Binary& binary = *binaryOf(target.object);
  if (binary.runtime().codeSectionAt(target.address) != nullptr) return addRoutine(target, body);
  const DynamicLinking& linking = binary.dynamicLinking();
  if (const auto local = linking.localSlots.find(target.address); local != linking.localSlots.end())
    return addFunction(target.object, local->second, body);
  const auto import = linking.importSlots.find(target.address);
  if (import == linking.importSlots.end()) {
    body.isUnreadable = true;
    return;
  }
  // Which library's definition was bound is not recorded, so each may have been.
  bool isDefined = false;
  imported_.insert(import->second);
  for (const ObjectId object : binaries_.ids()) {
    if (binaryOf(object) == nullptr) continue;
    for (auto [found, end] = binaryOf(object)->dynamicLinking().exports.equal_range(import->second);
         found != end; ++found) {
      addFunction(object, found->second, body);
      isDefined = true;
    }
  }
  if (!isDefined) body.leavesFrom = target.object;
}

void CodeBodies::addFunction(ObjectId object, const DynamicLinking::Function& function,
                             CodeBody& body) const {
  if (!function.isResolver) return addRoutine({object, function.address}, body);
  // An ifunc's resolver takes the address of each implementation that it may choose.
  const Binary& binary = *binaryOf(object);
  bool hasChoice = false;
  if (const auto resolver = binary.routines().at(function.address))
    for (const code::Instruction& instruction :
         code::disassemble(binary.runtime(), resolver->range, std::nullopt))
      if (instruction.takenAddress && binary.runtime().codeSectionAt(*instruction.takenAddress) != nullptr) {
        addRoutine({object, *instruction.takenAddress}, body);
        hasChoice = true;
      }
  if (!hasChoice) body.isUnreadable = true;
}

void CodeBodies::addRoutine(const CodeAddress& code, CodeBody& body) const {
  constexpr size_t mostRoutines = 128, longestRoutine = 1 << 20;
  if (body.contains(code)) return;
  const Binary& binary = *binaryOf(code.object);
  const std::optional<code::Routine> routine = binary.routines().at(code.address);
  if (!routine || routine->range.high - routine->range.low > longestRoutine ||
      body.routines.size() == mostRoutines) {
    body.isUnreadable = true;
    return;
  }
  body.routines.emplace_back(code.object, *routine);
  const code::Exits exits = binary.exitsOf(routine->range);
  for (const code::Instruction& exit : exits.instructions) {
    if (exit.flow != Flow::Call) addJump(code.object, *routine, exit, body);
    // What follows a stub's jump serves only to bind it.
    if (routine->isStub && exit.flow == Flow::Jump) break;
    if (exit.flow != Flow::Call) continue;
    // A retpoline calls into itself, and then returns to anywhere.
    if (exit.target && *exit.target != routine->range.low && routine->range.contains(*exit.target))
      body.isUnreadable = true;
    body.calls.push_back({code.object, {exit.address, exit.end}, false, targetOf(code.object, exit)});
  }
  if (routine->isStub) return;
  if (!exits.isWhole) body.isUnreadable = true;
  if (!exits.runsOn) return;
  uint64_t next = routine->range.high;
  for (std::optional<code::Instruction> padding;
       (padding = code::instructionAt(binary.runtime(), next)) && padding->flow == Flow::Padding;)
    next = padding->end;
  addRoutine({code.object, next}, body);
}

void CodeBodies::addJump(ObjectId object, const code::Routine& from, const code::Instruction& jump,
                         CodeBody& body) const {
  const std::optional<CodeAddress> target = targetOf(object, jump);
  if (from.isStub && !target) body.isUnreadable = true;
  if (from.isStub && target) addTarget(*target, body);
  if (from.isStub) return;

  bool isTailCall = hasEmptyFrameAt({object, jump.address});
  if (isTailCall && jump.target) {
    const auto to = binaryOf(object)->routines().at(*jump.target);
    isTailCall = to && to->range.low == *jump.target && to->name.find(".cold") == std::string_view::npos &&
                 (to->name.empty() || wholeFunctionOf(*to) != wholeFunctionOf(from));
  }
  if (isTailCall)
    body.calls.push_back({object, {jump.address, jump.end}, true, target});
  else if (target)
    addTarget(*target, body);
}

}  // namespace heatline
