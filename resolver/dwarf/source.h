#pragma once

#include <cstdint>
#include <mutex>
#include <string>
#include <string_view>
#include <unordered_set>

namespace heatline::dwarf {

struct SourceFile {
  /// As the compiler wrote it: perhaps relative, perhaps with .. in it.
  std::string path;
  /// Of the text that was compiled; 16 bytes, or empty.
  std::string md5;
  bool operator==(const SourceFile&) const = default;
};

struct SourceFunction {
  /// Its mangled name or, where it has none, its qualified one.
  std::string symbol;
  /// Without its scopes, and as the compiler spells its template arguments.
  std::string name;
  const SourceFile* file = nullptr;
  /// Where its definition starts.
  uint32_t line = 0;
  /// Whether it is written inside another function, as a lambda is.
  bool isLocal = false;
  /// Whether the compiler wrote it, as it does a copy constructor.
  bool isImplicit = false;

  /// Go names a function's file and no line.
  bool hasPlace() const { return file != nullptr && line != 0; }
  bool operator==(const SourceFunction& other) const {
    return line == other.line && file == other.file && symbol == other.symbol;
  }
};

/// Either pointer is null where DWARF does not say.
struct SourceFrame {
  const SourceFunction* function = nullptr;
  const SourceFile* file = nullptr;
  uint32_t line = 0;
  uint32_t column = 0;
};

/// A function with code of its own: the index of its unit, and the offset of its entry. The offset is 0 for
/// code that belongs to no function.
struct BodyId {
  uint32_t unit = 0;
  uint64_t offset = 0;

  auto operator<=>(const BodyId&) const = default;
};

/// Holds one of each file and function of a binary, so that their addresses identify them. Any thread may
/// call it.
class SourcePool {
public:
  const SourceFile* intern(SourceFile file) {
    const std::lock_guard lock(mutex_);
    return &*files_.insert(std::move(file)).first;
  }
  const SourceFunction* intern(SourceFunction function) {
    const std::lock_guard lock(mutex_);
    return &*functions_.insert(std::move(function)).first;
  }

private:
  struct Hash {
    size_t operator()(const SourceFile& file) const { return std::hash<std::string>()(file.path); }
    size_t operator()(const SourceFunction& function) const {
      return std::hash<std::string>()(function.symbol) + function.line;
    }
  };

  std::mutex mutex_;
  std::unordered_set<SourceFile, Hash> files_;
  std::unordered_set<SourceFunction, Hash> functions_;
};

}  // namespace heatline::dwarf
