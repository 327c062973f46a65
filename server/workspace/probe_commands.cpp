#include "server/workspace/probe_commands.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "server/workspace/plain_text.h"

namespace heatline {
namespace {

/// A name that the kernel takes for an event, such as "app_cpp_L12".
std::string eventNameFor(const std::string& path, uint32_t line) {
  std::string name = std::filesystem::path(path).filename().native().substr(0, 32);
  std::ranges::replace_if(
      name, [](uint8_t letter) { return letter >= 0x80 || std::isalnum(letter) == 0; }, '_');
  return fmt::format("{}{}_L{}", std::isdigit(static_cast<uint8_t>(name[0])) != 0 ? "_" : "", name, line);
}

template <class Spell>
std::string forEachSite(const ProbeLine& line, std::string_view between, Spell spell) {
  std::vector<std::string> parts;
  parts.reserve(line.sites.size());
  for (const ProbeSite& site : line.sites) parts.push_back(spell(site));
  return fmt::to_string(fmt::join(parts, between));
}

/// perf refuses a second probe of one name, so further sites get a number.
std::string perfEvent(const std::string& event, const ProbeLine& line, const ProbeSite& site) {
  const auto index = &site - line.sites.data();
  return index == 0 ? "heatline:" + event : fmt::format("heatline:{}_{}", event, index);
}

std::vector<ProbeCommand> labelled(std::string perf, const std::string& bpftrace, std::string tracefs) {
  return {{"perf", "perf probe command", std::move(perf)},
          {"bpftrace", "bpftrace one-liner", bpftrace},
          {"tracefs", "tracefs line", std::move(tracefs)}};
}

std::vector<ProbeCommand> kernelCommands(const BinaryProbes& binary, const ProbeLine& line,
                                         const std::string& event) {
  const std::string module = binary.module.empty() ? "" : binary.module + ":";
  const auto place = [](const ProbeSite& site) {
    return fmt::format("{}+{}", site.symbol, site.symbolOffset);
  };
  return labelled(
      fmt::format("perf probe {}{}", binary.module.empty() ? "" : "-m " + shellQuoted(binary.module) + " ",
                  forEachSite(line, " ",
                              [&](const ProbeSite& site) {
                                return "-a " + shellQuoted(perfEvent(event, line, site) + "=" + place(site));
                              })),
      "bpftrace -e " +
          shellQuoted(forEachSite(line, ", ",
                                  [&](const ProbeSite& site) { return "kprobe:" + module + place(site); }) +
                      " { @" + event + " = count(); }"),
      fmt::format("printf '%s\\n' {} >> /sys/kernel/tracing/kprobe_events",
                  forEachSite(line, " ", [&](const ProbeSite& site) {
                    return shellQuoted(fmt::format("p:heatline/{} {}{}", event, module, place(site)));
                  })));
}

std::vector<ProbeCommand> programCommands(const BinaryProbes& binary, const ProbeLine& line,
                                          const std::string& event) {
  // The kernel splits a probe's definition at blanks and cuts it at #, and has no quotes; bpftrace's parser
  // has troubles of its own. So an awkward path is opened by the shell, and named by its descriptor.
  const bool isPlain = std::ranges::all_of(binary.path, [](char letter) {
    return std::isalnum(static_cast<uint8_t>(letter)) != 0 ||
           std::string_view("/._-").find(letter) != std::string_view::npos;
  });
  const std::string path = isPlain ? binary.path : "/proc/self/fd/9";
  const std::string opening = isPlain ? "" : " 9<" + shellQuoted(binary.path);
  return labelled(fmt::format("perf probe -x {} {}{}", path,
                              forEachSite(line, " ",
                                          [&](const ProbeSite& site) {
                                            return fmt::format("-a {}={:#x}", perfEvent(event, line, site),
                                                               raw(site.offset));
                                          }),
                              opening),
                  // Alone of the three, bpftrace takes an address and finds the offset itself.
                  fmt::format("bpftrace -e '{} {{ @{} = count(); }}'{}",
                              forEachSite(line, ", ",
                                          [&](const ProbeSite& site) {
                                            return fmt::format("uprobe:{}:{:#x}", path, raw(site.address));
                                          }),
                              event, opening),
                  fmt::format("printf '%s\\n' {} >> /sys/kernel/tracing/uprobe_events{}",
                              forEachSite(line, " ",
                                          [&](const ProbeSite& site) {
                                            return fmt::format("'p:heatline/{} {}:{:#x}'", event, path,
                                                               raw(site.offset));
                                          }),
                              opening));
}

}  // namespace

std::vector<ProbeCommand> probeCommands(const BinaryProbes& binary, const ProbeLine& line) {
  const std::string event = eventNameFor(binary.files[line.file].path, line.line);
  return (binary.kind == BinaryProbes::Kind::Program ? programCommands : kernelCommands)(binary, line, event);
}

}  // namespace heatline
