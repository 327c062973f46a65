#include "server/sources/source_judge.h"

#include <algorithm>
#include <set>

#include "resolver/names/demangle.h"
#include "server/sources/compiled_text.h"
#include "server/sources/file_kinds.h"
#include "server/sources/identifiers.h"
#include "server/sources/shape_fit.h"

namespace heatline {
namespace {

/// Whether each function's name stands at or above its first line with samples. It is all that a profile
/// without columns and checksums can show.
bool namesRecordedFunctions(const SourceText& text, std::span<const FunctionShape> shapes) {
  bool hasName = false;
  for (const FunctionShape& shape : shapes) {
    const std::string qualified = replaceTemplateArguments(readableName(shape.symbol), "");
    const std::string_view name = trailingWord(qualified), line = text.line(shape.marks.front().line);
    if (shape.marks.front().line > text.lineCount()) return false;
    if (name.empty()) continue;
    if (!containsWord({text.bytes().data(), line.data() + line.size()}, name)) return false;
    hasName = true;
  }
  return hasName;
}

/// Lets content choose among the files of one name, where the recorded path does not.
class FileChooser {
public:
  explicit FileChooser(SourceLocator& locator) : locator_(locator) {}

  void chooseFor(std::vector<Compilation>& compilations) {
    std::vector<Compilation*> unsettled;
    std::set<std::string> fitted;
    for (Compilation& compilation : compilations) {
      const SourceFile& file = compilation.file;
      // An export names the checkout that it was made in. If this one has the same text, it is meant.
      const bool isInOtherCheckout = compilation.isRecorded && !file.own && !file.stamps.front().md5.empty();
      if (file.found && !isInOtherCheckout) {
        if (compilation.functions.empty() || locator_.leadsToFile(compilation.recordedPath)) continue;
        if (compilation.isRecorded || fits(compilation, file.path)) {
          fitted.insert(file.path);
          continue;
        }
      }
      if (file.found || !file.rivals.empty()) unsettled.push_back(&compilation);
    }
    for (Compilation* compilation : unsettled)
      // A file that was only edited must not lose its counts to a backup of it.
      if (!compilation->file.own || fitted.contains(compilation->file.path) || !definesAny(*compilation))
        moveToOnlyFit(*compilation);
  }

private:
  const SourceText* textAt(const std::string& path) {
    const auto [entry, isNew] = texts_.try_emplace(path);
    if (isNew) entry->second = TextOnDisk().refreshed(path).text;
    return entry->second.get();
  }

  bool fits(const Compilation& compilation, const std::string& path) {
    const SourceText* text = textAt(path);
    if (text == nullptr) return false;
    if (const std::string& md5 = compilation.file.stamps.front().md5; !md5.empty())
      return hasChecksum(text->md5(), md5);
    if (compilation.isRecorded)
      return locator_.isRelativeToWorkspace(compilation.recordedPath, path) &&
             namesRecordedFunctions(*text, compilation.functions);
    return ShapeFitter(*text, positionsIn(path)).fit(compilation.functions).isConclusive();
  }

  bool definesAny(const Compilation& compilation) {
    const SourceText* text = textAt(compilation.file.path);
    return text != nullptr && std::ranges::any_of(compilation.functions, [&](const FunctionShape& shape) {
             return !ShapeFitter(*text, Positions::Loose).headsOf(shape).empty();
           });
  }

  void moveToOnlyFit(Compilation& compilation) {
    const std::vector<std::string> paths =
        compilation.file.found ? locator_.namesakesOf(compilation.recordedPath) : compilation.file.rivals;
    std::map<std::string, SourceFile> fitting;
    for (const std::string& path : paths)
      if (const SourceFile file = locator_.foundAt(path, compilation.isRecorded);
          file.found && fits(compilation, file.path))
        fitting.emplace(file.path, file);
    if (fitting.size() != 1) return;
    fitting.begin()->second.stamps = compilation.file.stamps;
    compilation.file = fitting.begin()->second;
  }

  SourceLocator& locator_;
  std::map<std::string, TextPointer> texts_;
};

SourceVerdicts judgeSources(std::vector<Compilation> compilations, SourceLocator& locator,
                            SourceHistory& history, Tasks& tasks) {
  FileChooser(locator).chooseFor(compilations);

  SourceVerdicts result{.verdicts = std::vector<SourceVerdicts::Verdict>(compilations.size())};
  std::unordered_map<std::string_view, size_t> byPath;
  std::vector<std::vector<const Compilation*>> byFile;
  for (const Compilation& compilation : compilations) {
    const auto [entry, isNew] = byPath.try_emplace(compilation.file.path, result.files.size());
    if (isNew) {
      result.files.push_back(compilation.file);
      byFile.emplace_back();
    }
    std::vector<SourceStamp>& stamps = result.files[entry->second].stamps;
    for (const SourceStamp& stamp : compilation.file.stamps)
      if (std::ranges::count(stamps, stamp) == 0) stamps.push_back(stamp);
    byFile[entry->second].push_back(&compilation);
    result.verdicts[&compilation - compilations.data()].file = entry->second;
  }

  for (size_t index = 0; index < byFile.size(); ++index) {
    if (!result.files[index].found) continue;
    tasks.add([&, index](unsigned) {
      SourceFile& file = result.files[index];
      FileVerdict verdict = judgeFile(file.path, byFile[index], history);
      if (verdict.compiled)
        verdict.compiled->isPrivate =
            !locator.isInWorkspace(file.path) && std::ranges::all_of(byFile[index], &Compilation::isRecorded);
      file.compiled = verdict.compiled;
      for (auto place = verdict.places.begin(); const Compilation* compilation : byFile[index])
        result.verdicts[compilation - compilations.data()].place = std::move(*place++);
    });
  }
  tasks.wait();
  return result;
}

}  // namespace

SourceCallbacks sourceCallbacks(const std::shared_ptr<SourceLocator>& locator, SourceHistory& history) {
  return {[locator](const SourceQuery& query) { return locator->place(query); },
          [&history](const SourceFile& file, const std::string& md5) {
            history.observe(file.path);
            return std::ranges::any_of(history.sightingsOf(file.path), [&](const Sighting& seen) {
              return hasChecksum(seen.md5, md5) && history.textOf(file.path, seen.md5) != nullptr;
            });
          },
          [locator, &history](std::vector<Compilation> compilations, Tasks& tasks) {
            return judgeSources(std::move(compilations), *locator, history, tasks);
          }};
}

}  // namespace heatline
