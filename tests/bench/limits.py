"""Whether a profile can reach each limit in 4 GB of address space, and what happens beyond it."""

import subprocess
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import limit_inputs as inputs
from programs import HEATLINE
from tables import Result, duration, memory
from workloads import Setup

# What is limited, the limit in docs/formats.md, and how to make a profile with that many.
LIMITS: list[tuple[str, int, Callable[[int], inputs.Bytes]]] = [
    ("frames in a stack", 65_536, inputs.stack_depth),
    ("events", 16_384, inputs.events),
    ("binaries", 200_000, inputs.binaries),
    ("threads", 1_000_000, inputs.threads),
    ("distinct addresses", 5_000_000, inputs.addresses),
    ("named frames", 2_000_000, inputs.named_frames),
    ("call paths", 20_000_000, inputs.call_paths),
    ("stacks over all threads", 10_000_000, inputs.stacks_over_threads),
    ("rows of a pprof", 5_000_000, inputs.pprof_rows),
    ("bytes of a pprof", 1 << 30, inputs.pprof_bytes),
    ("bytes of names in a pprof", 1 << 30, inputs.pprof_names),
    ("bytes of JSON", 256 << 20, inputs.json_bytes),
    ("numbers in JSON", 40_000_000, inputs.json_numbers),
    ("other values in JSON", 5_000_000, inputs.json_others),
    ("rows of heaptrack", 5_000_000, inputs.heaptrack_rows),
    ("bytes in a line", 16 << 20, inputs.line_length),
    ("waits", 20_000_000, inputs.waits),
    ("event ids", 8_000_000, inputs.event_ids),
    ("counters", 8_000_000, inputs.counters),
    ("live mappings", 10_000_000, inputs.live_mappings),
]


def report_under_cap(folder: Path, content: inputs.Bytes) -> tuple[str, str]:
    """Returns what it cost, and the error if there is one."""
    with open(folder / "profile", "wb") as file:
        file.writelines(content)
    capped = ["time", "--format=%M", "--output=peak", "prlimit", f"--as={4 << 30}"]
    start = time.perf_counter()
    done = subprocess.run(
        [*capped, str(HEATLINE), "report", "--no-cache", "profile"], cwd=folder, capture_output=True
    )
    seconds, peak = time.perf_counter() - start, int((folder / "peak").read_text().split()[-1])
    error = done.stderr.decode(errors="replace").strip() or f"status {done.returncode}"
    return f"{duration(seconds)}, {memory(peak / 1024)}", error if done.returncode != 0 else ""


def limits(_: Setup, folder: Path) -> Iterator[Result]:
    for what, limit, content in LIMITS:
        cost, error = report_under_cap(folder, content(limit))
        yield Result(f"{limit:,} {what}", error or cost, "a report", not error)
        cost, error = report_under_cap(folder, content(limit + 1))
        is_refused = "which is the limit" in error
        yield Result("One more", cost if is_refused else error or "a report", "a refusal", is_refused)
