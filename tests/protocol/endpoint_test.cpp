#include "protocol/endpoint.h"

#include <doctest/doctest.h>

#include <nlohmann/json.hpp>

namespace heatline::protocol {
namespace {

struct EndpointRig {
  EndpointRig() {
    for (const char* method : {"initialize", "shutdown"})
      endpoint.onRequest<NoParams>(method, [](NoParams) { return Json(); });
    endpoint.onRequest<RecordParams>("echo", [](const RecordParams& params) { return Json(params.command); });
    endpoint.onRequest<NoParams>("fail", [](NoParams) -> Json { throw std::runtime_error("why"); });
    endpoint.onSlowRequest<NoParams>("hold", [this](NoParams, const Reply& reply) { held = reply; });
    endpoint.onNotification<NoParams>("count", [this](NoParams) { ++counted; });
  }

  /// What has been sent since the last call, as "id:result" or "id:error code".
  std::string answers() { return std::exchange(sent, ""); }
  std::string receive(const std::string& body) {
    endpoint.receive({Frame::Kind::Body, body});
    return answers();
  }
  std::string call(const std::string& method) { return receive(R"({"id": 1, "method": ")" + method + "\"}"); }

  std::string sent;
  int counted = 0, status = -1;
  Endpoint endpoint{
      [this](std::string_view body) {
        Json message = Json::parse(body);
        const Json outcome = message.contains("error") ? message["error"]["code"] : message["result"];
        sent += message["id"].dump() + ":" + outcome.dump();
      },
      [this](int code) { status = code; }, [](std::string_view text) { return std::string(text); }};
  std::optional<Reply> held;
};

}  // namespace

TEST_CASE_FIXTURE(EndpointRig, "only what comes between initialize and shutdown is handled") {
  const std::string notification = R"({"method": "count"})";
  CHECK(call("fail") == "1:-32002");
  CHECK(receive(notification).empty());
  CHECK(call("initialize") == "1:null");
  CHECK(call("initialize") == "1:-32600");
  CHECK(receive(notification).empty());
  CHECK(call("shutdown") == "1:null");
  CHECK(call("fail") == "1:-32600");
  CHECK(receive(notification).empty());
  CHECK(counted == 1);
  CHECK(status == -1);
  receive(R"({"method": "exit"})");
  CHECK(status == 0);
}

TEST_CASE_FIXTURE(EndpointRig, "each kind of wrong message has its code") {
  call("initialize");
  const std::string brackets(200, '[');
  CHECK(receive(R"({"id": "a", "method": "echo", "params": {"command": "\")" + brackets + "\"}}") ==
        R"("a":"\")" + brackets + "\"");
  CHECK(receive(brackets + std::string(200, ']')) == "null:-32600");
  for (const char* body : {"", "{", "\"\xff\""}) CHECK(receive(body) == "null:-32700");
  for (const char* body : {"[]", "7", "{}", R"({"id": 1.5, "method": "echo"})"})
    CHECK(receive(body) == "null:-32600");
  CHECK(receive(R"({"id": 2, "method": 3})") == "2:-32600");
  CHECK(call("$/unknown") == "1:-32601");
  CHECK(call("echo") == "1:-32602");
  CHECK(call("fail") == "1:-32803");
  for (const char* body : {R"({"method": "$/unknown"})", R"({"id": 9, "result": 1})",
                           R"({"method": "$/cancelRequest", "params": 1})"})
    CHECK(receive(body).empty());
}

TEST_CASE_FIXTURE(EndpointRig, "a request gets exactly one reply") {
  call("initialize");
  CHECK(call("hold").empty());
  SUBCASE("when it is cancelled") {
    CHECK(receive(R"({"method": "$/cancelRequest", "params": {"id": "1"}})").empty());
    CHECK(receive(R"({"method": "$/cancelRequest", "params": {"id": 1}})") == "1:-32800");
    CHECK(held->stop().stop_requested());
    (*held)(true);
    held.reset();
    CHECK(answers().empty());
  }
  SUBCASE("when it is answered twice") {
    (*held)(true);
    held->fail(ErrorCode::RequestFailed, "late");
    CHECK(receive(R"({"method": "$/cancelRequest", "params": {"id": 1}})") == "1:true");
  }
  SUBCASE("when it is dropped") {
    held.reset();
    CHECK(answers() == "1:-32603");
  }
}

}  // namespace heatline::protocol
