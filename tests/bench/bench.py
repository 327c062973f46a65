#!/usr/bin/env python3
"""Times heatline beside other tools and against its targets, and prints the figures as Markdown.

The program is $HEATLINE, or build/heatline. Peers are looked for on PATH. Use a quiet machine.
"""

import argparse
import os
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import editor
import indexed
import large_inputs
import limits
import peers
import scale
from programs import HEATLINE, Failure
from tables import Result, print_heading, print_results
from workloads import Setup

# Each is given an empty folder to work in.
SECTIONS: dict[str, Callable[[Setup, Path], Iterator[Result]]] = {
    "python": peers.python,
    "python-dwarf": peers.python_dwarf,
    "jvm": peers.jvm,
    "binutils": peers.binutils,
    "again": indexed.again,
    "long": large_inputs.long_function,
    "latency": editor.latency,
    "start": editor.start,
    "cancel": editor.cancel,
    "probes": editor.probes,
    "samples": scale.samples,
    "binaries": scale.binaries,
    "cycles": scale.cycles,
    "limits": limits.limits,
}


def parse_arguments() -> tuple[list[str], Setup]:
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "heatline-bench"
    parser = argparse.ArgumentParser(description=__doc__, epilog="docs/performance.md explains each section.")
    add = parser.add_argument
    add("sections", nargs="*", metavar="SECTION", help=f"any of {', '.join(SECTIONS)}; by default all")
    add("--quick", action="store_true", help="leave out the slow peers, and take medians of 3 runs")
    add("--runs", type=int, metavar="N", help="runs for a median (default: 5); slow peers run once")
    add("--limit", type=float, default=30, metavar="SECONDS", help="when to stop a peer (default: 30)")
    add(
        "--workloads",
        type=Path,
        metavar="DIR",
        help="measure your own python.data, python-dwarf.data and jvm.data instead of recording",
    )
    add(
        "--cache",
        type=Path,
        default=cache,
        metavar="DIR",
        help="where recordings are kept (default: %(default)s)",
    )
    options = parser.parse_args()
    if unknown := [name for name in options.sections if name not in SECTIONS]:
        parser.error(f"there is no section {unknown[0]}; choose from {', '.join(SECTIONS)}")
    runs = options.runs if options.runs is not None else 3 if options.quick else 5
    if runs < 1 or options.limit <= 0:
        parser.error("--runs and --limit must be above 0")
    if options.workloads and not options.workloads.is_dir():
        parser.error(f"{options.workloads} is not a folder")
    if not HEATLINE.is_file():
        parser.error(f"there is no {HEATLINE}; build it, or set HEATLINE")
    given = options.workloads and options.workloads.resolve()
    setup = Setup(options.cache.resolve(), given, runs, options.quick, options.limit)
    return options.sections or list(SECTIONS), setup


def main() -> int:
    """A missed target is a result. Only a section that cannot be measured is a failure."""
    sections, setup = parse_arguments()
    os.environ["DEBUGINFOD_URLS"] = ""
    setup.cache.mkdir(parents=True, exist_ok=True)
    print_heading(setup.runs)
    results: list[Result] = []
    status = 0
    for name in sections:
        print(f"Measuring {name}", file=sys.stderr)
        try:
            with tempfile.TemporaryDirectory(dir=setup.cache) as folder:
                results += SECTIONS[name](setup, Path(folder))
        except (Failure, OSError) as failure:
            print(f"{name}: {failure}", file=sys.stderr)
            results.append(Result(f"The section {name}", "not measured", holds=False))
            status = 1
    print_results("Targets", results)
    return status


if __name__ == "__main__":
    sys.exit(main())
