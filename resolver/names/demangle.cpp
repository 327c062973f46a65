#include "resolver/names/demangle.h"

#define HAVE_DECL_BASENAME 1  // otherwise libiberty.h declares a basename() that clashes with glibc's
#include <libiberty/demangle.h>

#include <cctype>
#include <csetjmp>
#include <optional>

namespace heatline {
namespace {

struct Spelling {
  std::string text;
  std::jmp_buf giveUp;
};

/// Back-references can expand a short symbol to terabytes, and libiberty cannot be told to stop. Its callback
/// demanglers allocate only on the stack, so it is safe to longjmp out of them.
void appendToSpelling(const char* piece, size_t size, void* into) {
  auto& spelling = *static_cast<Spelling*>(into);
  if (spelling.text.size() > 65'536) std::longjmp(spelling.giveUp, 1);
  spelling.text.append(piece, size);
}

using Demangler = decltype(&rust_demangle_callback);

bool spell(Demangler demangler, const char* symbol, int options, Spelling& spelling) {
  if (setjmp(spelling.giveUp) != 0) return false;
  return demangler(symbol, options, appendToSpelling, &spelling) != 0;
}

std::optional<std::string> demangleWith(Demangler demangler, const std::string& symbol, int options) {
  Spelling spelling;
  if (!spell(demangler, symbol.c_str(), options, spelling)) return std::nullopt;
  return std::move(spelling.text);
}

/// Removes what no source spells out: tags such as "[abi:cxx11]".
std::string withoutAbiTags(std::string name) {
  for (size_t tag = 0; (tag = name.find("[abi:", tag)) != name.npos && name.find(']', tag) != name.npos;)
    name.erase(tag, name.find(']', tag) + 1 - tag);
  return name;
}

/// Removes the C++20 module from "geo::Square@geo.shapes:part::area".
std::string withoutModules(std::string name) {
  const auto isInModuleName = [&](size_t at) {
    return std::isalnum(static_cast<uint8_t>(name[at])) != 0 || name[at] == '_' || name[at] == '.' ||
           (name[at] == ':' && name[at + 1] != ':');
  };
  for (size_t mark = 0; (mark = name.find('@', mark)) != name.npos;) {
    size_t end = mark + 1;
    while (isInModuleName(end)) ++end;
    name.erase(mark, end - mark);
  }
  return name;
}

std::string demangled(std::string_view symbol, int options) {
  // gfortran spells a module's procedure __module_MOD_name.
  if (const size_t mod = symbol.find("_MOD_"); symbol.starts_with("__") && mod != symbol.npos && mod > 2)
    return std::string(symbol.substr(2, mod - 2)) + "::" + std::string(symbol.substr(mod + 5));
  if (!isMangled(symbol)) return withoutAbiTags(std::string(symbol));

  const std::string_view suffix = symbol.ends_with("@plt") ? "@plt" : "";
  const std::string mangled(symbol.substr(0, symbol.size() - suffix.size()));
  // Rust's legacy mangling is also valid C++ mangling, so try Rust first.
  auto text = demangleWith(rust_demangle_callback, mangled, 0);
  if (!text) text = demangleWith(cplus_demangle_v3_callback, mangled, options);
  return (text ? withoutModules(withoutAbiTags(std::move(*text))) : mangled) + std::string(suffix);
}

/// Returns the length of the operator token at `at`, or 0, so that its < or > is not taken for a template's.
size_t operatorSignLength(std::string_view name, size_t at) {
  if (!name.substr(0, at).ends_with("operator")) return 0;
  for (const std::string_view sign : {"<=>", "<<=", ">>=", "->*", "<<", ">>", "<=", ">=", "->", "<", ">"})
    if (name.substr(at).starts_with(sign)) return sign.size();
  return 0;
}

}  // namespace

bool isMangled(std::string_view symbol) { return symbol.starts_with("_Z") || symbol.starts_with("_R"); }

std::string readableName(std::string_view symbol) { return demangled(symbol, DMGL_ANSI); }

std::string readableSignature(std::string_view symbol) {
  return demangled(symbol, DMGL_ANSI | DMGL_PARAMS | DMGL_RET_DROP);
}

std::string replaceTemplateArguments(std::string_view name, std::string_view replacement) {
  std::string result;
  size_t depth = 0;
  for (size_t at = 0; at < name.size(); ++at) {
    if (const size_t length = operatorSignLength(name, at)) {
      if (depth == 0) result += name.substr(at, length);
      at += length - 1;
    } else if (name[at] == '<' && at > 0) {  // a leading < is Rust's <Type as Trait>, not a template
      if (depth++ > 0) continue;
      if (result.ends_with(' ')) result.pop_back();
      if (result.ends_with("::")) result.resize(result.size() - 2);
      result += replacement;
    } else if (name[at] == '>' && depth > 0) {
      if (name[at - 1] != '-') --depth;
    } else if (depth == 0) {
      result += name[at];
    }
  }
  return depth == 0 ? result : std::string(name);
}

}  // namespace heatline
