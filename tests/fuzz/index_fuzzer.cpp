#include <unistd.h>

#include "resolver/index/binary_index.h"

using namespace heatline;

namespace {

/// The input is blocks, each after a byte for its kind, its key and its size. They get right checksums, since
/// the fuzzer would never find those. An input that starts with 0xff is the file itself.
void writeInput(std::string_view input, const IndexPlace& place) {
  if (input.starts_with('\xff')) return replaceFile(place.path, input.substr(1));
  IndexFileWriter file(place.path);
  file.add(IndexBlock::Kind::Identity, 0, place.identity);
  file.add(IndexBlock::Kind::Sources, 0, "");
  while (input.size() >= 3) {
    const std::string_view block = input.substr(3, static_cast<uint8_t>(input[2]));
    file.add(static_cast<IndexBlock::Kind>(input[0] % 11), static_cast<uint8_t>(input[1]), block);
    input.remove_prefix(3 + block.size());
  }
  std::move(file).finish();
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  const IndexPlace place{
      std::filesystem::temp_directory_path() / ("heatline-index-" + std::to_string(getpid())), "fuzzed"};
  writeInput({data, size}, place);
  CompiledFramePool pool;
  const auto index = BinaryIndex::open(place, pool);
  unlink(place.path.c_str());
  if (!index) return 0;
  std::vector<FunctionShape> shapes;
  for (uint64_t key = 0; key < 8; ++key) {
    index->at(key);
    index->ruleAt(key);
    index->exitsOf({key, key + 9});
    index->addShapes({&key, 1}, [&](const CompiledFile*) { return &shapes; });
  }
  index->someSources();
  if (const auto functions = index->functionsWhere([](std::string_view) { return true; }))
    index->holdersOf({functions->begin(), functions->end()});
  for (const auto& [section, copy] : index->copiesOfSections(false)) copy.isSound();
  return 0;
}
