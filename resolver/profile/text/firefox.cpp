#include "resolver/profile/text/firefox.h"

#include <cmath>
#include <nlohmann/json.hpp>
#include <numeric>

#include "resolver/profile/jit_names.h"
#include "resolver/profile/limits.h"
#include "resolver/profile/named_object.h"
#include "resolver/profile/text/bounded_json.h"
#include "resolver/support/words.h"

namespace heatline::text {
namespace {

using nlohmann::json;

/// A table is an object of columns. Returns nothing for null, for -1, and for a column that is not there.
std::optional<uint64_t> indexIn(const json& table, const char* column, size_t row) {
  const auto values = table.find(column);
  if (values == table.end() || values->is_null() || !values->at(row).is_number_unsigned())
    return std::nullopt;
  return (*values)[row].get<uint64_t>();
}

int64_t roundedWeight(double weight) {
  if (const bool fits = std::abs(weight) < 9e18; !fits) limits::refuseOverflow();
  return std::llround(weight);
}

/// Ids are numbers, or texts such as "15094.1".
int32_t threadIdIn(const json& thread, const char* key) {
  const json id = thread.value(key, json());
  const std::string text = id.is_string() ? id.get<std::string>() : id.is_number() ? id.dump() : "";
  return number<int32_t>(std::string_view(text).substr(0, text.find('.'))).value_or(0);
}

class FirefoxReader {
public:
  FirefoxReader(const json& profile, const ReadOptions& options) : profile_(profile), options_(options) {}

  Profile read() && {
    const json& meta = profile_.at("meta");
    if (!meta.contains("preprocessedProfileVersion"))
      throw Error("it is a profile as Firefox records it")
          .withRemedy("open it in the Firefox profiler, and download it from there");
    std::optional<double> start;
    for (const json& thread : profile_.at("threads"))
      if (const std::vector<double> times = timesOf(thread.at("samples")); !times.empty())
        start = std::min(start.value_or(times.front()), times.front());
    start_ = start.value_or(0);
    builder_.noteTime(0, false);
    for (const json& thread : profile_.at("threads")) addThread(thread);
    // The samples of idle threads would hide those that worked.
    const bool isMuchIdle = events_.contains("cpu") && idleSamples_ > allSamples_ / 10;
    if (!events_.empty()) builder_.profile().preferredEvent = isMuchIdle ? events_["cpu"] : EventId{0};
    return std::move(builder_).finish();
  }

private:
  /// With each version, more of a thread's tables have moved to where all threads share them.
  const json& tableOf(const json& thread, const char* name) const {
    return thread.contains(name) ? thread[name] : profile_.at("shared").at(name);
  }

  /// In milliseconds.
  static std::vector<double> timesOf(const json& samples) {
    if (!samples.contains("timeDeltas")) return samples.value("time", std::vector<double>());
    std::vector<double> times = samples["timeDeltas"];
    std::partial_sum(times.begin(), times.end(), times.begin());
    return times;
  }

  EventId eventNamed(const std::string& name, const char* unit) {
    const auto [known, isNew] = events_.try_emplace(name);
    if (isNew) known->second = builder_.addEvent({.name = name, .unit = unit});
    return known->second;
  }

  void addThread(const json& thread) {
    throwIfStopped(options_.stop);
    const json &samples = thread.at("samples"), &stacks = samples.at("stack");
    if (stacks.empty()) return;
    if (thread.contains("stackTable") || stacks_.empty()) readStacks(thread);
    const ThreadId id =
        builder_.thread({threadIdIn(thread, "pid"), threadIdIn(thread, "tid"), thread.value("name", "")});
    const std::string type = samples.value("weightType", "samples");
    const bool isSampled = type == "samples";
    const double milliseconds = isSampled              ? profile_["meta"].value("interval", 0.0)
                                : type == "tracing-ms" ? 1
                                                       : 0;
    const EventId event = eventNamed(type, milliseconds > 0  ? "nanoseconds"
                                           : type == "bytes" ? "bytes"
                                                             : "count");
    const bool hasCpuTime = isSampled && samples.contains("threadCPUDelta") &&
                            profile_["meta"].value("/sampleUnits/threadCPUDelta"_json_pointer, "") == "µs";
    const json* const weights =
        samples.contains("weight") && !samples["weight"].is_null() ? &samples["weight"] : nullptr;
    const std::vector<double> times = timesOf(samples);

    for (size_t row = 0; row < stacks.size(); ++row) {
      const auto index = indexIn(samples, "stack", row);
      const StackId stack =
          index ? stacks_.at(*index).first : builder_.stack(noId<StackId>, unmappedLocation(builder_));
      const double amount = weights != nullptr ? weights->at(row).get<double>() : 1;
      const int64_t weight = roundedWeight(milliseconds > 0 ? amount * milliseconds * 1e6 : amount);
      const auto time =
          row < times.size()
              ? builder_.noteTime(roundedWeight(std::max(0.0, times[row] - start_) * 1e6), options_.keepTimes)
              : std::nullopt;
      // One row can stand for a run of idle samples.
      builder_.sample({event, id, stack, {isSampled ? roundedWeight(std::abs(amount)) : 1, weight}}, time);
      const auto microseconds = hasCpuTime ? indexIn(samples, "threadCPUDelta", row) : std::nullopt;
      allSamples_ += amount;
      idleSamples_ += microseconds == 0U ? amount : 0;
      if (microseconds > 0U)
        builder_.sample(
            {eventNamed("cpu", "nanoseconds"), id, stack, {1, limits::checkedWeight(*microseconds, 1000)}},
            time);
    }
  }

  void readStacks(const json& thread) {
    const json &table = tableOf(thread, "stackTable"), &frames = tableOf(thread, "frameTable");
    std::vector<LocationId> locations(frames.at("func").size(), noId<LocationId>);
    stacks_.clear();
    for (size_t row = 0; row < table.at("frame").size(); ++row) {
      std::optional<uint64_t> prefix = indexIn(table, "prefix", row);
      if (const auto offset = indexIn(table, "prefixOffset", row); offset > 0U) prefix = row - *offset;
      const auto [caller, depth] = prefix ? stacks_.at(*prefix) : std::pair(noId<StackId>, 0U);
      limits::checkStackDepth(depth + 1);
      const size_t frame = indexIn(table, "frame", row).value_or(SIZE_MAX);
      if (locations.at(frame) == noId<LocationId>) locations[frame] = locationOf(thread, frame);
      // A profile with names repeats an address for each inlined call. The binary gives those again.
      const bool isInlined =
          indexIn(frames, "inlineDepth", frame) > 0U && indexIn(frames, "address", frame) && prefix;
      stacks_.emplace_back(isInlined ? caller : builder_.stack(caller, locations[frame]), depth + 1);
    }
  }

  LocationId locationOf(const json& thread, size_t frame) {
    const json &frames = tableOf(thread, "frameTable"), &functions = tableOf(thread, "funcTable");
    const size_t function = indexIn(frames, "func", frame).value_or(SIZE_MAX);
    const auto textIn = [&](const char* column) {
      const auto index = indexIn(functions, column, function);
      return index ? tableOf(thread, "stringArray").at(*index).get<std::string>() : "";
    };
    const auto address = indexIn(frames, "address", frame),
               resource = indexIn(functions, "resource", function);
    const json* library = nullptr;
    if (resource)
      if (const auto index = indexIn(tableOf(thread, "resourceTable"), "lib", *resource))
        library = &profile_.at("libs").at(*index);
    const std::string name = textIn("name"), path = library != nullptr ? library->value("path", "") : "";
    RecordedFrame named = frameOfJitName(name.starts_with("0x") ? "" : name);
    nameBytes_ += name.size() + path.size();
    if (nameBytes_ > limits::pprofNames)
      throw Error("the names in its frames have more than {} MiB, which is the limit",
                  limits::pprofNames >> 20);

    if (library != nullptr && address && path.starts_with('/')) {
      const json id = library->value("codeId", json());
      const Object object{.path = path,
                          .buildId = BuildId::fromHex(id.is_string() ? id.get<std::string>() : ""),
                          .hasElfAddresses = true,
                          .countsFromFirstSegment = true};
      return builder_.location(
          {builder_.object(object),
           name.starts_with("0x") ? noId<RecordedFramesId> : builder_.recorded({{{name}}, true}), *address});
    }
    if (const std::string file = textIn("fileName"); !file.empty() && !address)
      named = {named.function, file.substr(file.starts_with("file://") ? 7 : 0),
               static_cast<uint32_t>(indexIn(frames, "line", frame).value_or(0)),
               static_cast<uint32_t>(indexIn(functions, "lineNumber", function).value_or(0))};
    Object object = noObject();
    if (!path.empty()) object.path = path;
    return builder_.location({builder_.object(object), builder_.recorded({{named}})});
  }

  const json& profile_;
  const ReadOptions& options_;
  ProfileBuilder builder_{Format::Firefox};
  std::map<std::string, EventId> events_;
  double start_ = 0, allSamples_ = 0, idleSamples_ = 0;
  size_t nameBytes_ = 0;
  /// By the row of the stack table, each with its depth.
  std::vector<std::pair<StackId, uint32_t>> stacks_;
};

}  // namespace

bool isFirefoxProfile(std::string_view head) {
  const size_t start = head.find_first_not_of(" \t\r\n");
  head = head.substr(0, 64 << 10);
  return start < head.size() && head[start] == '{' &&
         (contains(head, "\"preprocessedProfileVersion\"") || contains(head, "\"breakpadId\"") ||
          contains(head, "\"frameTable\""));
}

Profile readFirefoxProfile(Stream& stream, const ReadOptions& options) try {
  const json profile = boundedJson(stream.rest(limits::jsonFile), "markers", options.stop);
  return FirefoxReader(profile, options).read();
} catch (const json::exception&) {
  throw Error("its tables are damaged, or of a version of the Firefox profiler that heatline does not know");
} catch (const std::out_of_range&) {
  throw Error("its tables are damaged: one names a row that another does not have");
}

}  // namespace heatline::text
