#include "server/remarks/records.h"

#include <zlib.h>

#include <array>
#include <istream>
#include <nlohmann/json.hpp>

#include "resolver/support/error.h"
#include "resolver/support/words.h"

namespace heatline {
namespace {

using Visit = std::function<void(Remark)>;

constexpr std::string_view gccEnding = ".opt-record.json.gz";

/// Reads a file that may be gzipped.
class GzipBuffer : public std::streambuf {
public:
  explicit GzipBuffer(const std::filesystem::path& path) : file_(gzopen(path.c_str(), "rbe"), gzclose) {
    if (!file_) throw Error("it cannot be opened");
  }

private:
  int_type underflow() override {
    const int size = gzread(file_.get(), bytes_.data(), bytes_.size());
    if (size <= 0) return traits_type::eof();
    setg(bytes_.data(), bytes_.data(), bytes_.data() + size);
    return traits_type::to_int_type(bytes_.front());
  }

  std::unique_ptr<gzFile_s, int (*)(gzFile)> file_;
  std::array<char, 1 << 16> bytes_{};
};

/// A message of gcc's mixes text with objects, and may go on about something else after a line end.
std::string gccMessageOf(const nlohmann::json& parts) {
  std::string message;
  for (const nlohmann::json& part : parts) {
    if (part.is_string()) {
      message += part.get<std::string>();
    } else if (part.contains("symtab_node")) {
      // A function's name ends in a slash and its number.
      const auto name = part["symtab_node"].get<std::string>();
      message += name.substr(0, name.rfind('/'));
    } else {
      message += part.value("expr", part.value("stmt", ""));
    }
  }
  std::string_view rest = message;
  return std::string(text::trim(text::takeLine(rest)));
}

/// A call that the early inliner passes over may still be inlined later.
bool isGccNoise(std::string_view message) {
  return message.empty() || message.starts_with("will not early inline") ||
         message.starts_with("Guard edge") || message.starts_with("splitting region") ||
         text::contains(message, "-> __builtin_");
}

/// Takes a YAML scalar from the start of `rest`. A plain one ends at one of `ends`.
std::string takeScalar(std::string_view& rest, std::string_view ends = "") {
  rest = text::trim(rest);
  const char quote = rest.starts_with('"') ? '"' : '\'';
  if (!rest.starts_with(quote)) {
    const std::string_view plain = rest.substr(0, rest.find_first_of(ends));
    rest.remove_prefix(plain.size());
    return std::string(plain);
  }
  std::string scalar;
  for (rest.remove_prefix(1); !rest.empty(); rest.remove_prefix(1)) {
    const bool isEscape = quote == '"' ? rest.starts_with('\\') && rest.size() > 1 : rest.starts_with("''");
    if (!isEscape && rest.front() == quote) break;
    if (isEscape) rest.remove_prefix(1);
    scalar += isEscape && rest.front() == 'n' ? ' ' : rest.front();
  }
  return scalar;
}

/// Gathers one YAML document of clang's, line by line.
struct ClangDocument {
  Remark remark;
  std::string pass;
  /// Whether the last line was the remark's own place, which may go on in the next one.
  bool isInPlace = false;

  void add(std::string_view line) {
    if (text::dropPrefix(line, "DebugLoc:") || (isInPlace && line.starts_with(' '))) {
      isInPlace = !line.ends_with('}');
      if (line = text::trim(line); text::dropPrefix(line, "{ File:")) remark.file = takeScalar(line, ",");
      if (const size_t at = line.find("Line: "); at != line.npos) {
        line.remove_prefix(at + 6);
        remark.line = text::number<uint32_t>(text::takeUntil(line, ',')).value_or(0);
      }
    } else if (text::dropPrefix(line, "Pass:")) {
      pass = takeScalar(line);
    } else if (text::dropPrefix(line, "  - ")) {
      text::takeUntil(line, ':');
      remark.message += takeScalar(line);
    }
  }

  bool isAboutSource() const {
    return remark.line != 0 && !remark.message.empty() &&
           !text::isOneOf(pass, {"asm-printer", "prologepilog", "size-info", "stack-frame-layout", "TTI",
                                 "annotation-remarks"});
  }
};

}  // namespace

/// The file is [metadata, passes, records]. Nested records are steps of an analysis, and fail even where it
/// succeeds.
void readGccRecord(std::istream& input, const Visit& visit) try {
  using nlohmann::json;
  constexpr int recordDepth = 2;
  const json rest = json::parse(input, [&](int depth, json::parse_event_t event, json& value) {
    if (event == json::parse_event_t::key) return value != "children";
    if (event != json::parse_event_t::object_end || depth != recordDepth) return true;
    const std::string kind = value.value("kind", "");
    if ((kind == "success" || kind == "failure") && value.contains("location"))
      if (std::string message = gccMessageOf(value.at("message")); !isGccNoise(message))
        visit({kind == "success" ? Remark::Kind::Passed : Remark::Kind::Missed, value["location"].at("file"),
               value["location"].at("line"), std::move(message)});
    return false;
  });
  if (!rest.is_array()) throw Error("it is not a list");
} catch (const nlohmann::json::exception&) {
  throw Error("its JSON is damaged or cut short");
}

void readClangRecord(std::istream& input, const Visit& visit) {
  std::optional<ClangDocument> document;
  for (std::string read; std::getline(input, read);) {
    std::string_view line = read;
    text::dropSuffix(line, "\r");
    if (text::dropPrefix(line, "--- !")) {
      document.emplace().remark.kind = line == "Passed"               ? Remark::Kind::Passed
                                       : line.starts_with("Analysis") ? Remark::Kind::Analysis
                                                                      : Remark::Kind::Missed;
    } else if (!document) {
      if (!line.empty()) throw Error("it has text outside a YAML document");
    } else if (line == "...") {
      if (document->isAboutSource()) visit(std::move(document->remark));
      document.reset();
    } else {
      document->add(line);
    }
  }
  if (document) throw Error("it is cut short");
}

bool isOptimizationRecord(const std::filesystem::path& path) {
  const std::string& name = path.native();
  return name.ends_with(gccEnding) || name.ends_with(".opt.yaml") ||
         (name.ends_with(".yaml") && text::contains(name, ".opt.ld.yaml"));
}

void readOptimizationRecord(const std::filesystem::path& path, const Visit& visit) {
  GzipBuffer buffer(path);
  std::istream input(&buffer);
  path.native().ends_with(gccEnding) ? readGccRecord(input, visit) : readClangRecord(input, visit);
}

}  // namespace heatline
