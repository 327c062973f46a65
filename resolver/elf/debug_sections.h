#pragma once

#include <deque>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "resolver/elf/image.h"
#include "resolver/support/lazy.h"
#include "resolver/support/tasks.h"

namespace heatline {

/// An image's DWARF sections, inflated once and shared by the handles of all threads. libdw would inflate
/// them one after another, for each handle, and zstd not at all before 0.189.
class DebugSections {
public:
  /// What a section is used for. Memory is reserved up front, and filled only when the section is needed.
  /// A Shortcut repeats what other sections say, so damage to it is not an error.
  enum class Need { Lines, Variables, Unwinding, Shortcut, Nothing };

  /// A section's inflated bytes from somewhere else. If they are not sound, the section is inflated over
  /// them.
  struct Copy {
    std::span<char> memory;
    std::function<bool()> isSound;
  };
  /// By the section's index.
  using Copies = std::map<size_t, Copy>;

  explicit DebugSections(ImagePointer image, const Copies& copies = {});

  const ElfImage& image() const { return *image_; }

  /// Adds tasks that inflate the sections of Need::Lines, the largest first.
  void inflateAhead(Tasks& tasks) const;
  /// Throws Error for a damaged section.
  void inflate(Need need) const;

  /// Returns the inflated content of the section that is called .debug_ and `kind`, or nothing. Throws Error.
  std::string_view bytesOf(std::string_view kind) const;

  /// Inflates the compressed sections that lines and variables need, and returns the sound ones by index.
  std::map<size_t, std::string_view> inflatedSections() const;

  /// Other content for the sections of some kinds.
  using Replacements = std::map<std::string_view, std::string_view>;

  /// Returns a libelf handle whose DWARF sections point to the uncompressed bytes held here. Its link to a
  /// dwz file is blanked, since libdw would follow the link without verifying the file. libdw takes the
  /// folder for .dwo files from `file`, which must stay open until dwarf_begin_elf has been called.
  ElfHandle newHandle(const Descriptor& file, const Replacements& replacements) const;

private:
  struct Unmap {
    size_t size;
    void operator()(char* start) const;
  };
  struct Entry {
    size_t index = 0;
    /// The name without .debug_ in front.
    std::string_view kind;
    Need need = Need::Nothing;
    uint32_t compression = 0;
    std::string_view packed;
    std::string_view plain;
    std::unique_ptr<char, Unmap> memory;
    Copy copy;
    /// The error message from inflating the section. It is empty on success.
    Lazy<std::string> outcome;
    mutable std::atomic<bool> isBegun = false;
  };

  const std::string& inflated(const Entry& entry) const;

  ImagePointer image_;
  std::deque<Entry> entries_;
};

}  // namespace heatline
