#include "tests/server/lsp/client.h"

#include <poll.h>
#include <sys/socket.h>

#include <array>

#include "server/lsp/server.h"

namespace heatline::test {

constexpr std::chrono::milliseconds patience = std::chrono::minutes(1);

Client::Client() {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    throw std::runtime_error("cannot make a socket pair");
  ours_ = Descriptor(ends[0]);
  theirs_ = Descriptor(ends[1]);
  server_ = std::async(std::launch::async, [socket = ends[1]] {
    const int status = lsp::serve(socket, socket);
    shutdown(socket, SHUT_WR);
    return status;
  });
}

Client::~Client() {
  hangUp();
  std::array<char, 4'096> unread{};
  while (read(ours_.get(), unread.data(), unread.size()) > 0) {
  }
  server_.wait();
}

void Client::write(std::string_view bytes) {
  if (::send(ours_.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL) != std::ssize(bytes))
    throw std::runtime_error("cannot write to the server");
}

void Client::notify(const std::string& method, const Json& params) {
  write(protocol::framed(Json{{"jsonrpc", "2.0"}, {"method", method}, {"params", params}}.dump()));
}

int Client::send(const std::string& method, const Json& params) {
  write(protocol::framed(
      Json{{"jsonrpc", "2.0"}, {"id", ++lastId_}, {"method", method}, {"params", params}}.dump()));
  return lastId_;
}

Json Client::replyTo(const Json& id) {
  return take([&](Json& message) { return !message.contains("method") && message["id"] == id; });
}

Json Client::ask(const std::string& method, const Json& params) {
  Json reply = replyTo(send(method, params));
  if (!reply.contains("result")) throw std::runtime_error(method + " failed: " + reply.dump());
  return reply["result"];
}

Json Client::refusal(const std::string& method, const Json& params) {
  Json reply = replyTo(send(method, params));
  if (reply.contains("result")) throw std::runtime_error(method + " was not refused: " + reply.dump());
  return reply["error"];
}

Json Client::heard(const std::string& method, const Wanted& wanted) {
  return take([&](Json& message) {
    return message.value("method", "") == method && (!wanted || wanted(message["params"]));
  })["params"];
}

Json Client::allHeard(const std::string& method) {
  // What the first round trip leaves queued in the server comes before the second.
  for (int round = 0; round < 2; ++round) refusal("$/nothing");
  Json all = Json::array();
  std::erase_if(inbox_, [&](const Json& message) {
    const bool isWanted = message.value("method", "") == method;
    if (isWanted) all.push_back(message.value("params", Json()));
    return isWanted;
  });
  return all;
}

Json Client::status(const Wanted& wanted) {
  allHeard("heatline/status");
  while (status_.is_null() || !wanted(status_)) receive();
  return status_;
}

Json Client::status(const char* state) {
  return status([&](Json& latest) { return latest["state"] == state; });
}

void Client::hangUp() { shutdown(ours_.get(), SHUT_WR); }

int Client::exitStatus() {
  if (server_.wait_for(patience) != std::future_status::ready)
    throw std::runtime_error("the server does not exit");
  return server_.get();
}

Json Client::take(const Wanted& wanted) {
  for (size_t next = 0;; ++next) {
    while (next == inbox_.size()) receive();
    if (!wanted(inbox_[next])) continue;
    Json message = std::move(inbox_[next]);
    inbox_.erase(inbox_.begin() + static_cast<ptrdiff_t>(next));
    return message;
  }
}

void Client::receive() {
  std::array<char, 65'536> bytes{};
  pollfd readable{ours_.get(), POLLIN, 0};
  const ssize_t got =
      poll(&readable, 1, patience.count()) == 1 ? read(ours_.get(), bytes.data(), bytes.size()) : 0;
  if (got <= 0) throw std::runtime_error("the server is silent; its last status: " + status_.dump());
  for (const protocol::Frame& frame : decoder_.feed({bytes.data(), static_cast<size_t>(got)})) {
    Json& message = inbox_.emplace_back(Json::parse(frame.text));
    const std::string method = message.value("method", "");
    if (method == "heatline/status") status_ = message["params"];
    if (method.empty() || !message.contains("id")) continue;
    const Json result = method == "workspace/configuration" ? Json::array({configuration}) : Json();
    write(protocol::framed(Json{{"jsonrpc", "2.0"}, {"id", message["id"]}, {"result", result}}.dump()));
  }
}

}  // namespace heatline::test
