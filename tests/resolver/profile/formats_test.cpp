#include <zlib.h>

#include <algorithm>
#include <array>
#include <protozero/pbf_writer.hpp>
#include <random>
#include <sstream>

#include "resolver/profile/builder.h"
#include "resolver/profile/limits.h"
#include "resolver/profile/merge.h"
#include "resolver/profile/write.h"
#include "tests/resolver/profile/views.h"
#include "tests/support/perf_writer.h"
#include "tests/support/scratch.h"

namespace heatline::views {
namespace {

std::string gzipped(std::string bytes) {
  z_stream zlib{};
  REQUIRE(deflateInit2(&zlib, Z_DEFAULT_COMPRESSION, Z_DEFLATED, MAX_WBITS + 16, 8, Z_RLE) == Z_OK);
  std::string packed(deflateBound(&zlib, bytes.size()), '\0');
  zlib.next_in = reinterpret_cast<Bytef*>(bytes.data());
  zlib.avail_in = static_cast<uInt>(bytes.size());
  zlib.next_out = reinterpret_cast<Bytef*>(packed.data());
  zlib.avail_out = static_cast<uInt>(packed.size());
  REQUIRE(deflate(&zlib, Z_FINISH) == Z_STREAM_END);
  packed.resize(zlib.total_out);
  deflateEnd(&zlib);
  return packed;
}

std::string repeated(std::string_view text, size_t times) {
  std::string result;
  while (times-- > 0) result += text;
  return result;
}

std::string replaced(std::string_view text, char from, std::string_view to) {
  std::string result;
  for (const char& letter : text) result += letter == from ? to : std::string_view(&letter, 1);
  return result;
}

/// For text whose characters are below U+0800.
std::string utf16(std::string_view text, bool bigEndian) {
  std::string result = bigEndian ? "\xfe\xff" : "\xff\xfe";
  for (size_t at = 0; at < text.size(); ++at) {
    unsigned code = static_cast<unsigned char>(text[at]);
    if (code >= 0x80) code = (code & 0x1f) << 6 | (text[++at] & 0x3f);
    result += static_cast<char>(bigEndian ? code >> 8 : code);
    result += static_cast<char>(bigEndian ? code : code >> 8);
  }
  return result;
}

/// A protobuf field that holds these numbered numbers, then `more`.
std::string message(uint32_t field, std::initializer_list<std::pair<uint32_t, int64_t>> numbers,
                    const std::string& more = {}) {
  std::string inner;
  for (const auto& [tag, number] : numbers) protozero::pbf_writer(inner).add_int64(tag, number);
  std::string outer;
  protozero::pbf_writer(outer).add_message(field, inner + more);
  return outer;
}

/// Written from profile.proto's numbers, with no field packed.
std::string samplePprof() {
  std::string bytes =
      message(1, {{1, 1}, {2, 2}}) + message(1, {{1, 3}, {2, 4}}) +
      message(2, {{1, 1}, {1, 2}, {2, 3}, {2, 30}},
              message(3, {{1, 11}, {3, 70}}) + message(3, {{1, 12}, {2, 7}})) +
      message(2, {{1, 3}, {2, -1}, {2, -10}}) + message(2, {{2, 2}, {2, 20}}) +
      message(3, {{1, 1}, {2, 0x5000}, {3, 0x6000}, {4, 0x1000}, {5, 5}, {6, 6}}) +
      message(4, {{1, 1}, {2, 1}, {3, 0x5010}}, message(4, {{1, 1}, {2, 3}}) + message(4, {{1, 2}, {2, 9}})) +
      message(4, {{1, 2}, {2, 1}, {3, 0x5020}}) + message(4, {{1, 3}, {2, 1}, {3, 0x30}}) +
      message(5, {{1, 1}, {2, 7}, {4, 8}}) + message(5, {{1, 2}, {2, 9}, {4, 10}, {5, 7}});
  for (const char* string : {"", "samples", "count", "cpu", "nanoseconds", "/app", "abcd", "mix", "m.h",
                             "run", "a.c", "tid", "thread"})
    protozero::pbf_writer(bytes).add_string(6, string);
  return bytes;
}

std::string sampleGperftools(size_t width, bool bigEndian) {
  std::string bytes;
  for (const uint64_t word :
       {0, 3, 0, 100, 0, /**/ 2, 3, 0x5010, 0x5010, 0x5021, /**/ 1, 1, 0x99, /**/ 0, 1, 0})
    for (size_t byte = 0; byte < width; ++byte)
      bytes += static_cast<char>(word >> 8 * (bigEndian ? width - 1 - byte : byte));
  return bytes + "build=/my app\n00000000-00001000 rw-p 00000000 00:00 0\n" +
         "00005000-00006000 r-xp 00001000 08:01 77     $build\n";
}

constexpr std::string_view sampleFolded = "main (café.py:3);run (café.py:9) 4\nmain (café.py:3) 1\n";
constexpr std::string_view sampleScript =
    "café 7 1.000000: 5 cycles:\n\t    1140 run+0x40 (/café)\n\t    1220 main+0x20 (/café)\n\n";

/// Stacks over names that look like the syntax of folded stacks.
Profile randomProfile(std::mt19937& random, bool onePeriod) {
  const char* names[] = {"run",       "f(int; 2)", "operator%20", " x ",  "#y;",       "a - b.rb:3",
                         "g (h.c:4)", "k_[i]",     "n 5",         "é\nz", "App.run:3", "samples"};
  const char* files[] = {"", "a.c", "/my (old/a;b.c", "C:\\x y).py"};
  const auto pick = [&](const auto& choices) { return choices[random() % std::size(choices)]; };
  ProfileBuilder builder(Format::PerfData);
  const EventId event = builder.addEvent({pick(names), pick(names)});
  const ObjectId object = builder.object({.kind = Object::Kind::None});
  for (int samples = 1; samples < 12; ++samples) {
    StackId stack = noId<StackId>;
    for (auto depth = random() % 4 + 1; depth-- > 0;) {
      RecordedFrames recorded;
      for (auto inlined = random() % 3 + 1; inlined-- > 0;) {
        const std::string file = pick(files);
        recorded.frames.push_back(
            {pick(names), file, file.empty() ? 0 : static_cast<uint32_t>(random() % 4)});
      }
      stack = builder.stack(stack, builder.location({object, builder.recorded(recorded)}));
    }
    builder.count(
        event, builder.thread({7, samples % 3, "app"}), stack,
        {samples, onePeriod ? int64_t{samples} * 250 : static_cast<int64_t>(random() % 1000) - 100});
  }
  return std::move(builder).finish();
}

Profile kernelProfile(const char* buildId, uint64_t text, uint64_t address) {
  ProfileBuilder builder(Format::PerfData);
  builder.profile().machine = {.kernelSymbol = "_text", .kernelSymbolAddress = RuntimeAddress{text}};
  const ObjectId kernel = builder.object({Object::Kind::Kernel, "[kernel]", BuildId::fromHex(buildId)});
  builder.count(builder.addEvent({"cycles", "count"}), builder.thread({}),
                builder.stack(noId<StackId>, builder.location({.object = kernel, .position = address})),
                {1, 10});
  return std::move(builder).finish();
}

}  // namespace

TEST_CASE("pprof: types, inline frames, file offsets, negative values and thread labels") {
  for (const std::string& bytes : {samplePprof(), gzipped(samplePprof())}) {
    const Profile profile = readBytes(bytes);
    CHECK(eventsOf(profile) == "samples/count cpu/nanoseconds");
    CHECK(stacksOf(profile, 1) ==
          "/app = -1/-10\n"
          "[unknown]@0 = 2/20\n"
          "mix m.h:3 in run a.c:9 /app@1010 < /app@1020 = 3/30\n");
    CHECK(profile.objects.begin()->buildId.hex() == "abcd");
    CHECK(profile.recordedFrames.begin()->frames.back().functionLine == 7);
    CHECK(profile.threads[profile.tallies.at(0).thread] == Thread{0, 70, "mix"});
    CHECK(profile.problems.empty());
  }
  const Profile damaged = readBytes(samplePprof() + message(2, {{1, 99}, {2, 1}, {2, 1}}));
  CHECK(damaged.problems.at(0).reason == Reason::Damaged);
  CHECK(mentions(refusalOf(samplePprof().substr(0, 60)), "cut short"));
}

TEST_CASE("pprof: without a column called samples, the first column of unit count gives them") {
  std::string bytes = message(1, {{1, 1}, {2, 2}}) + message(1, {{1, 3}, {2, 4}}) +
                      message(1, {{1, 5}, {2, 4}}) + message(2, {{2, 9'000}, {2, 40}, {2, 7}});
  for (const char* string : {"", "delay", "nanoseconds", "contentions", "count", "others"})
    protozero::pbf_writer(bytes).add_string(6, string);
  CHECK(stacksOf(readBytes(bytes)).ends_with(" = 40/9000\n"));
}

TEST_CASE("gperftools: either word size and byte order") {
  for (const size_t width : {4, 8})
    for (const bool bigEndian : {false, true}) {
      const Profile profile = readBytes(sampleGperftools(width, bigEndian));
      CHECK(eventsOf(profile) == "cpu/nanoseconds");
      CHECK(stacksOf(profile) == "/my app@1010 < /my app@1020 = 2/200000\n[unknown]@99 = 1/100000\n");
      CHECK(profile.problems.empty());
    }
  const Profile cut = readBytes(sampleGperftools(4, false).substr(0, 46));
  CHECK(stacksOf(cut) == "[unknown]@5010 < [unknown]@5020 = 2/200000\n");
  CHECK(cut.problems.at(0).reason == Reason::Truncated);
}

TEST_CASE("text reads the same however it was saved") {
  std::mt19937 random(1);
  const auto sometimes = [&] { return random() % 3 == 0; };
  for (int round = 0; round < 200; ++round) {
    // Some are longer than a buffer, so that lines and characters straddle its end.
    const size_t times = round < 8 ? 2000 : 1;
    const bool folded = round % 2 == 0;
    std::string text = repeated(folded ? sampleFolded : sampleScript, times);
    if (sometimes()) text = replaced(text, '\t', "    ");
    if (sometimes()) text = replaced(text, '\n', " \t\n");
    if (sometimes()) text = replaced(text, '\n', "\n\n");
    if (sometimes()) text.insert(0, "# taken on build 12\n");
    if (sometimes()) text.insert(0, "Profile of the café: run 3\n==========\n\n");
    if (sometimes()) text.resize(text.find_last_not_of('\n') + 1);
    if (sometimes()) text = replaced(text, '\n', sometimes() ? "\r" : "\r\n");
    if (sometimes())
      text = sometimes() ? std::string("\xef\xbb\xbf").append(text) : utf16(text, random() % 2 == 0);
    if (sometimes()) text = gzipped(text.substr(0, 21)) + gzipped(text.substr(21));
    CAPTURE(round);
    const Profile profile = readBytes(text);
    CHECK(stacksOf(profile) ==
          (folded ? fmt::format("main café.py:3 = {0}/{0}\nrun café.py:9 < main café.py:3 = {1}/{1}\n", times,
                                4 * times)
                  : fmt::format("run+40 /café < main+1f /café = {}/{}\n", times, 5 * times)));
    CHECK(profile.problems.empty());
  }
}

TEST_CASE("a gzipped perf.data is read") {
  const std::string bytes = test::PerfWriter().map({"/app", 0x5000, 0x1000}).sample({0x5010}, 5).bytes();
  CHECK(stacksOf(readBytes(gzipped(bytes))) == "/app@10 = 5/5000\n");
}

TEST_CASE("a cut gzip gives what it holds, and says so") {
  const std::string packed = gzipped(std::string(sampleFolded));
  const Profile profile = readBytes(packed.substr(0, packed.size() - 4));
  CHECK(profile.tallies.size() == 2);
  CHECK(profile.problems.at(0).reason == Reason::Truncated);
  CHECK(mentions(refusalOf(packed.substr(0, 12)), "cut short"));
}

TEST_CASE("a file that is no profile is refused with what it seems to be") {
  const std::pair<std::string, const char*> files[] = {
      {"", "empty"},
      {"\177ELF\2\1\1", "ELF"},
      {"BZh91AY", "perf archive"},
      {gzipped(std::string(257, '\0') + "ustar"), "tar archive"},
      {std::string(100, '\0'), "zeros"},
      {"{\"nodes\": [1, 2]}\n", "JSON"},
      {"int main() {\n\tfor (;;) f = 1\n\t\t;\n\treturn 0;\n}\n", "source code"},
      {"Shopping\nadd apples 3\nand pears\n", "plain text"},
      {"# Overhead  Symbol\n    75.00%  [.] run\n", "`perf report` table"},
  };
  for (const auto& [bytes, kind] : files) CHECK(mentions(refusalOf(bytes), kind));

  const test::Scratch scratch;
  const auto path = scratch.write("notes.txt", "hello\n");
  CHECK_THROWS_WITH_AS(readProfile(path), doctest::Contains(path.c_str()), Error);
}

TEST_CASE("pprof: there may be more comments than a stack has frames") {
  const std::string comment = {13 << 3, 0};
  CHECK(stacksOf(readBytes(samplePprof() + repeated(comment, limits::stackDepth + 1))) ==
        stacksOf(readBytes(samplePprof())));
}

TEST_CASE("limits refuse") {
  CHECK(mentions(refusalOf(repeated("f;", limits::stackDepth) + "f 1\n"), "frames in one stack"));
  CHECK(mentions(refusalOf("a;b 1\n" + std::string(limits::lineLength + 1, 'x')), "line 2 is longer"));
  CHECK(mentions(refusalOf(std::string(limits::lineLength + 1, 'x')), "line 1 is longer"));
  CHECK(
      mentions(refusalOf("# a title\n" + std::string(limits::lineLength, 'x') + " 1\n"), "line 2 is longer"));
  std::string nested(sampleFolded);
  for (size_t layer = 0; layer <= limits::gzipLayers; ++layer) nested = gzipped(nested);
  CHECK(mentions(refusalOf(nested), "compressed more than"));
  const std::string zeros = gzipped(std::string(1 << 20, '\0'));
  CHECK(mentions(refusalOf(gzipped(gzipped(samplePprof()) + repeated(zeros, 20))), "inflates to more than"));
}

TEST_CASE("reading reports progress and can be stopped") {
  const std::string text = repeated(sampleFolded, 5000);
  std::vector<double> parts;
  readBytes(text, {.onProgress = [&](double part) { parts.push_back(part); }});
  CHECK(parts.size() > 1);
  CHECK(std::ranges::is_sorted(parts));
  CHECK(parts.back() == 1);
  std::stop_source source;
  CHECK_THROWS_AS(
      readBytes(text, {.onProgress = [&](double) { source.request_stop(); }, .stop = source.get_token()}),
      Cancelled);
}

TEST_CASE("altered files end in a result or an Error") {
  std::mt19937 random(2);
  for (const std::string& original : {samplePprof(), gzipped(samplePprof()), sampleGperftools(8, false),
                                      std::string(sampleFolded), utf16(sampleScript, true)})
    for (int round = 0; round < 300; ++round) {
      std::string bytes =
          original.substr(0, round % 4 == 0 ? random() % original.size() + 1 : original.size());
      for (auto changes = random() % 4; changes-- > 0;)
        bytes[random() % bytes.size()] = static_cast<char>(random());
      CHECK_NOTHROW(refusalOf(bytes));
    }
}

TEST_CASE("what is written reads back the same") {
  std::mt19937 random(3);
  for (int round = 0; round < 100; ++round) {
    CAPTURE(round);
    const bool onePeriod = round % 2 == 0;
    const Profile profile = randomProfile(random, onePeriod);
    std::ostringstream pprof;
    std::ostringstream folded;
    writePprof(profile, pprof);
    writeFolded(profile, EventId{0}, folded);

    const Profile fromPprof = readBytes(pprof.str());
    CHECK(stacksOf(fromPprof) == stacksOf(profile));
    CHECK(eventsOf(fromPprof).starts_with(eventsOf(profile)));
    CHECK(std::ranges::equal(fromPprof.threads, profile.threads));

    // With mixed periods, only the weights survive folding.
    const auto comparable = [&](Profile copy) {
      if (!onePeriod)
        for (Tally& tally : copy.tallies) tally.count.samples = 0;
      std::erase_if(copy.tallies, [](const Tally& tally) { return !tally.count; });
      return stacksOf(copy);
    };
    const Profile fromFolded = readBytes(folded.str());
    CHECK(comparable(fromFolded) == comparable(profile));
    CHECK(eventsOf(fromFolded) == eventsOf(profile));
    CHECK(fromFolded.problems.empty());
  }
}

TEST_CASE("folded exports count samples, and name a location without frames after its object") {
  std::ostringstream out;
  writeFolded(readBytes(samplePprof()), EventId{1}, out);
  CHECK(out.str() ==
        "# heatline event=cpu unit=nanoseconds numbers=samples period=10\n"
        "[app] -1\n"
        "[app];run (a.c:9);mix (m.h:3)_[i] 3\n"
        "[unknown] 2\n");
}

TEST_CASE("merging adds up equal stacks of one event, and refuses different events") {
  const Profile parts[] = {readBytes("a;b 1\na;c 2\n"), readBytes("a;c 3\nd;e 4\n"),
                           readBytes(samplePprof())};
  CHECK(stacksOf(merge(std::span(parts, 2))) == "b < a = 1/1\nc < a = 5/5\ne < d = 4/4\n");
  CHECK_THROWS_WITH_AS(
      merge(parts),
      doctest::Contains("profile 3 has cpu (nanoseconds), samples (count), against folded (count)"), Error);
}

TEST_CASE("merging moves kernel addresses to one slide, or gives up their positions") {
  const Profile first = kernelProfile("aa", 0x8100'0000, 0x8100'0040);
  const Profile slid = merge(std::array{first, kernelProfile("aa", 0x9500'0000, 0x9500'0040)});
  CHECK(stacksOf(slid) == "[kernel]@81000040 = 2/20\n");
  CHECK(slid.problems.empty());

  const Profile anotherKernel = kernelProfile("bb", 0x8100'0000, 0x8100'0040);
  const Profile hiddenSlide = kernelProfile("aa", 0, 0x8100'0040);
  const Profile outsideImage = kernelProfile("aa", 0x9500'0000, 0x8100'0040);
  for (const Profile& other : {anotherKernel, hiddenSlide, outsideImage}) {
    const Profile merged = merge(std::array{first, other});
    CHECK(stacksOf(merged) == "[kernel] = 1/10\n[kernel]@81000040 = 1/10\n");
    CHECK(merged.problems.size() == 1);
  }
  CHECK(raw(merge(std::array{hiddenSlide, first}).machine.kernelSymbolAddress) == 0x8100'0000);
}

}  // namespace heatline::views
