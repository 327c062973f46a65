#include "tests/fuzz/reading.h"

/// Built once for each format. The answer -1 keeps an input of another format out of the corpus.
extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  return heatline::fuzz::readAndCheck({data, size}, heatline::Format::FUZZED_FORMAT) ? 0 : -1;
}
