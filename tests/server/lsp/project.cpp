#include "tests/server/lsp/project.h"

#include "tests/support/markers.h"
#include "tests/support/programs.h"

namespace heatline::test {

const std::string outsideHeader = R"(static inline __attribute__((always_inline)) long scale(long x) {
  return x * 31 + 7; /*@scale*/
}
)";

const std::string Project::original = R"(#include "../outside/scale.h"
volatile long sink; /*@global*/

long leaf(long n) { /*@leaf*/
  long sum = 0; /*@zero*/
  for (long i = 0; i < n; i++) /*@loop*/
    sum += i * i; /*@square*/ /* é🔥 */
  sum += scale(n); /*@inlines*/
  return sum; /*@leafReturn*/
}

long walk(long depth) { /*@walk*/
  if (depth == 0) /*@test*/
    return leaf(100); /*@callsLeaf*/
  return walk(depth - 1) + 1; /*@recurses*/
}

void idle(void) { /*@idle*/
  sink++; /*@rare*/
}

int main(void) { /*@main*/
  sink = walk(3); /*@callsWalk*/
  sink += leaf(7); /*@direct*/
  idle(); /*@callsIdle*/
  return 0;
}
)";

const std::vector<Stack> Project::usualStacks{
    {{"square", "callsLeaf", "recurses", "recurses", "callsWalk"}, 500},
    {{"square", "direct"}, 100, testPid + 1},
    {{"loop", "direct"}, 150},
    {{"scale", "direct"}, 200},
    {{"recurses", "callsWalk"}, 48},
    {{"rare", "callsIdle"}, 2}};

const Json Project::usualTotals =
    Json::parse(R"({"square": 600, "loop": 150, "inlines": 200, "callsLeaf": 500,
    "recurses": 548, "callsWalk": 548, "direct": 450, "rare": 2, "callsIdle": 2})");

int lineOf(const std::string& text, const std::string& marker) { return markedLine(text, marker) - 1; }

std::string replaced(std::string text, const std::string& old, const std::string& now) {
  return text.replace(text.find(old), old.size(), now);
}

Project::Project() {
  scratch.write("outside/scale.h", outsideHeader);
  save(original);
}

void Project::save(const std::string& text) const { scratch.write(source, text); }

void Project::build(const std::string& compiler) {
  compiled = contentOf(source);
  outputOf({compiler, "-g", "app.c", "-o", "app"}, {root});
}

PerfWriter Project::recording(std::vector<Stack> stacks) const {
  for (Stack& stack : stacks)
    for (std::string& place : stack.places)
      place = place == "scale" ? "scale.h:" + std::to_string(markedLine(outsideHeader, place))
                               : "app.c:" + std::to_string(markedLine(compiled, place));
  Binutils program(binary);
  return recordingOf(program, stacks);
}

void Project::record(const std::vector<Stack>& stacks, const std::string& name) const {
  put(name, recording(stacks).bytes());
}

void Project::put(const std::string& name, const std::string& bytes) const {
  create_directories((root / name).parent_path());
  rename(scratch.write("unfinished", bytes), root / name);
}

Project& Project::recorded() {
  build();
  record();
  return *this;
}

}  // namespace heatline::test
