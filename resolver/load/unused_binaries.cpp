#include "resolver/load/unused_binaries.h"

#include <fmt/core.h>

#include "resolver/support/error.h"

namespace heatline {
namespace {

bool isUsedBy(const std::filesystem::path& given, const FoundBinary& found) {
  const auto identity = identityOf(given);
  return std::ranges::any_of(
      std::array{found.runtime, found.debug, found.alt},
      [&](const ImagePointer& image) { return image && image->identity() == identity; });
}

/// Returns the cause and the remedy.
std::pair<std::string, std::string> whyUnused(const std::filesystem::path& given,
                                              const std::vector<const MappedBinary*>& objects) {
  const std::string nameTheRightOne = "Name the build that was recorded, or record this one.";
  ImagePointer image;
  try {
    image = ElfImage::open(given);
  } catch (const Error& error) {
    return {error.what(), nameTheRightOne};
  }
  for (const MappedBinary* mapped : objects)
    if (const auto refusal = mapped->found().refusals.find(given); refusal != mapped->found().refusals.end())
      return {fmt::format("it was tried for {}, but {}{}", mapped->object().path,
                          refusal->second.starts_with("it") ? "" : "it ", refusal->second),
              nameTheRightOne};
  for (const MappedBinary* mapped : objects)
    if (const Object& object = mapped->object();
        object.kind == Object::Kind::File && object.buildId.empty() && !mapped->binary())
      return {fmt::format("the recording has no build id for {}, so only a file of that name can stand in",
                          object.path),
              fmt::format("If this is that file, name it {}.",
                          std::filesystem::path(object.path).filename().string())};
  return {image->buildId().empty()
              ? "it has no build id, and no sampled file has its name"
              : fmt::format("no sampled file has its build id, {}", image->buildId().hex()),
          nameTheRightOne};
}

}  // namespace

std::map<std::filesystem::path, Problem> unusedBinaries(const std::vector<std::filesystem::path>& given,
                                                        const MappedBinaries& binaries) {
  std::vector<const MappedBinary*> objects;
  for (const auto& mapped : binaries.objects)
    if (mapped) objects.push_back(mapped.get());
  std::map<std::filesystem::path, Problem> unused;
  for (const std::filesystem::path& path : given) {
    if (std::ranges::any_of(objects,
                            [&](const MappedBinary* mapped) { return isUsedBy(path, mapped->found()); }))
      continue;
    const auto [cause, remedy] = whyUnused(path, objects);
    unused.emplace(path, Problem{Reason::UnusedBinary,
                                 fmt::format("{} is not used: {}.", path.string(), cause), remedy});
  }
  return unused;
}

}  // namespace heatline
