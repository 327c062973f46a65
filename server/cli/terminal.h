#pragma once

#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

#include "resolver/core/problem.h"

namespace heatline::cli {

enum class Style { Plain, Bold, Dim, Place, Good, Bad, Warning, Heat1, Heat2, Heat3, Heat4, Heat5 };

/// Level 0 is plain.
Style heatStyle(int level);

/// Printable text in one style.
struct Cell {
  std::string text;
  Style style = Style::Plain;
};

struct Column {
  /// `Whole` is for the last column, whose cells are neither padded nor cut.
  enum class Fit { Right, Left, CutStart, CutEnd, Whole };
  /// A column without a title or content takes no room.
  std::string title;
  /// CutStart and CutEnd columns shrink when the terminal is narrow.
  Fit fit = Fit::Right;
};

/// Standard output, with colours if it is a terminal and NO_COLOR is not set.
class Terminal {
public:
  /// `color` is "auto", "always" or "never".
  explicit Terminal(const std::string& color);

  /// Prints the cells one after another, followed by a newline.
  void line(const std::vector<Cell>& cells = {}) const;
  void table(const std::vector<Column>& columns, const std::vector<std::vector<Cell>>& rows) const;
  void heading(const std::string& title, const std::string& note = "") const;
  void problems(const std::string& title, const std::vector<Problem>& problems) const;

private:
  bool colored_;
  /// The width in columns. It is empty if the output is not a terminal.
  std::optional<size_t> width_;
};

/// Draws a bar of up to `width` columns for a fraction from 0 to 1.
std::string bar(double part, size_t width = 10);

/// Shows a long job's progress in one line on standard error, if that is a terminal. It is thread-safe.
class ProgressLine {
public:
  ProgressLine();
  ~ProgressLine() { erase(); }
  void update(std::string_view step, std::optional<double> done);
  void erase();

private:
  /// Repaints on a timer, since the longest steps report only once.
  void paint(const std::stop_token& stop);

  bool isWanted_;
  std::mutex mutex_;
  std::string step_;
  std::optional<double> done_;
  bool isShown_ = false;
  std::jthread painter_;
};

}  // namespace heatline::cli
