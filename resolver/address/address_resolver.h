#pragma once

#include <map>
#include <vector>

#include "resolver/address/pasted_address.h"
#include "resolver/api/addresses.h"
#include "resolver/api/environment.h"
#include "resolver/binary/mapped_binary.h"
#include "resolver/binary/source_placer.h"
#include "resolver/heat/symbolized_profile.h"

namespace heatline {

/// Resolves pasted addresses to functions and source lines. See Resolver::addresses.
class AddressResolver {
public:
  AddressResolver(const std::vector<std::filesystem::path>& binaries, const SymbolizedProfile* symbolized,
                  const Environment& environment, BinaryCache& binaryCache);

  std::vector<ResolvedAddress> find(std::string_view text);

private:
  /// A binary that an address may be in.
  struct Candidate {
    std::string path;
    std::shared_ptr<const Binary> binary;
    bool isSystem = false;
    std::optional<FileTime> built;
  };
  /// The source files of some frames of one function.
  struct PlacedBody {
    SourcePlacer placer;
    std::vector<SourceFile> files;
  };
  using Answers = std::vector<ResolvedAddress>;

  Candidate open(const std::filesystem::path& path);
  Candidate candidateOf(const FoundBinary& found);
  static Candidate candidateOf(const MappedBinary& mapped);
  std::vector<Candidate> candidatesNamed(const std::string& name, const BuildId& id = {});

  /// The workspace's newest binaries that have this file name, or any if it is empty.
  std::vector<Candidate> inWorkspace(const std::filesystem::path& name);

  Answers lookUp(const PastedAddress& pasted);
  Answers callBefore(PastedAddress pasted);
  Answers byForeignAddress(const PastedAddress& pasted);
  Answers byName(const PastedAddress& pasted);
  Answers byNumber(const PastedAddress& pasted);
  Answers bySymbol(const PastedAddress& pasted);
  Answers byRuntimeAddress(RuntimeAddress address, const std::string& objectName);
  Answers byElfAddress(uint64_t address, const std::vector<Candidate>& candidates);
  Answers byFileOffset(FileOffset offset, const std::vector<Candidate>& candidates);

  ResolvedAddress inObject(ObjectId object, uint64_t position, Steps steps);
  ResolvedAddress inBinary(const Candidate& candidate, ElfAddress address, Steps steps);
  const PlacedBody& placedBody(const Resolution& resolution, const Candidate& candidate);

  const SymbolizedProfile* symbolized_;
  const Environment& environment_;
  BinaryCache& binaryCache_;
  Finder finder_;
  std::vector<Candidate> given_, recorded_;
  /// Why the binary that the current text names cannot be used.
  std::optional<Problem> obstacle_;
  std::map<std::filesystem::path, Candidate> opened_;
  std::map<std::pair<std::string, BuildId>, FoundBinary> builds_;
  std::map<std::pair<BodyId, std::vector<const CompiledFile*>>, PlacedBody> bodies_;
  /// The profile's locations, keyed by address.
  std::multimap<uint64_t, LocationId> locations_;
  Tasks tasks_;
};

}  // namespace heatline
