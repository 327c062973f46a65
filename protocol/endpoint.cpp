#include "protocol/endpoint.h"

#include <nlohmann/json.hpp>

namespace heatline::protocol {
namespace {

constexpr int jsonDepthLimit = 100;

/// The JSON parser's callback could check the depth, but it takes quadratic time on an array of objects.
bool isNestedTooDeeply(std::string_view body) {
  int depth = 0;
  bool inString = false;
  for (size_t at = 0; at < body.size() && depth <= jsonDepthLimit; ++at) {
    const char letter = body[at];
    if (letter == '\\') ++at;
    if (letter == '"') inString = !inString;
    if (!inString && (letter == '[' || letter == '{')) ++depth;
    if (!inString && (letter == ']' || letter == '}')) --depth;
  }
  return depth > jsonDepthLimit;
}

JsonText asText(const Json& value) {
  JsonText text;
  text.json(value);
  return text;
}

/// Turns each escaped surrogate without a partner into U+FFFD, which takes as many UTF-16 units. JSON allows
/// them and an editor's text can hold them, but the parser refuses them, and one lost edit would misplace all
/// later ones.
std::string withoutLoneSurrogates(std::string body) {
  constexpr size_t escapeLength = 6;
  const auto isSurrogate = [&](size_t at, std::string_view secondDigits) {
    return at + escapeLength <= body.size() && body[at] == '\\' && body[at + 1] == 'u' &&
           (body[at + 2] == 'd' || body[at + 2] == 'D') && secondDigits.find(body[at + 3]) != body.npos;
  };
  for (size_t at = 0; (at = body.find('\\', at)) != body.npos; at += 2) {
    if (isSurrogate(at, "89abAB") && isSurrogate(at + escapeLength, "cdefCDEF"))
      at += escapeLength;
    else if (isSurrogate(at, "89abcdefABCDEF"))
      body.replace(at, escapeLength, "\\ufffd");
  }
  return body;
}

Json parseMessage(const std::string& body) {
  if (isNestedTooDeeply(body)) throw RpcError(ErrorCode::InvalidRequest, "a message is nested too deeply");
  try {
    Json message = Json::parse(body, nullptr, false);
    return message.is_discarded() ? Json::parse(withoutLoneSurrogates(body)) : std::move(message);
  } catch (const Json::exception& error) {
    throw RpcError(ErrorCode::ParseError, std::string(error.what()).substr(0, 240));
  }
}

}  // namespace

std::string serialised(const Json& value) {
  // Escaping all but ASCII keeps C1 controls from acting on a terminal.
  return value.dump(-1, ' ', true, Json::error_handler_t::replace);
}

struct Reply::State {
  State(Endpoint& endpoint, Json id) : endpoint(endpoint), id(std::move(id)) {}
  State(const State&) = delete;
  // NOLINTNEXTLINE(bugprone-exception-escape): only memory can fail
  ~State() {
    if (take()) endpoint.sendError(id, ErrorCode::InternalError, "the server dropped the request");
  }

  bool take() {
    if (!spent) endpoint.unanswered_.erase(serialised(id));
    return !std::exchange(spent, true);
  }

  Endpoint& endpoint;
  Json id;
  std::stop_source stop;
  bool spent = false;
};

void Reply::operator()(const Json& result) const { (*this)(asText(result)); }

void Reply::operator()(const JsonText& result) const {
  if (state_->take())
    state_->endpoint.send_(R"({"jsonrpc":"2.0","id":)" + serialised(state_->id) + R"(,"result":)" +
                           result.text() + "}");
}

void Reply::fail(ErrorCode code, const std::string& message) const {
  if (state_->take()) state_->endpoint.sendError(state_->id, code, message);
}

std::stop_token Reply::stop() const { return state_->stop.get_token(); }

Endpoint::Endpoint(std::function<void(std::string_view)> send, std::function<void(int)> exit,
                   std::function<std::string(std::string_view)> clean)
    : send_(std::move(send)), exit_(std::move(exit)), clean_(std::move(clean)) {}

void Endpoint::receive(const Frame& frame) {
  try {
    if (frame.kind != Frame::Kind::Body)
      throw RpcError(frame.kind == Frame::Kind::TooLong ? ErrorCode::InvalidRequest : ErrorCode::ParseError,
                     frame.text);
    dispatch(parseMessage(frame.text));
  } catch (const RpcError& error) {
    sendError(nullptr, error.code, error.what());
  }
}

void Endpoint::dispatch(const Json& message) {
  static const Json none;
  const auto member = [&](const char* name) -> const Json& {
    return message.contains(name) ? message[name] : none;
  };
  const Json &id = member("id"), &method = member("method");
  const bool hasId = id.is_number_integer() || id.is_string();
  try {
    if (method.is_string() && hasId) return call(method, member("params"), id);
    if (method.is_string() && !message.contains("id")) return tell(method, member("params"));
    if (!method.is_null() || (!message.contains("result") && !message.contains("error")))
      return sendError(hasId ? id : none, ErrorCode::InvalidRequest,
                       "a request needs a method, and an id that is an integer or a string");
    const auto asked = asked_.extract(id.is_number_integer() ? id.get<int64_t>() : 0);
    if (asked && asked.mapped() && message.contains("result")) asked.mapped()(message["result"]);
  } catch (const std::exception& error) {
    // Notifications and responses cannot be answered with an error, so log it.
    logError(serialised(method) + ": " + error.what());
  }
}

void Endpoint::call(const std::string& method, const Json& params, const Json& id) {
  const Reply reply(std::make_shared<Reply::State>(*this, id));
  unanswered_[serialised(id)] = reply.state_;
  const bool initializes = method == "initialize";
  if (phase_ == Phase::New && !initializes)
    return reply.fail(ErrorCode::ServerNotInitialized, "the first request must be initialize");
  if (phase_ == Phase::ShutDown)
    return reply.fail(ErrorCode::InvalidRequest, "the server has been shut down");
  if (phase_ == Phase::Running && initializes)
    return reply.fail(ErrorCode::InvalidRequest, "the server is initialized already");
  const auto handler = requests_.find(method);
  if (handler == requests_.end())
    return reply.fail(ErrorCode::MethodNotFound, "there is no method " + method.substr(0, 200));
  try {
    handler->second(Fields(params, "params"), reply);
    if (initializes) phase_ = Phase::Running;
    if (method == "shutdown") phase_ = Phase::ShutDown;
  } catch (const RpcError& error) {
    reply.fail(error.code, error.what());
  } catch (const std::exception& error) {
    reply.fail(ErrorCode::RequestFailed, error.what());
  }
}

void Endpoint::tell(const std::string& method, const Json& params) {
  if (method == "exit") return exit_(phase_ == Phase::ShutDown ? 0 : 1);
  if (phase_ != Phase::Running) return;
  if (const auto handler = notifications_.find(method); handler != notifications_.end())
    handler->second(Fields(params, "params"));
  if (method != "$/cancelRequest" || !params.contains("id")) return;
  if (const auto waiting = unanswered_.find(serialised(params["id"])); waiting != unanswered_.end()) {
    const Reply reply(waiting->second.lock());
    reply.fail(ErrorCode::RequestCancelled, "cancelled");
    reply.state_->stop.request_stop();
  }
}

void Endpoint::sendError(const Json& id, ErrorCode code, const std::string& message) {
  send_(serialised({{"jsonrpc", "2.0"},
                    {"id", id},
                    {"error", {{"code", static_cast<int>(code)}, {"message", clean_(message)}}}}));
}

void Endpoint::logError(const std::string& message) {
  constexpr int errorType = 1;
  if (phase_ != Phase::New) notify("window/logMessage", {{"type", errorType}, {"message", clean_(message)}});
}

void Endpoint::notify(const std::string& method, const Json& params) { notify(method, asText(params)); }

void Endpoint::notify(const std::string& method, const JsonText& params) {
  std::string message = R"({"jsonrpc":"2.0","method":)" + serialised(method) + R"(,"params":)";
  message.reserve(message.size() + params.text().size() + 1);
  send_(message.append(params.text()).append("}"));
}

void Endpoint::request(const std::string& method, const Json& params, std::function<void(const Json&)> then) {
  Json message{{"jsonrpc", "2.0"}, {"id", ++lastId_}, {"method", method}};
  if (!params.is_null()) message["params"] = params;
  if (then) asked_[lastId_] = std::move(then);
  send_(serialised(message));
}

}  // namespace heatline::protocol
