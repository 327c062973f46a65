#pragma once

#include <optional>
#include <string>
#include <vector>

#include "protocol/fields.h"
#include "protocol/text.h"

/// These structs hold the parameters that the server uses. Their constructors throw InvalidParams.
namespace heatline::protocol {

struct NoParams {
  explicit NoParams(const Fields& /*fields*/) {}
};

struct ClientCapabilities {
  /// Whether the client draws the `heatline/publish*` notifications instead of inlay hints.
  bool draws = false;
  bool progress = false, configuration = false, markdown = false;
  bool hintRefresh = false, lensRefresh = false;
  /// Without `codeActionLiterals`, a client takes only commands as the result of textDocument/codeAction.
  bool codeActionLiterals = false, showDocument = false;
  /// Whether a server can register for workspace/didChangeConfiguration.
  bool configurationRegistration = false;
  Encoding encoding = Encoding::Utf16;
};

struct InitializeParams {
  explicit InitializeParams(const Fields& fields);
  std::optional<int32_t> processId;
  std::vector<std::string> folders;
  ClientCapabilities capabilities;
  Fields settings;
};

struct FoldersParams {
  explicit FoldersParams(const Fields& fields);
  std::vector<std::string> added, removed;
};

struct DocumentParams {
  explicit DocumentParams(const Fields& fields);
  std::string uri;
};

/// The parameters of didChange and didOpen. The text of didOpen becomes a single change.
struct EditParams : DocumentParams {
  explicit EditParams(const Fields& fields);
  int32_t version;
  std::vector<TextChange> changes;
};

struct PositionParams : DocumentParams {
  explicit PositionParams(const Fields& fields);
  Position position;
};

struct RangeParams : DocumentParams {
  explicit RangeParams(const Fields& fields);
  Range range;
};

struct CodeActionParams : RangeParams {
  explicit CodeActionParams(const Fields& fields);
  bool isAutomatic;
  /// Whether only certain kinds are wanted, such as fixes on saving.
  bool wantsKinds;
};

struct CommandParams {
  explicit CommandParams(const Fields& fields);
  std::string command;
  std::vector<std::string> arguments;
};

struct LoadParams {
  explicit LoadParams(const Fields& fields);
  std::vector<std::string> paths;
};

struct CompareParams {
  explicit CompareParams(const Fields& fields);
  /// Empty to compare with the previous run.
  std::vector<std::string> paths;
};

struct ListParams {
  explicit ListParams(const Fields& fields);
  bool everything;
  /// The maximum number of items, or 0 for no limit.
  uint32_t limit;
};

/// A request's optional target: a function, a line of a document, or a whole document.
struct TargetParams {
  explicit TargetParams(const Fields& fields);
  std::string function;
  std::string uri;
  std::optional<uint32_t> line;
};

struct ProbesParams : TargetParams {
  explicit ProbesParams(const Fields& fields);
};

struct CallsParams : TargetParams {
  explicit CallsParams(const Fields& fields);
  std::vector<std::string> path;
  bool ownCode;
};

struct AssemblyParams : TargetParams {
  explicit AssemblyParams(const Fields& fields);
  /// The id of a copy, in place of a function or a line.
  std::string copy;
};

struct NextHotLineParams : TargetParams {
  explicit NextHotLineParams(const Fields& fields);
  bool backwards;
};

struct TimelineParams {
  explicit TimelineParams(const Fields& fields);
  uint32_t slices, rows;
};

struct FlameParams {
  explicit FlameParams(const Fields& fields);
  bool inverted;
};

struct ExplainParams {
  explicit ExplainParams(const Fields& fields);
  std::optional<std::string> address, binary;
};

struct ResolveParams : ExplainParams {
  explicit ResolveParams(const Fields& fields);
};

struct PageParams {
  explicit PageParams(const Fields& fields);
  std::string path;
  bool withSource, force;
};

struct RecordParams {
  explicit RecordParams(const Fields& fields);
  std::string command;
  bool waits;
  /// The line whose runs to count, if any, and whether its whole function is meant.
  std::optional<TargetParams> probe;
  bool wholeFunction = false;
};

}  // namespace heatline::protocol
