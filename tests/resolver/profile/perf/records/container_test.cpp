#include <unistd.h>

#include <random>

#include "resolver/support/descriptor.h"
#include "tests/resolver/profile/perf/reading.h"
#include "tests/support/scratch.h"

namespace heatline::test::perf_data {
namespace {

constexpr uint32_t auxTraceRecord = 71;
constexpr uint32_t tracingDataRecord = 66;

PerfWriter smallRecording() {
  PerfWriter writer;
  writer.event({}).event({.name = "", .type = PERF_TYPE_HARDWARE, .config = 1, .flags = {5, 6, 18}});
  writer.buildId(app.path, "0123456789abcdef").kernel(kernelText, 0x1000).exec(testPid, "app").map(app);
  writer.sample({0x10010, {0x10201}}, 3).round();
  return writer.sample({.ip = kernelText + 8, .callers = {0x10020, 0x10201}, .event = 1, .period = 7}, 2);
}

void checkSmallRecording(const Profile& profile) {
  CHECK(stacksOf(profile) ==
        Counts{{"app+10 app+200", 3}, {"[kernel.kallsyms]+ffffffff81000008 app+20 app+200", 2}});
  CHECK(weightsOf(profile) == Counts{{"cpu-clock", 3000}, {"instructions:u", 14}});
  CHECK(threadsOf(profile) == Counts{{"100/100 app", 5}});
  CHECK(objectAt(profile, app.path).buildId.hex() == "0123456789abcdef");
  CHECK(profile.machine.architecture == "x86_64");
  CHECK(profile.machine.release == "6.1.0");
  CHECK(profile.machine.cpus == 2);
  CHECK(profile.duration == 4000);
  CHECK(profile.problems.empty());
}

/// The bytes must fit in a pipe's buffer.
Profile readFromStandardInput(const std::string& bytes) {
  int ends[2];
  REQUIRE(pipe(ends) == 0);
  const Descriptor reading(ends[0]);
  REQUIRE(write(Descriptor(ends[1]).get(), bytes.data(), bytes.size()) == std::ssize(bytes));
  const Descriptor original(dup(STDIN_FILENO));
  dup2(reading.get(), STDIN_FILENO);
  Input input = Input::open("-");
  dup2(original.get(), STDIN_FILENO);
  return perf::read(input, {});
}

/// A process that maps another file at one address in each phase, as the records of four CPUs. A sample in
/// the wrong order lands in the wrong file. There are `phases` times `samples` samples.
std::vector<std::vector<std::function<void(PerfWriter&)>>> phasedBuffers(int phases, int samples,
                                                                         Counts& expected) {
  std::mt19937 random(7);
  std::vector<std::vector<std::function<void(PerfWriter&)>>> buffers(4);
  uint64_t time = 0;
  for (int phase = 0; phase < phases; ++phase) {
    const PerfMap map{
        .path = fmt::format("/phase{}", phase), .start = 0x1000, .size = 0x1000, .time = ++time};
    buffers[random() % 4].emplace_back([map](PerfWriter& writer) { writer.map(map); });
    for (int sample = 0; sample < samples; ++sample)
      buffers[random() % 4].emplace_back([at = ++time](PerfWriter& writer) {
        writer.sample({.ip = 0x1004, .time = at, .registers = {{0, 0}}, .stack = {0}});
      });
    expected[fmt::format("phase{}+4", phase)] = samples;
  }
  return buffers;
}

}  // namespace

TEST_CASE("perf.data: every layout gives the same profile") {
  const PerfWriter writer = smallRecording();
  for (const bool pipe : {false, true})
    for (const std::endian order : {std::endian::little, std::endian::big})
      for (const uint32_t attrSize : {64, 80, 112, 136, 144, 256}) {
        INFO("pipe ", pipe, ", big-endian ", order == std::endian::big, ", attr size ", attrSize);
        checkSmallRecording(readBytes(writer.bytes({pipe, order, attrSize})));
      }
}

TEST_CASE("perf.data: compressed records may be cut anywhere") {
  const PerfWriter writer = smallRecording();
  for (size_t piece = 1; piece < 40; ++piece)
    for (const bool second : {false, true})
      checkSmallRecording(
          readBytes(writer.bytes({.pipe = piece % 2 == 0, .compressedPiece = piece, .compressed2 = second})));
}

TEST_CASE("perf.data: one compressed record may inflate to many blocks") {
  PerfWriter writer;
  writer.map(app).sample({0x10010}, 10'000);
  CHECK(stacksOf(readBytes(writer.bytes({.compressedPiece = 60'000}))) == Counts{{"app+10", 10'000}});
}

TEST_CASE("perf.data: a last zstd block that perf did not finish is no damage") {
  PerfWriter writer;
  writer.map(app);
  std::mt19937_64 random(1);
  for (int index = 0; index < 40'000; ++index) writer.sample({0x10000 + random() % 0x1000, {random()}}, 1);
  const Profile profile = readBytes(writer.bytes({.compressedPiece = 65'527, .dropsLastPiece = true}));
  CHECK(profile.tallies.size() > 100);
  CHECK(std::ranges::count(profile.problems, Reason::Damaged, &Problem::reason) == 0);
  const Profile cut = readBytes(writer.bytes({.compressedPiece = 60'000, .dropsLastPiece = true}));
  CHECK(std::ranges::count(cut.problems, Reason::Damaged, &Problem::reason) == 1);
}

TEST_CASE("perf.data: the first version's magic is read in both byte orders") {
  for (const std::endian order : {std::endian::little, std::endian::big})
    checkSmallRecording(readBytes(smallRecording().bytes({.order = order}).replace(0, 8, "PERFFILE")));
}

TEST_CASE("perf.data: a big-endian 32-bit recorder has its feature bits in the other half") {
  std::string bytes = smallRecording().bytes({.order = std::endian::big});
  std::rotate(&bytes[72], &bytes[76], &bytes[80]);
  checkSmallRecording(readBytes(bytes));
}

TEST_CASE("perf.data: both formats are read from standard input") {
  checkSmallRecording(readFromStandardInput(smallRecording().bytes({.pipe = true})));
  checkSmallRecording(readFromStandardInput(smallRecording().bytes()));
}

TEST_CASE("perf.data: payloads, unknown records and perf's closing words are passed over") {
  PerfWriter writer = smallRecording();
  writer.record(auxTraceRecord, {300'001, 0, 0, 0, 0}, std::string(300'001, '\x09'));
  const std::string noTracepoints = std::string("\x17\x08\x44tracing") + std::string(33, '\0');
  writer.record(tracingDataRecord, {noTracepoints.size()}, noTracepoints)
      .record(40'000, {1, 2})
      .record(60, {1});
  checkSmallRecording(readBack(writer));
  checkSmallRecording(readBytes(writer.bytes({.pipe = true}) + "[ perf record: Woken up 1 times ]\n"));
}

TEST_CASE("perf.data: an unfinished recording gives its samples and says so") {
  const std::string bytes = smallRecording().bytes({.unfinished = true});
  const Profile profile = readBytes(bytes.substr(0, bytes.size() - 1));
  CHECK(samplesOf(profile) == 4);
  CHECK(problemOf(profile, Reason::Unfinished));
  CHECK_FALSE(problemOf(profile, Reason::Truncated));

  const Scratch scratch;
  CHECK(perf::isUnfinished(scratch.write("folder/data", bytes)));
  CHECK(perf::isUnfinished(scratch / "folder"));
  CHECK_FALSE(perf::isUnfinished(scratch.write("whole", smallRecording().bytes())));
  CHECK_FALSE(perf::isUnfinished(scratch.write("pipe", smallRecording().bytes({.pipe = true}))));
  CHECK_FALSE(perf::isUnfinished(scratch.write("text", "main;work 3\n")));
  CHECK_FALSE(perf::isUnfinished(scratch / "absent"));
}

TEST_CASE("perf.data: a recording cut anywhere gives the whole samples before the cut") {
  PerfWriter writer;
  writer.map(app).sample({0x10010}, 5);
  const size_t sampleSize = PerfWriter().sample({0x10010}).records().size();
  for (const bool pipe : {false, true}) {
    const std::string bytes = writer.bytes({.pipe = pipe});
    const size_t firstSample = bytes.find(writer.records()) + writer.records().size() - 5 * sampleSize;
    for (size_t size = 0; size < bytes.size(); ++size) {
      INFO("pipe ", pipe, ", size ", size);
      try {
        const Profile profile = readBytes(bytes.substr(0, size));
        CHECK(samplesOf(profile) ==
              std::min<size_t>((std::max(size, firstSample) - firstSample) / sampleSize, 5));
        if (!pipe || (size > firstSample && (size - firstSample) % sampleSize != 0))
          CHECK(problemOf(profile, Reason::Truncated));
      } catch (const Error&) {
        CHECK(size < firstSample);
      }
    }
  }
}

TEST_CASE("perf.data: damage is reported, and costs no more than it must") {
  PerfWriter writer;
  writer.map(app).sample({0x10010}).record(PERF_RECORD_SAMPLE, {}).sample({0x10010});
  const Profile shortRecord = readBack(writer);
  CHECK(samplesOf(shortRecord) == 2);
  CHECK(problemOf(shortRecord, Reason::Damaged));

  const std::string whole = PerfWriter().map(app).sample({0x10010}).bytes({.pipe = true});
  const Profile zeroSize = readBytes(whole + std::string(64, '\0'));
  CHECK(samplesOf(zeroSize) == 1);
  CHECK(problemOf(zeroSize, Reason::Damaged));
  CHECK(problemOf(readBack(PerfWriter().record(81, {1, 2, 3})), Reason::Damaged));
}

TEST_CASE("perf.data: altered bytes end in a sound profile or an error") {
  PerfWriter writer = smallRecording();
  writer.fork(testPid, 101, 101).exit(101, 101);
  writer.sample({.ip = 0x10010,
                 .counters = {1, 2},
                 .branches = {0x10020},
                 .registers = {{6, 0x7000}, {7, 0x7000}, {8, 0x10010}},
                 .stack = {0, 0x10030}});
  std::mt19937 random(1);
  for (const PerfLayout& layout : {PerfLayout{}, {.pipe = true}, {.compressedPiece = 100}}) {
    const std::string original = writer.bytes(layout);
    for (int round = 0; round < 300; ++round) {
      std::string bytes = original;
      for (int change = 0; change <= round % 8; ++change)
        bytes[random() % std::min<size_t>(bytes.size(), 2500)] = "\x00\x7f\x80\xff\x09"[random() % 5];
      try {
        const Profile profile = readBytes(bytes);
        CHECK(std::ranges::all_of(profile.tallies, [&](const Tally& tally) {
          return indexOf(tally.event) < profile.events.size() && indexOf(tally.stack) < profile.stacks.size();
        }));
      } catch (const Error& error) {
        CHECK(std::string_view(error.what()).find("perf.data") != std::string_view::npos);
      }
    }
  }
}

TEST_CASE("perf.data: records take effect in the order of their times") {
  Counts expected;
  // 5 MB, which is more than is held before a file is taken to have no rounds.
  const auto buffers = phasedBuffers(20, 30, expected);

  SUBCASE("in rounds") {
    PerfWriter writer;
    for (size_t round = 0; round < 4; ++round) {
      for (const auto& buffer : buffers)
        for (size_t at = buffer.size() * round / 4; at < buffer.size() * (round + 1) / 4; ++at)
          buffer[at](writer);
      writer.round();
    }
    CHECK(stacksOf(readBack(writer)) == expected);
  }
  SUBCASE("shuffled, without rounds") {
    std::vector<std::function<void(PerfWriter&)>> records;
    for (const auto& buffer : buffers) records.insert(records.end(), buffer.begin(), buffer.end());
    std::shuffle(records.begin(), records.end(), std::mt19937(3));
    PerfWriter writer;
    for (const auto& add : records) add(writer);
    CHECK(stacksOf(readBack(writer)) == expected);
    CHECK(stacksOf(readBytes(writer.bytes({.compressedPiece = 1000}))) == expected);
  }
  SUBCASE("in a folder with a file for each CPU") {
    const Scratch folder;
    PerfWriter head;
    head.sample({.ip = 0, .registers = {{0, 0}}, .stack = {0}}, 0);  // for the fields
    const std::filesystem::path headPath = folder.write("data", head.bytes({.folderHead = true}));
    for (size_t cpu = 0; cpu < buffers.size(); ++cpu) {
      PerfWriter part;
      for (const auto& add : buffers[cpu]) add(part);
      folder.write(fmt::format("data.{}", cpu), part.records({.compressedPiece = cpu % 2 * 500}));
    }
    CHECK(stacksOf(perf::readFolder(folder.path(), {})) == expected);
    Input alone = Input::open(headPath);
    CHECK_THROWS_WITH_AS(perf::read(alone, {}), doctest::Contains("name its folder"), Error);
    CHECK_THROWS_WITH_AS(perf::readFolder(Scratch().path(), {}), doctest::Contains("is a folder"), Error);
  }
}

TEST_CASE("perf.data: a long file without rounds is not held whole") {
  PerfWriter writer;
  writer.map(app).sample({.ip = 0x10010, .registers = {{0, 0}}, .stack = {0}}, 1200);
  double progress = 0;
  double progressAtFirstSample = 1;
  readBack(writer, {.onObject = [&](const auto&...) { progressAtFirstSample = progress; },
                    .onProgress = [&](double part) { progress = part; }});
  CHECK(progressAtFirstSample < 0.5);
  CHECK(progress == 1);
}

TEST_CASE("perf.data: reading stops when asked") {
  std::stop_source stop;
  const ReadOptions options{.onObject = [&](const auto&...) { stop.request_stop(); },
                            .stop = stop.get_token()};
  CHECK_THROWS_AS(readBack(smallRecording(), options), Cancelled);
}

}  // namespace heatline::test::perf_data
