#include "server/probes/probe_commands.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "server/text/plain_text.h"

namespace heatline {
namespace {

template <class Spell>
std::string forEachSite(const ProbeLine& line, std::string_view between, Spell spell) {
  std::vector<std::string> parts;
  parts.reserve(line.sites.size());
  for (const ProbeSite& site : line.sites) parts.push_back(spell(site));
  return fmt::to_string(fmt::join(parts, between));
}

/// perf refuses a second probe with the same name, so further sites get a number.
std::string perfEvent(const std::string& event, const ProbeLine& line, const ProbeSite& site) {
  const auto index = &site - line.sites.data();
  return index == 0 ? "heatline:" + event : fmt::format("heatline:{}_{}", event, index);
}

ProbeCommand perfCommand(const std::string& target, const ProbeLine& line, const std::string& event,
                         std::string (*place)(const ProbeSite&)) {
  constexpr size_t mostAtOnce = 127;
  std::string text;
  for (const ProbeSite& site : line.sites) {
    if ((&site - line.sites.data()) % mostAtOnce == 0)
      text += fmt::format("{}perf probe {}", text.empty() ? "" : "&& ", target);
    text += "-a " + shellQuoted(perfEvent(event, line, site) + "=" + place(site)) + " ";
  }
  text.pop_back();
  return {"perf", "perf probe command", text};
}

template <class Place>
ProbeCommand bpftraceCommand(const ProbeLine& line, const std::string& event, Place place) {
  // A bpftrace without a disassembler, like Debian's, needs --unsafe as it cannot find instruction starts.
  const bool isInside =
      std::ranges::any_of(line.sites, [](const ProbeSite& site) { return site.symbolOffset != 0; });
  constexpr size_t usualLimit = 512;
  const std::string limits =
      fmt::format("env BPFTRACE_MAX_PROBES={0} BPFTRACE_MAX_BPF_PROGS={0} ", line.sites.size());
  return {"bpftrace", "bpftrace one-liner",
          fmt::format(
              "{}bpftrace {}-e {}", line.sites.size() > usualLimit ? limits : "", isInside ? "--unsafe " : "",
              shellQuoted(fmt::format("{} {{ @{} = count(); }}", forEachSite(line, ", ", place), event)))};
}

template <class Place>
ProbeCommand tracefsCommand(const char* file, const ProbeLine& line, const std::string& event, Place place,
                            bool hasArguments = false) {
  const std::string definitions = forEachSite(line, " ", [&](const ProbeSite& site) {
    // Only sites with the same arguments can share an event.
    const auto index = hasArguments ? &site - line.sites.data() : 0;
    return shellQuoted(
        fmt::format("p:heatline/{}{} {}", event, index != 0 ? fmt::format("_{}", index) : "", place(site)));
  });
  // The kernel takes each write as whole lines, and a long output of one printf is cut anywhere.
  constexpr size_t longestWrite = 1000;
  const std::string writer =
      definitions.size() <= longestWrite
          ? "printf '%s\\n' " + definitions
          : fmt::format(R"(for probe in {}; do printf '%s\n' "$probe"; done)", definitions);
  return {"tracefs", fmt::format("{} line", file), fmt::format("{} >> /sys/kernel/tracing/{}", writer, file)};
}

std::string symbolAndOffset(const ProbeSite& site) {
  return fmt::format("{}+{}", site.symbol, site.symbolOffset);
}

std::string offsetInText(const ProbeSite& site) { return fmt::format("_text+{}", site.textOffset); }

ProbeCommand asPerfCommand(const ProbeCommand& tracefs) {
  return {"perf", "tracefs command for perf", tracefs.text};
}

std::string hexOffset(const ProbeSite& site) { return fmt::format("{:#x}", raw(site.offset)); }

std::vector<ProbeCommand> kernelCommands(const BinaryProbes& binary, const ProbeLine& line,
                                         const std::string& event) {
  const std::string module = binary.module.empty() ? "" : binary.module + ":";
  const ProbeCommand tracefs = tracefsCommand(
      "kprobe_events", line, event, [&](const ProbeSite& site) { return module + symbolAndOffset(site); });
  // perf also puts a probe at a function's name and offset into each inlined copy of that function.
  return {module.empty() ? perfCommand("", line, event, offsetInText) : asPerfCommand(tracefs),
          bpftraceCommand(line, event,
                          [&](const ProbeSite& site) { return "kprobe:" + module + symbolAndOffset(site); }),
          tracefs};
}

std::vector<ProbeCommand> programCommands(const BinaryProbes& binary, const ProbeLine& line,
                                          const std::string& event, bool withValues) {
  // The kernel splits a probe definition at blanks, cuts it at # and has no quoting, and bpftrace's parser
  // also rejects some paths. So the shell opens such a path, and the probe names it by its descriptor.
  const bool isPlain = std::ranges::all_of(binary.path, [](char letter) {
    return std::isalnum(static_cast<uint8_t>(letter)) != 0 ||
           std::string_view("/._-").find(letter) != std::string_view::npos;
  });
  const std::string path = isPlain ? binary.path : "/proc/self/fd/9";
  // Unlike perf and tracefs, bpftrace takes an ELF address and computes the file offset itself.
  ProbeCommand bpftrace = bpftraceCommand(line, event, [&](const ProbeSite& site) {
    return fmt::format("uprobe:{}:{:#x}", path, raw(site.address));
  });
  const auto place = [&](const ProbeSite& site) {
    return path + ":" + hexOffset(site) + (withValues ? argumentsOf(site.variables) : "");
  };
  ProbeCommand tracefs = tracefsCommand("uprobe_events", line, event, place, withValues);
  if (!isPlain)
    for (ProbeCommand* command : {&bpftrace, &tracefs}) command->text += " 9<" + shellQuoted(binary.path);

  // perf passes the real path to the kernel, so a descriptor cannot help. The kernel treats 0xa0 as a blank.
  // It also takes a fetch expression for a variable's name.
  if (withValues || binary.path.find_first_of(" \t\n\v\f\r#\xa0") != std::string::npos)
    return {asPerfCommand(tracefs), bpftrace, tracefs};
  return {perfCommand(fmt::format("-x {} ", shellQuoted(binary.path)), line, event, hexOffset), bpftrace,
          tracefs};
}

}  // namespace

std::vector<ProbeCommand> probeCommands(const BinaryProbes& binary, const ProbeLine& line, bool withValues) {
  const std::string event = ProbeName{ProbeName::stemOf(binary.files[line.file].path), line.line}.text();
  return binary.kind == BinaryProbes::Kind::Program ? programCommands(binary, line, event, withValues)
                                                    : kernelCommands(binary, line, event);
}

}  // namespace heatline
