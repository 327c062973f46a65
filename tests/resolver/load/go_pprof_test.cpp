#include <doctest/doctest.h>

#include <map>
#include <regex>

#include "tests/resolver/fixtures.h"
#include "tests/support/json.h"
#include "tests/support/programs.h"
#include "tests/support/scratch.h"

namespace heatline::test::resolving {
namespace {

using SelfSamples = std::map<std::string, int>;

SelfSamples selfByGoTool(const Scratch& folder, const std::string& profile) {
  const std::regex row(R"( *([1-9]\d*) .* (/\S+:\d+)( \(inline\))?)");
  SelfSamples samples;
  for (const std::string& line :
       linesIn(outputOf({"go", "tool", "pprof", "-top", "-lines", "-nodefraction=0", "-sample_index=samples",
                         "-symbolize=none", profile},
                        {.folder = folder.path(), .environment = {{"HOME", folder.path()}}})))
    if (std::smatch parts; std::regex_match(line, parts, row))
      samples[fs::weakly_canonical(parts[2].str())] += std::stoi(parts[1]);
  return samples;
}

}  // namespace

TEST_CASE("a Go program's own profile, and its export, have the self counts of go tool pprof" *
          doctest::test_suite("go")) {
  const Scratch folder;
  folder.write("cpu.pprof", outputOf({fixture("go-profiled")}));
  const SelfSamples expected = selfByGoTool(folder, "cpu.pprof");
  REQUIRE(!expected.empty());

  SelfSamples found;
  for (const Json report = Json::parse(
           outputOf({HEATLINE_PROGRAM, "report", "cpu.pprof", "--json", "--limit", "0"}, {folder.path()}));
       const Json& line : report["lines"])
    if (const int samples = line["self"]["samples"]; samples > 0)
      found[line["file"].get<std::string>() + ":" + line["line"].dump()] = samples;
  CHECK(found == expected);

  outputOf({HEATLINE_PROGRAM, "export", "cpu.pprof", "-o", "out.pb.gz"}, {folder.path()});
  CHECK(selfByGoTool(folder, "out.pb.gz") == expected);
}

}  // namespace heatline::test::resolving
