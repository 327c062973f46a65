#pragma once

#include <string>

namespace CLI {
class App;
}

/// The man page and shell completions are generated from the argument parser, so that they always match it.
namespace heatline::cli {

std::string manPage(const CLI::App& app);
std::string bashCompletion(const CLI::App& app);
std::string zshCompletion(const CLI::App& app);
std::string fishCompletion(const CLI::App& app);

}  // namespace heatline::cli
