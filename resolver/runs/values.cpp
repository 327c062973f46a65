#include "resolver/runs/values.h"

namespace heatline {
namespace {

/// Adds the addend, in the width of the variable's type.
int64_t valueOfFetched(int64_t fetched, const Fetch& fetch) {
  const int unused = 64 - 8 * fetch.size;
  const uint64_t bits = (static_cast<uint64_t>(fetched) + fetch.addend) << unused;
  return fetch.isSigned ? static_cast<int64_t>(bits) >> unused : static_cast<int64_t>(bits >> unused);
}

void addFetched(const FetchedValues& fetched, const Fetch& fetch, FetchedValues& sum) {
  const auto isLess = [&](int64_t one, int64_t other) {
    return fetch.isSigned ? one < other : static_cast<uint64_t>(one) < static_cast<uint64_t>(other);
  };
  const auto widen = [&](int64_t value) {
    const auto [least, greatest] = sum.range.value_or(std::pair(value, value));
    sum.range = {std::min(least, value, isLess), std::max(greatest, value, isLess)};
  };
  for (const auto& [number, times] : fetched.numbers) {
    sum.numbers[valueOfFetched(number, fetch)] += times;
    widen(valueOfFetched(number, fetch));
  }
  if (fetched.range) {
    widen(valueOfFetched(fetched.range->first, fetch));
    widen(valueOfFetched(fetched.range->second, fetch));
  }
  for (const auto& [text, times] : fetched.texts) sum.texts[text.substr(0, fetch.length)] += times;
  sum.untracked += fetched.untracked;
  sum.failedReads += fetched.failedReads;
}

}  // namespace

void addValues(const std::vector<Variable>& variables, const std::map<std::string, FetchedValues>& fetched,
               int64_t hits, std::vector<VariableValues>& line) {
  const int64_t runs = (line.empty() ? 0 : line.front().runs) + hits;
  const auto named = [&](const std::string& name) -> VariableValues& {
    const auto known =
        std::ranges::find(line, name, [](const VariableValues& values) { return values.fetch.name; });
    return known != line.end() ? *known : line.emplace_back(VariableValues{{name}});
  };
  for (auto variable = variables.begin(); variable != variables.end(); ++variable) {
    // A later variable of the same name is in an inner scope, and hides this one.
    const auto hides = [&](const Variable& later) {
      return later.name == variable->name && later.whyNot != notYetSet;
    };
    if (variable->whyNot == notYetSet || std::any_of(variable + 1, variables.end(), hides)) continue;
    if (variable->fetches.empty()) named(variable->name).whyNot = variable->whyNot;
    for (Fetch fetch : variable->fetches) {
      const auto values = fetched.find(fetch.argument);
      if (values == fetched.end()) continue;
      // The instances of a template may give one name several types.
      if (const Fetch& known = named(fetch.name).fetch;
          !known.place.empty() && std::tie(known.kind, known.isSigned, known.enumerators) !=
                                      std::tie(fetch.kind, fetch.isSigned, fetch.enumerators))
        fetch.name += " (" + variable->type + ")";
      VariableValues& sum = named(fetch.name);
      addFetched(values->second, sum.fetch = fetch, sum.values);
      sum.variable = variable->name;
      sum.declaredLine = variable->declaredLine;
    }
  }
  for (VariableValues& values : line) values.runs = runs;
}

}  // namespace heatline
