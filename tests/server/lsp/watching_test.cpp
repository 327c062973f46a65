#include <doctest/doctest.h>
#include <sys/stat.h>

#include <fstream>

#include "tests/server/lsp/editor.h"
#include "tests/support/programs.h"

namespace heatline::test {

TEST_CASE("the newest perf.data is found, and the status is never empty before that") {
  Project project;
  project.recorded().record({{{"loop"}, 7}}, "build/perf.data");
  last_write_time(project.root / "build/perf.data",
                  last_write_time(project.root / "perf.data") + std::chrono::seconds(1));
  Editor editor(project);
  Json status = editor.heard("heatline/status", [](Json& told) { return told["state"] != "loading"; });
  CHECK(status["state"] == "ready");
  CHECK(status["profile"] == (project.root / "build/perf.data").native());
  CHECK(status["summary"] == "cpu-clock · 7 samples · 100% on lines");
  Json profiles = editor.ask("heatline/profiles")["items"];
  REQUIRE(profiles.size() == 2);
  CHECK(profiles[0]["label"] == "build/perf.data");
  CHECK(profiles[1]["path"] == (project.root / "perf.data").native());
}

TEST_CASE("a profile that appears later is shown once it is whole, and again when it is rewritten") {
  Project project;
  project.build();
  Editor editor(project);
  CHECK(editor.status("empty")["summary"] == "no profile");
  CHECK(editor.list("heatline/hotLines").empty());
  CHECK(says(editor.refusal("heatline/flameGraph")["message"], "no profile is loaded"));
  CHECK(says(editor.refusal("heatline/compare")["message"], "no profile is loaded"));
  project.record();
  editor.heard("heatline/publishAnnotations",
               [](Json& pushed) { return pushed["lines"].size() == Project::usualTotals.size(); });

  const PerfWriter next = project.recording({{{"loop", "direct"}, 1200}});
  const std::string unfinished = next.bytes({.unfinished = true}), whole = next.bytes();
  std::ofstream file(project.scratch / "open", std::ios::binary);
  file << unfinished << std::flush;
  rename(project.scratch / "open", project.root / "perf.data");
  CHECK(says(editor.status("waiting")["summary"], "waiting for perf.data"));
  CHECK(editor.counts() == Project::usualTotals);
  file.seekp(0) << whole;
  file.close();
  CHECK(editor.shows(1200)["problems"] == Json::array());
}

TEST_CASE("a failed load keeps the old view and says why") {
  Project project;
  Editor editor(project.recorded());
  editor.shows(1000);
  mkfifo((project.root / "pipe").c_str(), 0600);
  for (const char* path : {"app", "missing.data", "pipe"}) {
    Json error = editor.refusal("heatline/load", {{"path", path}});
    CHECK(error["code"] == -32803);
    CHECK(says(error["message"], path));
  }
  project.put("perf.data", contentOf(project.binary));
  editor.status([](Json& status) {
    return status["state"] == "failed" && says(status["problems"][0]["message"], "perf.data");
  });
  CHECK(editor.counts() == Project::usualTotals);
  project.record({{{"loop", "direct"}, 1200}});
  CHECK(editor.shows(1200)["problems"] == Json::array());
}

TEST_CASE("loaded profiles are summed and watched") {
  Project project;
  project.recorded().record({{{"loop"}, 7}}, "a.data");
  project.record({{{"loop"}, 20}, {{"rare"}, 3}}, "b.data");
  Editor editor(project);
  Json report = editor.ask("heatline/load", {{"paths", {"a.data", "b.data"}}});
  CHECK(report["format"] == "perf.data");
  CHECK(report["objects"][0]["samples"] == 30);
  CHECK_FALSE(report.contains("lines"));
  CHECK(editor.counts() == Json{{"loop", 27}, {"rare", 3}});
  project.record({{{"loop"}, 1}}, "b.data");
  editor.shows(8);
}

TEST_CASE("each new file of heaptrack is found, and the one before is the previous run") {
  Project project;
  const auto allocate = [&](const std::string& name, int times) {
    std::string text = "v 10400 3\nX ./app\ns 4 main\ni 7f01 0 1\nt 1 0\na 10 1\n";
    while (times-- > 0) text += "+ 0\n";
    project.put(name, text + "# ips: 1\n");
  };
  allocate("heaptrack.app.91.zst", 2);
  Editor editor(project);
  editor.shows(2);
  allocate("heaptrack.app.92.zst", 5);
  editor.shows(5);
  CHECK(says(editor.ask("heatline/compare")["change"], "+3 (+150.0%) against heaptrack.app.91.zst"));
}

TEST_CASE("after clear nothing is shown until the profile is written again") {
  Project project;
  Editor editor(project.recorded());
  editor.shows(1000);
  editor.allHeard("heatline/publishAnnotations");
  CHECK(editor.ask("heatline/clear").is_null());
  CHECK(editor.heard("heatline/publishAnnotations")["lines"].empty());
  CHECK(editor.ask("heatline/setView", {{"event", ""}})["state"] == "empty");
  project.record({{{"loop"}, 7}});
  editor.shows(7);
}

TEST_CASE("the record command writes the profile that is watched") {
  Project project;
  project.recorded().put("old.folded", "main 3\n");
  std::filesystem::remove(project.root / "perf.data");
  Editor editor(project, Editor::drawing, {{"profile", "old.folded"}});
  editor.shows(3);
  Json command = editor.ask("heatline/recordCommand", {{"command", "./app 'a b'"}});
  CHECK(command["cwd"] == project.root.native());
  const std::vector<std::string> words =
      linesIn(outputOf({"sh", "-c", "printf '%s\\n' " + command["commandLine"].get<std::string>()}));
  CHECK(command["arguments"] == words);
  CHECK(std::vector(words.begin() + 1, words.end()) ==
        std::vector<std::string>{"record", "-o", project.root / "perf.data", "--", "./app 'a b'"});
  project.record();
  editor.shows(1000);
}

}  // namespace heatline::test
