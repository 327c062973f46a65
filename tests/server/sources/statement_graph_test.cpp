#include "server/sources/statement_graph.h"

#include <doctest/doctest.h>

#include <random>

namespace heatline {
namespace {

/// Lists, for each line that starts a statement, the lines that can run next. 0 is the function's end.
std::string flowOf(const std::string& code) {
  const SourceText text(code);
  const StatementGraph graph(text, 1, 1);
  std::map<size_t, uint32_t> lineOf{{StatementGraph::exit, 0}};
  for (uint32_t line = 2; line < text.lineCount(); ++line)
    if (const size_t node = graph.nodeAt({line, text.tokens().firstColumn(line)});
        graph.kindOf(node) != StatementGraph::Kind::Unmarked)
      lineOf.emplace(node, line);
  std::string flow;
  for (const auto& [node, line] : lineOf) {
    std::set<size_t> seen;
    std::set<uint32_t> next;
    for (std::vector<size_t> pending = graph.successorsOf(node); !pending.empty();) {
      const size_t other = pending.back();
      pending.pop_back();
      if (lineOf.contains(other))
        next.insert(lineOf[other]);
      else if (seen.insert(other).second)
        pending.insert(pending.end(), graph.successorsOf(other).begin(), graph.successorsOf(other).end());
    }
    for (const uint32_t other : next) flow += std::to_string(line) + ">" + std::to_string(other) + " ";
  }
  return flow;
}

}  // namespace

TEST_CASE("statements: branches, loops and jumps") {
  CHECK(flowOf("void f() {\nif (a)\nb();\nelse\nc();\nd();\n}") == "2>3 2>5 3>6 5>6 6>0 ");
  CHECK(flowOf("void f() {\nwhile (a) {\nif (b)\nbreak;\nc();\n}\nd();\n}") ==
        "2>3 2>7 3>4 3>5 4>7 5>3 5>7 7>0 ");
  CHECK(flowOf("void f() {\nswitch (a) {\ncase A::b:\nb();\ndefault:\nreturn;\n}\nd();\n}") ==
        "2>4 2>6 4>6 6>0 8>0 ");
  CHECK(flowOf("void f() {\ndo\na();\nwhile (b);\ngoto end;\nc();\nend:\nd();\n}") == "3>3 3>5 5>8 6>8 8>0 ");
}

TEST_CASE("statements: strings, comments, directives and lambdas hide nothing and add nothing") {
  CHECK(
      flowOf("void f() {\na(\"}\"); /* if (x) { */\n#define B } \\\n  }\nb([] { return;\n});\n(*c)();\n}") ==
      "2>5 5>7 7>0 ");
}

TEST_CASE("statements: any tokens give a graph whose nodes exist") {
  const std::array words{"if",   "else",  "for", "do", "while", "switch", "case", "default", "try", "catch",
                         "goto", "break", "x",   ":",  ";",     "(",      ")",    "{",       "}",   "\n"};
  std::mt19937 random(20);
  for (int round = 0; round < 3000; ++round) {
    std::string code = "{ ";
    for (int count = 0; count < 30; ++count) code.append(words.at(random() % words.size())).append(" ");
    const SourceText text(code + "} } } }");
    const StatementGraph graph(text, 1, 1);
    if (graph.isValid())
      REQUIRE_MESSAGE(graph.joinOf(graph.nodeAt({1, 5}), graph.nodeAt({2, 1})) < graph.size(), code);
  }
}

}  // namespace heatline
