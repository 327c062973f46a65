"""A generated C program and made-up recordings of it, for sizes that no workload has."""

import os
import random
import struct
from array import array
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from addresses import code_segments
from programs import output_of, require_packages

FUNCTIONS, LINES_EACH = 500, 20
STACKS, DEPTH = 10_000, 4


@dataclass(frozen=True)
class Binary:
    path: Path
    build_id: bytes

    def copy(self, path: Path) -> "Binary":
        """The same code under another build id."""
        copy = Binary(path, os.urandom(len(self.build_id)))
        path.write_bytes(self.path.read_bytes().replace(self.build_id, copy.build_id))
        return copy


class Program:
    """A file of 10,000 lines, which is compiled once, and one as long with little code, for each build."""

    def __init__(self, folder: Path) -> None:
        require_packages("gcc", "binutils")
        self.folder, self.large, self.edited = folder, folder / "large.c", folder / "main.c"
        lines = []
        for function in range(FUNCTIONS):
            steps = [f"  x = x * {function + 3} + {step};" for step in range(LINES_EACH - 4)]
            lines += [f"unsigned step{function}(unsigned x) {{", *steps, "  return x;", "}", ""]
        self.large.write_text("\n".join(lines) + "\n")
        declarations = "".join(f"unsigned step{function}(unsigned);\n" for function in range(len(lines)))
        self.edited.write_text(declarations + "int main(void) {\n  return step0(1);\n}\n")
        output_of("gcc", "-g", "-c", self.large, folder=folder)

    def build(self) -> Binary:
        binary = Binary(self.folder / "program", os.urandom(20))
        build_id = f"-Wl,--build-id=0x{binary.build_id.hex()}"
        output_of("gcc", "-g", build_id, "-o", binary.path, self.edited, "large.o", folder=self.folder)
        return binary


def stacks_in(binary: Binary) -> list[list[int]]:
    """ELF addresses, innermost first. As in real programs, a few functions have most of the samples."""
    symbols = [line.split() for line in output_of("nm", "--portability", binary.path).splitlines()]
    code = {row[0]: range(int(row[2], 16), int(row[2], 16) + int(row[3], 16)) for row in symbols if row[3:]}
    steps = [code[f"step{function}"] for function in range(FUNCTIONS)]
    chance = random.Random(1)
    chance.shuffle(steps)
    weights = [1 / rank**1.5 for rank in range(1, FUNCTIONS + 1)]
    frames = [chance.choice(step[1:]) for step in chance.choices(steps, weights, k=STACKS * (DEPTH - 1))]
    return [frames[stack::STACKS] + [code["main"][-4]] for stack in range(STACKS)]


# From linux/perf_event.h and perf's file format.
MMAP2, SAMPLE, FINISHED_ROUND = 10, 9, 68
MISC_USER, MISC_BUILD_ID, CONTEXT_USER = 2, 1 << 14, 2**64 - 512
IP_TID_TIME_CALLCHAIN, SAMPLE_ID_ALL = 0x27, 1 << 18
PID, PERIOD = 100, 250_000


def perf_record(kind: int, misc: int, body: bytes) -> bytes:
    return struct.pack("=IHH", kind, misc, 8 + len(body)) + body


def perf_header(data_size: int) -> bytes:
    """With one event, cpu-clock, and no optional features."""
    attr = struct.pack("=IIQQQQQ80x16x", 1, 128, 0, PERIOD, IP_TID_TIME_CALLCHAIN, 0, SAMPLE_ID_ALL)
    size = 104
    sections = (size, len(attr), size + len(attr), data_size)
    return struct.pack("=8s6Q48x", b"PERFILE2", size, len(attr), *sections) + attr


def write_recording(path: Path, binaries: Sequence[Binary], samples: int = STACKS) -> Path:
    """The binaries have the same code and share the stacks, which repeat until there are enough samples."""
    biases = [(index + 1) << 32 for index in range(len(binaries))]
    segment = code_segments(binaries[0].path)[0]
    mappings = b""
    for binary, bias in zip(binaries, biases):
        name = bytes(binary.path)
        body = struct.pack("=IIQQQ", PID, PID, bias + segment.address, segment.size, segment.offset)
        body += struct.pack("=B3x20sII", len(binary.build_id), binary.build_id, 5, 2)
        body += name + bytes(8 - len(name) % 8) + struct.pack("=IIQ", PID, PID, 1)
        mappings += perf_record(MMAP2, MISC_USER | MISC_BUILD_ID, body)

    words = array("Q")
    for index, stack in enumerate(stacks_in(binaries[0])):
        chain = [biases[index % len(biases)] + address for address in stack]
        body = struct.pack(f"=QIIQQQ{DEPTH}Q", chain[0], PID, PID, 0, DEPTH + 1, CONTEXT_USER, *chain)
        words.frombytes(perf_record(SAMPLE, MISC_USER, body))
    times = slice(3, None, len(words) // STACKS)

    # A server may be watching the path.
    unfinished = path.with_suffix(".part")
    with unfinished.open("wb") as file:
        file.write(perf_header(0) + mappings)
        for first in range(1, samples + 1, STACKS):
            words[times] = array("Q", range(first * PERIOD, (first + STACKS) * PERIOD, PERIOD))
            file.write(words.tobytes() + perf_record(FINISHED_ROUND, 0, b""))
        data_size = file.tell() - len(perf_header(0))
        file.seek(0)
        file.write(perf_header(data_size))
    return unfinished.replace(path)
