#include "server/lsp/reload_queue.h"

#include <doctest/doctest.h>

#include "tests/server/lsp/project.h"

namespace heatline::test {
namespace {

/// A reloads whose loop runs only when the test says so, which puts each race in one order.
struct QueueRig {
  QueueRig() {
    put("perf.data", 1);
    put("two.folded", 2);
    put("three.folded", 3);
    settings.pathConfig.search.workspace = {folder.path()};
    reloads.configure(settings);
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
      reloads.poll();
      drain(watcher);
      drain(worker);
    } while (waiting > 0 || reloads.state() == lsp::ReloadQueue::State::Loading);
  }

  lsp::ReloadQueue::Done noting(const std::string& name) {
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
    reloads.load({folder / name}, cancel, noting(name));
  }

  void filter(const std::string& function) {
    reloads.request([=](Selection& selection) { selection.filter.function = function; },
                    {.event = false, .baseline = false}, {}, noting(function));
  }

  int64_t shown() const { return workspace.shown.snapshot ? workspace.shown.snapshot->heat.all.samples : 0; }

  Scratch folder;
  std::filesystem::file_time_type time = last_write_time(folder.path()) - std::chrono::hours(1);
  Selection settings;
  std::string outcomes;
  int waiting = 0;
  lsp::Loop loop;
  protocol::Endpoint client{{}, {}, {}};
  lsp::ProgressReports progress{client, loop};
  Workspace workspace{1};
  lsp::Worker worker{loop}, watcher{loop};
  lsp::ReloadQueue reloads{workspace, worker, watcher, progress, [] {}};
};

}  // namespace

TEST_CASE_FIXTURE(QueueRig, "a refused request costs neither the load before it nor the request after it") {
  filter("nothing");
  filter("work");
  filter("less");
  settle();
  CHECK(outcomes == "nothing refused; work granted; less refused; ");
  CHECK(reloads.state() == lsp::ReloadQueue::State::Ready);
  CHECK(workspace.selection().filter.function == "work");
  CHECK(shown() == 1);
}

TEST_CASE_FIXTURE(QueueRig, "a later load supersedes an earlier one") {
  load("two.folded");
  load("three.folded");
  filter("main");
  settle();
  CHECK(outcomes == "two.folded cancelled; three.folded granted; main granted; ");
  CHECK(shown() == 3);
}

TEST_CASE_FIXTURE(QueueRig, "cancelling a load leaves the other requests and the watched profile alone") {
  std::stop_source cancel;
  load("two.folded", cancel.get_token());
  filter("main");
  cancel.request_stop();
  settle();
  CHECK(outcomes == "two.folded cancelled; main granted; ");
  CHECK(shown() == 1);
}

TEST_CASE_FIXTURE(QueueRig, "settings outlast a load that fails meanwhile") {
  settle();
  load("missing");
  settings.filter.function = "work";
  reloads.configure(settings);
  settle();
  CHECK(outcomes == "missing refused; ");
  drain(worker);
  CHECK(workspace.shown.snapshot->filter.function == "work");
  CHECK(reloads.profiles() == std::vector{folder / "perf.data"});
}

TEST_CASE_FIXTURE(QueueRig, "a new profile setting supersedes a load") {
  settle();
  load("two.folded");
  settings.profiles = {folder / "three.folded"};
  reloads.configure(settings);
  settle();
  CHECK(outcomes == "two.folded cancelled; ");
  CHECK(shown() == 3);
}

TEST_CASE_FIXTURE(QueueRig, "a wrong setting is a problem, and no reason to refuse other requests") {
  settings.event = "cycles";
  settings.baselines = {folder / "missing"};
  reloads.configure(settings);
  filter("work");
  settle();
  CHECK(outcomes == "work granted; ");
  CHECK(std::ranges::count(workspace.shown.snapshot->problems, Reason::LoadFailed, &Problem::reason) == 2);
}

TEST_CASE_FIXTURE(QueueRig, "a profile is read once, however it is named and whatever the view") {
  settle();
  const auto run = workspace.shown.snapshot->run;
  settings.profiles = {folder / "perf.data"};
  reloads.configure(settings);
  filter("work");
  settle();
  settle();
  CHECK(workspace.shown.snapshot->run.get() == run.get());
}

TEST_CASE_FIXTURE(QueueRig, "clear ends what is on its way, and it does not come back") {
  settle();
  load("two.folded");
  filter("work");
  reloads.clear();
  settle();
  CHECK(outcomes == "two.folded cancelled; work cancelled; ");
  CHECK(reloads.state() == lsp::ReloadQueue::State::Empty);
}

TEST_CASE_FIXTURE(QueueRig, "an older perf.data does not step in while perf replaces the newest") {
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
