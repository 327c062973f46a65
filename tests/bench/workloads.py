"""Recordings of real programs that Debian has debug data for."""

import sys
import tempfile
import zipfile
from dataclasses import dataclass
from pathlib import Path

from programs import output_of, require_packages

PYTHON = "/usr/bin/python3.11"


@dataclass(frozen=True)
class Workload:
    name: str
    title: str
    options: tuple[str, ...]
    on_hotspot: bool = False

    @property
    def has_stacks(self) -> bool:
        return "--call-graph" in self.options

    @property
    def needs_unwinding(self) -> bool:
        return "dwarf" in self.options


CPYTHON = Workload("python", "CPython without stacks", ("--freq", "10000"))
UNWOUND = Workload("python-dwarf", "CPython with stack copies", ("--freq", "8000", "--call-graph", "dwarf"))
HOTSPOT = Workload("jvm", "javac on HotSpot", ("--freq", "4000", "--call-graph", "fp"), on_hotspot=True)
# Another run has other addresses in it, which a copy of the first would not.
HOTSPOT_AGAIN = Workload("jvm-again", "javac on HotSpot, again", HOTSPOT.options, on_hotspot=True)


def jdk() -> Path:
    return Path(f"/usr/lib/jvm/java-17-openjdk-{output_of('dpkg', '--print-architecture').strip()}")


def javac_command(folder: Path) -> list[str | Path]:
    """Compiles the JDK's XML module, which keeps HotSpot's own compilers and collectors busy."""
    require_packages("openjdk-17-source")
    module = "java.xml"
    with zipfile.ZipFile(jdk() / "lib/src.zip") as archive:
        names = [name for name in archive.namelist() if name.startswith(module + "/")]
        sources = [name for name in names if name.endswith(".java") and "module-info" not in name]
        archive.extractall(folder, sources)
    (folder / "sources").write_text("\n".join(sources))
    return [jdk() / "bin/javac", "-nowarn", f"--patch-module={module}={module}", "-d", "classes", "@sources"]


def record(workload: Workload, output: Path) -> None:
    print(f"Recording {workload.title} into {output}", file=sys.stderr)
    with tempfile.TemporaryDirectory(dir=output.parent) as name:
        folder = Path(name)
        script = Path(__file__).absolute().with_name("interpreter_work.py")
        command = javac_command(folder) if workload.on_hotspot else [PYTHON, script]
        perf = ["perf", "record", "--no-buildid-cache", "--event", "cpu-clock", *workload.options]
        output_of(*perf, "--output", "perf.data", "--", *command, folder=folder)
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
        packages = (
            ("openjdk-17-jdk-headless", "openjdk-17-dbg") if workload.on_hotspot else ("python3.11-dbg",)
        )
        require_packages("linux-perf", "libc6-dbg", *packages)
        name = workload.name + ".data"
        if self.given and (self.given / name).exists():
            return self.given / name
        if not (self.cache / name).exists():
            record(workload, self.cache / name)
        return self.cache / name
