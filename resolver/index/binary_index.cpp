#include "resolver/index/binary_index.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <unordered_set>

#include "resolver/index/index_format.h"
#include "resolver/support/prefetch.h"
#include "resolver/support/words.h"

namespace heatline {
namespace {

using indexing::BlockReader;
using indexing::recordsPerBlock;
using Kind = IndexBlock::Kind;

/// The numbers of files and functions start at 1.
uint64_t firstInBlockOf(uint64_t number) { return number - (number - 1) % recordsPerBlock; }

}  // namespace

std::unique_ptr<BinaryIndex> BinaryIndex::open(const IndexPlace& place, CompiledFramePool& pool) {
  std::unique_ptr<IndexFile> file = place.open();
  if (!file) return nullptr;
  utimensat(AT_FDCWD, place.path.c_str(), nullptr, 0);
  return std::unique_ptr<BinaryIndex>(new BinaryIndex(place, std::move(file), pool));
}

BinaryIndex::BinaryIndex(IndexPlace place, std::unique_ptr<IndexFile> file, CompiledFramePool& pool)
    : place_(std::move(place)),
      file_(std::move(file)),
      pool_(pool),
      files_(file_->blocksOf(Kind::Files).size() * recordsPerBlock + 1),
      functions_(file_->blocksOf(Kind::Functions).size() * recordsPerBlock + 1) {}

template <class Read>
auto BinaryIndex::orNothing(Read read) const -> std::optional<decltype(read())> try {
  return read();
} catch (const std::bad_alloc&) {
  throw;
} catch (const std::exception&) {
  unlink(place_.path.c_str());
  return std::nullopt;
}

const IndexBlock& BinaryIndex::blockOf(Kind kind, uint64_t key) const {
  const IndexBlock* block = file_->find(kind, key);
  if (block == nullptr) throw Error("a block of the index is missing");
  return *block;
}

const CompiledFile* BinaryIndex::file(uint64_t number) const {
  if (number == 0 || files_.at(number) != nullptr) return files_[number];
  BlockReader in(file_->read(blockOf(Kind::Files, firstInBlockOf(number))));
  for (uint64_t next = firstInBlockOf(number);; ++next)
    if (const std::string_view path = in.text(), md5 = in.text(); next == number)
      return files_[number] = pool_.intern(CompiledFile{std::string(path), std::string(md5)});
}

struct BinaryIndex::FunctionRecord {
  std::string_view symbol, name;
  uint64_t file;
  uint32_t line, flags;
};

template <class Visit>
void BinaryIndex::forEachFunctionIn(const IndexBlock& block, Visit visit) const {
  uint64_t number = block.key;
  if (number == 0 || number >= functions_.size()) throw Error("a function of the index has a wrong number");
  for (BlockReader in(file_->read(block)); !in.atEnd(); ++number)
    visit(number, FunctionRecord{in.text(), in.text(), in.number(), in.small(), in.small()});
}

const CompiledFunction* BinaryIndex::function(uint64_t number) const {
  if (number == 0 || functions_.at(number) != nullptr) return functions_[number];
  forEachFunctionIn(
      blockOf(Kind::Functions, firstInBlockOf(number)), [&](uint64_t next, const FunctionRecord& record) {
        if (next == number)
          functions_[number] = pool_.intern(CompiledFunction{
              std::string(record.symbol), std::string(record.name), file(record.file), record.line,
              (record.flags & indexing::IsLocal) != 0, (record.flags & indexing::IsImplicit) != 0});
      });
  if (functions_[number] == nullptr) throw Error("a function of the index is missing");
  return functions_[number];
}

std::optional<dwarf::Chain> BinaryIndex::at(uint64_t address) const {
  return orNothing([&] {
    const std::span<const IndexBlock> blocks = chains_.upTo(address);
    dwarf::Chain chain;
    if (blocks.empty()) return chain;
    struct NumberedFrame {
      uint32_t function, file, line, column;
    };
    thread_local std::vector<NumberedFrame> frames;
    frames.clear();
    uint64_t start = blocks.back().key;
    for (BlockReader in(file_->read(blocks.back())); !in.atEnd() && (start += in.number()) <= address;) {
      frames.resize(std::min<size_t>(in.number(), frames.size()));
      if (frames.empty()) chain.body = {in.small(), in.number()};
      for (uint64_t count = in.number(); count > 0; --count)
        frames.push_back({in.small(), in.small(), in.small(), in.small()});
    }
    chain.frames.reserve(frames.size());
    for (auto frame = frames.rbegin(); frame != frames.rend(); ++frame)
      chain.frames.push_back({function(frame->function), file(frame->file), frame->line, frame->column});
    return chain;
  });
}

void BinaryIndex::prefetchChain(uint64_t address) const {
  constexpr size_t cacheLine = 64, mostBytes = 1024;
  const std::span<const IndexBlock> blocks = chains_.upTo(address);
  const std::span<const char> bytes = blocks.empty() ? std::span<char>() : file_->memoryOf(blocks.back());
  for (size_t at = 0; at < std::min(bytes.size(), mostBytes); at += cacheLine) prefetch(&bytes[at]);
}

std::optional<code::Exits> BinaryIndex::exitsOf(const AddressRange& routine) const {
  const IndexBlock* block = file_->find(Kind::Exits, routine.low);
  if (block == nullptr) return std::nullopt;
  return orNothing([&]() -> std::optional<code::Exits> {
           BlockReader in(file_->read(*block));
           if (in.number() != routine.high - routine.low) return std::nullopt;
           code::Exits exits{{}, in.number() != 0, in.number() != 0};
           while (!in.atEnd()) {
             code::Instruction& exit =
                 exits.instructions.emplace_back(code::Instruction{routine.low + in.number()});
             exit.end = exit.address + in.number();
             exit.flow = static_cast<code::Instruction::Flow>(in.number());
             if (!routine.contains(exit.address)) throw Error("a call in the index is outside its routine");
             if (const uint64_t kind = in.number(); kind != 0)
               (kind == 1 ? exit.target : exit.slot) = in.number();
           }
           return exits;
         })
      .value_or(std::nullopt);
}

std::optional<UnwindRule> BinaryIndex::ruleAt(uint64_t address, uint64_t* rowEnd) const {
  const std::span<const IndexBlock> blocks = rules_.upTo(address);
  if (blocks.empty()) return std::nullopt;
  return orNothing([&]() -> std::optional<UnwindRule> {
           uint64_t end = blocks.back().key;
           for (BlockReader rows(file_->read(blocks.back())); !rows.atEnd();) {
             end += rows.number();
             if (BlockReader in(rows.text()); address < end) {
               UnwindRule rule;
               indexing::forEachFieldOf(rule, [&]<class... Fields>(Fields&... fields) {
                 ((fields = static_cast<Fields>(protozero::decode_zigzag64(in.number()))), ...);
               });
               if (rowEnd != nullptr) *rowEnd = end;
               return rule;
             }
           }
           return std::nullopt;
         })
      .value_or(std::nullopt);
}

std::optional<std::vector<std::string>> BinaryIndex::someSources() const {
  return orNothing([&] {
    std::vector<std::string> paths;
    for (BlockReader in(file_->read(blockOf(Kind::Sources, 0))); !in.atEnd();) paths.emplace_back(in.text());
    return paths;
  });
}

bool BinaryIndex::addShapes(std::span<const uint64_t> bodies, const dwarf::ShapeLists& lists) const {
  auto shapes = orNothing([&] {
    dwarf::ShapesByHead byHead;
    for (const uint64_t body : bodies)
      for (BlockReader in(file_->read(blockOf(Kind::Shapes, body))); !in.atEnd();) {
        std::vector<FunctionShape>* const list = lists(file(in.number()));
        const FunctionShape head{in.text(), in.text(), in.small(), in.small()};
        BlockReader marks(in.text());
        if (list == nullptr) continue;
        FunctionShape& shape = byHead.try_emplace({list, head.line}, head).first->second;
        for (uint32_t line = 0; !marks.atEnd();)
          shape.marks.push_back({line += marks.small(), marks.small(), marks.text(), marks.text()});
      }
    return byHead;
  });
  if (shapes) dwarf::moveToLists(std::move(*shapes));
  return shapes.has_value();
}

std::optional<std::vector<const CompiledFunction*>> BinaryIndex::functionsWhere(
    const std::function<bool(std::string_view)>& isWanted) const {
  return orNothing([&] {
    std::vector<const CompiledFunction*> found;
    for (const IndexBlock& block : file_->blocksOf(Kind::Functions))
      forEachFunctionIn(block, [&](uint64_t number, const FunctionRecord& record) {
        if ((record.flags & indexing::HasHolders) != 0 && isWanted(record.symbol))
          found.push_back(function(number));
      });
    return found;
  });
}

std::optional<std::set<BodyId>> BinaryIndex::holdersOf(
    const std::set<const CompiledFunction*>& functions) const {
  std::unordered_set<std::string_view> symbols;
  for (const CompiledFunction* wanted : functions) symbols.insert(wanted->symbol);
  return orNothing([&] {
    std::set<BodyId> holders;
    for (const IndexBlock& block : file_->blocksOf(Kind::Functions))
      forEachFunctionIn(block, [&](uint64_t number, const FunctionRecord& record) {
        if (!symbols.contains(record.symbol) || !functions.contains(function(number))) return;
        BlockReader lists(file_->read(blockOf(Kind::Holders, block.key)));
        for (uint64_t earlier = block.key; earlier < number; ++earlier) lists.text();
        BodyId holder;
        for (BlockReader in(lists.text()); !in.atEnd();)
          holders.insert(holder = {holder.unit + in.small(), holder.offset + in.number()});
      });
    return holders;
  });
}

DebugSections::Copies BinaryIndex::copiesOfSections(bool isAlt) const {
  DebugSections::Copies copies;
  for (const IndexBlock& block : file_->blocksOf(Kind::Section))
    if (block.key == indexing::sectionKey(isAlt, block.key / 2))
      copies[block.key / 2] = {file_->memoryOf(block), [this, &block] {
                                 return orNothing([&] { return file_->read(block); }).has_value();
                               }};
  return copies;
}

}  // namespace heatline
