#pragma once

#include <functional>
#include <string_view>
#include <thread>

#include "protocol/framing.h"
#include "resolver/support/descriptor.h"
#include "server/lsp/loop.h"

namespace heatline::lsp {

/// Moves whole messages over two descriptors, which it does not own. A thread of its own reads, because asio
/// would make the descriptor non-blocking, and the parent's end of a terminal or pipe with it.
class Connection {
public:
  /// Both functions are called on the loop.
  Connection(int input, int output, Loop& loop, std::function<void(const protocol::Frame&)> onFrame,
             std::function<void()> onEnd);
  ~Connection();

  /// For the loop alone. Once the client is gone it does nothing.
  void send(std::string_view body) const;

private:
  void read();

  int input_, output_;
  Loop& loop_;
  std::function<void(const protocol::Frame&)> onFrame_;
  std::function<void()> onEnd_;
  Descriptor closing_;
  std::jthread reader_;
};

}  // namespace heatline::lsp
