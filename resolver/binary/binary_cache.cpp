#include "resolver/binary/binary_cache.h"

namespace heatline {

std::shared_ptr<const Binary> BinaryCache::binaryOf(const FoundBinary& found) {
  if (!found.runtime) return nullptr;
  const std::lock_guard lock(mutex_);
  std::erase_if(binaries_, [](const auto& entry) { return entry.second.expired(); });
  std::weak_ptr<const Binary>& known = binaries_[{found.runtime.get(), found.debug.get(), found.alt.get()}];
  std::shared_ptr<const Binary> binary = known.lock();
  if (binary && !binary->hasMissedIndex()) return binary;

  std::erase_if(alts_, [](const auto& entry) { return entry.second.expired(); });
  std::shared_ptr<const DebugSections> alt = alts_[found.alt.get()].lock();
  if (found.alt && !alt) alts_[found.alt.get()] = alt = std::make_shared<const DebugSections>(found.alt);
  known = binary = std::make_shared<const Binary>(found, std::move(alt), threads_);
  return binary;
}

std::vector<std::filesystem::path> BinaryCache::takeUnindexed() {
  const std::lock_guard lock(mutex_);
  std::vector<std::filesystem::path> paths;
  for (const auto& [images, open] : binaries_)
    if (const auto binary = open.lock()) {
      // The indexer gives up while another one runs, so it is asked a few times.
      const auto now = std::chrono::steady_clock::now();
      const auto asked = requests_.find(binary->debug().identity());
      const Requests requests = asked != requests_.end() ? asked->second : Requests();
      if (requests.left == 0 || now < requests.next || binary->wasIndexJustTried() || !binary->lacksIndex())
        continue;
      requests_[binary->debug().identity()] = {requests.left - 1, now + std::chrono::minutes(1)};
      paths.push_back(binary->runtime().path());
    }
  return paths;
}

void BinaryCache::keep(const std::shared_ptr<const Binary>& binary) {
  constexpr size_t keptLimit = 16;
  kept_.remove_if([&](const auto& other) { return other->runtime().path() == binary->runtime().path(); });
  kept_.push_front(binary);
  if (kept_.size() > keptLimit) kept_.pop_back();
}

}  // namespace heatline
