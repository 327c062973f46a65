"""Results as Markdown."""

import os
import platform
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from programs import HEATLINE, output_of


@dataclass(frozen=True)
class Result:
    """A figure that has no target is there for comparison, and neither holds nor misses."""

    what: str
    measured: str
    target: str = ""
    holds: bool | None = None


def duration(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 0.25 else f"{seconds * 1000:.1f} ms"


def memory(mebibytes: float) -> str:
    return f"{mebibytes:.0f} MiB"


def time_result(what: str, seconds: float, limit: float) -> Result:
    return Result(what, duration(seconds), f"under {limit * 1000:.0f} ms", seconds < limit)


def ratio_result(what: str, ours: float, theirs: float, limit: float, in_memory: bool = False) -> Result:
    spell = memory if in_memory else duration
    measured = f"{ours / theirs:.2f}x ({spell(ours)} against {spell(theirs)})"
    return Result(what, measured, f"{limit:.2f}x or less", ours / theirs <= limit)


def print_table(title: str, columns: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    lines = ["| " + " | ".join(row) + " |" for row in (columns, ["---"] * len(columns), *rows)]
    print(f"\n## {title}\n", *lines, sep="\n", flush=True)


def print_results(title: str, results: Iterable[Result]) -> None:
    verdicts = {True: "yes", False: "**no**", None: ""}
    rows = [(result.what, result.measured, result.target, verdicts[result.holds]) for result in results]
    print_table(title, ("What", "Measured", "Target", "Holds"), rows)


def print_heading(runs: int) -> None:
    model = re.search(r"^model name\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    gibibytes = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    print(f"# {output_of(HEATLINE, '--version').strip()}\n")
    print(
        f"{len(os.sched_getaffinity(0))} cores of {model[1] if model else platform.machine()},",
        f"{gibibytes:.0f} GiB of memory, Linux {platform.release()}, load average {os.getloadavg()[0]:.1f}.",
    )
    print(f"Times are wall times with warm file caches; medians are of {runs}.", flush=True)
