#pragma once

#include <nlohmann/json_fwd.hpp>

#include <stdexcept>
#include <string>

namespace heatline::protocol {

using Json = nlohmann::json;

enum class ErrorCode {
  ParseError = -32700,
  InvalidRequest = -32600,
  MethodNotFound = -32601,
  InvalidParams = -32602,
  InternalError = -32603,
  ServerNotInitialized = -32002,
  RequestCancelled = -32800,
  RequestFailed = -32803,
};

/// An error with a JSON-RPC code. Any other exception from a handler is reported as RequestFailed.
class RpcError : public std::runtime_error {
public:
  RpcError(ErrorCode code, const std::string& message) : std::runtime_error(message), code(code) {}
  ErrorCode code;
};

/// Serializes to one line. Names from binaries can hold any bytes, so invalid UTF-8 becomes U+FFFD.
std::string serialised(const Json& value);

}  // namespace heatline::protocol
