"""heatline's whole job from a cold start, beside tools that do all or a part of it."""

import json
import shutil
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from addresses import distinct_addresses, perf_script
from programs import HEATLINE, Command, Cost, Failure, cost_of, median_cost, output_of, require_packages
from tables import Result, duration, memory, print_table, ratio_result
from workloads import BINUTILS, CPYTHON, HOTSPOT, UNWOUND, Setup, Workload

SYMBOLIZER, UNWINDER, SAMPLY = "llvm-symbolizer", "perf script", "samply import"


@dataclass(frozen=True)
class Tool:
    name: str
    program: str
    gives: str
    run: Callable[[], Cost]
    is_slow: bool = False


def symbolizer_cost(workload: Workload, recording: Path) -> Cost:
    require_packages("llvm-19")
    binaries = distinct_addresses(workload, recording)
    queries = "".join(f'"{path}" {address:#x}\n' for path in binaries for address in binaries[path])
    return cost_of(["llvm-symbolizer-19", "--no-debuginfod"], queries)


def addr2line_cost(program: str, binaries: dict[str, list[int]], limit: float) -> Cost:
    total = Cost(0, 0)
    for path, addresses in binaries.items():
        command = [program, "--functions", "--inlines", "--demangle", "-e", path]
        queries = "".join(f"{address:#x}\n" for address in addresses)
        # elfutils' ends with 1 if it knows nothing of the last address.
        total = total.then(cost_of(command, queries, limit - total.seconds, statuses=(0, 1)))
        if total.stopped:
            break
    return total


def perf_report(recording: Path, key: str) -> Command:
    return ["perf", "report", "-f", "-i", recording, "--stdio", "--sort", key, "--no-children", "-g", "none"]


def tools_for(setup: Setup, workload: Workload) -> Iterator[Tool]:
    recording, limit = setup.recording(workload), setup.peer_limit
    chains = "lines, given the addresses"

    def whole(name: str, gives: str, command: Command, is_slow: bool = False) -> Tool:
        return Tool(name, str(command[0]), gives, lambda: cost_of(command, limit=limit), is_slow)

    def addr2line(name: str, program: str) -> Tool:
        binaries = distinct_addresses(workload, recording)
        return Tool(name, program, chains, lambda: addr2line_cost(program, binaries, limit), is_slow=True)

    yield whole("heatline report", "lines, functions and stacks", [HEATLINE, "report", recording])
    yield Tool(SYMBOLIZER, "llvm-symbolizer-19", chains, lambda: symbolizer_cost(workload, recording))
    yield addr2line("GNU addr2line", "addr2line")
    yield addr2line("elfutils addr2line", "eu-addr2line")
    yield whole("perf report by symbol", "functions", perf_report(recording, "sym"))
    yield whole("perf report by source line", "lines", perf_report(recording, "srcline"), is_slow=True)
    if workload.needs_unwinding:
        yield whole(UNWINDER, "stacks", perf_script(recording))
    yield whole(SAMPLY, "stacks", ["samply", "import", "--save-only", "--output", "out.json", recording])


def resolved_samples(recording: Path) -> int:
    """A run that finds no debug data would be quick for the wrong reason."""
    objects = json.loads(output_of(HEATLINE, "report", "--no-cache", "--json", "--limit", "0", recording))[
        "objects"
    ]
    samples: int = sum(row["samples"] for row in objects)
    if sum(sum(row["unresolved"].values()) for row in objects) > 0.75 * samples:
        raise Failure(f"few samples of {recording} reach a line; if its binaries have changed, delete it")
    return samples


def row_for(tool: Tool, cost: Cost | None, ours: Cost) -> list[str]:
    if cost is None:
        return [tool.name, tool.gives, "not installed", "", "", ""]
    ratio = f"{ours.seconds / cost.seconds:.2f}x"
    if cost.stopped:
        return [
            tool.name,
            tool.gives,
            f"stopped at {cost.seconds:.0f} s",
            f"under {max(ours.seconds / cost.seconds, 0.01):.2f}x",
            "",
            "",
        ]
    memory_ratio = f"{ours.mebibytes / cost.mebibytes:.2f}x"
    return [tool.name, tool.gives, duration(cost.seconds), ratio, memory(cost.mebibytes), memory_ratio]


def compare(setup: Setup, workload: Workload, time_target: float, memory_target: float) -> Iterator[Result]:
    require_packages("llvm-19", "binutils")
    recording = setup.recording(workload)
    samples = resolved_samples(recording)
    addresses = sum(map(len, distinct_addresses(workload, recording).values()))
    tools = [tool for tool in tools_for(setup, workload) if not (tool.is_slow and setup.quick)]
    runs: dict[str, list[Cost]] = {tool.name: [] for tool in tools if shutil.which(tool.program)}
    # In turn, so that a change in the machine's load falls on all alike.
    for turn in range(setup.runs):
        for tool in tools:
            if tool.name in runs and not (tool.is_slow and turn > 0):
                runs[tool.name].append(tool.run())
    costs = {name: median_cost(runs[name]) for name in runs}
    ours = costs[tools[0].name]
    print_table(
        f"{workload.title}: {samples:,} samples, {addresses:,} distinct addresses",
        ("Tool", "Gives", "Time", "heatline's over it", "Peak memory", "heatline's over it"),
        [row_for(tool, costs.get(tool.name), ours) for tool in tools],
    )

    baseline, name = costs[SYMBOLIZER], SYMBOLIZER
    seconds = baseline.seconds
    if workload.needs_unwinding:
        seconds, name = seconds + costs[UNWINDER].seconds, f"perf's unwinding plus {SYMBOLIZER}"
    yield ratio_result(f"{workload.title}: time against {name}", ours.seconds, seconds, time_target)
    what = f"{workload.title}: memory against {SYMBOLIZER}"
    yield ratio_result(what, ours.mebibytes, baseline.mebibytes, memory_target, in_memory=True)
    if workload.needs_unwinding:
        what = f"{workload.title}: time against {SAMPLY}"
        if SAMPLY in costs:
            yield ratio_result(what, ours.seconds, costs[SAMPLY].seconds, 1)
        else:
            yield Result(what, "not measured: put conda-forge's samply on PATH")
    whole: Command = [HEATLINE, "report", "--no-cache", "--json", "--limit", "0", recording]
    reports = {output_of(*whole, "--threads", str(threads)) for threads in (1, 2, 8)}
    what = f"{workload.title}: different reports from 1, 2 and 8 threads"
    yield Result(what, str(len(reports)), "1", len(reports) == 1)


def python(setup: Setup, _: Path) -> Iterator[Result]:
    return compare(setup, CPYTHON, 0.30, 0.65)


def python_dwarf(setup: Setup, _: Path) -> Iterator[Result]:
    return compare(setup, UNWOUND, 0.15, 0.65)


def jvm(setup: Setup, _: Path) -> Iterator[Result]:
    return compare(setup, HOTSPOT, 0.30, 0.65)


def binutils(setup: Setup, _: Path) -> Iterator[Result]:
    return compare(setup, BINUTILS, 0.30, 0.65)
