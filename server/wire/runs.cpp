#include "server/wire/runs.h"

#include <nlohmann/json.hpp>

#include "server/text/plain_text.h"

namespace heatline::wire {

void writeRuns(protocol::JsonText& out, const LineRuns& line, bool isIncomplete) {
  constexpr size_t mostValues = 10;
  if (line.whyNot != Uncountable::None)
    out["runsUnknown"].string(uncountableReason(line.whyNot));
  else
    out[isIncomplete ? "leastRuns" : "runs"].number(line.runs);
  if (line.values.empty()) return;
  out["values"].objects(line.values, [&](const VariableValues& variable) {
    const Fetch& fetch = variable.fetch;
    const bool isNumber = fetch.kind == Fetch::Kind::Number && fetch.enumerators.empty();
    const auto numberOf = [&](int64_t bits) {
      return fetch.isSigned ? protocol::Json(bits) : protocol::Json(static_cast<uint64_t>(bits));
    };
    out["name"].string(printable(fetch.name));
    if (isNumber && variable.values.range) {
      out["min"].json(numberOf(variable.values.range->first));
      out["max"].json(numberOf(variable.values.range->second));
    }
    out["commonest"].objects(commonestOf(variable, mostValues), [&](const CommonValue& value) {
      out["value"].json(!value.number ? protocol::Json(printable(value.text))
                        : isNumber    ? numberOf(*value.number)
                                      : protocol::Json(value.label));
      out["times"].number(value.times);
    });
    if (const std::string missing = missingValuesLabel(variable); !missing.empty())
      out["missing"].string(missing);
  });
}

}  // namespace heatline::wire
