#include "server/watch/source_watch.h"

#include <set>

#include "server/sources/compiled_source.h"

namespace heatline {

bool SourceWatch::isNews(const std::string& path, const TextPointer& text, const TextPointer& judged) {
  if (!text) {
    reported_.erase(path);
    return false;
  }
  const bool isNew = std::exchange(reported_[path], text->md5()) != text->md5();
  return isNew && (!judged || judged->md5() != text->md5());
}

bool SourceWatch::poll(const std::vector<std::string>& open, const std::vector<const Frames*>& runs) {
  // The limit applies to each kind of file, since a large program has thousands of files.
  constexpr int fileLimit = 500;
  const std::set<std::string_view> isOpen(open.begin(), open.end());
  std::set<std::string_view> missingNames;
  std::map<std::string_view, const SourceFile*> watched;
  int own = 0, missing = 0;
  bool hasNews = false;
  for (const Frames* frames : runs)
    for (const SourceFile& file : frames->files) {
      if (file.compiled && (isOpen.contains(file.path) || (file.own && ++own <= fileLimit))) {
        const SourceFile*& known = watched[file.path];
        if (known == nullptr || known->compiled->staleReason.empty()) known = &file;
      } else if (!file.compiled && !file.isWithheld) {
        missingNames.insert(std::string_view(file.path).substr(file.path.rfind('/') + 1));
        if (file.path.starts_with('/') && ++missing <= fileLimit)
          hasNews |=
              isNews(file.path, identityOf(file.path) ? history_.observe(file.path).text : nullptr, nullptr);
      }
    }

  for (const auto& [path, file] : watched) {
    const TextPointer text = history_.keep(file->path, true).text;
    if (!file->compiled->staleReason.empty())
      hasNews |= isNews(file->path, text, file->compiled->onDisk.text);
  }
  // A missing file may turn up under another folder than the recorded one.
  for (const std::string& path : open)
    if (!watched.contains(path))
      if (const TextPointer text = history_.observe(path).text;
          missingNames.contains(path.substr(path.rfind('/') + 1)))
        hasNews |= isNews(path, text, nullptr);
  return hasNews;
}

}  // namespace heatline
