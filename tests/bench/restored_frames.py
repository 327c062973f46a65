#!/usr/bin/env python3
"""restored_frames.py HEATLINE PROGRAM [ARGUMENT...]

Measures how well frames are restored in a single-threaded x86-64 program that has frame pointers. Each sample
copies the stack, which gives it two call chains: the one that perf unwinds, and the one that the kernel would
have found by following the frame pointer. heatline restores the second, and the first is the reference.
"""

import collections
import mmap
import re
import struct
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Iterator, NamedTuple

MMAP, SAMPLE, MMAP2, ATTR = 1, 9, 10, 64
USER_MODE, CONTEXT_USER = 2, 2**64 - 512
IP_TID_AND_CALLCHAIN, REGISTERS_AND_STACK = 0x23, 0x3000
# IP, TID, TIME, ADDR, CALLCHAIN, REGS_USER, STACK_USER and DATA_SRC.
SAMPLE_TYPE = 0xB02F


class Mapping(NamedTuple):
    start: int
    size: int
    offset: int
    path: str


def records(data: bytes) -> Iterator[tuple[int, bytes]]:
    attributes, _, at, size = struct.unpack_from("<4Q", data, 24)
    if struct.unpack_from("<Q", data, attributes + 24)[0] != SAMPLE_TYPE:
        sys.exit("this perf writes other fields into a sample")
    end = at + size
    while at < end:
        kind, _, length = struct.unpack_from("<IHH", data, at)
        yield kind, data[at + 8 : at + length]
        at += length


def followed_frame_pointer(sample: bytes) -> list[int]:
    at = 40 + 8 * struct.unpack_from("<Q", sample, 32)[0] + 8
    frame, top, address = struct.unpack_from("<3Q", sample, at + 6 * 8)
    at += 20 * 8
    (size,) = struct.unpack_from("<Q", sample, at)
    stack = sample[at + 8 :][: struct.unpack_from("<Q", sample, at + 8 + size)[0]]
    chain = [address]
    while top <= frame <= top + len(stack) - 16 and len(chain) < 127:
        frame, address = struct.unpack_from("<2Q", stack, frame - top)
        chain.append(address)
    return chain


def read_recording(recording: Path) -> tuple[list[Mapping], dict[int, list[int]]]:
    """The mappings, and each sample's frame-pointer chain by its time."""
    mappings = []
    chains = {}
    for kind, body in records(recording.read_bytes()):
        if kind == MMAP2 and struct.unpack_from("<I", body, 56)[0] & mmap.PROT_EXEC:
            start, size, offset = struct.unpack_from("<3Q", body, 8)
            mappings.append(Mapping(start, size, offset, body[64:].split(b"\0")[0].decode()))
        elif kind == SAMPLE:
            chains[struct.unpack_from("<Q", body, 16)[0]] = followed_frame_pointer(body)
    return mappings, chains


def unwound_chains(recording: Path, mappings: list[Mapping]) -> dict[int, list[int]]:
    """perf prints file offsets, and for a caller the byte before its return address."""
    bases = {mapping.path: mapping.start - mapping.offset for mapping in mappings}
    command = ["perf", "script", "-i", str(recording), "--no-inline", "--ns", "-F", "time,ip,dso"]
    chains = {}
    for sample in subprocess.check_output(command, text=True).strip().split("\n\n"):
        time, *lines = sample.splitlines()
        frames = [line.split(maxsplit=1) for line in lines]
        chains[int(re.sub(r"\D", "", time))] = [
            (int(offset, 16) + bases.get(path[1:-1], 0) + min(depth, 1)) % 2**64
            for depth, (offset, path) in enumerate(frames)
        ]
    return chains


def write_recording(
    path: Path, mappings: list[Mapping], chains: dict[int, list[int]], is_unwound: bool
) -> None:
    """Writes a perf pipe. Each chain ends in a made-up file, which is named by the sample's time."""

    def record(kind: int, body: bytes) -> bytes:
        body += bytes(-len(body) % 8)
        return struct.pack("<IHH", kind, USER_MODE, 8 + len(body)) + body

    marks = [Mapping(4096 * (index + 1), 4096, 0, f"/sample{time}") for index, time in enumerate(chains)]
    # Empty registers and stack copies tell heatline that no frameless function has hidden its caller.
    fields, empty = (
        (IP_TID_AND_CALLCHAIN | REGISTERS_AND_STACK, bytes(16)) if is_unwound else (IP_TID_AND_CALLCHAIN, b"")
    )
    with path.open("wb") as out:
        out.write(b"PERFILE2" + struct.pack("<Q", 16))
        out.write(record(ATTR, struct.pack("<IIQQQ48xQII", 1, 96, 0, 1, fields, 1, 8, 0)))
        for start, size, offset, name in mappings + marks:
            out.write(record(MMAP, struct.pack("<IIQQQ", 1, 1, start, size, offset) + name.encode() + b"\0"))
        for mark, chain in zip(marks, chains.values()):
            words = [CONTEXT_USER, *chain, mark.start + 8]
            out.write(
                record(SAMPLE, struct.pack(f"<QIIQ{len(words)}Q", words[1], 1, 1, len(words), *words) + empty)
            )


def stacks_of(heatline: str, recording: Path, *options: str) -> dict[int, list[str]]:
    """heatline's frames, innermost first."""
    command = [heatline, "export", "--no-cache", "--format", "folded", *options, str(recording)]
    stacks = {}
    for line in subprocess.check_output(command, text=True, stderr=subprocess.DEVNULL).splitlines():
        if match := re.search(r"sample(\d+)\];(.*) \d+$", line):
            stacks[int(match[1])] = match[2].replace("_[i]", "").split(";")[::-1]
    return stacks


def is_within(frames: list[str], reference: list[str]) -> bool:
    """Whether the reference has all frames in this order. A frame without a line fits any line."""
    rest = iter(reference)
    return all(any(frame in (other, other.rpartition(" (")[0]) for other in rest) for frame in frames)


def up_to_main(frames: list[str]) -> list[str]:
    """Leaves out the start-up code, which has no frame pointers."""
    ends = [index for index, frame in enumerate(frames) if frame.split(" ")[0] == "main"]
    return frames[: ends[0] + 1] if ends else frames


def main() -> None:
    heatline, *program = sys.argv[1:]
    with tempfile.TemporaryDirectory() as folder:
        recording, rewritten = Path(folder, "perf.data"), Path(folder, "rewritten.data")
        flags = ["-q", "-N", "-e", "cpu-clock:u", "-c", "250000", "-m", "32M", "--call-graph", "dwarf,16384"]
        subprocess.run(
            ["perf", "record", *flags, "-o", recording, *program], stdout=subprocess.DEVNULL, check=True
        )
        mappings, chains = read_recording(recording)
        write_recording(rewritten, mappings, unwound_chains(recording, mappings), is_unwound=True)
        references = stacks_of(heatline, rewritten)
        write_recording(rewritten, mappings, chains, is_unwound=False)
        recorded, restored = stacks_of(heatline, rewritten, "--as-recorded"), stacks_of(heatline, rewritten)

    counts: collections.Counter[str] = collections.Counter()
    for time, reference in references.items():
        reference, before, after = map(up_to_main, (reference, recorded[time], restored[time]))
        if not reference[-1].startswith("main ") or not is_within(before, reference):
            counts["left out, since a chain is broken"] += 1
        elif not is_within(after, reference):
            counts["repaired wrongly"] += 1
            print(*(";".join(frames) for frames in (reference, after)), sep="\n", file=sys.stderr)
        elif before == reference:
            counts["whole as recorded"] += 1
        else:
            counts[
                "repaired wholly"
                if after == reference
                else "repaired in part"
                if after != before
                else "not repaired"
            ] += 1
    print(f"{counts.total()} samples")
    for name, count in counts.most_common():
        print(f"{count / counts.total():8.2%} {count:7} {name}")


if __name__ == "__main__":
    main()
