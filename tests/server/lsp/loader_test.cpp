#include "server/lsp/reload_queue.h"

#include <doctest/doctest.h>

#include "tests/server/lsp/project.h"

namespace heatline::test {
namespace {

/// A loader whose loop runs only when the test says so, which puts each race in one order.
struct LoaderRig {
  LoaderRig() {
    put("perf.data", 1);
    put("two.folded", 2);
    put("three.folded", 3);
    settings.pathConfig.search.workspace = {folder.path()};
    loader.configure(settings);
  }

  /// Each is newer than the last.
  void put(const std::string& name, int samples) {
    last_write_time(folder.write(name, "main;work " + std::to_string(samples) + "\n"),
                    time += std::chrono::seconds(1));
  }

  /// Lets the watcher's answers through, or the worker's.
  void drain(lsp::Worker& which) {
    which.submit([](const std::stop_token&) { return true; }, [&](bool) { loop.stop(); }, {});
    loop.run([](const std::exception& error) { FAIL_CHECK(error.what()); });
  }

  void settle() {
    do {
      loader.poll();
      drain(watcher);
      drain(worker);
    } while (waiting > 0 || loader.state() == lsp::Loader::State::Loading);
  }

  lsp::Loader::Done noting(const std::string& name) {
    ++waiting;
    return [this, name](const std::exception_ptr& error) {
      --waiting;
      try {
        if (error) std::rethrow_exception(error);
        outcomes += name + " granted; ";
      } catch (const Cancelled&) {
        outcomes += name + " cancelled; ";
      } catch (const Error&) {
        outcomes += name + " refused; ";
      }
    };
  }

  void load(const std::string& name, const std::stop_token& cancel = {}) {
    loader.load({folder / name}, cancel, noting(name));
  }

  void filter(const std::string& function) {
    loader.request([=](Selection& selection) { selection.filter.function = function; },
                   {.event = false, .baseline = false}, {}, noting(function));
  }

  int64_t shown() const { return loader.snapshot() ? loader.snapshot()->heat.all.samples : 0; }

  Scratch folder;
  std::filesystem::file_time_type time = last_write_time(folder.path()) - std::chrono::hours(1);
  Selection settings;
  std::string outcomes;
  int waiting = 0;
  lsp::Loop loop;
  protocol::Endpoint client{{}, {}, {}};
  lsp::ProgressReports progress{client, loop};
  Resolver resolver{1};
  SourceHistory history;
  lsp::Worker worker{loop}, watcher{loop};
  lsp::Loader loader{worker, watcher, progress, resolver, history, [] {}};
};

}  // namespace

TEST_CASE_FIXTURE(LoaderRig, "a refused request costs neither the load before it nor the request after it") {
  filter("nothing");
  filter("work");
  filter("less");
  settle();
  CHECK(outcomes == "nothing refused; work granted; less refused; ");
  CHECK(loader.state() == lsp::Loader::State::Ready);
  CHECK(loader.selection().filter.function == "work");
  CHECK(shown() == 1);
}

TEST_CASE_FIXTURE(LoaderRig, "a later load supersedes an earlier one") {
  load("two.folded");
  load("three.folded");
  filter("main");
  settle();
  CHECK(outcomes == "two.folded cancelled; three.folded granted; main granted; ");
  CHECK(shown() == 3);
}

TEST_CASE_FIXTURE(LoaderRig, "cancelling a load leaves the other requests and the watched profile alone") {
  std::stop_source cancel;
  load("two.folded", cancel.get_token());
  filter("main");
  cancel.request_stop();
  settle();
  CHECK(outcomes == "two.folded cancelled; main granted; ");
  CHECK(shown() == 1);
}

TEST_CASE_FIXTURE(LoaderRig, "settings outlast a load that fails meanwhile") {
  settle();
  load("missing");
  settings.filter.function = "work";
  loader.configure(settings);
  settle();
  CHECK(outcomes == "missing refused; ");
  drain(worker);
  CHECK(loader.snapshot()->filter.function == "work");
  CHECK(loader.profiles() == std::vector{folder / "perf.data"});
}

TEST_CASE_FIXTURE(LoaderRig, "a new profile setting supersedes a load") {
  settle();
  load("two.folded");
  settings.profiles = {folder / "three.folded"};
  loader.configure(settings);
  settle();
  CHECK(outcomes == "two.folded cancelled; ");
  CHECK(shown() == 3);
}

TEST_CASE_FIXTURE(LoaderRig, "a wrong setting is a problem, and no reason to refuse other requests") {
  settings.event = "cycles";
  settings.baselines = {folder / "missing"};
  loader.configure(settings);
  filter("work");
  settle();
  CHECK(outcomes == "work granted; ");
  CHECK(std::ranges::count(loader.snapshot()->problems, Reason::LoadFailed, &Problem::reason) == 2);
}

TEST_CASE_FIXTURE(LoaderRig, "a profile is read once, however it is named and whatever the view") {
  settle();
  const auto run = loader.snapshot()->run;
  settings.profiles = {folder / "perf.data"};
  loader.configure(settings);
  filter("work");
  settle();
  settle();
  CHECK(loader.snapshot()->run.get() == run.get());
}

TEST_CASE_FIXTURE(LoaderRig, "clear ends what is on its way, and it does not come back") {
  settle();
  load("two.folded");
  filter("work");
  loader.clear();
  settle();
  CHECK(outcomes == "two.folded cancelled; work cancelled; ");
  CHECK(loader.state() == lsp::Loader::State::Empty);
}

TEST_CASE_FIXTURE(LoaderRig, "an older perf.data does not step in while perf replaces the newest") {
  put("build/perf.data", 5);
  settle();
  settle();
  std::filesystem::remove(folder / "build/perf.data");
  settle();
  CHECK(shown() == 5);
  put("build/perf.data", 6);
  settle();
  CHECK(shown() == 6);
  put("perf.data", 7);
  settle();
  CHECK(shown() == 7);
}

TEST_CASE("a task that throws does not end the loop") {
  lsp::Loop loop;
  std::string errors;
  loop.post([] { throw std::runtime_error("first"); });
  loop.post([&] { loop.stop(); });
  loop.run([&](const std::exception& error) { errors += error.what(); });
  CHECK(errors == "first");
}

}  // namespace heatline::test
