#pragma once

#include <map>
#include <vector>

#include "resolver/address/pasted_address.h"
#include "resolver/api/addresses.h"
#include "resolver/api/environment.h"
#include "resolver/binary/binding.h"
#include "resolver/binary/source_placer.h"
#include "resolver/heat/recording.h"

namespace heatline {

/// Finds what pasted addresses mean. See Resolver::addresses.
class AddressBook {
public:
  AddressBook(const std::vector<std::filesystem::path>& binaries, const Recording* recording,
              const Environment& environment, Library& library);

  std::vector<AddressMeaning> find(std::string_view text);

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
  using Meanings = std::vector<AddressMeaning>;

  Candidate open(const std::filesystem::path& path);
  Candidate candidateOf(const FoundBinary& found);
  static Candidate candidateOf(const Binding& binding);
  std::vector<Candidate> candidatesCalled(const std::string& name, const BuildId& id = {});

  Meanings byName(const PastedAddress& pasted);
  Meanings byNumber(const PastedAddress& pasted);
  Meanings bySymbol(const PastedAddress& pasted);
  Meanings byRuntimeAddress(RuntimeAddress address, const std::string& objectName);
  Meanings byElfAddress(uint64_t address, const std::vector<Candidate>& candidates);
  Meanings byFileOffset(FileOffset offset, const std::vector<Candidate>& candidates);

  AddressMeaning inObject(ObjectId object, uint64_t position, Steps steps);
  AddressMeaning inBinary(const Candidate& candidate, ElfAddress address, Steps steps);
  const PlacedBody& placedBody(const Resolution& resolution, const Candidate& candidate);

  const Recording* recording_;
  const Environment& environment_;
  Library& library_;
  Finder finder_;
  std::vector<Candidate> given_, recorded_;
  /// Why the binary that the current text names cannot be used.
  std::optional<Problem> obstacle_;
  std::map<std::filesystem::path, Candidate> opened_;
  std::map<std::pair<std::string, BuildId>, FoundBinary> builds_;
  std::map<std::pair<dwarf::BodyId, std::vector<const dwarf::SourceFile*>>, PlacedBody> bodies_;
  /// The recording's locations, by their address.
  std::multimap<uint64_t, LocationId> locations_;
  Tasks tasks_;
};

}  // namespace heatline
