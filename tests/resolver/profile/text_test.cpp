#include <sstream>

#include "resolver/profile/text/folded_frame.h"
#include "resolver/profile/write.h"
#include "tests/resolver/profile/views.h"

namespace heatline::views {

TEST_CASE("folded: frames give their file and line in each producer's form") {
  const std::pair<const char*, RecordedFrame> forms[] = {
      {"run (app.py:12)", {"run", "app.py", 12}},
      {"<module> (/my (old) code/app.py:1)", {"<module>", "/my (old) code/app.py", 1}},
      {"block in run - lib/app.rb:7", {"block in run", "lib/app.rb", 7}},
      {"app.py:12 - run", {"run", "app.py", 12}},
      {"/src/app.py:run:12", {"run", "/src/app.py", 12}},
      {"ns::run:src/app.cc:12", {"ns::run", "src/app.cc", 12}},
      {"run app.c:12", {"run", "app.c", 12}},
      {"/my code/app.c:12", {"/my code/app.c", "/my code/app.c", 12}},
      {"com/acme/App$Task.run:12_[j]", {"com/acme/App$Task.run", "com/acme/App.java", 12}},
      {"com.acme.App.run:12", {"com.acme.App.run", "com/acme/App.java", 12}},
      {"JS:*hot /srv/app.js:12:3", {"JS:*hot", "/srv/app.js", 12}},
      {"run (app.js:12:5)", {"run", "app.js", 12}},
      {"vfs_read_[k]", {"vfs_read"}},
      {"kworker/0:1", {"kworker/0:1"}},
      {"thread (0x7F12): MainThread", {"thread (0x7F12): MainThread"}},
      {"Task::run(Thread*, int)", {"Task::run(Thread*, int)"}},
  };
  for (const auto& form : forms) {
    INFO(std::string(form.first));
    CHECK(text::parseFoldedFrame(form.first) == form.second);
  }
}

TEST_CASE("folded: equal stacks add up, and an inlined frame joins the one before it") {
  const Profile profile = readBytes(
      "main (a.c:3);run (a.c:9);mix (m.h:2)_[i] 4\n"
      "main (a.c:3);operator new 1\n"
      "main (a.c:3);operator new\t2\n"
      " 5\n");
  CHECK(profile.format == Format::Folded);
  CHECK(eventsOf(profile) == "folded/count");
  CHECK(stacksOf(profile) ==
        "[unknown] = 5/5\n"
        "mix m.h:2 in run a.c:9 < main a.c:3 = 4/4\n"
        "operator new < main a.c:3 = 3/3\n");
}

TEST_CASE("folded: a first line of words and a number is a title only when set off") {
  CHECK(stacksOf(readBytes("Nightly run 12\n\nmain;run 3\n")) == "run < main = 3/3\n");
  CHECK(stacksOf(readBytes("operator new 12\nmain;run 3\n")) == "operator new = 12/12\nrun < main = 3/3\n");
}

TEST_CASE("folded: perf report puts the count first, in either order of frames") {
  const std::string row = "# Overhead  Command  Symbol\n    75.00%  app  [.] run\n";
  CHECK(stacksOf(readBytes(row + "3 main;run\n")) == "run < main = 3/3\n");
  CHECK(stacksOf(readBytes(row + "3 run;main\n")) == "run < main = 3/3\n");
  CHECK(mentions(refusalOf("# Children  Self\n 75.00%  75.00%  [.] run\n3 main;run\n"), "--no-children"));
}

TEST_CASE("folded: perf report's lines are believed for the sampled frame alone") {
  const std::string row = "    75.00%  app  [.] run\n";
  for (const char* stack : {"3 main a.c:21;run a.c:9\n", "3 run a.c:9;main a.c:21\n"})
    CHECK(stacksOf(readBytes(row + stack)) == "run a.c:9 < main = 3/3\n");
}

TEST_CASE("folded: two counts to a stack are refused") {
  CHECK(mentions(refusalOf("main;run 10 20\nmain;stop 0 3\n"), "differential"));
  CHECK(stacksOf(readBytes("main;worker 1 20\nmain 3\n")) == "main = 3/3\nworker 1 < main = 20/20\n");
}

TEST_CASE("folded: an export is one whatever its functions are called") {
  const std::string comment = "# heatline event=cpu unit=count numbers=samples period=2\n";
  for (const std::string name : {"123", "on PERF_RECORD_MMAP", "app 7 1.5: cycles:", "7 dwarfs"})
    CHECK(stacksOf(readBytes(comment + name + " 5\n")) == name + " = 5/10\n");
  CHECK(readBytes("# heatline itself\napp 7 1.000000: cycles:\n\t 10 a (/app)\n").format ==
        Format::PerfScript);
}

TEST_CASE("folded: a name that starts with a byte order mark is exported whole") {
  const std::string name = "\xef\xbb\xbf# run";
  std::ostringstream out;
  writeFolded(readBytes("app 7 1.000000: cycles:\n\t 10 " + name + " (/app)\n"), EventId{0}, out);
  CHECK(stacksOf(readBytes(out.str())) == name + " = 1/1\n");
}

TEST_CASE("text: the first line that cannot be read is named") {
  const Profile folded = readBytes("a;b 1\n\na;c\na;d 1,5\na;b 2\n");
  CHECK(stacksOf(folded) == "b < a = 3/3\n");
  REQUIRE(folded.problems.size() == 1);
  CHECK(folded.problems[0].reason == Reason::Damaged);
  CHECK(mentions(folded.problems[0].cause, "Line 3 (\"a;c\") and 1 more"));

  // The frames below a broken header must not join the sample above it.
  const Profile script =
      readBytes("app 7 1.000000: cycles:\n\t 10 a (/app)\n\napp 7 1.0\x1b\n\t 20 b (/app)\n");
  CHECK(stacksOf(script) == "a /app = 1/1\n");
  REQUIRE(script.problems.size() == 1);
  CHECK(mentions(script.problems[0].cause, "Line 4 (\"app 7 1.0?\")"));
}

TEST_CASE("perf script: any field may be left out") {
  struct Layout {
    std::string header;
    Thread thread;
    const char* event;
    const char* count;
  };
  const Layout layouts[] = {
      {"my app 2    70 [001]     5.000100:     250 cpu-clock:u: ",
       {70, 70, "my app 2"},
       "cpu-clock:u/nanoseconds",
       "1/250"},
      {"app    70/71    5.000100123: cpu-clock: ", {70, 71, "app"}, "cpu-clock/count", "1/1"},
      {"sshd: me    70 U     5.000100:        250 ", {70, 70, "sshd: me"}, "samples/count", "1/250"},
      {"dd    70        250 cycles: ", {70, 70, "dd"}, "cycles/count", "1/250"},
      {"dd    70 cycles: ", {70, 70, "dd"}, "cycles/count", "1/1"},
      {"dd        250 cycles: ", {0, 0, "dd"}, "cycles/count", "1/250"},
      {"cc1    70/71 ", {70, 71, "cc1"}, "samples/count", "1/1"},
      {"app 70 [000] 5.000100: sched:sched_switch: prev_pid=70 ==> next_pid=0 ",
       {70, 70, "app"},
       "sched:sched_switch/count",
       "1/1"},
      {"", {}, "samples/count", "1/1"},
  };
  const std::string frame = "     5634b25e71dc f(int) const+0x1c (/my (old)/app)\n";
  for (const Layout& layout : layouts)
    for (const char* joint : {"", "\n\t"}) {
      INFO(layout.header, std::string(joint));
      const Profile profile = readBytes(layout.header + joint + frame);
      CHECK(profile.format == Format::PerfScript);
      CHECK(eventsOf(profile) == layout.event);
      CHECK(stacksOf(profile) == fmt::format("f(int) const+1c /my (old)/app = {}\n", layout.count));
      CHECK(profile.threads[profile.tallies.at(0).thread] == layout.thread);
      CHECK(profile.problems.empty());
    }
}

TEST_CASE("perf script: a command alone is a header, and an instruction's bytes are no damage") {
  const std::string chain = "\t            11be run+0x1e\n\t            1088 main+0x28\n";
  for (const std::string& sample :
       {"app \n" + chain + "\n", "app 7 1.000000: cycles:\n" + chain + " insn: 48 31 c2\n"}) {
    std::string text;
    for (int count = 0; count < 50; ++count) text += sample;
    const Profile profile = readBytes(text);
    CHECK(profile.problems.empty());
    REQUIRE(profile.tallies.size() == 1);
    CHECK(profile.tallies[0].count.samples == 50);
    CHECK(profile.threads[profile.tallies[0].thread].command == "app");
  }
}

TEST_CASE("an event's plain name lacks only the letters that perf adds by itself") {
  for (const auto& [name, plain] : {std::pair{"cpu-clock:pppH", "cpu-clock"},
                                    {"cycles:Pu", "cycles:u"},
                                    {"cpu_core/cycles/P", "cpu_core/cycles/"},
                                    {"sched:sched_switch", "sched:sched_switch"}})
    CHECK(Event{name}.plainName() == plain);
}

TEST_CASE("perf script: return addresses step back, but not the first address of a context") {
  const Profile profile = readBytes(
      "# os release : 6.1.0-1-amd64\n# arch : x86_64\n"
      "app 7 0.000000: PERF_RECORD_MMAP2 7/7: [0x1000(0x1000) @ 0 fe:00 1 1]: r-xp /app\n"
      "app 7 1.000000: 9 cycles:\n"
      "\tffffffffc0001010 xmit+0x10 ([e1000])\n"
      "\tffffffff81000020 do_syscall+0x20 ([kernel.kallsyms])\n"
      "\t             a30 time+0x30 ([vdso])\n"
      "\t            1140 mix+0x40 (inlined)\n"
      "\t            1140 run+0x40 (/app)\n"
      "\t            2150 alias+0x50 (inlined)\n"
      "\t    7f0000000060 App.run+0x60 (/tmp/perf-7.map)\n"
      "\t    550000001170 [unknown] (/app+0x1170)\n"
      "\t              81 [unknown] ([unknown])\n");
  CHECK(stacksOf(profile) ==
        "xmit+10 [e1000] < do_syscall+1f [kernel.kallsyms] < time+30 [vdso] < mix in run+3f /app < alias < "
        "App.run+5f [jit] < /app@116f < [unknown]@80 = 1/9\n");
  std::map<std::string, Object::Kind> kinds;
  for (const Object& object : profile.objects) kinds[object.path] = object.kind;
  CHECK(kinds.at("[e1000]") == Object::Kind::Module);
  CHECK(kinds.at("[kernel.kallsyms]") == Object::Kind::Kernel);
  CHECK(kinds.at("[vdso]") == Object::Kind::Vdso);
  CHECK(kinds.at("/app") == Object::Kind::File);
  CHECK(profile.machine.release == "6.1.0-1-amd64");
  CHECK(profile.machine.architecture == "x86_64");
  CHECK(profile.problems.empty());
}

TEST_CASE("perf script: an unmarked repeat of the sampled address is no return address") {
  const Profile profile = readBytes(
      "app 7 1.000000: cycles:\n"
      "\t 1140 run+0x40 (/app)\n"
      "\t 1140 run+0x40 (/app)\n"
      "\t 1220 main+0x20 (/app)\n"
      "\t 1220 main+0x20 (/app)\n");
  CHECK(stacksOf(profile) == "run in run+40 /app < main+1f /app < main+1f /app = 1/1\n");
}

TEST_CASE("perf script: srcline is believed for a sampled instruction and not for a return address") {
  const Profile profile = readBytes(
      "app 7 1.000000: cycles:\n"
      "\t 1140 mix+0x40\n  /src/mix.h:3 (inlined)\n"
      "\t 1140 run+0x40 (/app)\n  /src/app.c:9\n"
      "\t 1220 main+0x20 (/app)\n  /src/app.c:21\n"
      "\t 1310 _start+0x10 (/app)\n  app[1310]\n");
  CHECK(stacksOf(profile) ==
        "mix /src/mix.h:3 in run /src/app.c:9+40 /app < main+1f /app < _start+f /app = 1/1\n");
  CHECK(profile.problems.empty());
}

TEST_CASE("perf script: times count from the first sample") {
  const std::string text =
      "app 7 10.000000: cycles:             1000 a (/app)\n"
      "app 7 10.500000: cycles:             2000 b (/app)\n"
      "app 7 11.000000: cycles:             3000 c (/app)\n";
  const Profile profile = readBytes(text, {.keepTimes = true});
  CHECK(timesOf(profile) == "0/1 500000000/1 1000000000/1");
  CHECK(profile.duration == 1'000'000'000);
  CHECK_FALSE(profile.events.begin()->lacksTimes);
  CHECK(
      readBytes("app 7 cycles:             1000 a (/app)\n", {.keepTimes = true}).events.begin()->lacksTimes);
  CHECK(readBytes("a;b 1\n", {.keepTimes = true}).events.begin()->lacksTimes);
}

TEST_CASE("folded: counts whose sum would overflow are refused") {
  CHECK(refusalOf("a;b 9223372036854775806\na;c 1\n").empty());
  for (const char* text :
       {"a;b 9223372036854775807\na;c 1\n", "a;b -9223372036854775807\na;c -2\n",
        "a;b 9223372036854775807\na;c -5\na;d 5\n",
        "# heatline event=e unit=count numbers=samples period=4294967296\na;b 4294967296\n"})
    CHECK(mentions(refusalOf(text), "add up to more than"));
}

}  // namespace heatline::views
