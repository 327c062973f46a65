#include <doctest/doctest.h>

#include "tests/server/cli/checkout.h"

namespace heatline::test {

TEST_CASE("export replaces only an earlier export or an empty file, unless it is forced") {
  const Scratch folder;
  folder.write("in.folded", "main (app.c:2) 5\n");
  const auto exportTo = [&](const std::string& name, const std::vector<std::string>& more = {}) {
    std::vector<std::string> arguments{"export", "in.folded", "-o", name};
    arguments.insert(arguments.end(), more.begin(), more.end());
    return runHeatline(arguments, {.folder = folder.path()});
  };

  folder.write("theirs.folded", "main 7\n");
  outputOf({"gzip", "--keep", "theirs.folded"}, {.folder = folder.path()});
  folder.write("app.c", "int main() {\n}\n");
  create_symlink(folder / "app.c", folder / "link.txt");
  for (const char* name : {"app.c", "link.txt", "theirs.folded", "theirs.folded.gz"}) {
    CAPTURE(name);
    const std::string before = contentOf(folder / name);
    const Outcome refused = exportTo(name);
    CHECK(refused.status == 1);
    CHECK(says(refused.error, "--force"));
    CHECK(contentOf(folder / name) == before);
  }
  CHECK(exportTo("theirs.folded", {"--force"}).status == 0);
  CHECK(says(contentOf(folder / "theirs.folded"), "app.c:2) 5"));
  CHECK(exportTo("in.folded", {"--force"}).status == 1);

  using std::filesystem::perms;
  permissions(folder.write("empty.pb.gz", ""), perms::owner_read | perms::owner_write);
  for (const char* name : {"empty.pb.gz", "empty.pb.gz", "new.folded", "new.folded", "/dev/null"})
    CHECK(exportTo(name).status == 0);
  CHECK(status(folder / "empty.pb.gz").permissions() == (perms::owner_read | perms::owner_write));
}

TEST_CASE("a file that only a profile names is not printed, exported or cached if it may be private") {
  const Scratch home;
  const Checkout checkout(home);
  const std::string secret = home.write("private.txt", "pin=1234\n"),
                    source = home.write("other/lib.py", "outside()\n");
  checkout.write(".env", "pin=1234\n");
  create_symlink(secret, checkout.root / "link.c");
  checkout.write("in.folded",
                 "f (" + secret + ":1) 5\ng (.env:1) 5\nh (link.c:1) 5\ni (" + source + ":1) 5\n");

  const std::string report = checkout.heatline({"report", "in.folded"}).out;
  CHECK_FALSE(says(report, "pin=1234"));
  CHECK(says(report, "outside()"));
  CHECK(says(report, "source-withheld"));
  CHECK_FALSE(says(checkout.heatline({"export", "in.folded"}).out, "md5="));
  CHECK(Json::parse(checkout.heatline({"cache", "--json"}).out)["texts"] == 1);
  const std::string folder = home.path();
  CHECK(says(checkout.heatline({"report", "in.folded", "--source-map", folder + "=" + folder}).out,
             "pin=1234"));
}

TEST_CASE("C1 controls stay text in every output, and come back from an export") {
  const Scratch folder;
  // In UTF-8, as a lone byte, and as the same byte inside a letter.
  folder.write("in.folded", "main;a\xc2\x9bx;b\x9by;\xc4\x9b 500\n");
  const auto output = [&](const std::vector<std::string>& arguments) {
    return runHeatline(arguments, {.folder = folder.path()}).out;
  };
  for (const auto& arguments :
       std::vector<std::vector<std::string>>{{"export", "in.folded"},
                                             {"report", "in.folded"},
                                             {"report", "in.folded", "--json"},
                                             {"callers", "main", "--profile", "in.folded", "--json"}}) {
    const std::string text = output(arguments);
    CHECK_FALSE(text.empty());
    CHECK(text.find("\xc2\x9b") == text.npos);
    CHECK(text.find("b\x9b") == text.npos);
  }
  const std::string exported = output({"export", "in.folded"});
  CHECK(says(exported, "main;a%C2%9Bx;b%9By;\xc4\x9b 500"));
  folder.write("out.folded", exported);
  CHECK(output({"export", "out.folded"}) == exported);
}

}  // namespace heatline::test
