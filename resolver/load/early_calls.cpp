#include "resolver/load/early_calls.h"

namespace heatline {
namespace {

/// On a cold start, all else waits for the sections of a large binary, so those need the other cores more.
bool isBeingInflated(const Binary* binary) {
  constexpr size_t large = 8 << 20;
  return binary != nullptr && !binary->isOpen() && binary->debug().hasDwarf() &&
         binary->debug().bytes().size() > large;
}

}  // namespace

void EarlyCalls::examineNew(const Profile& soFar, bool hasFramePointerChains, BinaryMapper& mapper,
                            Tasks& tasks) {
  // The first locations are those that most stacks pass through, so nothing is done without their binaries.
  while (mapped_.size() < soFar.objects.size()) {
    const Object& object = soFar.objects[ObjectId{static_cast<uint32_t>(mapped_.size())}];
    const bool hasCode = object.kind == Object::Kind::File || object.kind == Object::Kind::Vdso;
    const MappedBinary* mapped = hasCode ? mapper.ifMapped(object) : nullptr;
    if (hasCode && (mapped == nullptr || isBeingInflated(mapped->binary().get()))) return;
    mapped_.add(mapped);
  }
  Batch batch{hasFramePointerChains, mapped_};
  for (; locationsSeen_ < soFar.locations.size(); ++locationsSeen_)
    if (const Location& location = soFar.locations[LocationId{locationsSeen_}];
        location.recorded == noId<RecordedFramesId> || mapped_[location.object] == nullptr)
      batch.locations.emplace_back(LocationId{locationsSeen_}, location);
  for (; stacksSeen_ < soFar.stacks.size(); ++stacksSeen_)
    if (const auto [caller, location] = soFar.stacks[StackId{stacksSeen_}]; caller != noId<StackId>)
      batch.calls.push_back({StackId{stacksSeen_}, soFar.stacks[caller].location, location});
  const std::lock_guard lock(batchesMutex_);
  batches_.push_back(std::move(batch));
  // Other tasks can be spread over all cores later, and this work cannot.
  if (!std::exchange(isExamining_, true)) tasks.addFirst([this, &tasks](unsigned) { examineOldest(tasks); });
}

void EarlyCalls::examineOldest(Tasks& tasks) {
  const std::lock_guard lock(mutex_);
  if (!calls_) return;
  std::unique_lock batchesLock(batchesMutex_);
  const Batch batch = std::move(batches_.front());
  batches_.pop_front();
  batchesLock.unlock();
  examine(batch);
  batchesLock.lock();
  isExamining_ = !batches_.empty();
  if (isExamining_) tasks.addFirst([this, &tasks](unsigned) { examineOldest(tasks); });
}

void EarlyCalls::examine(const Batch& batch) {
  calls_->setFramePointerChains(batch.hasFramePointerChains);
  for (const ObjectId object : batch.binaries.ids())
    if (const MappedBinary* mapped = batch.binaries[object];
        mapped != nullptr && binaries_.emplace(object, mapped).second)
      calls_->addBinary(object, *mapped);
  for (const auto& [id, location] : batch.locations)
    if (const MappedBinary* mapped = batch.binaries[location.object]; mapped == nullptr)
      calls_->place(id, location.object, std::nullopt);
    else if (const auto address = mapped->place(location.position, {}))
      calls_->place(id, location.object, address);
  for (const auto& [stack, caller, inner] : batch.calls) calls_->examine(stack, caller, inner);
}

std::unique_ptr<RecordedCalls> EarlyCalls::take(const MappedBinaries& binaries) {
  const std::lock_guard lock(mutex_);
  const auto isFinal = [&](const auto& entry) {
    const auto& mapped = binaries.objects[entry.first];
    return mapped && mapped->binary() == entry.second->binary();
  };
  if (!std::ranges::all_of(binaries_, isFinal)) {
    calls_ = std::make_unique<RecordedCalls>();
    binaries_.clear();
  }
  for (const ObjectId object : binaries.objects.ids())
    if (binaries.objects[object] && !binaries_.contains(object))
      calls_->addBinary(object, *binaries.objects[object]);
  return std::move(calls_);
}

}  // namespace heatline
