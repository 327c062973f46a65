"""Recordings of real programs that Debian has debug data for."""

import platform
import sys
import tempfile
import zipfile
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from programs import Command, output_of, require_packages

PYTHON = "/usr/bin/python3.11"


@dataclass(frozen=True)
class Workload:
    name: str
    title: str
    options: tuple[str, ...]
    command: Callable[[Path], Command]
    """Is given an empty folder, in which the command will run."""
    packages: tuple[str, ...]

    @property
    def has_stacks(self) -> bool:
        return "--call-graph" in self.options

    @property
    def needs_unwinding(self) -> bool:
        return "dwarf" in self.options


def jdk() -> Path:
    return Path(f"/usr/lib/jvm/java-17-openjdk-{output_of('dpkg', '--print-architecture').strip()}")


def javac_command(folder: Path) -> Command:
    """Compiles the JDK's XML module, which keeps HotSpot's own compilers and collectors busy."""
    require_packages("openjdk-17-source")
    module = "java.xml"
    with zipfile.ZipFile(jdk() / "lib/src.zip") as archive:
        names = [name for name in archive.namelist() if name.startswith(module + "/")]
        sources = [name for name in names if name.endswith(".java") and "module-info" not in name]
        archive.extractall(folder, sources)
    (folder / "sources").write_text("\n".join(sources))
    return [jdk() / "bin/javac", "-nowarn", f"--patch-module={module}={module}", "-d", "classes", "@sources"]


def python_command(_: Path) -> Command:
    return [PYTHON, Path(__file__).absolute().with_name("interpreter_work.py")]


def binutils_command(_: Path) -> Command:
    """Seven programs that end soon. Debian has made one dwz file for all of them."""
    script = """
        library=$(cc -print-file-name=libc.a)
        for round in 1 2 3; do
            ar x $library; ar rcs all.a *.o; nm -C all.a; readelf -a all.a; objdump -d vfprintf*.o str*.o
            ld -r --whole-archive -z muldefs all.a -o all; ld.gold -r --whole-archive -z muldefs all.a -o all
            strip all
        done >/dev/null 2>&1"""
    return ["sh", "-c", script]


FOR_PYTHON, FOR_HOTSPOT = ("python3.11-dbg",), ("openjdk-17-jdk-headless", "openjdk-17-dbg")
CPYTHON = Workload("python", "CPython without stacks", ("--freq", "10000"), python_command, FOR_PYTHON)
UNWOUND = Workload(
    "python-dwarf",
    "CPython with stack copies",
    ("--freq", "8000", "--call-graph", "dwarf"),
    python_command,
    FOR_PYTHON,
)
HOTSPOT = Workload(
    "jvm", "javac on HotSpot", ("--freq", "4000", "--call-graph", "fp"), javac_command, FOR_HOTSPOT
)
# Another run has other addresses in it, which a copy of the first would not.
HOTSPOT_AGAIN = replace(HOTSPOT, name="jvm-again", title="javac on HotSpot, again")
BINUTILS = Workload(
    "binutils",
    "Short processes with dwz",
    ("--freq", "10000"),
    binutils_command,
    ("libbinutils-dbg", f"binutils-{platform.machine().replace('_', '-')}-linux-gnu-dbg"),
)


def record(workload: Workload, output: Path) -> None:
    print(f"Recording {workload.title} into {output}", file=sys.stderr)
    with tempfile.TemporaryDirectory(dir=output.parent) as name:
        folder = Path(name)
        perf = ["perf", "record", "--no-buildid-cache", "--event", "cpu-clock", *workload.options]
        output_of(*perf, "--output", "perf.data", "--", *workload.command(folder), folder=folder)
        (folder / "perf.data").rename(output)


@dataclass(frozen=True)
class Setup:
    """What every section is given."""

    cache: Path
    given: Path | None
    runs: int
    quick: bool
    peer_limit: float

    def recording(self, workload: Workload) -> Path:
        require_packages("linux-perf", "libc6-dbg", *workload.packages)
        name = workload.name + ".data"
        if self.given and (self.given / name).exists():
            return self.given / name
        if not (self.cache / name).exists():
            record(workload, self.cache / name)
        return self.cache / name
