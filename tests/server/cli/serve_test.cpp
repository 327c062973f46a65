#include <doctest/doctest.h>

#include "tests/server/cli/program.h"

namespace heatline::test {

TEST_CASE("serve ends with the process that --clientProcessId names") {
  // The server's input stays open. Its answer to a bad message shows that it has started.
  const char* const script = R"(mkfifo in out
    sleep 600 & editor=$!
    timeout 60 "$0" serve --stdio --clientProcessId=$editor <>in >out & server=$!
    exec 3<>in <out
    printf 'Content-Length: 1\r\n\r\n{' >&3
    head -c 14
    kill $editor
    wait $editor
    wait $server)";
  const Scratch folder;
  const Outcome outcome = run({"sh", "-c", script, HEATLINE_PROGRAM}, {folder.path()});
  CHECK(outcome.out == "Content-Length");
  CHECK(outcome.status == 1);
}

}  // namespace heatline::test
