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

  /// Runs tasks until stop(), and may then be called again. A task's exception goes to `onError`.
  void run(const std::function<void(const std::exception&)>& onError);
  void stop();
  /// Queues a task for the loop. This function is thread-safe.
  void post(std::function<void()> task);
  void every(std::chrono::milliseconds period, std::function<void()> task);

private:
  struct State;
  std::unique_ptr<State> state_;
};

/// A thread that runs slow jobs for the loop, one at a time and in order.
class Worker {
public:
  enum class Priority : uint8_t { Low, AsLoop };
  explicit Worker(Loop& loop, Priority priority = Priority::Low);
  /// Cancels the pending jobs and waits for the thread. No callback runs afterwards.
  ~Worker();

  /// Runs `work(stop_token)` on the worker, then `done(result)` or `failed(error)` on the loop. Both
  /// callbacks are also stored and destroyed on the loop. `failed` also gets what `done` throws.
  template <class Work, class Done>
  std::stop_source submit(Work work, Done done, std::function<void(std::exception_ptr)> failed) {
    auto result = std::make_shared<std::optional<decltype(work(std::stop_token()))>>();
    return enqueue(
        [work = std::move(work), result](const std::stop_token& stop) { result->emplace(work(stop)); },
        [done = std::move(done), result] { done(std::move(**result)); }, std::move(failed));
  }

  /// Runs `work` on the worker, and ignores its errors.
  void post(std::function<void()> work);
  /// Releases `garbage` on the worker thread, because closing a large binary takes a while.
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
