#pragma once

#include <deque>
#include <functional>
#include <future>
#include <string>

#include "protocol/framing.h"
#include "resolver/support/descriptor.h"
#include "tests/support/json.h"

namespace heatline::test {

/// An editor's end of a server that runs on a thread of this process. Whatever waits throws after a minute.
class Client {
public:
  using Wanted = std::function<bool(Json&)>;

  Client();
  ~Client();

  /// What workspace/configuration is answered with.
  Json configuration;

  void write(std::string_view bytes);
  void notify(const std::string& method, const Json& params = {});
  /// Returns the request's id.
  int send(const std::string& method, const Json& params = {});
  Json replyTo(const Json& id);
  /// The result. Throws if there is an error.
  Json ask(const std::string& method, const Json& params = {});
  /// The error. Throws if there is a result.
  Json refusal(const std::string& method, const Json& params = {});

  /// Takes the parameters of the first such notification or request that has not been taken yet.
  Json heard(const std::string& method, const Wanted& wanted = {});
  /// The same for all that the server has to say about what it has been sent.
  Json allHeard(const std::string& method);
  /// Waits until the latest status is as wanted.
  Json status(const Wanted& wanted);
  Json status(const char* state);

  /// Closes the server's input.
  void hangUp();
  int exitStatus();

private:
  Json take(const Wanted& wanted);
  void receive();

  Descriptor ours_, theirs_;
  std::shared_future<int> server_;
  protocol::FrameDecoder decoder_;
  std::deque<Json> inbox_;
  Json status_;
  int lastId_ = 0;
};

}  // namespace heatline::test
