#include "server/sources/source_locator.h"
#include "tests/resolver/workbench.h"

namespace heatline::test::resolving {
namespace {

struct SourceTree : Scratch {
  explicit SourceTree(const Words& files) {
    for (const std::string& file : files) write(file, "");
  }

  /// Where the first path is found with `work` as the workspace; "?" and its rivals if it is not.
  std::string place(const Words& paths, const SourceMap& map = {}, bool isSystem = false) const {
    SourceLocator locator({*this / "work"}, map, {}, {});
    const SourceFile file = locator.place({{paths.front()}, paths, isSystem}).front();
    std::string text = file.found ? fs::relative(file.path, path()).string() : "?";
    for (const std::string& rival : file.rivals) text += " " + fs::relative(rival, path()).string();
    return text;
  }
};

}  // namespace

TEST_CASE("sources: the map, then the exact path, then the longest ending") {
  const SourceTree tree({"built/src/a.c", "mapped/src/a.c", "deeper/a.c", "work/src/a.c", "work/old/a.c"});
  const std::string recorded = tree / "built/src/a.c";
  CHECK(tree.place({recorded}, {{tree / "built", tree / "mapped"}}) == "mapped/src/a.c");
  CHECK(tree.place({recorded}, {{tree / "built/", tree / "mapped"}, {tree / "built/src", tree / "deeper"}}) ==
        "deeper/a.c");
  CHECK(tree.place({recorded}, {{tree / "bui", tree / "mapped"}}) == "built/src/a.c");
  CHECK(tree.place({"src/a.c"}, {{".", tree / "mapped"}}) == "mapped/src/a.c");
  fs::remove(recorded);
  CHECK(tree.place({recorded}) == "work/src/a.c");
}

TEST_CASE("sources: relative folders, prefix maps, Bazel and containers need no setting") {
  const SourceTree tree({"work/src/a.c", "work/lib/net/b.c", "cache/bin/made.c"});
  for (const char* recorded :
       {"src/a.c", "./src/a.c", "../src/a.c", "out/../src/a.c", "/proc/self/cwd/src/a.c",
        "/home/ci/.cache/bazel/1f2e/execroot/_main/src/a.c", "/build/app/src/a.c", "/a.c"}) {
    CAPTURE(std::string(recorded));
    CHECK(tree.place({recorded}) == "work/src/a.c");
  }
  CHECK(tree.place({"net/b.c"}) == "work/lib/net/b.c");
  fs::create_directory_symlink(tree / "cache", tree / "work/bazel-out");
  CHECK(tree.place({"/proc/self/cwd/bazel-out/bin/made.c"}) == "cache/bin/made.c");
}

TEST_CASE("sources: links lead to one file") {
  const SourceTree tree({"work/src/a.c", "work/out/deep/.keep", "work/out/b.c", "b.c"});
  fs::create_directory_symlink(tree / "work", tree / "link");
  CHECK(tree.place({tree / "link/src/a.c"}) == "work/src/a.c");
  fs::create_symlink(tree / "work/src/a.c", tree / "work/out/a.c");
  CHECK(tree.place({"/build/a.c"}) == "work/src/a.c");
  fs::create_directory_symlink(tree / "work/out/deep", tree / "shortcut");
  CHECK(tree.place({tree / "shortcut/../b.c"}) == "work/out/b.c");
}

TEST_CASE("sources: between equal candidates only evidence decides") {
  const SourceTree tree({"work/one/src/util.c", "work/two/src/util.c", "work/two/src/main.c"});
  CHECK(tree.place({"/build/src/util.c"}) == "? work/one/src/util.c work/two/src/util.c");
  CHECK(tree.place({"/build/src/util.c", "/build/src/main.c"}) == "work/two/src/util.c");
  CHECK(tree.place({"/build/src/util.c"}, {{"/build", tree / "work/one"}}) == "work/one/src/util.c");
}

TEST_CASE("sources: another's file is not the user's for its name") {
  const SourceTree tree({"work/malloc.c", "work/malloc/malloc.c", "work/src/lib.rs", "work/vector"});
  const Words glibc{"./malloc/malloc.c", "./malloc/arena.c", "./malloc/hooks.c"};
  CHECK(tree.place(glibc, {}, true) == "? work/malloc/malloc.c");
  CHECK(tree.place(glibc).starts_with("?"));
  CHECK(tree.place({"/home/ci/.cargo/registry/src/rand-0.8/src/lib.rs"}).starts_with("?"));
  CHECK(tree.place({"/opt/gcc/include/c++/99/vector"}).starts_with("?"));

  // But the workspace may be that library's own tree.
  tree.write("work/malloc/arena.c", "");
  tree.write("work/malloc/hooks.c", "");
  CHECK(tree.place(glibc, {}, true) == "work/malloc/malloc.c");
}

TEST_CASE("sources: a build from a container, and the setting that a report asks for") {
  const Workbench bench;
  const fs::path app = fixture("gcc-container");
  const Report missing = bench.report(leafSamples(app, app));
  CHECK(missing.problems == "source-missing");
  CHECK(missing.files == std::set<std::string>{"/build/app/src/chain.c", "/build/app/src/chain.h"});

  const auto checkOut = [&](const fs::path& folder) {
    for (const char* name : {"chain.c", "chain.h", "other.c"})
      fs::last_write_time(bench.copy(fixtureSource(name), folder / name),
                          fs::last_write_time(fixtureSource(name)));
    return std::set<std::string>{bench / folder / "chain.c", bench / folder / "chain.h"};
  };
  const std::set<std::string> files = checkOut("work/one/src");
  CHECK(bench.report().files == files);

  checkOut("work/two/src");
  const Report ambiguous = bench.report();
  const std::string setting = "/build/app/src=" + (bench / "work/one/src").string();
  REQUIRE(ambiguous.problems == "source-ambiguous");
  CHECK(holds(ambiguous.messages.at("source-ambiguous"), "--source-map " + setting));
  const Report settled = bench.report({"--source-map", setting});
  CHECK(settled.files == files);
  CHECK(settled.problems == "");
}

}  // namespace heatline::test::resolving
