#include "server/compare/change.h"

#include <doctest/doctest.h>

#include <random>

namespace heatline {

TEST_CASE("drift is measured on the lines that could have drifted, and is at least a tenth") {
  CHECK(driftAmong({}).furthest == 0.1);
  CHECK(driftAmong({-1, 0.02, 0.75}).furthest == 0.1);
  const Drift drift = driftAmong({0.4, -1, 0.2, 0.9});
  CHECK(drift.usual == 0.2);
  CHECK(drift.furthest == 0.4);
}

TEST_CASE("a change is real only beyond three deviations and a tenth") {
  const auto of = [](int64_t samples) { return Count{samples, samples * 1000}; };
  // From 100 samples: 3 * sqrt(100 + 54) + 10 is 47.2, and 3 * sqrt(100 + 52) + 10 is 47.0.
  CHECK_FALSE(changeBetween(of(100), of(54)).isReal);
  CHECK(changeBetween(of(100), of(52)).isReal);
  CHECK(changeBetween(of(100), of(52)).difference == -48'000);
  CHECK_FALSE(changeBetween(of(1'000'000), of(950'000)).isReal);
  CHECK_FALSE(changeBetween(of(0), of(5)).isReal);
  CHECK_FALSE(changeBetween(of(1000), of(2000), 2).isReal);
}

TEST_CASE("among several runs the noise is their spread") {
  const auto isReal = [](const std::vector<int64_t>& before, const std::vector<int64_t>& after) {
    const auto costsOf = [](const std::vector<int64_t>& runs) {
      std::vector<RunCost> costs;
      costs.reserve(runs.size());
      for (const int64_t samples : runs) costs.push_back({static_cast<double>(samples), samples});
      return costs;
    };
    return changeAmongRuns(costsOf(before), costsOf(after)).isReal;
  };
  // Steady runs show 4%, which two single runs could not, and unsteady ones hide 25%.
  CHECK(isReal({100'000, 100'300, 99'700}, {96'000, 96'200, 95'800}));
  CHECK_FALSE(isReal({100'000, 70'000, 130'000}, {125'000, 95'000, 155'000}));
  // Runs that agree by chance are still subject to sampling noise.
  CHECK_FALSE(isReal({100, 100, 100}, {90, 90, 90}));
  CHECK(isReal({10'000}, {5'000, 5'200}));

  std::mt19937 random(3);
  int falseChanges = 0;
  for (int round = 0; round < 2'000; ++round) {
    const auto any = [&] { return static_cast<int64_t>(90'000 + random() % 10'000 + random() % 10'000); };
    falseChanges += isReal({any(), any(), any()}, {any(), any(), any()}) ? 1 : 0;
  }
  CHECK(falseChanges <= 40);
}

}  // namespace heatline
