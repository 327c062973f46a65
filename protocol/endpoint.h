#pragma once

#include <functional>
#include <map>
#include <memory>
#include <stop_token>
#include <string>

#include "protocol/framing.h"
#include "protocol/json_text.h"
#include "protocol/params.h"

namespace heatline::protocol {

/// Sends the response to one request. Copies share their state, and only the first response is sent. If all
/// copies are destroyed without responding, the client gets an error instead of waiting forever.
class Reply {
public:
  void operator()(const Json& result) const;
  void operator()(const JsonText& result) const;
  void fail(ErrorCode code, const std::string& message) const;
  /// Is signalled when the client cancels the request, which has then been answered with RequestCancelled.
  std::stop_token stop() const;

private:
  friend class Endpoint;
  struct State;
  explicit Reply(std::shared_ptr<State> state) : state_(std::move(state)) {}
  std::shared_ptr<State> state_;
};

/// The server's end of JSON-RPC, with LSP's lifecycle and cancellation. It does no I/O, and belongs to one
/// thread. It must outlive its replies.
class Endpoint {
public:
  /// `send` receives each outgoing body. `exit` receives the exit status: 0 if `shutdown` came first, else 1.
  /// `clean` sanitizes each error message, since messages quote names and paths.
  Endpoint(std::function<void(std::string_view)> send, std::function<void(int)> exit,
           std::function<std::string(std::string_view)> clean);

  void receive(const Frame& frame);

  /// Registers a handler that returns its result. It is not called if parsing `Params` fails.
  template <class Params, class Handler>
  void onRequest(const std::string& method, const Handler& handler) {
    requests_[method] = [handler](const Fields& fields, const Reply& reply) {
      reply(handler(Params(fields)));
    };
  }
  /// Registers a handler that receives the Reply and can respond later.
  template <class Params, class Handler>
  void onSlowRequest(const std::string& method, const Handler& handler) {
    requests_[method] = [handler](const Fields& fields, const Reply& reply) {
      handler(Params(fields), reply);
    };
  }
  template <class Params, class Handler>
  void onNotification(const std::string& method, const Handler& handler) {
    notifications_[method] = [handler](const Fields& fields) { handler(Params(fields)); };
  }

  void notify(const std::string& method, const Json& params);
  void notify(const std::string& method, const JsonText& params);
  /// Sends a request to the client. `then` receives the result, and is not called after an error.
  void request(const std::string& method, const Json& params, std::function<void(const Json&)> then = {});

  /// Sends window/logMessage for an error that belongs to no request.
  void logError(const std::string& message);

  /// Whether the session is between `initialize` and `shutdown`.
  bool isRunning() const { return phase_ == Phase::Running; }

private:
  friend class Reply;
  void dispatch(const Json& message);
  void call(const std::string& method, const Json& params, const Json& id);
  void tell(const std::string& method, const Json& params);
  void sendError(const Json& id, ErrorCode code, const std::string& message);

  std::function<void(std::string_view)> send_;
  std::function<void(int)> exit_;
  std::function<std::string(std::string_view)> clean_;
  enum class Phase { New, Running, ShutDown } phase_ = Phase::New;
  std::map<std::string, std::function<void(const Fields&, const Reply&)>> requests_;
  std::map<std::string, std::function<void(const Fields&)>> notifications_;
  /// The pending requests, keyed by the JSON text of their ids.
  std::map<std::string, std::weak_ptr<Reply::State>> unanswered_;
  std::map<int64_t, std::function<void(const Json&)>> asked_;
  int64_t lastId_ = 0;
};

}  // namespace heatline::protocol
