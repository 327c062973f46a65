#include "server/record/arguments.h"

#include "resolver/support/words.h"

namespace heatline::recording {
namespace {

/// Whether perf takes the next word as the option's value, unless the value is attached.
bool perfNeedsValue(std::string_view name) {
  if (name.size() == 2) return text::contains("cCDeFGjkmoprtu", name.substr(1));
  return text::isOneOf(name.substr(2), {"affinity",
                                        "branch-filter",
                                        "call-graph",
                                        "cgroup",
                                        "clang-opt",
                                        "clang-path",
                                        "clockid",
                                        "control",
                                        "count",
                                        "cpu",
                                        "delay",
                                        "event",
                                        "filter",
                                        "freq",
                                        "max-size",
                                        "mmap-flush",
                                        "mmap-pages",
                                        "num-thread-synthesize",
                                        "off-cpu-thresh",
                                        "output",
                                        "pfm-events",
                                        "pid",
                                        "proc-map-timeout",
                                        "realtime",
                                        "setup-filter",
                                        "switch-max-files",
                                        "switch-output-event",
                                        "synth",
                                        "tid",
                                        "uid",
                                        "vmlinux"});
}

/// These take the rest of their word as a value, but never the next word.
bool perfAllowsValue(std::string_view name) { return text::isOneOf(name, {"-I", "-S", "-z"}); }

bool isOption(const std::string& word) { return word.size() > 1 && word[0] == '-' && word != "--"; }

/// Removes the first word and perhaps its value from `words`, and returns its options: "-agF99" has three.
std::vector<PerfOption> takeOptions(std::span<const std::string>& words,
                                    const std::function<bool(const std::string&)>& needsValue) {
  const std::string& word = words.front();
  words = words.subspan(1);
  std::vector<PerfOption> options;
  if (word.starts_with("--")) {
    const size_t sign = word.find('=');
    options.push_back({word.substr(0, sign)});
    if (sign != word.npos) options.back().value = word.substr(sign + 1);
  } else {
    for (size_t at = 1; at < word.size(); ++at) {
      PerfOption& option = options.emplace_back(PerfOption{{'-', word[at]}});
      if (!needsValue(option.name) && !perfAllowsValue(option.name)) continue;
      if (at + 1 < word.size()) option.value = word.substr(at + 1);
      break;
    }
  }
  if (!options.empty() && !options.back().value && needsValue(options.back().name) && !words.empty()) {
    options.back().value = words.front();
    words = words.subspan(1);
  }
  return options;
}

}  // namespace

Arguments splitArguments(std::span<const std::string> words,
                         const std::function<OptionKind(const std::string&)>& kindOf) {
  const auto needsValue = [&](const std::string& name) {
    return kindOf(name) == OptionKind::Unknown ? perfNeedsValue(name) : kindOf(name) == OptionKind::WithValue;
  };
  Arguments arguments;
  while (!words.empty() && isOption(words.front()))
    for (const auto& [name, value] : takeOptions(words, needsValue)) {
      Words& reader = kindOf(name) == OptionKind::Unknown ? arguments.perfOptions : arguments.own;
      if (value && needsValue(name))
        reader.insert(reader.end(), {name, *value});
      else
        reader.push_back(value ? name + (name.starts_with("--") ? "=" : "") + *value : name);
    }
  if (!words.empty() && words.front() == "--") words = words.subspan(1);
  arguments.command.assign(words.begin(), words.end());
  return arguments;
}

std::vector<PerfOption> findOptions(const Words& perfOptions, std::initializer_list<std::string_view> names) {
  std::vector<PerfOption> found;
  for (std::span<const std::string> words = perfOptions; !words.empty();)
    for (PerfOption& option : takeOptions(words, perfNeedsValue))
      if (text::isOneOf(option.name, names)) found.push_back(std::move(option));
  return found;
}

std::optional<PerfOption> findOption(const Words& perfOptions,
                                     std::initializer_list<std::string_view> names) {
  const std::vector<PerfOption> found = findOptions(perfOptions, names);
  return found.empty() ? std::nullopt : std::optional(found.back());
}

bool isSystemWide(const Words& perfOptions) {
  return findOption(perfOptions, {"-a", "--all-cpus", "-C", "--cpu"}).has_value();
}

bool namesTarget(const Words& perfOptions) {
  return isSystemWide(perfOptions) || findOption(perfOptions, {"-p", "--pid", "-t", "--tid", "-u", "--uid"});
}

}  // namespace heatline::recording
