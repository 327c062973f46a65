#pragma once

#include <string>

namespace CLI {
class App;
}

/// The man page and the completions, all written from the parser's own description so that they cannot drift.
namespace heatline::cli {

std::string manPage(const CLI::App& app);
std::string bashCompletion(const CLI::App& app);
std::string zshCompletion(const CLI::App& app);
std::string fishCompletion(const CLI::App& app);

}  // namespace heatline::cli
