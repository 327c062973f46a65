#pragma once

#include <map>
#include <mutex>

#include "resolver/elf/image.h"

namespace heatline {

/// Opens each state of a file once, for as long as something uses it. Any thread may call it.
class ImageCache {
public:
  /// Throws Error with the cause alone.
  ImagePointer open(const std::filesystem::path& path);

  /// The images of this build that are still in use, though their files may be gone.
  std::vector<ImagePointer> held(const BuildId& id);

private:
  std::mutex mutex_;
  std::map<FileIdentity, std::weak_ptr<const ElfImage>> images_;
};

}  // namespace heatline
