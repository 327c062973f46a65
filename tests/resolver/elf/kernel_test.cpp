#include <fmt/core.h>

#include <algorithm>

#include "tests/resolver/workbench.h"

namespace heatline::test::resolving {
namespace {

constexpr uint64_t linkedText = 0xffffffff81000000, slide = 0x1e000000, moduleStart = 0xffffffffc0100000;
constexpr const char* modulePath = "/lib/modules/6.1.0/kernel/toy-disk.ko";

const std::string& kernelId() {
  static const std::string id = Binutils(fixture("vmlinux")).buildId();
  return id;
}

uint64_t inKernel(const std::string& name) { return spot(fixture("vmlinux"), name) + slide; }

/// module.c aligns its exit code to 256 bytes, and has less than that before it.
uint64_t inModule(const std::string& name) {
  return moduleStart + (name == "exit" ? 256 : 0) + spot(fixture("toy-disk.ko"), name);
}

PerfWriter bootedKernel(bool withBuildId = true) {
  PerfWriter writer;
  if (withBuildId) writer.buildId("[kernel.kallsyms]", kernelId());
  return writer.kernel(linkedText + slide, 0x2000);
}

PerfWriter moduleSamples(const std::string& path) {
  return bootedKernel()
      .module(path, moduleStart, 0x4000)
      .sample({inModule("copy")}, 3)
      .sample({inModule("exit")});
}

/// As a boot that moved the kernel by `moved` lists its symbols.
std::string kallsymsText(uint64_t moved) {
  std::string text;
  for (const auto& [name, address] : Binutils(fixture("vmlinux")).symbols())
    if (!name.starts_with("at_")) text += fmt::format("{:016x} T {}\n", address + moved, name);
  return text + fmt::format("{:016x} t toy_read\t[toy_disk]\n{:016x} t toy_exit\t[toy_disk]\n", moduleStart,
                            moduleStart + 256);
}

}  // namespace

TEST_SUITE("x86-64") {
  TEST_CASE("kernel: vmlinux is found, and moved by KASLR") {
    const Workbench bench;
    const fs::path built = fixture("vmlinux");
    fs::create_directory(bench / "root");
    Words options{"--sysroot", bench / "root"};
    SUBCASE("--binary") { options = {"--binary", bench.copy(built, "image")}; }
    SUBCASE("the workspace") { bench.copy(built, "work/vmlinux"); }
    SUBCASE("by build id") { bench.copy(built, "root/usr/lib/debug" / buildIdPath(built) += ".debug"); }
    SUBCASE("Debian's place") { bench.copy(built, "root/usr/lib/debug/boot/vmlinux-6.1.0"); }
    SUBCASE("Fedora's place") { bench.copy(built, "root/usr/lib/debug/lib/modules/6.1.0/vmlinux"); }
    SUBCASE("the build tree") { bench.copy(built, "root/lib/modules/6.1.0/build/vmlinux"); }
    // The caller is init code, which lies beyond the kernel's mapping.
    const Report report =
        bench.report(bootedKernel().sample({inKernel("halt"), {inKernel("boot") + 1}}, 3), options);
    CHECK(report.total == "@boot=3 @halt=3 @idle=3");
    CHECK(report.problems == "");
  }

  TEST_CASE("kernel: by its release alone, or of another build") {
    const Workbench bench;
    bench.copy(fixture("vmlinux"), "root/boot/vmlinux-6.1.0");
    PerfWriter recording = bootedKernel(false).sample({inKernel("halt")}, 3);
    const Report report = bench.report(recording, {"--sysroot", bench / "root", "-vv"});
    CHECK(report.self == "@halt=3");
    CHECK(report.problems == "unverified-binary");
    CHECK(holds(report.log, "is linked at 0xffffffff81000000, so 0x1e000000"));
    recording.buildId("[kernel.kallsyms]", std::string(40, '1'));
    CHECK(bench.report(recording, {"--sysroot", bench / "root"}).unresolved == "build-id-mismatch=3");
  }

  TEST_CASE("kernel: hidden addresses") {
    const Report report = Workbench().report(PerfWriter().kernel(0, 0).sample({inKernel("halt") - slide}, 3),
                                             {"--binary", fixture("vmlinux")});
    CHECK(report.self == "");
    CHECK(report.unresolved == "kernel-hidden=3");
    CHECK(holds(report.messages.at("kernel-hidden"), "kptr_restrict"));
  }

  TEST_CASE("kernel: kallsyms gives names without a vmlinux") {
    const Workbench bench;
    bench.record(moduleSamples(modulePath).sample({inKernel("halt")}, 2));
    const Report bare = bench.report({"-v"});
    CHECK(bare.functions == "[kernel.kallsyms]=2 [toy-disk.ko]=4");
    CHECK(bare.unresolved == "binary-missing=4 no-kernel-image=2");
    CHECK(holds(bare.log, "/proc/kallsyms: is of another kernel"));
    const std::string triedTwice = kernelId().substr(2) + "/elf: no such file";
    CHECK(holds(bare.log, triedTwice));
    CHECK(bare.log.find(triedTwice) == bare.log.rfind(triedTwice));

    const Words given{"--kallsyms", bench.write("list", kallsymsText(slide)), "-v"};
    CHECK(bench.report(given).functions == "idle=2 toy_exit=1 toy_read=3");
    CHECK(bench.resolve(fmt::format("{:x} idle+0x0 ([kernel.kallsyms])", inKernel("halt")), given).chain ==
          "idle");
    // Another boot has moved the kernel as a whole, and placed its modules anew.
    bench.write("list", kallsymsText(0x200000));
    CHECK(bench.report(given).functions == "[toy-disk.ko]=4 idle=2");
    bench.write("list", "0000000000000000 T _text\n0000000000000000 T idle\n");
    CHECK(holds(bench.report(given).log, "list: gives no address for _text"));
    CHECK(holds(bench.report(given).messages.at("unusable-kallsyms"), "as root"));
    std::string oldMacintosh = kallsymsText(slide);
    std::ranges::replace(oldMacintosh, '\n', '\r');
    bench.write("list", oldMacintosh);
    CHECK(bench.report(given).functions == "idle=2 toy_exit=1 toy_read=3");

    bench.write("home/.debug/[kernel.kallsyms]/" + kernelId() + "/kallsyms", kallsymsText(slide));
    CHECK(bench.report().functions == "idle=2 toy_exit=1 toy_read=3");
  }

  TEST_CASE("kernel: entry trampolines") {
    const Workbench bench;
    const uint64_t page = Binutils(fixture("vmlinux")).symbols().at("_entry_trampoline") + slide;
    const uint64_t offset = inKernel("trampoline") - page;
    PerfWriter recording = bootedKernel();
    uint64_t first = 0xfffffe0000006000, perCpu = 0x2c000;
    SUBCASE("from the fixed layout") {}
    SUBCASE("from their records") {
      first = 0xfffffe0000100000;
      perCpu = 0x33000;
      for (const uint64_t start : {first, first + perCpu})
        recording.map({.path = "__entry_SYSCALL_64_trampoline",
                       .start = start,
                       .size = 0x1000,
                       .offset = page,
                       .pid = -1,
                       .oldRecord = true,
                       .time = 0});
    }
    // The machine has two CPUs.
    for (const uint64_t cpu : {0, 1, 2}) recording.sample({first + cpu * perCpu + offset}, 1 << cpu);
    const Words options{"--binary", fixture("vmlinux"), "--profile", "perf.data"};
    const Report report = bench.report(recording, {options[0], options[1]});
    CHECK(report.self == "@trampoline=3");
    CHECK(report.unresolved == "unmapped=4");
    const Answer answer = bench.resolve(hex(first + perCpu + offset), options);
    CHECK(answer.chain == "entry_SYSCALL_64_trampoline @trampoline");
    CHECK(answer.samples == 3);

    recording.architecture = "aarch64";
    CHECK(bench.report(recording, {options[0], options[1]}).self == "");
  }

  TEST_CASE("kernel: modules, with code outside .text") {
    const Workbench bench;
    const fs::path built = fixture("toy-disk.ko"),
                   installed = bench.copy(built, std::string("root") + modulePath);
    std::string recorded = modulePath;
    Words options{"--sysroot", bench / "root"};
    SUBCASE("plain") {}
    SUBCASE("xz") { outputOf({"xz", "--check=crc32", installed}); }
    SUBCASE("gzip") { outputOf({"gzip", installed}); }
    SUBCASE("zstd") {
      outputOf({"zstd", "--rm", installed});
      recorded += ".zst";
    }
    SUBCASE("compressed sections") { outputOf({"objcopy", "--compress-debug-sections=zlib", installed}); }
    SUBCASE("by its name in modules.dep") {
      bench.write("root/lib/modules/6.1.0/modules.dep",
                  "kernel/other.ko:\nkernel/toy-disk.ko: kernel/other.ko\n");
      recorded = "[toy_disk]";
    }
    SUBCASE("--binary") {
      options = {"--binary", built};
      recorded = "[toy_disk]";
    }
    SUBCASE("stripped, with a debug copy") {
      outputOf({"objcopy", "--strip-debug", installed});
      bench.debugFile(built, std::string("root/usr/lib/debug") + modulePath);
    }
    SUBCASE("the debug copy alone") {
      fs::remove(installed);
      bench.debugFile(built, std::string("root/usr/lib/debug") + modulePath);
    }
    CHECK(bench.report(moduleSamples(recorded), options).total == "@copy=3 @exit=1 @read=3");
  }

  TEST_CASE("kernel: modules that cannot be trusted") {
    const Workbench bench;
    const fs::path built = fixture("toy-disk.ko"), installed = bench.copy(built, "toy-disk.ko");
    PerfWriter recording = moduleSamples(installed);
    SUBCASE("another build") {
      CHECK(bench.report(recording.buildId(installed, std::string(40, '1'))).unresolved ==
            "build-id-mismatch=4");
    }
    SUBCASE("built again since") {
      fs::last_write_time(installed, fs::last_write_time(installed) + std::chrono::hours(1));
      CHECK(bench.report(recording).unresolved == "binary-changed=4");
    }
    SUBCASE("code behind stubs that the loader adds") {
      bench.objcopy({"--rename-section=.init.text=.plt,alloc"}, built, "toy-disk.ko");
      const Report report = bench.report(recording);
      CHECK(report.self == "@copy=3");
      CHECK(report.unresolved == "unmapped=1");
    }
    SUBCASE("compressed and cut short") {
      for (const auto& [tool, ending] : {std::pair("xz", ".xz"), {"gzip", ".gz"}, {"zstd", ".zst"}}) {
        const fs::path cut =
            bench.write(std::string("cut.ko") + ending, outputOf({tool, "-c", built}).substr(0, 500));
        CHECK(bench.report(moduleSamples(cut)).unresolved == "bad-binary=4");
      }
    }
  }

  TEST_CASE("kernel: the lines of an oops") {
    const Workbench bench;
    bench.record(moduleSamples("[toy_disk]").sample({inKernel("halt")}, 2));
    const Words binaries{"--binary", fixture("vmlinux"), "--binary", fixture("toy-disk.ko")};
    Words withProfile = binaries;
    withProfile.emplace_back("--profile=perf.data");
    for (const Words& options : {binaries, withProfile}) {
      const auto answers = bench.resolveAll(
          {"[   12.345678] RIP: 0010:toy_exit+0x0/0x10 [toy_disk]", "[   12.345679]  ? idle+0x0/0x10"},
          options);
      CHECK(answers[0].chain == "toy_exit @exit");
      CHECK(answers[1].chain == "halt @halt < idle @idle");
    }
    const auto answers =
        bench.resolveAll({hex(inKernel("halt")), hex(inModule("copy")), hex(inKernel("boot"))}, withProfile);
    CHECK(answers[0].samples == 2);
    CHECK(answers[1].chain == "copy @copy < toy_read @read");
    CHECK(answers[1].samples == 3);
    CHECK(answers[2].chain == "start_kernel @boot");
  }
}

}  // namespace heatline::test::resolving
