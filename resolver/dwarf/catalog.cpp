#include "resolver/dwarf/catalog.h"

#include <tsl/robin_map.h>

#include <map>

#include "resolver/dwarf/die.h"
#include "resolver/support/hash.h"

namespace heatline::dwarf {
namespace {

/// `walk` is given the visitor to call.
template <class Walk>
std::vector<Body> bodiesVisited(size_t unit, Reader& reader, Walk walk) {
  struct Growing {
    InlineTree::Builder tree;
    std::vector<Body::Copy> copies;
  };
  std::map<uint64_t, Growing> growing;
  walk([&](Dwarf_Die& die, uint64_t offset, uint32_t parent) {
    auto body = growing.find(offset);
    const bool isCall = body != growing.end();
    if (!isCall) body = growing.emplace(offset, Growing{InlineTree::Builder(offset)}).first;
    const auto callFile = isCall ? numberOf(die, DW_AT_call_file) : std::nullopt;
    body->second.copies.push_back(
        {reader.functionOf(die), callFile ? reader.file(die.cu, *callFile) : nullptr});
    return isCall ? body->second.tree.add(die, parent) : 0;
  });

  std::vector<Body> bodies;
  bodies.reserve(growing.size());
  for (auto& [offset, body] : growing)
    bodies.push_back({unit, InlineTree(std::move(body.tree)), body.copies});
  return bodies;
}

}  // namespace

std::vector<Body> bodiesIn(const DebugInfo& info, size_t unit, unsigned thread) {
  return bodiesVisited(unit, info.reader(thread), [&](const CopyVisitor& visit) {
    if (const auto root = info.units()[unit].fullRoot(info.reader(thread)))
      indexFunctions(*root, SearchDepth::Functions, info.image(), visit);
  });
}

std::optional<Body> bodyWithId(const DebugInfo& info, const BodyId& id, unsigned thread) {
  std::vector<Body> bodies = bodiesVisited(id.unit, info.reader(thread), [&](const CopyVisitor& visit) {
    if (const auto function = info.units()[id.unit].entry(id.offset, info.reader(thread)))
      visitCopiesIn(*function, info.image(), visit);
  });
  // The others are functions that are defined inside it.
  return bodies.empty() ? std::nullopt : std::optional(std::move(bodies.front()));
}

Catalog buildCatalog(const DebugInfo& info, Tasks& tasks) {
  Catalog catalog{std::vector<std::vector<Body>>(info.units().size())};
  for (size_t unit = 0; unit < info.units().size(); ++unit)
    tasks.add([&, unit](unsigned thread) {
      catalog.bodiesByUnit[unit] = bodiesIn(info, unit, thread);
      info.units()[unit].lines(info.reader(thread));
    });
  tasks.wait();

  tsl::robin_map<const void*, size_t, WordHash> places;
  for (const std::vector<Body>& bodies : catalog.bodiesByUnit)
    for (const Body& body : bodies)
      for (const auto& [function, callFile] : body.copies) {
        if (function == nullptr) continue;
        const auto [place, isNew] = places.try_emplace(function, catalog.entries.size());
        if (isNew) catalog.entries.push_back({function});
        std::vector<const Body*>& holders = catalog.entries[place->second].holders;
        if (holders.empty() || holders.back() != &body) holders.push_back(&body);
      }
  return catalog;
}

}  // namespace heatline::dwarf
