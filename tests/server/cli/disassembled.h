#pragma once

#include <regex>

#include "tests/server/cli/checkout.h"

namespace heatline::test {

using Strings = std::vector<std::string>;

/// A program that is built and disassembled.
struct Disassembled : Checkout {
  Disassembled(const Scratch& home, const std::string& text, const std::string& compiler) : Checkout(home) {
    write("app.c", text);
    shell(compiler + " -O2 -gdwarf-4 -no-pie -Wl,--build-id app.c -o app");
  }

  /// The return address of the first call in `caller` whose text matches `callee`.
  uint64_t after(const std::string& caller, const std::string& callee, int skipped = 0) const {
    const Strings lines =
        linesIn(outputOf({"objdump", "--disassemble=" + caller, "--no-show-raw-insn", root / "app"}));
    const std::regex call("call.*" + callee);
    for (size_t index = 0; index + 1 < lines.size(); ++index)
      if (std::regex_search(lines[index], call) && skipped-- == 0)
        return std::stoull(lines[index + 1], nullptr, 16);
    throw std::runtime_error(caller + " does not call " + callee);
  }

  uint64_t entryOf(const std::string& function) const {
    return Binutils(root / "app").symbols().at(function);
  }

  PerfWriter process(PerfEvent event = {}) const {
    const Binutils binary(root / "app");
    return PerfWriter()
        .event(std::move(event))
        .map(binary.mapping(0))
        .buildId(binary.path(), binary.buildId());
  }

  /// "function @marker" for each frame of the recording's one stack, innermost first.
  Strings stackOf(const PerfWriter& recording, const Strings& options = {}) const {
    write("perf.data", recording.bytes());
    Strings arguments{"export", "--format", "folded", "-o", "-"};
    arguments.insert(arguments.end(), options.begin(), options.end());
    const std::string stack = linesIn(heatline(arguments).out).back();
    const Strings source = linesIn(contentOf(root / "app.c"));
    const std::regex frame(R"(([^; ]+)(?: \([^;]*:(\d+)\))?(?:;| \d+$))");
    Strings frames;
    for (std::sregex_iterator match(stack.begin(), stack.end(), frame), end; match != end; ++match) {
      const std::string marker = (*match)[2].matched ? markerOf(source.at(std::stoul((*match)[2]) - 1)) : "";
      frames.insert(frames.begin(), (*match)[1].str() + (marker.empty() ? "" : " @" + marker));
    }
    return frames;
  }
};

}  // namespace heatline::test
