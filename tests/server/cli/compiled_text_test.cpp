#include <doctest/doctest.h>
#include <fmt/core.h>

#include "tests/server/cli/checkout.h"

namespace heatline::test {
namespace {

using Counts = Checkout::Counts;

const std::string parseText = R"(long parse(long n) { /*@parseHead*/
  long sum = 0;
  for (long i = 0; i < n; i++) {
    sum += sink % 7 * i % 13; /*@parse*/
  }
  return sum;
}
)";
const std::string renderText = R"(long render(long n, long width) { /*@renderHead*/
  long cells = width;
  while (n-- > 0)
    cells ^= sink / (width + n); /*@render*/
  return cells;
}
)";
const std::string sinkText = "volatile long sink;\n", mainText = "int main(void) { return 0; }\n";
const std::string compiledText = sinkText + parseText + renderText;
const Counts bothCounts{{"parse", 700}, {"render", 300}};

std::string withGuardInRender(std::string text) {
  return text.insert(text.find("  while (n--"), "  if (!width)\n    return 0;\n");
}

struct Built : Scratch, Checkout {
  explicit Built(const std::string& compiler = "gcc") : Checkout(*this, "work") {
    Checkout::write("a.c", compiledText);
    Checkout::write("main.c", mainText);
    shell(compiler + " -g -c a.c main.c && cc a.o main.o -o app");
    record({{{"a.c:parse"}, 700}, {{"a.c:render"}, 300}});
  }

  void edit(const std::string& text) const { Checkout::write("a.c", text); }
};

void checkUnseenEdits(const std::string& compiler) {
  const Built built(compiler);
  SUBCASE("the same bytes with a new time") {
    built.edit(compiledText);
    CHECK(built.shown("a.c") == bothCounts);
    CHECK_FALSE(says(built.ask({"report"})["problems"].dump(), "source-changed"));
  }
  SUBCASE("functions that have moved") {
    built.edit("#include <stdio.h>\n" + sinkText + renderText + "\n// Parses.\n" + parseText);
    CHECK(built.shown("a.c") == bothCounts);
  }
  SUBCASE("one function that has changed") {
    built.edit("\n" + withGuardInRender(compiledText));
    SUBCASE("after the build") {}
    SUBCASE("with its time set back") { built.shell("touch -d 2001-01-01 a.c"); }
    SUBCASE("before its old object file was linked") { built.shell("cc a.o main.o -o app; touch perf.data"); }
    CHECK(built.shown("a.c") == Counts{{"parse", 700}});
    Json annotations = built.ask({"annotate", "a.c"});
    CHECK(annotations["stale"] == false);
    CHECK(annotations["problems"][0]["code"] == "source-changed");
    CHECK(annotations["problems"][0]["share"] == 0.3);
    CHECK_FALSE(annotations["functions"][0].contains("staleReason"));
    Json changed = annotations["functions"][1];
    CHECK(changed["line"] == markedLine(contentOf(built.root / "a.c"), "renderHead"));
    CHECK(changed["label"] == "function: 30.0% total · 30.0% self · changed since the build");
    CHECK(says(changed["staleReason"], "has changed"));

    // An export holds what is shown, and the changed function's cost without its lines.
    built.heatline({"export", "-o", "out.pb.gz"});
    CHECK(built.shown("a.c", {"--profile", "out.pb.gz"}) == Counts{{"parse", 700}});
    CHECK(built.ask({"report", "out.pb.gz"})["functions"][1]["self"]["samples"] == 300);
  }
  SUBCASE("a function that is whole in a text that was seen after the build") {
    built.edit("\n\n" + compiledText);
    built.ask({"report"});
    built.edit(withGuardInRender(compiledText));
    CHECK(built.shown("a.c") == bothCounts);
  }
}

void checkHeaderInTwoVersions(const std::string& compiler) {
  const Scratch home;
  const Checkout checkout(home);
  const std::string header = "extern volatile long sink;\nstatic " + parseText;
  checkout.write("h.h", header);
  checkout.write("main.c", sinkText + mainText);
  for (const char* name : {"a", "b"})
    checkout.write(fmt::format("{}.c", name),
                   fmt::format("#include \"h.h\"\nlong {}(void) {{ return parse(4); }}\n", name));
  checkout.shell(compiler + " -g -c b.c main.c");
  checkout.write("h.h", std::string(20, '\n') + header);
  checkout.shell(compiler + " -g -c a.c; cc a.o b.o main.o -o app");
  const int old = markedLine(header, "parse");
  Binutils program(checkout.root / "app");
  checkout.write("perf.data", recordingOf(program, {{{fmt::format("h.h:{}", old)}, 70},
                                                    {{fmt::format("h.h:{}", old + 20)}, 200}})
                                  .bytes());
  for (const char* threads : {"1", "2", "8"})
    CHECK(checkout.shown("h.h", {"-j", threads}) == Counts{{"parse", 270}});
}

void checkTwoFilesOfOneName(const std::string& compiler) {
  const Scratch home;
  const Checkout checkout(home);
  checkout.write("a.c", sinkText + parseText + "long render(long, long);\n");
  checkout.write("y/a.c", "extern " + sinkText + std::string(8, '\n') + renderText);
  checkout.write("main.c", mainText);
  checkout.shell(
      fmt::format("for folder in . y; do (cd $folder; {} -g -ffile-prefix-map=$PWD=. -c a.c); done; cc a.o "
                  "y/a.o main.c -o app",
                  compiler));
  checkout.record({{{"a.c:parse"}, 700}, {{"y/a.c:render"}, 300}});
  for (int withCache = 0; withCache < 2; ++withCache) {
    CHECK(checkout.shown("a.c") == Counts{{"parse", 700}});
    CHECK(checkout.shown("y/a.c") == Counts{{"render", 300}});
  }
}

}  // namespace

TEST_CASE("gcc: after an unseen edit, each untouched function keeps its counts") { checkUnseenEdits("gcc"); }
TEST_CASE("gcc: a header that was compiled in two versions") { checkHeaderInTwoVersions("gcc -gdwarf-4"); }
TEST_CASE("gcc: two files of one name") { checkTwoFilesOfOneName("gcc"); }

TEST_SUITE("clang") {
  TEST_CASE("clang: after an unseen edit, each untouched function keeps its counts") {
    checkUnseenEdits("clang-19");
  }
  TEST_CASE("clang: a header that was compiled in two versions") { checkHeaderInTwoVersions("clang-19"); }
  TEST_CASE("clang: two files of one name") { checkTwoFilesOfOneName("clang-19"); }

  TEST_CASE("a checksum that GNU as wrote in reverse is a match") {
    const Built built("clang-19 -fno-integrated-as -gno-column-info");
    built.edit(compiledText);
    CHECK(built.shown("a.c") == bothCounts);
  }
}

TEST_CASE("once the compiled text has been seen, every unchanged line keeps its count") {
  const Built built;
  built.ask({"report"});
  built.edit(withGuardInRender(compiledText));
  CHECK(built.shown("a.c") == bothCounts);
  CHECK(built.shown("a.c", {"--no-cache"}) == Counts{{"parse", 700}});

  const auto cache = [&](const std::string& flag) {
    return Json::parse(built.heatline({"cache", "--json", flag}).out);
  };
  CHECK(Json::parse(built.heatline({"cache", "--json"}).out)["texts"] == 2);
  CHECK(says(built.heatline({"cache"}).out, (built.home / "cache/heatline\n2 source texts").string()));
  CHECK(cache("--clear")["bytes"] == 0);
  built.ask({"report", "--no-cache"});
  CHECK(Json::parse(built.heatline({"cache", "--json"}).out)["texts"] == 0);
  CHECK(built.shown("a.c") == Counts{{"parse", 700}});
}

TEST_CASE("an edit that moves no token is told by the times of the texts that were seen") {
  const Built built;
  built.ask({"report"});
  std::string edited = compiledText;
  built.edit(edited.replace(edited.find("% 13"), 4, "% 17"));
  CHECK(built.shown("a.c") == Counts{{"render", 300}});
  built.shell("cc -g a.c main.c -o app");
  built.record({{{"a.c:parse"}, 5}});
  CHECK(built.shown("a.c") == Counts{{"parse", 5}});
}

TEST_CASE("without columns, times decide") {
  const Built built("gcc -gno-column-info");
  CHECK(built.shown("a.c", {"--no-cache"}) == bothCounts);
  built.shell("touch -d tomorrow a.c");
  Json annotations = built.ask({"annotate", "a.c", "--no-cache"});
  CHECK(annotations["staleReason"] == "a.c was changed after the binary was built.");
  CHECK(annotations["lines"].empty());
  CHECK(says(annotations["functions"][0]["label"], "may have changed"));
  CHECK(built.shown("a.c", {"--no-cache", "--show-stale"}) == bothCounts);

  built.edit("\n" + compiledText);
  built.shell("touch -d 2001-01-01 a.c");
  CHECK(built.shown("a.c", {"--no-cache"}).empty());
}

TEST_CASE("a fresh build keeps its counts although the compiler's columns are not the text's") {
  const Scratch home;
  const Checkout checkout(home);
  checkout.write("a.c", R"(#define SQUARE(x) ((x) * (x))
#define entry main
#define DEFINE(name) long name##_impl(long n)
volatile long sink;
DEFINE(twice) { return n * 2; } /*@made*/
int entry(void) { 
  long sum = SQUARE(sink + 1) /* both */ +   sink / 3; /*@macro*/ 
  const char* text = "é"; sink = sum - *text; /*@letter*/
  return 0;
}
)");
  for (const char* flags : {"", "-save-temps"}) {
    checkout.shell(fmt::format("gcc -g {} a.c -o app", flags));
    checkout.record({{{"a.c:made"}, 1}, {{"a.c:macro"}, 2}, {{"a.c:letter"}, 3}});
    CHECK(checkout.shown("a.c", {"--no-cache"}) == Counts{{"made", 1}, {"macro", 2}, {"letter", 3}});
  }
}

TEST_CASE("after an unseen edit, a function's counts never go to its twin") {
  const Scratch home;
  const Checkout checkout(home);
  const auto structure = [](const std::string& name, const std::string& body, const std::string& marker) {
    std::string text = body;
    return "struct " + name + " {\n" + text.replace(text.find("@parse*"), 7, "@" + marker + "*") + "};\n";
  };
  const std::string ending = "int main() { return Kept().parse(1); }\n";
  checkout.write("a.cpp", sinkText + structure("Kept", parseText, "kept") + ending);
  checkout.shell("g++ -g a.cpp -o app");
  checkout.record({{{"a.cpp:kept"}, 700}});

  std::string changed = parseText;
  changed.insert(changed.find("  for"), "  n /= 2;\n");
  checkout.write("a.cpp", sinkText + "\n" + structure("Copy", parseText, "copy") +
                              structure("Kept", changed, "kept") + ending);
  CHECK(checkout.shown("a.cpp", {"--no-cache"}).empty());
  checkout.write("a.cpp", sinkText + "\n" + structure("Copy", parseText, "copy") +
                              structure("Kept", parseText, "kept") + ending);
  CHECK(checkout.shown("a.cpp", {"--no-cache"}) == Counts{{"kept", 700}});
}

TEST_CASE("an export shows in another checkout of its text, whether the first is there or not") {
  const Built built;
  const Checkout second(built, "second");
  second.write("a.c", compiledText);
  for (const std::string name : {"../p.pb.gz", "../p.folded"}) built.heatline({"export", "-o", name});
  for (const char* step : {"true", "mv ../work ../gone"}) {
    second.shell(step);
    for (const std::string name : {"../p.pb.gz", "../p.folded"})
      CHECK(second.shown("a.c", {"--no-cache", "--profile", name}) == bothCounts);
  }
}

TEST_CASE("a script that a profile names without its folder is found by its functions") {
  const Scratch home;
  const Checkout checkout(home);
  checkout.write("app.py", "def work(n):\n    return sum(range(n))\n");
  checkout.write("queue.py", "import app\napp.work(1)\n");
  checkout.write(
      "in.txt",
      "run (threading.py:9);wait (socket.py:9);poll (select.py:9);work (app.py:2) 150\nget (queue.py:2) 1\n");
  CHECK(checkout.shown("app.py", {"--profile", "in.txt"}) == Counts{{"    return sum(range(n))", 150}});
  CHECK(checkout.shown("queue.py", {"--profile", "in.txt"}).empty());
}

TEST_CASE("an unseen edit that leaves the shape nearly as it was puts no count on a wrong line") {
  const Scratch home;
  const Checkout checkout(home);
  const auto mainOf = [](const std::string& body) {
    return "volatile long v, w;\nstatic inline void parse_all(void) {\n  v = v * 7; /*@parse*/\n}\n"
           "static inline void tidy(void) {\n  w = w + 1; /*@tidy*/\n}\nint main(void) {\n" +
           body + "  return 0;\n}\n";
  };
  SUBCASE("two inlined calls that changed places") {
    const std::string first = "  parse_all();\n", second = "  tidy();\n";
    checkout.write("a.c", mainOf(first + second));
    checkout.shell("gcc -O2 -g a.c -o app");
    checkout.record({{{"a.c:parse"}, 900}, {{"a.c:tidy"}, 100}});
    checkout.write("a.c", mainOf(second + first));
    const Json lines = checkout.ask({"annotate", "a.c"})["lines"];
    REQUIRE(lines.size() == 2);
    CHECK(lines[0]["line"] == 3);
    CHECK(lines[1]["line"] == 6);
  }
  SUBCASE("an earlier text that fits as well as the compiled one") {
    const std::string slow = "  v = v / 7; /*@slow*/\n", fast = "  w = w + 1; /*@fast*/\n";
    for (const std::string& body : {slow + fast, fast + slow}) {
      checkout.write("a.c", mainOf(body));
      checkout.shell("gcc -O1 -g a.c -o app");
      checkout.record({{{"a.c:slow"}, 900}, {{"a.c:fast"}, 100}});
      if (body == slow + fast) checkout.ask({"report"});
    }
    checkout.shell("sleep 0.05; touch a.c");
    for (const auto& [marker, samples] : checkout.shown("a.c"))
      CHECK(samples == (marker == "slow" ? 900 : 100));
    CHECK(says(checkout.ask({"report"})["problems"].dump(), "Two versions of a.c"));
  }
}

TEST_CASE("a function's old text under #if 0 gets no counts") {
  const Built built;
  built.edit(sinkText + parseText + "#if 0\n" + renderText + "#endif\n" + withGuardInRender(renderText));
  CHECK(built.shown("a.c") == Counts{{"parse", 700}});
}

TEST_CASE("a stale object without columns is noticed by rows on lines without code") {
  const Built built("gcc -gno-column-info");
  std::string text = compiledText;
  built.edit(text.insert(text.find("  while (n--"), "\n  // Mixes.\n"));
  built.shell("cc a.o main.o -o app; touch perf.data");
  CHECK(built.shown("a.c").empty());
}

TEST_CASE("a renamed function keeps the label on its head") {
  const Built built;
  built.ask({"report"});
  std::string text = compiledText;
  built.edit("\n" + text.replace(text.find("render("), 6, "draw"));
  const Json functions = built.ask({"annotate", "a.c"})["functions"];
  REQUIRE(functions.size() == 2);
  CHECK(functions[1]["line"] == markedLine("\n" + text, "renderHead"));
}

TEST_CASE("Rust keeps its counts when fresh, and per function after an unseen edit" *
          doctest::test_suite("rust")) {
  const Scratch home;
  const Checkout checkout(home);
  const std::string sum = R"(#[inline(never)]
fn sum(text: &str, limit: u64) -> Result<u64, std::num::ParseIntError> {
    let note = "two
lines // of text"; let mut total = note.len() as u64;
    for index in 0..limit {
        total += text.parse::<u64>()? * index; /*@sum*/
    }
    Ok(total)
}
)",
                    start = "fn main() {\n    let limit = std::env::args().count() as u64;\n",
                    end = "    println!(\"{:?}\", sum(\"3\", limit)); /*@print*/\n}\n";
  checkout.write("a.rs", sum + start + end);
  checkout.shell("rustc -g a.rs -o app");
  checkout.record({{{"a.rs:sum"}, 700}, {{"a.rs:print"}, 300}});
  CHECK(checkout.shown("a.rs", {"--no-cache"}) == Counts{{"sum", 700}, {"print", 300}});
  checkout.write("a.rs", "// Sums.\n\n" + sum + start + "    if limit > 9 { return; }\n" + end);
  CHECK(checkout.shown("a.rs") == Counts{{"sum", 700}});
}

TEST_CASE("a Go file that was edited before its binary was installed gets no counts" *
          doctest::test_suite("go")) {
  const Scratch home;
  const Checkout checkout(home);
  const std::string start = "package main\n\nvar sink int\n\nfunc main() {\n",
                    end = "\tfor i := 0; i < 99; i++ {\n\t\tsink += i % 7 /*@loop*/\n\t}\n}\n";
  checkout.write("a.go", start + end);
  checkout.shell("GOCACHE=$PWD/gocache GOPATH=$PWD/gopath go build -o app a.go");
  checkout.record({{{"a.go:loop"}, 700}});
  CHECK(checkout.shown("a.go", {"--no-cache"}) == Counts{{"loop", 700}});
  CHECK(checkout.ask({"annotate", "main.main", "--no-cache"})["functions"].at(0)["line"] == 5);
  checkout.write("a.go", start + "\t// Spins.\n" + end);
  checkout.shell("sleep 0.05; touch app perf.data");
  CHECK(checkout.shown("a.go").empty());
}

TEST_CASE("a hidden file that a binary names with #line is not read") {
  const Scratch home;
  const Checkout checkout(home);
  home.write(".ssh/id_rsa", "SECRET /*@key*/\n");
  checkout.write("a.c", fmt::format("#line 1 \"{}\"\nint main(void) {{ return 0; }}\n",
                                    (home / ".ssh/id_rsa").string()));
  checkout.shell("cc -gdwarf-4 a.c -o app");
  checkout.record({{{"../.ssh/id_rsa:key"}, 9}});
  CHECK_FALSE(says(checkout.heatline({"report"}).out, "SECRET"));
  CHECK(says(checkout.ask({"report"})["problems"].dump(), "source-withheld"));
}

TEST_CASE("a profile with a time in the future does not decide the text of a later one") {
  const Scratch home;
  const Checkout checkout(home);
  checkout.write("a.py", "first() /*@first*/\nsecond() /*@second*/\n");
  checkout.write("old.folded", fmt::format("main ({}:1) 900\n", (checkout.root / "a.py").string()));
  checkout.shell("touch -d '+1 hour' old.folded");
  CHECK(checkout.shown("a.py", {"--profile", "old.folded"}) == Counts{{"first", 900}});
  checkout.write("a.py", "zero() /*@zero*/\nfirst() /*@first*/\nsecond() /*@second*/\n");
  checkout.shell("sleep 0.05; cp old.folded new.folded");
  CHECK(checkout.shown("a.py", {"--profile", "new.folded"}) == Counts{{"zero", 900}});
}

}  // namespace heatline::test
