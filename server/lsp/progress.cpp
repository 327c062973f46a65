#include "server/lsp/progress.h"

#include <atomic>
#include <nlohmann/json.hpp>

#include "server/text/plain_text.h"

namespace heatline::lsp {

ProgressReports::ProgressReports(protocol::Endpoint& client, Loop& loop) : client_(client), loop_(loop) {
  struct TokenParams {
    // A token may be an integer too, but ours are strings.
    explicit TokenParams(const protocol::Fields& fields)
        : token(fields["token"].json().is_number_integer() ? "" : fields["token"].text()) {}
    std::string token;
  };
  client.onNotification<TokenParams>("window/workDoneProgress/cancel", [this](const TokenParams& params) {
    if (const auto report = reports_.find(params.token); report != reports_.end() && report->second.cancel)
      report->second.cancel();
  });
}

ProgressReports::Handle ProgressReports::open(const std::string& title) {
  if (!enabled_) return {};
  const std::string token = "heatline-" + std::to_string(++opened_);
  reports_[token].title = printable(title);
  using Clock = std::chrono::steady_clock;
  struct Last {
    std::atomic<Clock::time_point> time;
    std::atomic<size_t> step;
  };
  return {
      token, [this, token, last = std::make_shared<Last>()](const Progress& progress) {
        // Throttle reports within a step, but pass on each new step, since a long step may report only once.
        const Clock::time_point now = Clock::now();
        const size_t which = std::hash<std::string_view>()(progress.step);
        if (last->step.exchange(which) == which && now < last->time.load() + std::chrono::milliseconds(50))
          return;
        last->time.store(now);
        loop_.post([this, token, message = printable(progress.text()), done = progress.done] {
          update(token, message, done);
        });
      }};
}

void ProgressReports::onCancel(const std::string& token, std::function<void()> cancel) {
  if (const auto report = reports_.find(token); report != reports_.end())
    report->second.cancel = std::move(cancel);
}

void ProgressReports::update(const std::string& token, const std::string& message,
                             std::optional<double> done) {
  const auto found = reports_.find(token);
  if (found == reports_.end()) return;
  Report& report = found->second;
  report.message = message;
  report.percent = std::max(report.percent, static_cast<int>(std::min(done.value_or(0), 1.0) * 100));
  if (report.state == Report::State::Begun) send(token, "report", report);
  if (report.state != Report::State::Silent) return;
  report.state = Report::State::Asked;
  client_.request("window/workDoneProgress/create", {{"token", token}},
                  [this, token, title = report.title](const protocol::Json&) {
                    const auto still = reports_.find(token);
                    send(token, "begin", still != reports_.end() ? still->second : Report{title});
                    if (still != reports_.end())
                      still->second.state = Report::State::Begun;
                    else
                      send(token, "end", {});
                  });
}

void ProgressReports::close(const std::string& token) {
  if (const auto report = reports_.extract(token); report && report.mapped().state == Report::State::Begun)
    send(token, "end", {});
}

void ProgressReports::send(const std::string& token, const char* kind, const Report& report) {
  protocol::Json value{{"kind", kind}};
  if (std::string_view(kind) != "end")
    value.update({{"message", report.message}, {"percentage", report.percent}, {"cancellable", true}});
  if (std::string_view(kind) == "begin") value["title"] = report.title;
  client_.notify("$/progress", {{"token", token}, {"value", value}});
}

}  // namespace heatline::lsp
