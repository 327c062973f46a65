#pragma once

#include <functional>
#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

/// `heatline record`. It is the only code that starts a program.
namespace heatline::recording {

using Words = std::vector<std::string>;

/// One option of `perf record`, spelled as "-F" or "--freq".
struct PerfOption {
  std::string name;
  std::optional<std::string> value;
};

/// The words after `heatline record`, by who reads them.
struct Arguments {
  Words own, perfOptions, command;
};

enum class OptionKind { Unknown, Flag, WithValue };

/// `kindOf` says which options are heatline's own. All others are perf's. The command starts after "--", or
/// at the first word that is neither an option nor an option's value.
Arguments splitArguments(std::span<const std::string> words,
                         const std::function<OptionKind(const std::string&)>& kindOf);

/// These return perf's options that have one of these names: all of them, or the last.
std::vector<PerfOption> findOptions(const Words& perfOptions, std::initializer_list<std::string_view> names);
std::optional<PerfOption> findOption(const Words& perfOptions, std::initializer_list<std::string_view> names);

/// Whether the options ask for all that runs on some processors.
bool isSystemWide(const Words& perfOptions);
/// Whether the options say what to record, so that no command is needed.
bool namesTarget(const Words& perfOptions);

}  // namespace heatline::recording
