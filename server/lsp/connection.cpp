#include "server/lsp/connection.h"

#include <poll.h>
#include <sys/eventfd.h>

#include <array>
#include <cerrno>

namespace heatline::lsp {

Connection::Connection(int input, int output, Loop& loop, std::function<void(const protocol::Frame&)> onFrame,
                       std::function<void()> onEnd)
    : input_(input),
      output_(output),
      loop_(loop),
      onFrame_(std::move(onFrame)),
      onEnd_(std::move(onEnd)),
      closing_(eventfd(0, EFD_CLOEXEC)),
      reader_([this] { read(); }) {}

Connection::~Connection() { eventfd_write(closing_.get(), 1); }

void Connection::read() {
  protocol::FrameDecoder decoder;
  std::array<char, 65'536> bytes{};
  while (true) {
    std::array<pollfd, 2> sources{{{input_, POLLIN, 0}, {closing_.get(), POLLIN, 0}}};
    if (poll(sources.data(), sources.size(), -1) < 0 && errno == EINTR) continue;
    if (sources[1].revents != 0) return;
    const ssize_t got = ::read(input_, bytes.data(), bytes.size());
    if (got < 0 && (errno == EINTR || errno == EAGAIN)) continue;
    if (got <= 0) return loop_.post(onEnd_);
    for (protocol::Frame& frame : decoder.feed({bytes.data(), static_cast<size_t>(got)}))
      loop_.post([this, frame = std::move(frame)] { onFrame_(frame); });
  }
}

void Connection::send(std::string_view body) const {
  // A long body is not copied only to put a header before it.
  constexpr size_t longBody = 1 << 16;
  if (body.size() < longBody) return writeAll(protocol::framed(body));
  writeAll(protocol::headerFor(body));
  writeAll(body);
}

void Connection::writeAll(std::string_view rest) const {
  while (!rest.empty()) {
    const ssize_t written = write(output_, rest.data(), rest.size());
    if (written >= 0) {
      rest.remove_prefix(written);
    } else if (errno == EAGAIN) {
      pollfd writable{output_, POLLOUT, 0};
      poll(&writable, 1, -1);
    } else if (errno != EINTR) {
      return;
    }
  }
}

}  // namespace heatline::lsp
