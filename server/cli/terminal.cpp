#include "server/cli/terminal.h"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <condition_variable>
#include <cstdlib>
#include <sstream>
#include <utility>

#include "server/text/plain_text.h"

namespace heatline::cli {
namespace {

std::optional<size_t> columnsOf(int descriptor) {
  winsize size{};
  if (isatty(descriptor) == 0) return std::nullopt;
  return ioctl(descriptor, TIOCGWINSZ, &size) == 0 && size.ws_col >= 20 ? size.ws_col : 80;
}

bool takesEscapes(int descriptor) {
  const char* const kind = std::getenv("TERM");
  return isatty(descriptor) != 0 && (kind == nullptr || std::string_view(kind) != "dumb");
}

bool wantsColor(const std::string& choice) {
  const char* const noColor = std::getenv("NO_COLOR");
  if (choice != "auto") return choice == "always";
  return takesEscapes(STDOUT_FILENO) && (noColor == nullptr || *noColor == '\0');
}

bool givesWay(const Column& column) {
  return column.fit == Column::Fit::CutStart || column.fit == Column::Fit::CutEnd;
}

}  // namespace

Style heatStyle(int level) {
  return level == 0 ? Style::Plain : static_cast<Style>(static_cast<int>(Style::Heat1) + level - 1);
}

Terminal::Terminal(const std::string& color)
    : colored_(wantsColor(color)), width_(columnsOf(STDOUT_FILENO)) {}

void Terminal::line(const std::vector<Cell>& cells) const {
  // The heat colours are middle tones, which show on light and dark backgrounds.
  constexpr std::array codes{"",   "1",        "2",        "36",       "32",       "31",
                             "33", "38;5;143", "38;5;178", "38;5;208", "38;5;202", "1;38;5;196"};
  std::string text;
  for (const auto& [part, style] : cells)
    text += colored_ && style != Style::Plain && !part.empty()
                ? fmt::format("\033[{}m{}\033[0m", codes[static_cast<size_t>(style)], part)
                : part;
  text.resize(text.find_last_not_of(' ') + 1);
  fmt::print("{}\n", text);
}

void Terminal::heading(const std::string& title, const std::string& note) const {
  line();
  line({{title, Style::Bold}, {note.empty() ? "" : "  " + note, Style::Dim}});
}

void Terminal::table(const std::vector<Column>& columns, const std::vector<std::vector<Cell>>& rows) const {
  constexpr size_t gap = 2, narrowest = 12;
  std::vector<Cell> titles;
  std::vector<size_t> widths;
  size_t total = 0;
  for (const Column& column : columns) {
    size_t width = widthOf(column.title);
    for (const std::vector<Cell>& row : rows)
      if (widths.size() < row.size() && column.fit != Column::Fit::Whole)
        width = std::max(width, widthOf(row[widths.size()].text));
    titles.push_back({column.title, Style::Dim});
    widths.push_back(width);
    total += width > 0 ? width + gap : 0;
  }
  for (; total > width_.value_or(160); --total) {
    size_t* widest = nullptr;
    for (size_t index = 0; index < columns.size(); ++index)
      if (givesWay(columns[index]) && widths[index] > (widest != nullptr ? *widest : narrowest))
        widest = &widths[index];
    if (widest == nullptr) break;
    --*widest;
  }

  const auto print = [&](const std::vector<Cell>& row) {
    std::vector<Cell> cells;
    for (size_t index = 0; index < row.size(); ++index) {
      const Column::Fit fit = columns[index].fit;
      if (fit == Column::Fit::Whole) cells.insert(cells.end(), {{std::string(gap, ' ')}, row[index]});
      if (widths[index] == 0) continue;
      const std::string text =
          (fit == Column::Fit::CutStart ? cutStart : cutEnd)(row[index].text, widths[index]);
      const size_t padding = widths[index] - std::min(widths[index], widthOf(text));
      const size_t before = fit == Column::Fit::Right ? padding : 0;
      cells.insert(
          cells.end(),
          {{std::string(gap + before, ' ')}, {text, row[index].style}, {std::string(padding - before, ' ')}});
    }
    line(cells);
  };
  if (std::ranges::any_of(columns, [](const Column& column) { return !column.title.empty(); })) print(titles);
  std::ranges::for_each(rows, print);
}

void Terminal::problems(const std::string& title, const std::vector<Problem>& problems) const {
  if (problems.empty()) return;
  title.empty() ? line() : heading(title);
  for (const Problem& problem : problems) {
    constexpr std::array styles{Style::Dim, Style::Warning, Style::Bad};
    std::vector<Cell> cells{
        {"  "}, {fmt::format("{}:", codeOf(problem.reason)), styles[static_cast<size_t>(problem.severity)]}};
    size_t used = 2 + cells.back().text.size();
    std::istringstream words(printable(problem.message()));
    for (std::string word; words >> word; used += 1 + widthOf(word)) {
      if (used + 1 + widthOf(word) > std::min<size_t>(width_.value_or(110), 110)) {
        line(std::exchange(cells, {{"   "}}));
        used = 3;
      }
      cells.push_back({" " + word});
    }
    line(cells);
  }
}

std::string bar(double part, size_t width) {
  constexpr std::array pieces{"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"};
  const auto eighths =
      static_cast<size_t>(std::lround(std::min(std::abs(part), 1.0) * static_cast<double>(width) * 8));
  std::string text;
  for (size_t full = 0; full < eighths / 8; ++full) text += "█";
  return text + pieces[eighths % 8];
}

ProgressLine::ProgressLine() : isWanted_(takesEscapes(STDERR_FILENO)) {}

void ProgressLine::update(std::string_view step, std::optional<double> done) {
  if (!isWanted_) return;
  const std::lock_guard lock(mutex_);
  step_ = step;
  done_ = done;
  if (!painter_.joinable()) painter_ = std::jthread([this](const std::stop_token& stop) { paint(stop); });
}

void ProgressLine::paint(const std::stop_token& stop) {
  std::condition_variable_any never;
  std::unique_lock lock(mutex_);
  for (int pause = 200;; pause = 80) {
    if (never.wait_for(lock, stop, std::chrono::milliseconds(pause), [&] { return stop.stop_requested(); }))
      return;
    if (step_.empty()) continue;
    const std::string text = (done_ ? fmt::format("{:3.0f}%  ", *done_ * 100) : "") + printable(step_) + "…";
    std::fputs(fmt::format("\r{}\033[K", cutEnd(text, columnsOf(STDERR_FILENO).value_or(80) - 1)).c_str(),
               stderr);
    isShown_ = true;
  }
}

void ProgressLine::erase() {
  const std::lock_guard lock(mutex_);
  step_.clear();
  if (std::exchange(isShown_, false)) std::fputs("\r\033[K", stderr);
}

}  // namespace heatline::cli
