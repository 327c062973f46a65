#include "resolver/elf/elf_symbols.h"

#include <gelf.h>

#include <map>

#include "resolver/support/decompressor.h"
#include "resolver/support/error.h"
#include "resolver/support/prefetch.h"

namespace heatline {
namespace {

class SymbolSection {
public:
  SymbolSection(const ElfImage& image, Elf* elf, size_t index) {
    const std::vector<Section>& sections = image.sections();
    if (index >= sections.size() || sections[index].link >= sections.size()) return;
    data_ = elf_getdata(elf_getscn(elf, index), nullptr);
    names_ = sections[sections[index].link].bytes;
  }

  bool read(size_t index, GElf_Sym& entry) const {
    return data_ != nullptr && gelf_getsym(data_, static_cast<int>(index), &entry) != nullptr;
  }

  size_t mostEntries() const { return data_ != nullptr ? data_->d_size / sizeof(Elf32_Sym) : 0; }

  /// The names of dynamic symbols lie in another order than the symbols, so each is a miss of the cache.
  void prefetchName(size_t index) const {
    if (GElf_Sym entry; read(index, entry) && entry.st_name < names_.size()) prefetch(&names_[entry.st_name]);
  }

  /// Returns the name without a version suffix, such as the @@GLIBC_2.14 of memcpy@@GLIBC_2.14.
  std::string_view nameOf(const GElf_Sym& entry) const {
    std::string_view name = names_.substr(std::min<size_t>(entry.st_name, names_.size()));
    name = name.substr(0, name.find('\0'));
    return name.substr(0, name.find('@'));
  }

private:
  Elf_Data* data_ = nullptr;
  std::string_view names_;
};

/// Where the code of `entry` starts, if it names code.
std::optional<uint64_t> codeAddressOf(const GElf_Sym& entry, const ElfImage& image, const ElfImage& runtime) {
  if (entry.st_shndx == SHN_UNDEF || entry.st_shndx >= image.sections().size()) return std::nullopt;
  const Section& section = image.sections()[entry.st_shndx];
  // PPC64 ELFv1: the symbol names a descriptor, whose first word is the code's address. A debug file has
  // only the section's header, so the bytes come from the runtime image.
  if (image.machine() == EM_PPC64 && section.name == ".opd") {
    const Section* descriptors = runtime.section(".opd");
    if (descriptors == nullptr) return std::nullopt;
    return runtime.numberAt(descriptors->bytes, entry.st_value - descriptors->address, 8);
  }
  if (!section.isCode()) return std::nullopt;
  const uint64_t address = entry.st_value + (image.isRelocatable() ? section.address : 0);
  return image.machine() == EM_ARM ? address & ~uint64_t{1} : address;  // bit 0 marks Thumb code
}

void addSymbols(const ElfImage& image, uint32_t type, const ElfImage& runtime, SymbolTable::Parts& parts) {
  const auto section = std::ranges::find(image.sections(), type, &Section::type);
  const ElfHandle elf = image.newHandle();
  const SymbolSection table(image, elf.get(), section - image.sections().begin());
  // If .opd descriptors cannot be read, functions are missing, and a label without a size would cover them.
  const bool lacksFunctions = image.section(".opd") != nullptr && !runtime.hasCode();
  parts.symbols.reserve(parts.symbols.size() + table.mostEntries());
  GElf_Sym entry;
  for (size_t index = 0; table.read(index, entry); ++index) {
    constexpr size_t ahead = 12;
    if (type == SHT_DYNSYM) table.prefetchName(index + ahead);
    const int kind = GELF_ST_TYPE(entry.st_info);
    if (kind != STT_FUNC && kind != STT_GNU_IFUNC && kind != STT_NOTYPE) continue;
    if (lacksFunctions && entry.st_size == 0) continue;
    const auto address = codeAddressOf(entry, image, runtime);
    const Section* code = address ? image.codeSectionAt(*address) : nullptr;
    std::string_view name = table.nameOf(entry);
    // $a, $t, $d and $x mark ARM's instruction sets, and .L an assembler's labels.
    if (code == nullptr || name.empty() || name.starts_with('$') || name.starts_with(".L")) continue;
    Symbol symbol{name, *address, entry.st_size > 0 ? *address + entry.st_size : code->address + code->size,
                  entry.st_size > 0, GELF_ST_BIND(entry.st_info) != STB_LOCAL};
    if (image.machine() == EM_PPC64) {
      if (name.starts_with('.')) symbol.name.remove_prefix(1);
      if (const int power = entry.st_other >> 5; power >= 2 && power <= 6) symbol.localEntry = 1 << power;
    }
    parts.symbols.push_back(symbol);
  }
}

/// The small ELF file of symbols that some distributions keep, xz-compressed, in a stripped binary.
ImagePointer miniDebugInfoOf(const ElfImage& image) try {
  const Section* section = image.section(".gnu_debugdata");
  auto bytes = section != nullptr ? decompressed(section->bytes, size_t{256} << 20) : std::nullopt;
  return bytes ? ElfImage::fromBytes(std::move(*bytes), image.path()) : nullptr;
} catch (const Error&) {
  return nullptr;
}

struct Import {
  uint64_t slot;
  std::string_view name;
};

/// How many relocations at the start of .rela.dyn name no symbol. In a large library, that is nearly all.
int relativeRelocationsOf(const ElfImage& image, Elf* elf) {
  const auto section = std::ranges::find(image.sections(), SHT_DYNAMIC, &Section::type);
  Elf_Data* data = elf_getdata(elf_getscn(elf, section - image.sections().begin()), nullptr);
  GElf_Dyn entry;
  for (int index = 0; gelf_getdyn(data, index, &entry) != nullptr; ++index)
    if (entry.d_tag == DT_RELACOUNT) return static_cast<int>(entry.d_un.d_val);
  return 0;
}

/// The GOT slots that the relocations of one section fill, in order.
std::vector<Import> importsOf(const ElfImage& image, Elf* elf, std::string_view suffix) {
  const Section* section = image.section(".rela" + std::string(suffix));
  if (section == nullptr) section = image.section(".rel" + std::string(suffix));
  if (section == nullptr) return {};
  Elf_Data* data = elf_getdata(elf_getscn(elf, section - image.sections().data()), nullptr);
  const SymbolSection table(image, elf, section->link);
  std::vector<Import> imports;
  for (int index = suffix == ".dyn" ? relativeRelocationsOf(image, elf) : 0; data != nullptr; ++index) {
    GElf_Rela relocation{};
    if (GElf_Rel plain; section->type == SHT_REL && gelf_getrel(data, index, &plain) != nullptr)
      relocation = {plain.r_offset, plain.r_info, 0};
    else if (section->type == SHT_REL || gelf_getrela(data, index, &relocation) == nullptr)
      break;
    if (suffix == ".dyn" && GELF_R_TYPE(relocation.r_info) != R_X86_64_GLOB_DAT &&
        GELF_R_TYPE(relocation.r_info) != R_X86_64_JUMP_SLOT)
      continue;
    GElf_Sym entry;
    imports.push_back(
        {relocation.r_offset, table.read(GELF_R_SYM(relocation.r_info), entry) ? table.nameOf(entry) : ""});
  }
  return imports;
}

void addStub(std::string_view target, uint64_t address, uint64_t size, SymbolTable::Parts& parts) {
  if (target.empty()) return;
  parts.symbols.push_back(
      {parts.texts.emplace_back(std::string(target) + "@plt"), address, address + size, true});
}

/// x86-64 has up to three PLT sections in varying orders, so each stub is named after the GOT slot that it
/// jumps through.
void addStubsByJump(const ElfImage& image, Elf* elf, SymbolTable::Parts& parts) {
  std::map<uint64_t, std::string_view> targets;
  for (const char* suffix : {".plt", ".dyn"})
    for (const Import& import : importsOf(image, elf, suffix))
      if (!import.name.empty()) targets[import.slot] = import.name;
  for (const Section& section : image.sections()) {
    if (!isPltSection(section)) continue;
    const size_t size = section.entrySize == 8 ? 8 : 16;
    for (size_t start = 0; start < section.bytes.size(); start += size) {
      const std::string_view stub = section.bytes.substr(start, size);
      const size_t jump = stub.find("\xff\x25");
      const auto distance = jump != stub.npos ? image.numberAt(stub, jump + 2, 4) : std::nullopt;
      if (!distance) continue;
      const auto target = targets.find(section.address + start + jump + 6 + static_cast<int32_t>(*distance));
      if (target != targets.end()) addStub(target->second, section.address + start, size, parts);
    }
  }
}

/// On other architectures, PLT stubs of equal size follow a header, in the order of their relocations.
void addStubsByOrder(const ElfImage& image, Elf* elf, SymbolTable::Parts& parts) {
  const Section* separate = image.section(".plt.sec");
  const Section* section = separate != nullptr ? separate : image.section(".plt");
  const std::vector<Import> imports = importsOf(image, elf, ".plt");
  if (section == nullptr || !section->isCode() || imports.empty()) return;
  for (const uint64_t header : {0, 16, 20, 32}) {
    const uint64_t size = (section->size - header) / imports.size();
    if (size * imports.size() + header != section->size || (size != 12 && size != 16 && size != 24)) continue;
    if (header == 0 && separate == nullptr) continue;
    for (size_t index = 0; index < imports.size(); ++index)
      addStub(imports[index].name, section->address + header + index * size, size, parts);
    return;
  }
}

/// Names the PLT header and unnamed stubs "[plt]". `parts` must already hold the named stubs, in order.
void addUnnamedStubs(const Section& section, SymbolTable::Parts& parts) {
  uint64_t next = section.address;
  const auto fillUpTo = [&](uint64_t end) {
    if (next < end) parts.symbols.push_back({"[plt]", next, end, true});
  };
  for (size_t index = 0, count = parts.symbols.size(); index < count; ++index)
    if (const Symbol stub = parts.symbols[index]; section.contains(stub.address)) {
      fillUpTo(stub.address);
      next = stub.end;
    }
  fillUpTo(section.address + section.size);
}

}  // namespace

bool isPltSection(const Section& section) {
  return section.isCode() && (section.name.starts_with(".plt") || section.name == ".iplt");
}

SymbolTable readElfSymbols(const ImagePointer& runtime, const ImagePointer& debug,
                           const std::vector<Symbol>& more) {
  SymbolTable::Parts parts{.images = {runtime, debug}};
  const ElfHandle elf = runtime->newHandle();
  (runtime->machine() == EM_X86_64 ? addStubsByJump : addStubsByOrder)(*runtime, elf.get(), parts);
  for (const Section& section : runtime->sections())
    if (isPltSection(section)) addUnnamedStubs(section, parts);

  if (debug->hasSymbolTable() || runtime->hasSymbolTable()) {
    addSymbols(debug->hasSymbolTable() ? *debug : *runtime, SHT_SYMTAB, *runtime, parts);
  } else {
    if (const ImagePointer mini = miniDebugInfoOf(*runtime))
      addSymbols(*parts.images.emplace_back(mini), SHT_SYMTAB, *runtime, parts);
    addSymbols(*runtime, SHT_DYNSYM, *runtime, parts);
  }
  parts.symbols.insert(parts.symbols.end(), more.begin(), more.end());
  return SymbolTable(std::move(parts));
}

}  // namespace heatline
