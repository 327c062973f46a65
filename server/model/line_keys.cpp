#include "server/model/line_keys.h"

#include <fmt/core.h>

#include "resolver/support/hash.h"
#include "server/sources/compiled_source.h"

namespace heatline {

std::string keyOfLine(const Frames& frames, LineId line) {
  const SourceFile& file = frames.fileOf(line);
  const auto [id, number, placed] = frames.lines[line];
  const bool hasText = file.compiled && placed != 0 && placed <= file.compiled->text->lineCount();
  const uint64_t text = hasText ? file.compiled->text->fingerprints()[placed - 1] : number;
  return fmt::format("@{:x}:{}", hashWords(std::hash<std::string>()(file.path), text), number);
}

std::optional<LineId> lineWithKey(const Frames& frames, const std::string& key) {
  std::vector<LineId> alike;
  for (const LineId line : frames.lines.ids()) {
    const std::string other = keyOfLine(frames, line);
    if (other == key) return line;
    if (other.starts_with(key.substr(0, key.find(':')) + ':')) alike.push_back(line);
  }
  return alike.size() == 1 ? std::optional(alike.front()) : std::nullopt;
}

}  // namespace heatline
