#include "server/views/loops.h"

#include <fmt/core.h>

#include "server/text/labels.h"

namespace heatline {

std::vector<LoopAnnotation> annotateLoops(const ViewContext& view, const SourceFile& file) {
  std::vector<LoopAnnotation> annotations;
  if (view.loops == nullptr) return annotations;
  for (const HotLoop& loop : view.loops->all) {
    if (loop.file != &file || !view.isLoudEnough(static_cast<double>(loop.total.weight))) continue;
    const std::string vectors = vectorLabel(*loop.hottest);
    if (const auto line = view.placementOf(file).lineOf(loop.head.number, loop.head.placed))
      annotations.push_back({*line, &loop,
                             fmt::format("loop: {} total{}{}", percentLabel(view.share(loop.total)),
                                         vectors.empty() ? "" : " · ", vectors)});
  }
  std::ranges::sort(annotations, {}, &LoopAnnotation::line);
  return annotations;
}

std::vector<const HotLoop*> hottestLoops(const ViewContext& view, bool everything, size_t limit) {
  std::vector<const HotLoop*> loops;
  if (view.loops == nullptr) return loops;
  for (const HotLoop& loop : view.loops->all)
    if (loop.withInlined) loops.push_back(&loop);
  const auto isOthers = [](const HotLoop* loop) { return !loop->file->own; };
  if (!everything && !std::ranges::all_of(loops, isOthers)) std::erase_if(loops, isOthers);
  std::ranges::stable_sort(loops, std::greater(), [](const HotLoop* loop) {
    return std::pair(loop->withInlined.weight, !loop->hottest->hasInnerLoops);
  });
  if (limit != 0 && loops.size() > limit) loops.resize(limit);
  return loops;
}

Item loopItem(const ViewContext& view, const HotLoop& loop) {
  Item item{percentLabel(view.share(loop.withInlined)),
            "",
            view.locationOf(*loop.file, loop.head),
            loop.withInlined,
            view.share(loop.withInlined),
            {.withInlined = loop.withInlined, .total = loop.total}};
  item.symbol = view.loops->compiled->sources.symbols[loop.hottest->head.front().symbol];
  item.text = item.location.code.empty() ? functionLabel(item.symbol) : item.location.code;
  item.note = vectorLabel(*loop.hottest);
  return item;
}

std::string vectorLabel(const CompiledLoop& loop) {
  if (!loop.vectorBits || (*loop.vectorBits == 0 && loop.hasInnerLoops)) return "";
  return *loop.vectorBits == 0 ? "scalar" : fmt::format("{}-bit vectors", *loop.vectorBits);
}

}  // namespace heatline
