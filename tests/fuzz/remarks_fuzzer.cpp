#include <sstream>

#include "resolver/support/error.h"
#include "server/remarks/records.h"
#include "tests/fuzz/require.h"

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  using namespace heatline;
  const std::string text(data, size);
  std::istringstream input(text);
  try {
    (text.starts_with('[') ? readGccRecord : readClangRecord)(input, [](const Remark& remark) {
      fuzz::require(!remark.message.empty(), "a remark says something");
    });
  } catch (const Error& error) {
    fuzz::require(*error.what() != '\0', "a refusal says why");
  }
  return 0;
}
