#pragma once

#include <string>
#include <vector>

#include "tests/server/lsp/client.h"
#include "tests/server/lsp/project.h"

namespace heatline::test {

/// A client that has a project's app.c open.
class Editor : public Client {
public:
  static const Json drawing, plain;

  /// Unless the settings say otherwise, every sampled line is shown.
  explicit Editor(const Project& project, const Json& capabilities = drawing, Json settings = Json::object());

  void open(const std::string& otherUri, const std::string& otherText);
  /// Sends the smallest run of whole lines that makes it this text.
  void edit(const std::string& now);
  /// Edits, writes the file and says so.
  void save(const std::string& now);
  void configure(const Json& settings);
  Json run(const std::string& command, const std::vector<std::string>& arguments = {});
  /// Waits for a profile of that many samples, with its loops.
  Json shows(int samples);

  Json document() const { return {{"textDocument", {{"uri", uri}}}}; }
  /// Parameters for the position or the range of a marker's line, with `more` added.
  Json at(const std::string& marker, const Json& more = Json::object()) const;
  /// The marker on a line of today's text, or else that line.
  std::string markerOn(const Json& line) const;

  /// The annotated lines by marker, or one member of each.
  Json lines(const std::string& member = "");
  /// Their samples in one sum.
  Json counts(const std::string& sum = "total");
  /// Items as "marker=samples", with a blank between. Those in no line of app.c go by their text.
  std::string listed(const Json& items) const;
  std::string list(const std::string& method, const Json& params = {});

  const Project& project;
  Json initialized;
  std::string uri, text;
  int version = 1;
};

}  // namespace heatline::test
