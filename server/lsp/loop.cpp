#include "server/lsp/loop.h"

#include <malloc.h>
#include <sys/resource.h>

#include <utility>  // asio 1.22 uses std::exchange without it

#include <asio/executor_work_guard.hpp>
#include <asio/io_context.hpp>
#include <asio/post.hpp>
#include <asio/steady_timer.hpp>
#include <asio/thread_pool.hpp>
#include <list>

#include "resolver/support/error.h"

namespace heatline::lsp {

struct Loop::State {
  struct Repeater {
    asio::steady_timer timer;
    std::chrono::milliseconds period;
    std::function<void()> task;

    void wait() {
      timer.expires_after(period);
      timer.async_wait([this](const std::error_code& cancelled) {
        if (cancelled) return;
        wait();
        task();
      });
    }
  };

  asio::io_context context;
  std::list<Repeater> repeaters;
};

Loop::Loop() : state_(std::make_unique<State>()) {}

Loop::~Loop() = default;

void Loop::run(const std::function<void(const std::exception&)>& onError) {
  state_->context.restart();
  const auto keepRunning = asio::make_work_guard(state_->context);
  while (!state_->context.stopped()) {
    try {
      state_->context.run();
    } catch (const std::exception& error) {
      onError(error);
    }
  }
}

void Loop::stop() { state_->context.stop(); }

void Loop::post(std::function<void()> task) { asio::post(state_->context, std::move(task)); }

void Loop::every(std::chrono::milliseconds period, std::function<void()> task) {
  state_->repeaters.push_back({asio::steady_timer(state_->context), period, std::move(task)});
  state_->repeaters.back().wait();
}

struct Worker::Thread {
  asio::thread_pool pool{1};
};

Worker::Worker(Loop& loop, Priority priority) : loop_(loop), thread_(std::make_unique<Thread>()) {
  // Yield to the loop and the editor. On Linux the nice value is per thread, and new threads inherit it.
  constexpr int lowerBy = 4;
  if (priority == Priority::Low)
    asio::post(thread_->pool, [] { setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) + lowerBy); });
}

Worker::~Worker() {
  for (auto& [id, pending] : pending_) pending.stop.request_stop();
  thread_.reset();
}

std::stop_source Worker::enqueue(std::function<void(const std::stop_token&)> work, std::function<void()> done,
                                 std::function<void(std::exception_ptr)> failed) {
  const uint64_t id = ++lastId_;
  const Pending& pending = pending_[id] = {{}, std::move(done), std::move(failed)};
  asio::post(thread_->pool, [this, id, work = std::move(work), stop = pending.stop.get_token()]() mutable {
    std::exception_ptr error;
    try {
      throwIfStopped(stop);
      work(stop);
    } catch (...) {
      error = std::current_exception();
    }
    work = nullptr;
    loop_.post([this, id, error = std::move(error)] { finish(id, error); });
  });
  return pending.stop;
}

void Worker::finish(uint64_t id, std::exception_ptr error) {
  const Pending pending = std::move(pending_.extract(id).mapped());
  try {
    if (!error) return pending.done();
  } catch (...) {
    error = std::current_exception();
  }
  pending.failed(error);
}

void Worker::post(std::function<void()> work) {
  enqueue([work = std::move(work)](const std::stop_token&) { work(); }, [] {}, [](const auto&) {});
}

void Worker::discard(std::shared_ptr<const void> garbage) {
  asio::post(thread_->pool, [garbage = std::move(garbage)]() mutable {
    garbage.reset();
    // Each job's threads leave freed pages in their own malloc arenas, so return those to the system.
    malloc_trim(0);
  });
}

}  // namespace heatline::lsp
