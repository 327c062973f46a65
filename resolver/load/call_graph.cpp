#include "resolver/load/call_graph.h"

#include <algorithm>

namespace heatline {
namespace {

/// A function is also entered at its cold part, by way of a switch table or an exception.
/// `coldFunction` is empty unless `code` is in such a part.
bool holds(const CodeBody& body, const CodeAddress& code, std::string_view coldFunction) {
  return body.contains(code) ||
         (!coldFunction.empty() && std::ranges::any_of(body.routines, [&](const auto& own) {
           return own.first == code.object && wholeFunctionOf(own.second) == coldFunction;
         }));
}

/// Stubs and the dynamic linker run between a call and its target, when the call is first made.
bool mayBeBinding(const Binary& binary, const code::Routine& routine) {
  return routine.isStub || binary.isDynamicLinker();
}

}  // namespace

const CallGraph::Gap& CallGraph::gapBetween(const CodeAddress& target, const CodeAddress& inner) {
  static const Gap unknown;
  const Binary& binary = *code_.binaryOf(inner.object);
  const std::optional<code::Routine> routine = binary.routines().at(inner.address);
  if (!routine) return unknown;
  const FramePointer framePointer = code_.framePointerAt(inner);
  if (framePointer == FramePointer::InSignalFrame) return unknown;
  const bool hidesCaller = hasFramePointerChains_ && framePointer != FramePointer::Set;
  const Entry entry{target, hidesCaller ? Unseen::OneCall : Unseen::TailCalls};
  const auto [known, isNew] = gapByKey_.try_emplace({entry, {inner.object, routine->range.low}});
  if (isNew) known.value() = &gaps_.emplace_back(search(entry, inner, *routine));
  return *known->second;
}

std::optional<CallGraph::Unseen> CallGraph::afterCall(const CallSite& call, Unseen unseen) const {
  if (call.isTailCall) return unseen;
  if (unseen == Unseen::TailCalls) return std::nullopt;
  // After a function that has set or overwritten the frame pointer, the chain would not be the recorded one.
  if (unseen == Unseen::OneCall) return Unseen::FramelessCalls;
  if (!call.mayKeepFramePointer) call.mayKeepFramePointer = code_.mayKeepFramePointer(call);
  return *call.mayKeepFramePointer ? std::optional(unseen) : std::nullopt;
}

const CallGraph::Reach& CallGraph::reachFrom(const Entry& start) {
  constexpr size_t mostBodies = 100;
  const auto [known, isNew] = reachByEntry_[static_cast<size_t>(start.second)].try_emplace(start.first);
  if (!isNew) return *known->second;
  Reach& reach = reaches_.emplace_back();
  known.value() = &reach;
  std::vector<Entry> queue{start};
  for (size_t next = 0; next < queue.size() && !reach.isAnywhere; ++next) {
    const auto [target, unseen] = queue[next];
    const CodeBody& body = *reach.bodies.emplace_back(&code_.bodyAt(target));
    reach.isAnywhere = body.isUnreadable || queue.size() > mostBodies;
    for (const CallSite& call : body.calls) {
      if (reach.isAnywhere) break;
      const std::optional<Unseen> after = afterCall(call, unseen);
      if (after && !call.target) reach.isAnywhere = true;
      if (after && call.target && std::ranges::find(queue, Entry{*call.target, *after}) == queue.end())
        queue.emplace_back(*call.target, *after);
    }
  }
  return reach;
}

bool CallGraph::isOneNamedFunction(const HiddenFrame& frame, const CodeBody& body) {
  std::optional<std::pair<ObjectId, std::string_view>> only;
  for (const auto& own : body.routines) {
    const auto isInside = [&](const CallSite* call) {
      return call->object == own.first && own.second.range.contains(call->instruction.low);
    };
    if (std::ranges::none_of(frame, isInside)) continue;
    const std::pair function(own.first, wholeFunctionOf(own.second));
    if (std::exchange(only, function).value_or(function) != function) return false;
  }
  return only && !only->second.empty();
}

/// The function that a call enters is certain, and so is the next one for as long as all calls that can lead
/// to `inner` have one target.
CallGraph::Gap CallGraph::search(Entry entry, const CodeAddress& inner, const code::Routine& innerRoutine) {
  constexpr size_t mostFrames = 8;
  const bool needsKnownPath = mayBeBinding(*code_.binaryOf(inner.object), innerRoutine);
  const std::string_view coldFunction =
      innerRoutine.name.find(".cold") != std::string_view::npos ? wholeFunctionOf(innerRoutine) : "";
  const auto isInner = [&](const CodeBody* body) { return holds(*body, inner, coldFunction); };
  const auto mayComeBack = [&](const CodeBody* body) {
    return body->leavesFrom && body->leavesFrom != inner.object;
  };
  Gap gap;
  while (gap.frames.size() < mostFrames) {
    const CodeBody& body = code_.bodyAt(entry.first);
    gap.isClosed = isInner(&body);
    if (gap.isClosed || body.isUnreadable || body.leavesFrom) break;

    HiddenFrame frame;
    bool hasKnownPath = false, hasOneEntry = true;
    Entry next;
    for (const CallSite& call : body.calls) {
      const std::optional<Unseen> after = afterCall(call, entry.second);
      if (!after) continue;
      const Reach* reach = call.target ? &reachFrom({*call.target, *after}) : nullptr;
      // Searching a large reach is slow. Skip it for a call that can lead anywhere, unless a path must be
      // known.
      const bool isKnownPath = reach != nullptr && (needsKnownPath || !reach->isAnywhere) &&
                               std::ranges::any_of(reach->bodies, isInner);
      if (reach != nullptr && !isKnownPath && !reach->isAnywhere &&
          std::ranges::none_of(reach->bodies, mayComeBack))
        continue;
      hasKnownPath = hasKnownPath || isKnownPath;
      const Entry own{call.target.value_or(CodeAddress()), *after};
      hasOneEntry = hasOneEntry && call.target && (frame.empty() || own == next);
      next = own;
      frame.push_back(&call);
    }
    if (!isOneNamedFunction(frame, body) || (needsKnownPath && !hasKnownPath)) break;
    gap.frames.push_back(std::move(frame));
    if (!hasOneEntry) break;
    entry = next;
  }
  return gap;
}

}  // namespace heatline
