#pragma once

#include <map>
#include <optional>
#include <set>
#include <vector>

#include "resolver/binary/mapped_binary.h"
#include "resolver/code/instruction.h"

namespace heatline {

/// An ELF address in one of a profile's objects.
struct CodeAddress {
  ObjectId object{};
  uint64_t address = 0;
  auto operator<=>(const CodeAddress&) const = default;

  struct Hash {
    size_t operator()(const CodeAddress& code) const { return hashWords(code.address, indexOf(code.object)); }
  };
};

/// A call or tail call instruction.
struct CallSite {
  ObjectId object{};
  AddressRange instruction;
  bool isTailCall = false;
  /// A routine's entry or a GOT slot; nothing for a call through a pointer.
  std::optional<CodeAddress> target;
  /// The result of CodeBodies::mayKeepFramePointer, once it has been asked.
  mutable std::optional<bool> mayKeepFramePointer;
};

/// All code that can run in one frame: a function with its cold parts, the stubs that lead to it, and each
/// implementation of an ifunc.
struct CodeBody {
  std::vector<std::pair<ObjectId, code::Routine>> routines;
  std::vector<CallSite> calls;
  /// Whether it may go on in code that cannot be decoded.
  bool isUnreadable = false;
  /// The object from which it goes on in a library that the profile does not have, if it does.
  std::optional<ObjectId> leavesFrom;

  bool contains(const CodeAddress& code) const;
};

/// What a function has done with the frame pointer by some instruction.
enum class FramePointer : uint8_t {
  Set,
  Untouched,
  /// It has pushed the register in order to keep other values in it.
  Saved,
  /// It is the code that returns from a signal handler.
  InSignalFrame,
};

/// Returns the name of the function that a part such as "parse.cold" or "parse.part.0" belongs to.
std::string_view wholeFunctionOf(const code::Routine& routine);

/// Decodes the functions of a profile's binaries, each when it is first needed. Only one thread at a time may
/// use it.
class CodeBodies {
public:
  /// Returns false if the binary defines a function that some body imports. All bodies are then forgotten.
  bool addBinary(ObjectId object, const MappedBinary& mapped);
  /// Returns null unless the object's code can be decoded.
  const Binary* binaryOf(ObjectId object) const {
    return indexOf(object) < binaries_.size() ? binaries_[object] : nullptr;
  }
  /// Returns nothing unless the first or last byte of a call with a known target is at `code`.
  std::optional<CallSite> directCallAt(const CodeAddress& code) const;
  /// `target` is that of a CallSite.
  const CodeBody& bodyAt(const CodeAddress& target);
  FramePointer framePointerAt(const CodeAddress& code) const;
  /// Whether the frame pointer may still hold the value that the calling function was entered with.
  bool mayKeepFramePointer(const CallSite& call);

private:
  std::optional<CodeAddress> targetOf(ObjectId object, const code::Instruction& instruction) const;
  static FramePointer framePointerIn(const Binary& binary, uint64_t address, uint64_t* callsEnd = nullptr);
  bool hasEmptyFrameAt(const CodeAddress& code) const;

  void addRoutine(const CodeAddress& code, CodeBody& body) const;
  void addJump(ObjectId object, const code::Routine& from, const code::Instruction& jump,
               CodeBody& body) const;
  void addTarget(const CodeAddress& target, CodeBody& body) const;
  void addFunction(ObjectId object, const DynamicLinking::Function& function, CodeBody& body) const;

  Table<ObjectId, const Binary*> binaries_;
  mutable Table<ObjectId, tsl::robin_map<uint64_t, FramePointer, WordHash>> framePointers_;
  std::unordered_map<CodeAddress, CodeBody, CodeAddress::Hash> bodies_;
  mutable std::set<std::string_view> imported_;
  /// The calls of a function are asked for one after another, and most have the state of the last.
  struct {
    ObjectId object{};
    AddressRange range;
    FramePointer state{};
  } lastCalls_;
  /// The results of callsBeforeFramePointerIsWritten, by routine.
  std::map<CodeAddress, std::optional<std::set<uint64_t>>> earlyCalls_;
};

}  // namespace heatline
