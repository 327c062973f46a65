"""The distinct addresses of a recording, found with perf and binutils, for the tools that read no profile."""

import functools
import re
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from programs import output_of
from workloads import Workload

MAPPING = re.compile(r"PERF_RECORD_MMAP.*\[(\w+)\((\w+)\) @ (\w+).*\]: \S+ (/.*)")
FRAME = re.compile(r"^\s*([0-9a-f]+) \((.*)\)$", re.MULTILINE)


@dataclass(frozen=True)
class Segment:
    offset: int
    address: int
    size: int


def code_segments(binary: str | Path) -> list[Segment]:
    headers = output_of("readelf", "--segments", "--wide", binary)
    rows = re.findall(r"^ *LOAD +(\w+) (\w+) \w+ (\w+) \w+ ..E", headers, re.MULTILINE)
    return [Segment(*(int(number, 16) for number in row)) for row in rows]


def perf_script(recording: Path) -> list[str | Path]:
    return ["perf", "script", "--force", "--input", recording, "--fields", "ip,dso", "--no-inline"]


def sampled_offsets(recording: Path) -> set[tuple[str, int]]:
    """Without call chains, perf prints runtime addresses."""
    text = output_of(*perf_script(recording), "--hide-call-graph", "--show-mmap-events")
    mappings = defaultdict(list)
    for start, size, offset, path in MAPPING.findall(text):
        mappings[path].append(Segment(int(offset, 16), int(start, 16), int(size, 16)))
    return {
        (path, mapping.offset + distance)
        for address, path in set(FRAME.findall(text))
        for mapping in mappings[path]
        if 0 <= (distance := int(address, 16) - mapping.address) < mapping.size
    }


def offsets_in_stacks(recording: Path, are_return_addresses: bool) -> set[tuple[str, int]]:
    """In call chains it prints file offsets. A return address is looked up one byte back, in its call."""
    offsets = set()
    for stack in set(output_of(*perf_script(recording)).split("\n\n")):
        frames = [(path, int(offset, 16)) for offset, path in FRAME.findall(stack)]
        user_frames = [frame for frame in frames if frame[1] < 2**63]
        offsets.update(user_frames[:1])
        offsets.update((path, offset - are_return_addresses) for path, offset in user_frames[1:])
    return offsets


@functools.cache
def distinct_addresses(workload: Workload, recording: Path) -> dict[str, list[int]]:
    """ELF addresses in rising order, for each binary that is on this machine."""
    if workload.has_stacks:
        offsets = offsets_in_stacks(recording, are_return_addresses=not workload.needs_unwinding)
    else:
        offsets = sampled_offsets(recording)
    paths = {path for path, _ in offsets}
    segments = {path: code_segments(path) for path in paths if is_elf(Path(path))}
    addresses = defaultdict(list)
    for path, offset in sorted(offsets):
        for segment in segments.get(path, []):
            if 0 <= offset - segment.offset < segment.size:
                addresses[path].append(offset - segment.offset + segment.address)
    return addresses


def is_elf(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(4) == b"\x7fELF"
