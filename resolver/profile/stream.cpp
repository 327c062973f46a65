#include "resolver/profile/stream.h"

#include <iconv.h>

#include <algorithm>

#include "resolver/profile/limits.h"
#include "resolver/support/decompressor.h"
#include "resolver/support/error.h"

namespace heatline {

/// The buffered base class of the stages that read, decompress or decode bytes.
class Stream::Layer {
public:
  static constexpr size_t chunk = 64 << 10;

  explicit Layer(std::stop_token stop) : stop_(std::move(stop)) {}
  Layer(const Layer&) = delete;
  Layer& operator=(const Layer&) = delete;
  virtual ~Layer() = default;

  std::string_view peek(size_t count) {
    while (buffer_.size() - used_ < count && !ended_) {
      throwIfStopped(stop_);
      buffer_.erase(0, std::exchange(used_, 0));
      const size_t held = buffer_.size();
      buffer_.resize(held + chunk);
      buffer_.resize(held + produce(std::span(buffer_).subspan(held)));
    }
    return std::string_view(buffer_).substr(used_, count);
  }
  void skip(size_t count) { used_ += count; }

protected:
  /// Fills some of `into`, perhaps none, and returns how much. Calls end() when no more will come.
  virtual size_t produce(std::span<char> into) = 0;
  void end() { ended_ = true; }

private:
  std::stop_token stop_;
  std::string buffer_;
  size_t used_ = 0;
  bool ended_ = false;
};

namespace {

class InputLayer : public Stream::Layer {
public:
  InputLayer(Input& input, const ReadOptions& options)
      : Layer(options.stop), input_(input), options_(options) {}

private:
  size_t produce(std::span<char> into) override {
    const size_t got = input_.read(into);
    if (got < into.size()) end();
    if (const auto size = static_cast<double>(input_.size().value_or(0)); size > 0 && options_.onProgress)
      options_.onProgress(std::min(1.0, static_cast<double>(input_.position()) / size));
    return got;
  }

  Input& input_;
  const ReadOptions& options_;
};

class UnpackingLayer : public Stream::Layer {
public:
  UnpackingLayer(std::unique_ptr<Layer> below, Compression compression, const size_t& ratio,
                 const Input& input, std::stop_token stop, std::optional<Problem>& fault)
      : Layer(std::move(stop)),
        below_(std::move(below)),
        compression_(compression),
        ratio_(ratio),
        input_(input),
        fault_(fault) {}

private:
  size_t produce(std::span<char> into) override {
    const std::string_view packed = below_->peek(chunk);
    std::string_view unread = packed;
    const auto [got, status] = decompressor_.decompress(unread, into);
    below_->skip(packed.size() - unread.size());

    // `cat a.gz b.gz` is one stream. Like gzip, ignore any other bytes after a member as padding.
    if (status == Decompressor::Status::Ended && compressionOf(below_->peek(4)) == compression_)
      decompressor_ = Decompressor(compression_);
    else if (status == Decompressor::Status::Ended)
      end();
    else if (status == Decompressor::Status::Damaged)
      fail(Reason::Damaged, "The compressed data is damaged, so what was read from it may be wrong.");
    else if (packed.empty() && got == 0)
      fail(Reason::Truncated, "The compressed data is cut short.");

    produced_ += got;
    consumed_ += packed.size() - unread.size();
    // Also compare with the bytes read from the file, since the ratios of nested layers multiply.
    if (produced_ > limits::freeInflation + ratio_ * std::min(consumed_, input_.position()))
      throw Error("it inflates to more than {} times its size, which is the limit", ratio_)
          .withRemedy("unpack it with {}", compression_ == Compression::Gzip ? "gunzip" : "unzstd");
    return got;
  }

  void fail(Reason reason, const char* cause) {
    if (!fault_) fault_ = Problem{reason, cause, "Copy or compress the profile again."};
    end();
  }

  std::unique_ptr<Layer> below_;
  Compression compression_;
  const size_t& ratio_;
  const Input& input_;
  std::optional<Problem>& fault_;
  Decompressor decompressor_{compression_};
  uint64_t consumed_ = 0;
  uint64_t produced_ = 0;
};

class DecodingLayer : public Stream::Layer {
public:
  DecodingLayer(std::unique_ptr<Layer> below, const char* encoding, std::stop_token stop,
                std::optional<Problem>& fault)
      : Layer(std::move(stop)),
        below_(std::move(below)),
        encoding_(encoding),
        fault_(fault),
        converter_(iconv_open("UTF-8", encoding)) {
    if (reinterpret_cast<intptr_t>(converter_) == -1)
      throw Error("this system cannot convert {} text", encoding).withRemedy("save the profile as UTF-8");
  }
  ~DecodingLayer() override { iconv_close(converter_); }

private:
  size_t produce(std::span<char> into) override {
    const std::string_view encoded = below_->peek(chunk);
    char* from = const_cast<char*>(encoded.data());
    char* to = into.data();
    size_t left = encoded.size();
    size_t room = into.size();
    if (left > 0) iconv(converter_, &from, &left, &to, &room);
    below_->skip(encoded.size() - left);
    if (left == encoded.size()) {
      end();
      if (left > 0 && !fault_)
        fault_ = Problem{Reason::Damaged,
                         fmt::format("The text stops being valid {}; the rest was not read.", encoding_),
                         "Save the profile again as UTF-8."};
    }
    return into.size() - room;
  }

  std::unique_ptr<Layer> below_;
  std::string encoding_;
  std::optional<Problem>& fault_;
  iconv_t converter_;
};

}  // namespace

Stream::Stream(Input& input, const ReadOptions& options)
    : input_(input), options_(options), top_(std::make_unique<InputLayer>(input, options)) {}

Stream::~Stream() = default;

std::string_view Stream::peek(size_t count) { return top_->peek(count); }

void Stream::skip(size_t count) { top_->skip(count); }

std::string Stream::rest(size_t limit) {
  const auto check = [limit](uint64_t size) {
    if (size > limit)
      throw Error("it holds more than {} MiB, which is the limit for its format", limit >> 20);
  };
  check(input_.size().value_or(0));
  std::string bytes;
  for (std::string_view part; !(part = peek(Layer::chunk)).empty(); skip(part.size())) {
    check(bytes.size() + part.size());
    bytes += part;
  }
  return bytes;
}

void Stream::unpack(Compression compression) {
  top_ = std::make_unique<UnpackingLayer>(std::move(top_), compression, inflationRatio, input_, options_.stop,
                                          fault_);
}

void Stream::decode(const char* encoding) {
  top_ = std::make_unique<DecodingLayer>(std::move(top_), encoding, options_.stop, fault_);
}

}  // namespace heatline
