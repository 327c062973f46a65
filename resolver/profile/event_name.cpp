#include "resolver/profile/event_name.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "resolver/support/words.h"

namespace heatline {
namespace {

/// perf refuses a repeated modifier other than p. That tells most tracepoints, such as "probe:keep", from
/// them.
bool areModifiers(std::string_view letters) {
  return letters.find_first_not_of("ukhGIHpPSDWeX") == letters.npos &&
         std::ranges::all_of(letters, [&](char letter) {
           return letter == 'p' || letters.find(letter) == letters.rfind(letter);
         });
}

/// Removes and returns the letters that follow the last colon or slash, if all are modifiers. The slash
/// stays.
std::string_view takeModifiers(std::string_view& name) {
  const size_t start = name.find_last_of(":/") + 1;
  if (start == 0 || !areModifiers(name.substr(start))) return {};
  const std::string_view modifiers = name.substr(start);
  name = name.substr(0, start);
  text::dropSuffix(name, ":");
  return modifiers;
}

std::string countingModifiers(std::string_view letters) {
  const auto has = [&](char letter) { return letters.find(letter) != letters.npos; };
  std::string counting;
  // Where perf may not sample the kernel, it adds "u" or "uh" by itself.
  if (has('u') != has('k')) counting += has('u') ? 'u' : 'k';
  if (has('h') && !has('u') && !has('k')) counting += 'h';
  if (has('G') && !has('H')) counting += 'G';
  if (has('I')) counting += 'I';
  return counting;
}

std::string withoutSamplingTerms(std::string_view terms) {
  std::string kept;
  while (!terms.empty()) {
    const std::string_view term = text::takeUntil(terms, ',');
    if (!text::isOneOf(term.substr(0, term.find('=')),
                       {"period", "freq", "time", "call-graph", "stack-size", "max-stack", "inherit",
                        "no-inherit", "overwrite", "no-overwrite"}))
      kept.append(kept.empty() ? "" : ",").append(term);
  }
  return kept;
}

std::string_view withoutAlias(std::string_view base) {
  constexpr std::pair<std::string_view, std::string_view> aliases[] = {
      {"cpu-cycles", "cycles"},   {"cpu_cycles", "cycles"},  {"branch-instructions", "branches"},
      {"cs", "context-switches"}, {"faults", "page-faults"}, {"migrations", "cpu-migrations"}};
  for (const auto& [alias, name] : aliases)
    if (base == alias) return name;
  return base;
}

}  // namespace

EventName EventName::parse(std::string_view name) {
  if (const size_t mark = name.rfind('#'); mark != name.npos && text::number<uint32_t>(name.substr(mark + 1)))
    name = name.substr(0, mark);
  std::string letters(takeModifiers(name));
  EventName parsed{.base = std::string(name)};
  if (std::ranges::count(name, '/') == 2 && text::dropSuffix(name, "/")) {
    parsed.pmu = text::takeUntil(name, '/');
    // Some versions of perf put the modifiers inside: "cpu_core/cycles:P/".
    letters += takeModifiers(name);
    parsed.base = withoutSamplingTerms(name);
    // In "cpu-clock/freq=999/", the first word is the event.
    if (parsed.base.empty()) std::swap(parsed.base, parsed.pmu);
    if (parsed.pmu == "cpu") parsed.pmu.clear();
  }
  parsed.base = std::string(withoutAlias(parsed.base));
  parsed.modifiers = countingModifiers(letters);
  return parsed;
}

bool EventName::isOfOneKindOfCore() const {
  // Intel has cpu_core, cpu_atom and cpu_lowpower. The others are like armv8_cortex_a53, armv8_pmuv3_0 and
  // apple_icestorm_pmu.
  constexpr std::string_view prefixes[] = {"cpu_", "armv7_", "armv8_", "armv9_", "apple_"};
  return std::ranges::any_of(prefixes, [&](std::string_view prefix) { return pmu.starts_with(prefix); });
}

std::string EventName::text() const {
  if (!pmu.empty()) return fmt::format("{}/{}/{}", pmu, base, modifiers);
  return modifiers.empty() ? base : base + ':' + modifiers;
}

std::string plainEventName(std::string_view name) {
  std::string modifiers(takeModifiers(name));
  // G alone means only guests, but "HG" is how some versions of perf spell the default.
  const std::string_view added = text::contains(modifiers, "H") ? "pPHG" : "pP";
  std::erase_if(modifiers, [&](char letter) { return added.find(letter) != added.npos; });
  return fmt::format("{}{}{}", name, modifiers.empty() || name.ends_with('/') ? "" : ":", modifiers);
}

}  // namespace heatline
