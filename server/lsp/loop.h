#pragma once

#include <chrono>
#include <exception>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <stop_token>

namespace heatline::lsp {

/// The thread that owns the connection, the documents, the settings and the current snapshot. It never reads
/// a profile or a binary, so it always answers at once.
class Loop {
public:
  Loop();
  ~Loop();

  /// Until stop(), after which it may run again. A task that throws costs only itself.
  void run(const std::function<void(const std::exception&)>& onError);
  void stop();
  /// Any thread may call it.
  void post(std::function<void()> task);
  void every(std::chrono::milliseconds period, std::function<void()> task);

private:
  struct State;
  std::unique_ptr<State> state_;
};

/// One thread that does the loop's slow work, a piece at a time and in order.
class Worker {
public:
  explicit Worker(Loop& loop);
  /// Stops the work and waits for it. Nothing more is called back.
  ~Worker();

  /// Runs `work(stop_token)` on the worker, then `done(result)` or `failed(error)` on the loop, which those
  /// two never leave. `failed` also gets what `done` throws.
  template <class Work, class Done>
  std::stop_source submit(Work work, Done done, std::function<void(std::exception_ptr)> failed) {
    auto result = std::make_shared<std::optional<decltype(work(std::stop_token()))>>();
    return enqueue(
        [work = std::move(work), result](const std::stop_token& stop) { result->emplace(work(stop)); },
        [done = std::move(done), result] { done(std::move(**result)); }, std::move(failed));
  }

  /// Lets go of something there, because closing a large binary takes a while.
  void discard(std::shared_ptr<const void> garbage);

private:
  struct Pending {
    std::stop_source stop;
    std::function<void()> done;
    std::function<void(std::exception_ptr)> failed;
  };
  std::stop_source enqueue(std::function<void(const std::stop_token&)> work, std::function<void()> done,
                           std::function<void(std::exception_ptr)> failed);
  void finish(uint64_t id, std::exception_ptr error);

  Loop& loop_;
  std::map<uint64_t, Pending> pending_;
  uint64_t lastId_ = 0;
  struct Thread;
  std::unique_ptr<Thread> thread_;
};

}  // namespace heatline::lsp
