#pragma once

#include <cstdint>
#include <mutex>
#include <string>
#include <string_view>
#include <unordered_set>

namespace heatline {

struct CompiledFile {
  /// As the compiler wrote it: perhaps relative, perhaps with .. in it.
  std::string path;
  /// Of the text that was compiled; 16 bytes, or empty.
  std::string md5;
  bool operator==(const CompiledFile&) const = default;
};

struct CompiledFunction {
  /// Its mangled name or, where it has none, its qualified one.
  std::string symbol;
  /// Without its scopes, and as the compiler spells its template arguments.
  std::string name;
  const CompiledFile* file = nullptr;
  /// Where its definition starts.
  uint32_t line = 0;
  /// Whether it is written inside another function, as a lambda is.
  bool isLocal = false;
  /// Whether the compiler wrote it, as it does a copy constructor.
  bool isImplicit = false;

  /// Go names a function's file and no line.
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

/// A function with code of its own: the index of its unit, and the offset of its entry. The offset is 0 for
/// code that belongs to no function.
struct BodyId {
  uint32_t unit = 0;
  uint64_t offset = 0;

  auto operator<=>(const BodyId&) const = default;
};

/// Holds one of each file and function of a binary, so that their addresses identify them. Any thread may
/// call it.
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
