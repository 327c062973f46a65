#include "resolver/search/debuginfod.h"

#include <fcntl.h>
#include <netinet/in.h>
#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <csignal>
#include <thread>

#include "resolver/support/descriptor.h"
#include "resolver/support/error.h"
#include "tests/resolver/workbench.h"

namespace heatline::test::resolving {
namespace {

/// A free port of the loopback interface, where nothing answers by itself.
struct Listener {
  Listener() {
    sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    auto* const generic = reinterpret_cast<sockaddr*>(&address);
    REQUIRE(bind(socket.get(), generic, size) == 0);
    REQUIRE(listen(socket.get(), 8) == 0);
    REQUIRE(getsockname(socket.get(), generic, &size) == 0);
    port = std::to_string(ntohs(address.sin_port));
  }

  std::string url() const { return "http://127.0.0.1:" + port; }

  bool isCalledWithin(int milliseconds) const {
    pollfd waiting{socket.get(), POLLIN};
    return poll(&waiting, 1, milliseconds) == 1;
  }

  Descriptor socket{::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)};
  std::string port;
};

/// elfutils' server, with the files of one folder and no other server to turn to.
class Debuginfod {
public:
  Debuginfod(const fs::path& folder, const std::string& port) {
    Words words{"env",
                "DEBUGINFOD_URLS=",
                "LD_LIBRARY_PATH=",
                "debuginfod",
                "--database=:memory:",
                "--port=" + port,
                "-F",
                folder};
    std::vector<char*> arguments;
    for (std::string& word : words) arguments.push_back(word.data());
    arguments.push_back(nullptr);
    posix_spawn_file_actions_t quiet;
    posix_spawn_file_actions_init(&quiet);
    for (const int stream : {1, 2})
      posix_spawn_file_actions_addopen(&quiet, stream, "/dev/null", O_WRONLY, 0);
    const int failure = posix_spawnp(&process_, "env", &quiet, nullptr, arguments.data(), environ);
    posix_spawn_file_actions_destroy(&quiet);
    REQUIRE(failure == 0);
  }
  Debuginfod(const Debuginfod&) = delete;
  Debuginfod& operator=(const Debuginfod&) = delete;
  ~Debuginfod() {
    kill(process_, SIGKILL);
    waitpid(process_, nullptr, 0);
  }

private:
  pid_t process_ = 0;
};

/// Sets this process's environment for a while.
class Variables {
public:
  explicit Variables(const std::map<std::string, std::string>& values) {
    for (const auto& [name, value] : values) {
      const char* old = std::getenv(name.c_str());
      old_[name] = old != nullptr ? std::optional<std::string>(old) : std::nullopt;
      setenv(name.c_str(), value.c_str(), 1);
    }
  }
  Variables(const Variables&) = delete;
  Variables& operator=(const Variables&) = delete;
  ~Variables() {
    for (const auto& [name, value] : old_)
      value ? setenv(name.c_str(), value->c_str(), 1) : unsetenv(name.c_str());
  }

private:
  std::map<std::string, std::optional<std::string>> old_;
};

}  // namespace

TEST_CASE("debuginfod: no server is asked without the switch") {
  Workbench bench;
  const Listener server;
  bench.environment["DEBUGINFOD_URLS"] = server.url();
  const fs::path built = fixture("gcc");
  CHECK(bench.report(leafSamples(built, "/gone/app")).problems == "binary-missing");
  CHECK(bench.report(leafSamples(built, bench.stripped(built, "app"))).problems == "no-debug-info");
  CHECK(!server.isCalledWithin(0));
}

TEST_SUITE("debuginfod") {
  TEST_CASE("debuginfod: both images are downloaded, and kept") {
    Workbench bench;
    const fs::path built = fixture("gcc");
    bench.stripped(built, "served/app");
    bench.debugFile(built, "served/app.debug");
    const std::string port = Listener().port, url = "http://127.0.0.1:" + port;
    const Debuginfod server(bench / "served", port);
    // It scans its folder in the background, and a client remembers what was missing.
    const auto isServed = [&](const char* kind) {
      const Scratch cache;
      return run({"debuginfod-find", kind, Binutils(built).buildId()},
                 {.environment = {{"DEBUGINFOD_URLS", url},
                                  {"DEBUGINFOD_CACHE_PATH", cache.path()},
                                  {"no_proxy", "*"}}})
                 .status == 0;
    };
    for (int tries = 0; tries < 300 && !(isServed("debuginfo") && isServed("executable")); ++tries)
      std::this_thread::sleep_for(std::chrono::milliseconds(100));

    bench.environment["DEBUGINFOD_URLS"] = url;
    const Report unknown = bench.report(leafSamples(fixture("gcc-lto"), "/gone/app"), {"--debuginfod", "-v"});
    CHECK(unknown.problems == "binary-missing");
    CHECK(holds(unknown.log, "debuginfod: no server has"));

    const Report report = bench.report(leafSamples(built, "/gone/app"), {"--debuginfod", "-v"});
    CHECK(report.total == "@leaf=3 @middle=3 @outer=3");
    CHECK(holds(report.log, "/executable: taken"));
    bench.environment["DEBUGINFOD_URLS"] = "";
    CHECK(bench.report().json == report.json);
  }

  TEST_CASE("debuginfod: a failure is a problem, and the symbols stay") {
    Workbench bench;
    SUBCASE("no server is named") {}
    SUBCASE("it is not running") { bench.environment["DEBUGINFOD_URLS"] = Listener().url(); }
    const Report report =
        bench.report(leafSamples(fixture("gcc"), bench.stripped(fixture("gcc"), "app")), {"--debuginfod"});
    CHECK(report.problems == "download-failed no-debug-info");
    CHECK(report.functions == "outer=3");
  }

  TEST_CASE("debuginfod: a download reports its progress, and can be cancelled") {
    Workbench bench;
    const Listener server;
    bench.environment["DEBUGINFOD_URLS"] = server.url();
    const Variables variables(bench.environment);
    Descriptor connection;
    std::jthread stalling([&] {
      if (!server.isCalledWithin(30'000)) return;
      connection = Descriptor(accept(server.socket.get(), nullptr, nullptr));
      const std::string start = "HTTP/1.1 200 OK\r\nContent-Length: 900000\r\n\r\n" + std::string(5000, 'x');
      send(connection.get(), start.data(), start.size(), MSG_NOSIGNAL);
    });

    std::stop_source stop;
    const Job job{stop.get_token(), [&](const Progress& progress) {
                    if (progress.text() == "downloading app: 5 of 900 kB") stop.request_stop();
                  }};
    const BuildId id = BuildId::fromHex(std::string(40, '1'));
    CHECK_THROWS_AS(downloadFromDebuginfod(id, Artifact::DebugInfo, "app", job), Cancelled);
    // An empty file would make the next attempt fail without asking.
    CHECK(!fs::exists(debuginfodCachePath(id, Artifact::DebugInfo)));
  }
}

}  // namespace heatline::test::resolving
