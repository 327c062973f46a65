#pragma once

#include <fmt/core.h>

#include <csignal>
#include <fstream>
#include <thread>

#include "tests/server/cli/checkout.h"

namespace heatline::test {

/// `heatline serve` as a process of its own, with a checkout's cache.
class RunningServer {
public:
  explicit RunningServer(const Checkout& checkout) : home_(checkout.home) {
    const char* const script = R"(mkfifo "$HOME/requests"; : >"$HOME/replies"
      "$0" serve --clientProcessId=$PPID <>"$HOME/requests" >>"$HOME/replies" 2>/dev/null & printf $!)";
    pid_ = outputOf({"sh", "-ec", script, HEATLINE_PROGRAM}, checkout.surroundings());
    ask("initialize", {{"rootUri", "file://" + checkout.root.string()}, {"capabilities", Json::object()}});
    send({{"method", "initialized"}});
  }
  RunningServer(const RunningServer&) = delete;
  RunningServer& operator=(const RunningServer&) = delete;
  ~RunningServer() { kill(std::atoi(pid_.c_str()), SIGKILL); }

  /// Throws if there is an error, or no reply within two minutes.
  Json ask(const std::string& method, const Json& params = Json::object()) {
    send({{"id", ++lastId_}, {"method", method}, {"params", params}});
    for (int tries = 0; tries < 12'000; ++tries) {
      const std::string replies = contentOf(home_ / "replies");
      for (size_t start = 0; (start = replies.find("\r\n\r\n", start)) != std::string::npos;) {
        start += 4;
        const Json reply =
            Json::parse(replies.substr(start, replies.find("Content-Length", start) - start), nullptr, false);
        if (reply.is_object() && !reply.contains("method") && reply.at("id") == lastId_)
          return reply.at("result");
      }
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
    throw std::runtime_error("no reply to " + method);
  }

  std::string mappings() const { return outputOf({"cat", "/proc/" + pid_ + "/maps"}); }

private:
  void send(Json message) const {
    message["jsonrpc"] = "2.0";
    const std::string body = message.dump();
    std::ofstream(home_ / "requests") << fmt::format("Content-Length: {}\r\n\r\n{}", body.size(), body);
  }

  const Scratch& home_;
  std::string pid_;
  int lastId_ = 0;
};

}  // namespace heatline::test
