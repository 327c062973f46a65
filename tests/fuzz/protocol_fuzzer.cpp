#include <algorithm>
#include <nlohmann/json.hpp>

#include "protocol/endpoint.h"
#include "protocol/uri.h"
#include "tests/fuzz/require.h"

namespace heatline::fuzz {
namespace {

using protocol::Frame;
using protocol::Json;

/// An endpoint with a handler for every type of parameters, and for every way to treat a reply.
class Server {
public:
  Server() {
    endpoint_.onRequest<protocol::InitializeParams>("initialize", [this](const auto& params) {
      encoding_ = params.capabilities.encoding;
      for (const std::string& folder : params.folders)
        if (const auto path = protocol::pathOfUri(protocol::uriOfPath(folder)); path && folder[0] == '/')
          require(*path == folder, "a path comes back from its URI");
      return Json(params.folders);
    });
    endpoint_.onNotification<protocol::NoParams>("initialized", [this](const auto&) {
      endpoint_.request("ask", {}, [](const Json& result) { protocol::Fields(result, "result").members(); });
    });
    endpoint_.onNotification<protocol::EditParams>("edit", [this](const auto& params) {
      for (const auto& change : params.changes) protocol::applyChange(text_, change, encoding_);
      require(protocol::lengthOf(text_, encoding_) <= 2 * text_.size(), "a byte is at most two units");
    });
    endpoint_.onRequest<protocol::NoParams>("shutdown", [](const auto&) { return Json(); });
    endpoint_.onSlowRequest<protocol::NoParams>(
        "hold", [this](const auto&, const protocol::Reply& reply) { held_.push_back(reply); });
    endpoint_.onNotification<protocol::NoParams>("answer", [this](const auto&) {
      for (const protocol::Reply& reply : held_) reply(text_);
    });
    endpoint_.onNotification<protocol::NoParams>("drop", [this](const auto&) { held_.clear(); });
    endpoint_.onRequest<EveryParams>("decode", [](const auto& params) { return Json(params.accepted); });
  }

  /// Checks that each request, and each message that is none of JSON-RPC's, is answered once.
  void serve(const std::vector<Frame>& frames) {
    size_t owed = 0;
    for (const Frame& frame : frames) {
      owed += needsAnswer(frame);
      endpoint_.receive(frame);
    }
    held_.clear();
    require(answers_ == owed, "each request is answered once");
  }

private:
  struct EveryParams {
    explicit EveryParams(const protocol::Fields& fields)
        : accepted(
              countAccepting<protocol::FoldersParams, protocol::CodeActionParams, protocol::CommandParams,
                             protocol::LoadParams, protocol::CompareParams, protocol::ListParams,
                             protocol::ProbesParams, protocol::CallsParams, protocol::NextHotLineParams,
                             protocol::FlameParams, protocol::ResolveParams, protocol::RecordParams>(
                  fields)) {}
    int accepted;
  };

  template <class... Params>
  static int countAccepting(const protocol::Fields& fields) {
    return (accepts<Params>(fields) + ...);
  }

  template <class Params>
  static int accepts(const protocol::Fields& fields) try {
    const Params params(fields);
    return 1;
  } catch (const protocol::RpcError& error) {
    require(error.code == protocol::ErrorCode::InvalidParams, "wrong parameters are InvalidParams");
    return 0;
  }

  static bool needsAnswer(const Frame& frame) {
    if (frame.kind != Frame::Kind::Body) return true;
    constexpr int depthLimit = 100;
    int deepest = 0;
    const auto noteDepth = [&](int depth, Json::parse_event_t event, const Json&) {
      if (event == Json::parse_event_t::object_start || event == Json::parse_event_t::array_start)
        deepest = std::max(deepest, depth + 1);
      return true;
    };
    const Json message = Json::parse(frame.text, noteDepth, false);
    if (!message.is_object() || deepest > depthLimit) return true;
    const Json method = message.value("method", Json());
    const bool isNotification = method.is_string() && !message.contains("id");
    const bool isResponse = method.is_null() && (message.contains("result") || message.contains("error"));
    return !isNotification && !isResponse;
  }

  void checkSent(std::string_view body) {
    const Json message = Json::parse(body, nullptr, false);
    require(message.is_object() && message.value("jsonrpc", "") == "2.0", "all that is sent is JSON-RPC");
    if (message.contains("method")) return;
    require(message.contains("id") && message.contains("result") != message.contains("error"),
            "an answer has an id, and a result or an error");
    ++answers_;
  }

  size_t answers_ = 0;
  std::string text_;
  protocol::Encoding encoding_ = protocol::Encoding::Utf16;
  protocol::Endpoint endpoint_{[this](std::string_view body) { checkSent(body); }, [](int) {},
                               [](std::string_view message) { return std::string(message); }};
  std::vector<protocol::Reply> held_;
};

std::vector<Frame> framesIn(std::string_view bytes, size_t piece) {
  protocol::FrameDecoder decoder;
  std::vector<Frame> frames;
  for (size_t at = 0; at < bytes.size(); at += piece)
    for (Frame& frame : decoder.feed(bytes.substr(at, piece))) frames.push_back(std::move(frame));
  return frames;
}

void serveStream(std::string_view bytes) {
  const std::vector<Frame> frames = framesIn(bytes, bytes.size());
  const auto isSame = [](const Frame& a, const Frame& b) { return a.kind == b.kind && a.text == b.text; };
  require(std::ranges::equal(frames, framesIn(bytes, bytes.size() % 61 + 1), isSame),
          "it does not matter where a stream is cut");
  Server().serve(frames);
}

std::string framedLines(std::string_view lines) {
  std::string stream;
  for (size_t at = 0, end = 0; at < lines.size(); at = end + 1) {
    end = std::min(lines.find('\n', at), lines.size());
    stream += protocol::framed(lines.substr(at, end - at));
  }
  return stream;
}

}  // namespace
}  // namespace heatline::fuzz

/// Few changes to a body leave its Content-Length right, so an input that starts with a brace is taken as one
/// body on each line.
extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  const std::string_view bytes(data, size);
  heatline::fuzz::serveStream(bytes.starts_with('{') ? heatline::fuzz::framedLines(bytes) : bytes);
  return 0;
}
