#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace heatline::test {

/// An empty folder that lasts as long as this object.
class Scratch {
public:
  Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path operator/(const std::filesystem::path& name) const { return path_ / name; }

  /// These make the folders on the way, and return the file's full path.
  std::filesystem::path write(const std::filesystem::path& name, std::string_view content) const;
  std::filesystem::path copy(const std::filesystem::path& from, const std::filesystem::path& name) const;

private:
  std::filesystem::path path_;
};

std::string contentOf(const std::filesystem::path& file);

}  // namespace heatline::test
