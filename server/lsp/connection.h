#pragma once

#include <functional>
#include <string_view>
#include <thread>

#include "protocol/framing.h"
#include "resolver/support/descriptor.h"
#include "server/lsp/loop.h"

namespace heatline::lsp {

/// Sends and receives LSP messages over two descriptors, which it does not own. A dedicated thread reads,
/// because asio would make the descriptor non-blocking, also for a parent that shares the terminal or pipe.
class Connection {
public:
  /// `onFrame` and `onEnd` are called on the loop's thread.
  Connection(int input, int output, Loop& loop, std::function<void(const protocol::Frame&)> onFrame,
             std::function<void()> onEnd);
  ~Connection();

  /// Only the loop's thread may call this. It does nothing once the client is gone.
  void send(std::string_view body) const;

private:
  void writeAll(std::string_view rest) const;

  void read();

  int input_, output_;
  Loop& loop_;
  std::function<void(const protocol::Frame&)> onFrame_;
  std::function<void()> onEnd_;
  Descriptor closing_;
  std::jthread reader_;
};

}  // namespace heatline::lsp
