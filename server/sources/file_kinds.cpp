#include "server/sources/file_kinds.h"

#include "resolver/support/words.h"

namespace heatline {
namespace {

bool hasEnding(const std::filesystem::path& path, std::string_view endings) {
  const std::string ending = path.extension();
  while (!endings.empty())
    if (text::takeWord(endings) == ending) return true;
  return false;
}

constexpr std::string_view endingsOfC =
    ".c .h .cc .hh .cpp .hpp .cxx .hxx .c++ .h++ .C .H .cppm .ixx .inl .ipp .tpp .tcc .txx .inc .def .cu "
    ".cuh .m .mm";

constexpr std::string_view otherEndings =
    ".rs .go .S .s .asm .zig .d .swift .nim .adb .ads .pas .pp .f .F .for .f90 .F90 .f95 .f03 .f08 .y .yy "
    ".l .ll .java .kt .scala .groovy .clj .cs .fs .py .pyx .pxd .rb .js .mjs .cjs .jsx .ts .tsx .php .pl "
    ".pm .lua .jl .R .ex .exs .erl .hs .ml .dart .cr .vala";

}  // namespace

bool isSourceFileName(const std::filesystem::path& path) {
  // The headers of C++'s standard library have no ending.
  return hasEnding(path, endingsOfC) || hasEnding(path, otherEndings) ||
         (!path.has_extension() && text::contains(path.native(), "/include/c++/"));
}

Positions positionsIn(const std::filesystem::path& path) {
  if (hasEnding(path, endingsOfC) || !path.has_extension()) return Positions::TokenStarts;
  if (path.extension() == ".rs") return Positions::TokenEdges;
  return path.extension() == ".go" ? Positions::Lines : Positions::Loose;
}

}  // namespace heatline
