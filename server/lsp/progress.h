#pragma once

#include <map>
#include <string>

#include "protocol/endpoint.h"
#include "resolver/support/job.h"
#include "server/lsp/loop.h"

namespace heatline::lsp {

/// Shows jobs in the client through $/progress, and lets the user cancel them there.
class ProgressReports {
public:
  ProgressReports(protocol::Endpoint& client, Loop& loop);

  void enable() { enabled_ = true; }

  struct Handle {
    std::string token;
    /// The job's progress callback, which any thread may call. Nothing is shown until the first call.
    decltype(Job::onProgress) report;
  };
  Handle open(const std::string& title);
  void onCancel(const std::string& token, std::function<void()> cancel);
  void close(const std::string& token);

private:
  struct Report {
    std::string title;
    std::function<void()> cancel;
    enum class State { Silent, Asked, Begun } state = State::Silent;
    std::string message;
    int percent = 0;
  };
  void update(const std::string& token, const std::string& message, std::optional<double> done);
  void send(const std::string& token, const char* kind, const Report& report);

  protocol::Endpoint& client_;
  Loop& loop_;
  bool enabled_ = false;
  int opened_ = 0;
  std::map<std::string, Report> reports_;
};

}  // namespace heatline::lsp
