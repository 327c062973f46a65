#include "tests/resolver/workbench.h"

#include <fmt/format.h>

#include "tests/support/json.h"
#include "tests/support/markers.h"

namespace heatline::test::resolving {
namespace {

using Counts = std::map<std::string, uint64_t>;

std::string markerOr(const std::string& place) {
  static const std::map<std::string, std::string> markers = [] {
    std::map<std::string, std::string> all;
    for (const fs::path& source : fs::directory_iterator(HEATLINE_FIXTURE_SOURCES))
      for (const auto& [marker, line] : markersIn(contentOf(source)))
        all[fmt::format("{}:{}", source.filename().string(), line)] = "@" + marker;
    return all;
  }();
  return markers.contains(place) ? markers.at(place) : place;
}

std::string listed(const Counts& counts) {
  Words words;
  for (const auto& [name, count] : counts)
    if (count > 0) words.push_back(fmt::format("{}={}", name, count));
  return fmt::to_string(fmt::join(words, " "));
}

Answer answerOf(const Json& json) {
  Answer answer{.address = json.value("address", ""),
                .object = json.value("object", ""),
                .reason = json.value("reason", ""),
                .message = json.value("message", ""),
                .samples = json.contains("count") ? json["count"]["samples"].get<uint64_t>() : 0,
                .pids = json.value("pids", std::vector<int32_t>())};
  for (const Json& frame : json["frames"]) {
    answer.chain += (answer.chain.empty() ? "" : " < ") + frame["function"].get<std::string>();
    if (frame.contains("file")) answer.chain += " " + markerOr(answer.places.emplace_back(placeOfRow(frame)));
  }
  for (const Json& candidate : json.value("candidates", Json::array()))
    answer.candidates.push_back(answerOf(candidate));
  return answer;
}

Words followedBy(Words words, const Words& more) {
  words.insert(words.end(), more.begin(), more.end());
  return words;
}

}  // namespace

Workbench::Workbench()
    : environment{{"HOME", *this / "home"}, {"PERF_BUILDID_DIR", *this / "home/.debug"},
                  {"XDG_CACHE_HOME", ""},   {"DEBUGINFOD_CACHE_PATH", *this / "home/downloads"},
                  {"DEBUGINFOD_URLS", ""},  {"no_proxy", "*"}} {
  fs::create_directory(*this / "home");
  fs::create_directory(*this / "work");
}

Outcome Workbench::heatline(const Words& arguments, const std::string& input) const {
  // CI names a build with ThreadSanitizer, which saves building these tests and their fixtures once more.
  const char* const other = std::getenv("HEATLINE_UNDER_TEST");
  return run(followedBy({"timeout", "60", other != nullptr ? other : HEATLINE_PROGRAM}, arguments),
             {*this / "work", input, environment});
}

void Workbench::record(const PerfWriter& recording) const { write("work/perf.data", recording.bytes()); }

Report Workbench::report(const Words& options) const {
  const Outcome outcome = heatline(followedBy({"report", "--json", "--limit=0"}, options));
  REQUIRE_MESSAGE(outcome.status == 0, outcome.error);
  const Json json = Json::parse(outcome.out);
  Report report{.json = outcome.out, .log = outcome.error};
  Counts self, total, functions, unresolved;
  for (const Json& line : json["lines"]) {
    self[markerOr(placeOfRow(line))] += line["self"]["samples"].get<uint64_t>();
    total[markerOr(placeOfRow(line))] += line["total"]["samples"].get<uint64_t>();
    report.files.insert(line["file"].get<std::string>());
  }
  for (const Json& function : json["functions"])
    functions[function["name"]] += function["self"]["samples"].get<uint64_t>();
  for (const Json& object : json["objects"])
    for (const auto& [reason, samples] : object["unresolved"].items())
      unresolved[reason] += samples.get<uint64_t>();
  for (const Json& problem : json["problems"])
    if (problem["code"] != "few-samples") report.messages[problem["code"]] += problem["message"];
  for (const auto& [code, message] : report.messages)
    report.problems += (report.problems.empty() ? "" : " ") + code;
  report.self = listed(self);
  report.total = listed(total);
  report.functions = listed(functions);
  report.unresolved = listed(unresolved);
  return report;
}

Report Workbench::report(const PerfWriter& recording, const Words& options) const {
  record(recording);
  return report(options);
}

std::vector<Answer> Workbench::resolveAll(const Words& texts, const Words& options) const {
  const Outcome outcome =
      heatline(followedBy({"resolve", "--json"}, options), fmt::format("{}\n", fmt::join(texts, "\n")));
  std::vector<Answer> answers;
  for (const std::string& line : linesIn(outcome.out)) answers.push_back(answerOf(Json::parse(line)));
  REQUIRE_MESSAGE(answers.size() == texts.size(), outcome.error);
  return answers;
}

Answer Workbench::resolve(const std::string& text, const Words& options) const {
  return resolveAll({text}, options).front();
}

std::string Workbench::chainAt(const std::string& name, const fs::path& binary,
                               const fs::path& original) const {
  return resolve(hex(spot(original.empty() ? binary : original, name)), {"--binary", binary}).chain;
}

fs::path Workbench::objcopy(const Words& options, const fs::path& from, const fs::path& name) const {
  fs::path made = copy(from, name);
  outputOf(followedBy({"objcopy", made}, options));
  return made;
}

fs::path Workbench::stripped(const fs::path& from, const fs::path& name) const {
  return objcopy({"--strip-all"}, from, name);
}

fs::path Workbench::debugFile(const fs::path& from, const fs::path& name) const {
  return objcopy({"--only-keep-debug"}, from, name);
}

}  // namespace heatline::test::resolving
