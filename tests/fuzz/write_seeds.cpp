// write_seeds FOLDER
//
// Writes the inputs that each fuzzer starts from, in place of any that are in FOLDER/<the fuzzer's name>.
#include <zlib.h>

#include <fstream>
#include <iostream>
#include <protozero/pbf_builder.hpp>
#include <sstream>

#include "protocol/framing.h"
#include "resolver/profile/pprof/fields.h"
#include "resolver/profile/read.h"
#include "resolver/profile/write.h"
#include "tests/support/perf_writer.h"

namespace heatline::fuzz {
namespace {

using Seeds = std::vector<std::string>;
using test::PerfWriter;

const test::PerfMap app{"/bin/app", 0x10000, 0x1000};
constexpr uint64_t kernelText = 0xffffffff81000000, moduleText = 0xffffffffc0000000;

PerfWriter processes() {
  PerfWriter writer;
  writer.buildId("/bin/app", "abcd").buildId("[kernel.kallsyms]", "0123").kernel(kernelText, 0x1000);
  writer.module("/lib/modules/e1000.ko", moduleText, 0x1000).exec(test::testPid, "app").map(app);
  writer.map({.path = "[vdso]", .start = 0x20000, .size = 0x1000, .oldRecord = true});
  writer.map({.path = "//anon", .start = 0x10400, .size = 0x100});
  writer.sample({moduleText + 1, {kernelText + 9, 0x20010, 0x10410, 0x10821}}).round();
  writer.fork(test::testPid, 200, 200).comm(200, 200, "child").sample({.ip = 0x10010, .pid = 200});
  writer.map({.path = "/lib/libm.so", .start = 0x30000, .size = 0x1000, .pid = 200, .buildId = "ef01"});
  writer.sample({.ip = 0x30010, .pid = 200, .time = 5}).exit(200, 200).round();
  return writer.record(PERF_RECORD_LOST, {10, 50}).record(PERF_RECORD_THROTTLE, {0, 10, 10});
}

PerfWriter groupsAndBranches() {
  constexpr uint32_t deferredChain = 22, tracingData = 66, auxTrace = 71;
  PerfWriter writer;
  writer.event({}).event({.name = "", .type = PERF_TYPE_HARDWARE, .config = PERF_COUNT_HW_INSTRUCTIONS});
  writer.map(app).sample({.ip = 0x10010, .counters = {10, 4}, .branches = {0x10020, 0x10030}});
  writer.sample({.ip = 0x10010, .chain = {{uint64_t(-640), 77}}, .counters = {25, 6}});
  writer.record(deferredChain, {77, 2, 0x10010, 0x10021});
  return writer.record(auxTrace, {8, 0, 0, 0, 0}, "payload.").record(tracingData, {8}, "payload.");
}

/// The addresses lead through each kind of the fuzzer's rules.
PerfWriter stackCopies(const std::string& architecture, unsigned framePointer, unsigned stackPointer) {
  constexpr uint64_t top = 0x7000;
  constexpr unsigned linkRegister = 30;
  PerfWriter writer;
  writer.architecture = architecture;
  writer.event({.stackSize = 64}).map(app);
  for (const uint64_t ip : {0x10010, 0x10012, 0x10013, 0x10017})
    writer.sample({.ip = ip,
                   .registers = {{framePointer, top + 16},
                                 {linkRegister, 0x10021},
                                 {stackPointer, top},
                                 {stackPointer + 1, ip}},
                   .stack = {0x10022, top + 32, top + 40, 0x10036, 0x10047, 0, 0x10055}});
  return writer;
}

Seeds perfData() {
  Seeds seeds;
  for (const PerfWriter& writer :
       {processes(), groupsAndBranches(), stackCopies("x86_64", 6, 7), stackCopies("aarch64", 29, 31)})
    for (const test::PerfLayout& layout : {test::PerfLayout{},
                                           {.pipe = true},
                                           {.order = std::endian::big, .attrSize = 96},
                                           {.compressedPiece = 100},
                                           {.pipe = true, .compressedPiece = 100, .compressed2 = true},
                                           {.unfinished = true}})
      seeds.push_back(writer.bytes(layout));
  return seeds;
}

Seeds perfScript() {
  return {
      "# os release : 6.1.0\n# arch : x86_64\n"
      "app 7 0.000000: PERF_RECORD_MMAP2 7/7: [0x1000(0x1000) @ 0 fe:00 1 1]: r-xp /app\n"
      "app 7/8 [001] 1.000000: 9 cycles:u:\n"
      "\tffffffffc0001010 xmit+0x10 ([e1000])\n\tffffffff81000020 enter+0x20 ([kernel.kallsyms])\n"
      "\t a30 time+0x30 ([vdso])\n\t 1140 mix+0x40 (inlined)\n\t 1140 run+0x40 (/app)\n"
      "\t 7f60 App.run+0x60 (/tmp/perf-7.map)\n\t 551170 [unknown] (/app+0x1170)\n\n",
      "app 7 1.000000: cycles:\n\t 1140 mix+0x40\n  /src/mix.h:3 (inlined)\n"
      "\t 1140 run+0x40 (/app)\n  /src/app.c:9\n\t 1310 _start+0x10 (/app)\n  app[1310]\n",
      "my app 7 10.000000: 250 cpu-clock:             1000 f(int)+0x1c (/app)\n"
      "app 7 [000] 10.500000: sched:sched_switch: prev_pid=7 ==> next_pid=0             2000 b (/app)\n",
      "\n\t    1140 run\n\t    1220 main\n\n\t    1220 main\n"};
}

Seeds gperftools() {
  Seeds seeds;
  for (const size_t width : {4, 8})
    for (const bool bigEndian : {false, true}) {
      std::string& bytes = seeds.emplace_back();
      for (const uint64_t word : {0, 3, 0, 100, 0, /**/ 2, 2, 0x5010, 0x5021, /**/ 1, 1, 0x99, /**/ 0, 1, 0})
        for (size_t byte = 0; byte < width; ++byte)
          bytes += static_cast<char>(word >> 8 * (bigEndian ? width - 1 - byte : byte));
      bytes +=
          "build=/app\n00005000-00006000 r-xp 00001000 08:01 77 $build\n6000-7000 r-xp 0 00:00 0 [vdso]\n";
    }
  return seeds;
}

std::vector<Profile> profilesToExport() {
  std::vector<Profile> profiles;
  for (const std::string& bytes : {processes().bytes(), groupsAndBranches().bytes(), perfScript().at(1)}) {
    Input input = Input::fromBytes(bytes);
    profiles.push_back(readProfile(input));
  }
  return profiles;
}

std::string gunzipped(std::string packed) {
  std::string bytes(1 << 16, '\0');
  z_stream zlib{.next_in = reinterpret_cast<Bytef*>(packed.data()),
                .avail_in = static_cast<uInt>(packed.size()),
                .next_out = reinterpret_cast<Bytef*>(bytes.data()),
                .avail_out = static_cast<uInt>(bytes.size())};
  if (inflateInit2(&zlib, MAX_WBITS + 16) != Z_OK || inflate(&zlib, Z_FINISH) != Z_STREAM_END)
    throw std::runtime_error("cannot inflate an export");
  bytes.resize(zlib.total_out);
  inflateEnd(&zlib);
  return bytes;
}

/// Exports have no addresses. Appended to one, these rows take the place of its first mapping and location.
std::string rowsWithAddresses() {
  using namespace heatline::pprof;
  std::string mapping, location, rows;
  for (const auto& [field, value] : {std::pair{MappingField::Id, 1},
                                     {MappingField::Start, 0x10},
                                     {MappingField::Limit, 0x70},
                                     {MappingField::FileOffset, 0x20},
                                     {MappingField::File, 1}})
    protozero::pbf_builder<MappingField>(mapping).add_int32(field, value);
  for (const auto& [field, value] :
       {std::pair{LocationField::Id, 1}, {LocationField::Mapping, 1}, {LocationField::Address, 0x30}})
    protozero::pbf_builder<LocationField>(location).add_int32(field, value);
  protozero::pbf_builder<ProfileField>(rows).add_message(ProfileField::Mapping, mapping);
  protozero::pbf_builder<ProfileField>(rows).add_message(ProfileField::Location, location);
  return rows;
}

Seeds pprofs() {
  Seeds seeds;
  for (const Profile& profile : profilesToExport()) {
    std::ostringstream out;
    writePprof(profile, out);
    seeds.insert(seeds.end(), {out.str(), gunzipped(out.str()), gunzipped(out.str()) + rowsWithAddresses()});
  }
  return seeds;
}

Seeds folded() {
  Seeds seeds{"Nightly run\r\n\r\nmain (a.py:3);block in run - a.rb:7;a.py:12 - f;mix (m.h:2)_[i] 4\r\n",
              "\xef\xbb\xbf/src/a.py:run:12;run a.c:12;com/acme/App$Task.run:12_[j];read_[k] 2\n 5\n",
              "# Overhead  Command  Symbol\n    75.00%  app  [.] run\n3 main;run\n",
              "# heatline source=/src/a%20b.c md5=00ff\nmain (/src/a b.c:3:7) 2\n"};
  std::string utf16 = "\xff\xfe";
  for (const char letter : seeds[0]) utf16 += {letter, '\0'};
  seeds.push_back(utf16);
  for (const Profile& profile : profilesToExport()) {
    std::ostringstream out;
    writeFolded(profile, EventId{0}, out);
    seeds.push_back(out.str());
  }
  return seeds;
}

Seeds callgrind() {
  return {
      "# callgrind format\nevents: Ir Dr\nfl=(1) a.c\nfn=(1) main\n16 20 2\ncfn=(2) run'2\ncalls=3 50\n* "
      "400\nfn=(2)\n+3 7\ntotals: 27\n",
      "version: 1\ncreator: callgrind\npid: 7\ncmd: ./app\npositions: instr line\nevents: Ir\nob=(1) "
      "/app\nfn=f\n0x10 3 5\n"
      "jcnd=1/2 +4 *\n* *\ncob=(2) /lib.so\ncfn=g\ncalls=2 0x20 1\n-2 +1 9\n"};
}

/// A file, a function, a chain of one frame, a shape, a call and an unwind rule.
Seeds indexes() {
  using namespace std::string_literals;
  return {"\2\1\5\3a.c\0"s + "\3\1\7\1f\1f\1\7\4"s + "\10\1\3\2\0\1"s + "\4\2\11\0\0\0\1\1\1\1\7\3"s +
          "\5\1\14\1\1f\1f\7\3\4\10\2\0\0"s + "\6\1\10\11\1\0\2\5\1\1\40"s +
          "\7\1\21\4\17\16\0\20\0\0\0\0\2\17\0\0\0\0\0\0"s};
}

Seeds firefox() {
  return {
      R"({"meta":{"preprocessedProfileVersion":49,"sampleUnits":{"threadCPUDelta":"µs"}},"libs":[{"path":"/a","codeId":"00ff"}],)"
      R"("threads":[{"pid":"7","stringArray":["0x1a","JS:*f /a.js:1:2"],"resourceTable":{"lib":[0]},"funcTable":{"name":[0,1],"resource":[0,-1]},)"
      R"("frameTable":{"address":[26,-1],"func":[0,1],"inlineDepth":[0,1]},"stackTable":{"frame":[0,1],"prefix":[null,0]},)"
      R"("samples":{"stack":[1,null],"timeDeltas":[1,2.5],"weight":[1,5],"threadCPUDelta":[9,0]}}]})"};
}

Seeds heaptrack() {
  return {
      "v 10400 3\nX ./app\ns 4 /app\ns 4 main\ns 3 a.c\ni 7f01 1 2 3 11 2 3 1a\ni 7f02 1\nt 1 0\nt 2 1\na 10 "
      "1\na 100 2\n+ 0\n+ 1\n- 1\n# ips: 2\n"};
}

/// Lines, the code that they are of, and a move.
Seeds jitdumps() {
  std::string bytes;
  const auto add = [&](auto... numbers) {
    (bytes.append(reinterpret_cast<const char*>(&numbers), sizeof numbers), ...);
  };
  add(0x4a695444U, 1U, 40U, 62U, 0U, 7U, 0UL, 0UL);
  add(2U, 50U, 0UL, 0x10UL, 1UL, 0x10UL, 1U, 0U, 'f', '\0');
  add(0U, 58U, 1UL, 7U, 7U, 0x10UL, 0x10UL, 0x20UL, 1UL, 'a', '\0');
  add(1U, 64U, 2UL, 7U, 7U, 0x40UL, 0x10UL, 0x40UL, 0x20UL, 1UL);
  return {bytes};
}

/// The methods are those of the fuzzer's server.
Seeds conversations() {
  const std::string initialize =
      R"({"id":1,"method":"initialize","params":{"processId":7,"rootUri":"file:///a%20b","workspaceFolders":)"
      R"([{"uri":"file://localhost/c"}],"capabilities":{"general":{"positionEncodings":["utf-16","utf-32"]}}}})";
  const std::string range = R"("range":{"start":{"line":0,"character":2},"end":{"line":1,"character":1}})";
  const std::string document = R"("textDocument":{"uri":"file:///a.c","version":1,"text":"é😀\r\nb\rc\n"})";
  const Seeds middles[] = {
      {R"({"method":"initialized"})", R"({"id":1,"result":{"a":1.5}})", R"({"id":2,"error":{}})"},
      {R"({"method":"edit","params":{)" + document + "}}",
       R"({"method":"edit","params":{)" + document + R"(,"contentChanges":[{"text":"x",)" + range + "}]}}"},
      {R"({"id":"a","method":"hold"})", R"({"id":2,"method":"hold"})",
       R"({"method":"$/cancelRequest","params":{"id":"a"}})", R"({"method":"answer"})",
       R"({"method":"drop"})"},
      {R"({"id":2,"method":"decode","params":{)" + document + "," + range +
       R"(,"position":{"line":1,"character":0},"context":{"only":[]},"command":"c","paths":["p"],"limit":3,)"
       R"("inverted":true,"address":"0x10","function":"f","event":{"added":[{"uri":"file:///d"}]}}})"},
      {R"({"id":2,"method":"shutdown"})", R"({"method":"exit"})"}};
  Seeds seeds{"Content-Length: 99999999999\r\n\r\n{}content-length:2\nContent-Type: x\n\n{}junk\r\n\r\n"};
  for (const Seeds& middle : middles) {
    std::string lines = initialize, stream = protocol::framed(initialize);
    for (const std::string& body : middle) {
      lines += "\n" + body;
      stream += protocol::framed(body);
    }
    seeds.insert(seeds.end(), {lines, stream});
  }
  return seeds;
}

Seeds remarks() {
  return {R"([{}, [], [{"kind": "failure", "location": {"file": "a.c", "line": 3},
            "message": ["not inlined: ", {"symtab_node": "f/1"}, {"expr": "x"}], "children": [{}]}]])",
          "--- !Missed\nPass: inline\nDebugLoc: { File: 'it''s.c', Line: 3,\n  Column: 1 }\nArgs:\n"
          "  - Callee: f\n  - String: \"\\n not inlined\"\n...\n"};
}

void writeSeeds(const std::filesystem::path& root) {
  const std::pair<const char*, Seeds> fuzzers[] = {
      {"perf_data", perfData()},     {"pprof", pprofs()},        {"gperftools", gperftools()},
      {"perf_script", perfScript()}, {"folded", folded()},       {"protocol", conversations()},
      {"remarks", remarks()},        {"callgrind", callgrind()}, {"index", indexes()},
      {"firefox", firefox()},        {"heaptrack", heaptrack()}, {"jitdump", jitdumps()}};
  for (const auto& [name, seeds] : fuzzers) {
    std::filesystem::remove_all(root / name);
    std::filesystem::create_directories(root / name);
    for (size_t index = 0; index < seeds.size(); ++index)
      if (!(std::ofstream(root / name / std::to_string(index), std::ios::binary)
            << seeds[index] << std::flush))
        throw std::runtime_error("cannot write in " + (root / name).string());
  }
}

}  // namespace
}  // namespace heatline::fuzz

int main(int count, char** arguments) try {
  if (count != 2) throw std::runtime_error("usage: write_seeds FOLDER");
  heatline::fuzz::writeSeeds(arguments[1]);
  return 0;
} catch (const std::exception& error) {
  std::cerr << "write_seeds: " << error.what() << '\n';
  return 1;
}
