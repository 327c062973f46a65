#include "resolver/load/drop_frames.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include <algorithm>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "resolver/names/demangle.h"
#include "resolver/support/error.h"
#include "resolver/support/words.h"

namespace heatline {
namespace {

/// A regular expression that must match a whole name. The work for each name is bounded.
class FramePattern {
public:
  explicit FramePattern(const std::string& pattern) {
    constexpr uint32_t mostSteps = 1'000'000, mostKibibytes = 64 << 10;
    int error = 0;
    PCRE2_SIZE errorOffset = 0;
    code_.reset(pcre2_compile(bytesOf(pattern), pattern.size(),
                              PCRE2_ANCHORED | PCRE2_ENDANCHORED | PCRE2_NO_AUTO_CAPTURE, &error,
                              &errorOffset, nullptr));
    if (!context_ || !match_) throw std::bad_alloc();
    pcre2_set_match_limit(context_.get(), mostSteps);
    pcre2_set_heap_limit(context_.get(), mostKibibytes);
  }

  /// Returns nullopt if the pattern is invalid, or takes too many steps.
  std::optional<bool> matchesAny(const std::vector<std::string>& names) const {
    if (!code_) return std::nullopt;
    for (const std::string& name : names)
      if (const int result =
              pcre2_match(code_.get(), bytesOf(name), name.size(), 0, 0, match_.get(), context_.get());
          result != PCRE2_ERROR_NOMATCH)
        return result >= 0 ? std::optional(true) : std::nullopt;
    return false;
  }

private:
  template <class Handle>
  using Owner = std::unique_ptr<Handle, void (*)(Handle*)>;

  static PCRE2_SPTR bytesOf(const std::string& text) { return reinterpret_cast<PCRE2_SPTR>(text.c_str()); }

  Owner<pcre2_code> code_{nullptr, pcre2_code_free};
  Owner<pcre2_match_context> context_{pcre2_match_context_create(nullptr), pcre2_match_context_free};
  Owner<pcre2_match_data> match_{pcre2_match_data_create(1, nullptr), pcre2_match_data_free};
};

/// The names that a pattern may be written for: the whole one, and pprof's short one, which has no parameters
/// and, if it was demangled, no template arguments.
std::vector<std::string> spellingsOf(const std::string& symbol) {
  const std::string whole = readableName(symbol);
  const std::string name = isMangled(symbol) ? replaceTemplateArguments(whole, "") : whole;
  std::string_view rest = name;
  while (!rest.empty()) {
    if (text::dropPrefix(rest, "operator()") || text::dropPrefix(rest, "(anonymous namespace)")) continue;
    if (rest.front() == '(') break;
    rest.remove_prefix(1);
  }
  return {whole, name.substr(0, name.size() - rest.size())};
}

/// By function: whether it is dropped. Returns nullopt if a pattern cannot be used.
std::optional<std::vector<bool>> droppedFunctions(const SymbolizedProfile& symbolized,
                                                  const std::stop_token& stop) {
  const FramePattern drop(symbolized.profile.dropFrames), keep(symbolized.profile.keepFrames);
  std::vector<bool> dropped;
  for (const Function& function : symbolized.frames.functions) {
    throwIfStopped(stop);
    const std::vector<std::string> names = spellingsOf(function.symbol);
    const std::optional<bool> drops = drop.matchesAny(names), keeps = keep.matchesAny(names);
    if (!drops || !keeps) return std::nullopt;
    dropped.push_back(*drops && !*keeps && !function.isPlaceholder);
  }
  return dropped;
}

/// What is dropped at a location. The last two also drop what the location calls.
enum class Dropped : uint8_t { Nothing, InlinedFrames, Location };

Dropped dropInlinedFrames(Frames& frames, LocationId location, const std::vector<bool>& dropped) {
  const std::span<const Frame> chain = frames.at(location);
  const auto outermost = std::find_if(chain.rbegin(), chain.rend(),
                                      [&](const Frame& frame) { return dropped[indexOf(frame.function)]; });
  if (outermost == chain.rend()) return Dropped::Nothing;
  if (outermost == chain.rbegin()) return Dropped::Location;

  Frames::Chain& rest = frames.chains[location];
  const auto count = static_cast<uint32_t>(chain.rend() - outermost);
  rest.first += count;
  rest.count -= count;
  if (frames.at(location).front().line != noId<LineId>)
    rest.reason.reset();
  else if (!rest.reason)
    rest.reason = Reason::NoLine;
  return Dropped::InlinedFrames;
}

}  // namespace

void dropFrames(SymbolizedProfile& symbolized, const std::stop_token& stop) {
  Profile& profile = symbolized.profile;
  if (profile.dropFrames.empty()) return;
  const std::optional<std::vector<bool>> functions = droppedFunctions(symbolized, stop);
  if (!functions) {
    profile.dropFrames.clear();
    profile.problems.push_back(
        {Reason::Damaged,
         "The pprof's drop_frames or keep_frames is invalid or too slow to match, so no frame is dropped.",
         "Write the profile again."});
    return;
  }
  Table<LocationId, Dropped> locations;
  for (const LocationId id : profile.locations.ids())
    locations.add(dropInlinedFrames(symbolized.frames, id, *functions));

  // As in pprof, matches at the root of a stack stay, or "runtime\..*" would leave nothing of a Go program.
  struct Cut {
    bool isPastRoot = false;
    /// The part of the stack that is left, if it is cut.
    StackId rest = noId<StackId>;
  };
  Table<StackId, Cut> cuts(profile.stacks.size());
  for (const StackId id : profile.stacks.ids()) {
    const StackNode& node = profile.stacks[id];
    Cut& cut = cuts[id] = node.caller == noId<StackId> ? Cut() : cuts[node.caller];
    if (locations[node.location] == Dropped::Nothing)
      cut.isPastRoot = true;
    else if (cut.isPastRoot && cut.rest == noId<StackId>)
      cut.rest = locations[node.location] == Dropped::Location ? node.caller : id;
  }
  for (Tally& tally : profile.tallies)
    if (const StackId rest = cuts[tally.stack].rest; rest != noId<StackId>) tally.stack = rest;
}

}  // namespace heatline
