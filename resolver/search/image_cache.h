#pragma once

#include <map>
#include <mutex>

#include "resolver/elf/image.h"

namespace heatline {

/// Shares one ElfImage for each version of a file, for as long as it is in use. The class is thread-safe.
class ImageCache {
public:
  /// Throws an Error that gives the cause but omits the path.
  ImagePointer open(const std::filesystem::path& path);

  /// The images of this build that are still in use, though their files may be gone.
  std::vector<ImagePointer> held(const BuildId& id);

private:
  std::mutex mutex_;
  std::map<FileIdentity, std::weak_ptr<const ElfImage>> images_;
};

}  // namespace heatline
