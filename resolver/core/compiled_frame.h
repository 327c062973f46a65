#pragma once

#include <cstdint>
#include <mutex>
#include <string>
#include <unordered_set>

namespace heatline {

struct CompiledFile {
  /// The path as the compiler wrote it. It may be relative or contain "..".
  std::string path;
  /// The 16-byte MD5 of the compiled source, or empty.
  std::string md5;
  bool operator==(const CompiledFile&) const = default;
};

struct CompiledFunction {
  /// The mangled name, or the qualified name if there is no mangled one.
  std::string symbol;
  /// The unqualified name, with template arguments as the compiler spells them.
  std::string name;
  const CompiledFile* file = nullptr;
  /// The line where the definition starts.
  uint32_t line = 0;
  /// Whether the function is defined inside another function, like a lambda.
  bool isLocal = false;
  /// Whether the compiler generated the function, like an implicit copy constructor.
  bool isImplicit = false;

  /// Checks both fields, because Go gives a function's file but no line.
  bool hasPlace() const { return file != nullptr && line != 0; }
  bool operator==(const CompiledFunction& other) const {
    return line == other.line && file == other.file && symbol == other.symbol;
  }
};

/// Either pointer is null where DWARF does not say.
struct CompiledFrame {
  const CompiledFunction* function = nullptr;
  const CompiledFile* file = nullptr;
  uint32_t line = 0;
  uint32_t column = 0;
};

/// Identifies an out-of-line function by the index of its compilation unit and the offset of its DIE. The
/// offset is 0 for code that belongs to no function.
struct BodyId {
  uint32_t unit = 0;
  uint64_t offset = 0;

  auto operator<=>(const BodyId&) const = default;
};

/// Interns a binary's files and functions, so that they can be compared by pointer. Thread-safe.
class CompiledFramePool {
public:
  const CompiledFile* intern(CompiledFile file) {
    const std::lock_guard lock(mutex_);
    return &*files_.insert(std::move(file)).first;
  }
  const CompiledFunction* intern(CompiledFunction function) {
    const std::lock_guard lock(mutex_);
    return &*functions_.insert(std::move(function)).first;
  }

private:
  struct Hash {
    size_t operator()(const CompiledFile& file) const { return std::hash<std::string>()(file.path); }
    size_t operator()(const CompiledFunction& function) const {
      return std::hash<std::string>()(function.symbol) + function.line;
    }
  };

  std::mutex mutex_;
  std::unordered_set<CompiledFile, Hash> files_;
  std::unordered_set<CompiledFunction, Hash> functions_;
};

}  // namespace heatline
