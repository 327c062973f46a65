#include "resolver/search/image_cache.h"

namespace heatline {

ImagePointer ImageCache::open(const std::filesystem::path& path) {
  const std::lock_guard lock(mutex_);
  if (const auto identity = identityOf(path); identity && images_.contains(*identity))
    if (ImagePointer image = images_[*identity].lock()) return image;
  // Open the real path, because .dwo and dwz files are looked for next to the real file.
  // The links in /proc lead to files that may have no path here.
  ImagePointer image = ElfImage::open(isWithin(path, "/proc") ? path : realPath(path));
  std::erase_if(images_, [](const auto& entry) { return entry.second.expired(); });
  images_[image->identity()] = image;
  return image;
}

std::vector<ImagePointer> ImageCache::held(const BuildId& id) {
  const std::lock_guard lock(mutex_);
  std::vector<ImagePointer> found;
  for (const auto& [identity, weak] : images_)
    if (ImagePointer image = weak.lock(); image && image->buildId().matches(id) && image->isIntact())
      found.push_back(std::move(image));
  return found;
}

}  // namespace heatline
