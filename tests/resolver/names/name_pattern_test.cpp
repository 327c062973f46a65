#include "resolver/names/name_pattern.h"

#include <doctest/doctest.h>

#include <vector>

namespace heatline {

TEST_CASE("a function is found by each way of typing its name") {
  struct Row {
    const char* symbol;
    std::vector<const char*> matching, others;
  };
  // The manglings are g++'s and rustc's.
  const std::vector<Row> rows{
      {"_ZNK4shop4Cart5totalEi",  // shop::Cart::total(int) const
       {"total", "Cart::total", "shop::Cart::total", "::shop::Cart::total", "total(int)",
        "total( int ) const", "shop::*", "tot?l", "_ZNK4shop4Cart5totalEi"},
       {"otal", "art::total", "::total", "total(long)", "Cart", "shop::total"}},
      {"_ZN4shop3BoxIiE3getIlEET_v",  // shop::Box<int>::get<long>()
       {"get", "get<long>", "Box::get", "Box<int>::get", "shop::Box<int>::get<long>"},
       {"get<int>", "Box<long>::get", "int", "long"}},
      {"_ZN3VecmlEi", {"operator*", "Vec::operator *", "Vec::operator*(int)"}, {"operator+"}},
      {"_ZN3VecplEi", {"operator+", "Vec::*"}, {"operator*"}},
      {"_ZN3VecixEi", {"operator[]"}, {"operator()"}},
      {"_ZN3VecclEi", {"operator()", "Vec::operator()(int)"}, {"operator()(long)"}},
      {"_ZN3VecltERKS_", {"operator<", "Vec::operator<"}, {"operator<<"}},
      {"_ZN12_GLOBAL__N_16hiddenEv", {"hidden", "::hidden", "(anonymous namespace)::hidden"}, {}},
      {"_Z5labelB5cxx11v", {"label", "label()"}, {}},
      {"_ZN5crate4sort5merge17h0123456789abcdefE", {"merge", "sort::merge"}, {"h0123456789abcdef"}},
      {"_Z4overPKcj",
       {"over(const char*, unsigned)", "over(char const *, unsigned int)"},
       {"over(char*, unsigned)"}},
      {"_ZNSaIiEC1Ev", {"allocator", "std::*"}, {}},
      {"_Z4overv", {"over()", "over(void)"}, {"over(int)"}},
      {"_Z4overRKNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEE",
       {"over(const std::string&)"},
       {"over(std::string&)"}},
      {"_ZN30_$LT$m..A$u20$as$u20$m..Tr$GT$2go17h0123456789abcdefE", {"go", "A::go", "m::Tr::go"}, {"B::go"}},
      {"_ZN3app3imp51_$LT$impl$u20$app..Walker$u20$for$u20$app..Tree$GT$4walk17hd2e82b8b14e78a46E",
       {"walk", "Tree::walk", "app::Walker::walk"},
       {"Walker", "Bush::walk"}},
      {"_RNvMs_NtCscAEuU5ehQ2G_3app3impNtB6_4Tree3own", {"own", "Tree::own"}, {"Tree"}},
      {"_ZN3geoW3geoW6shapes2Sq4areaEl", {"Sq::area", "geo::Sq::area(long)"}, {"shapes::area"}},
      {"main.(*Tree).walk",
       {"walk", "main.(*Tree).walk", "(*Tree).walk", "Tree.walk", "main.(*Tree).*"},
       {"Tree"}},
      {"main.Map[go.shape.int_0]", {"Map", "main.Map"}, {"main"}},
  };
  for (const Row& row : rows) {
    const std::string symbol = row.symbol;
    CAPTURE(symbol);
    for (const std::string typed : row.matching) CHECK_MESSAGE(NamePattern(typed).matches(symbol), typed);
    for (const std::string typed : row.others) CHECK_FALSE_MESSAGE(NamePattern(typed).matches(symbol), typed);
  }
}

TEST_CASE("the distance to a name ignores scopes, case and template arguments") {
  CHECK(NamePattern("shop::Cart::totl").distanceTo("total") == 1);
  CHECK(NamePattern("SCALE").distanceTo("scale<int>") == 0);
  CHECK(NamePattern("kitten").distanceTo("sitting") == 3);
}

}  // namespace heatline
