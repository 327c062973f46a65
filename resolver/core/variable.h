#pragma once

#include <string>

namespace heatline {

struct Variable {
  std::string name;
  std::string type;
  bool isParameter = false;
  bool operator==(const Variable&) const = default;
};

}  // namespace heatline
