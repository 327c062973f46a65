#pragma once

#include "resolver/api/runs.h"

namespace heatline {

/// Adds what a probe fetched in `hits` hits of one site to the values of its line.
void addValues(const std::vector<Variable>& variables, const std::map<std::string, FetchedValues>& fetched,
               int64_t hits, std::vector<VariableValues>& line);

}  // namespace heatline
