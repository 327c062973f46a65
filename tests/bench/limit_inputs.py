"""Made-up profiles with a given number of the things that heatline has limits for."""

import struct
from array import array
from collections.abc import Iterable, Iterator
from itertools import chain

from generated import (
    CONTEXT_USER,
    FINISHED_ROUND,
    MISC_USER,
    MMAP2,
    PID,
    SAMPLE,
    SAMPLE_ID_ALL,
    perf_record,
)

Bytes = Iterator[bytes]

FORK, SWITCH, ATTR = 7, 14, 64
MISC_SWITCH_OUT, CONTEXT_SWITCH = 1 << 13, 1 << 26
IP_TID_TIME, READ, CALLCHAIN, IDENTIFIER, FORMAT_ID_GROUP = 0x7, 0x10, 0x20, 1 << 16, 0xC
CODE = 1 << 32
PIPE_HEADER = struct.pack("=8sQ", b"PERFILE2", 16)
ROUND = perf_record(FINISHED_ROUND, 0, b"")


def parts(count: int, size: int) -> Iterator[range]:
    return (range(first, min(first + size, count)) for first in range(0, count, size))


def attr(fields: int = IP_TID_TIME | CALLCHAIN, flags: int = 0, ids: Iterable[int] = ()) -> bytes:
    body = struct.pack("=IIQQQQQ80x", 1, 128, 0, 1000, fields, FORMAT_ID_GROUP, flags)
    return perf_record(ATTR, 0, body + array("Q", ids).tobytes())


def mapping(name: str, start: int = CODE, size: int = CODE, pid: int = PID) -> bytes:
    body = struct.pack("=IIQQQ24xII32s", pid, pid, start, size, 0, 5, 2, f"/missing/{name}".encode())
    return perf_record(MMAP2, MISC_USER, body)


def sample(offsets: Iterable[int], tid: int = PID) -> bytes:
    """The offsets are in the code, innermost first. They are even, since a caller's is looked up one back."""
    stack = array("Q", (CODE + 2 * offset + 2 for offset in offsets))
    head = struct.pack("=QIIQQQ", stack[0], PID, tid, 0, len(stack) + 1, CONTEXT_USER)
    return perf_record(SAMPLE, MISC_USER, head + stack.tobytes())


def in_one_binary(samples: Iterable[bytes]) -> Bytes:
    return chain([PIPE_HEADER, attr(), mapping("app")], samples)


def addresses(count: int) -> Bytes:
    return in_one_binary(map(sample, parts(count, 100)))


def call_paths(count: int) -> Bytes:
    return in_one_binary(sample([*range(len(part) - 1), part.start + 1000]) for part in parts(count, 1000))


def stacks_over_threads(count: int) -> Bytes:
    return in_one_binary(sample([index % 10_000], PID + index // 10_000) for index in range(count))


def threads(count: int) -> Bytes:
    return in_one_binary(sample([0], PID + index) for index in range(count))


def binaries(count: int) -> Bytes:
    yield PIPE_HEADER + attr()
    for index in range(count):
        yield mapping(f"lib{index}.so") + sample([0])


def live_mappings(count: int) -> Bytes:
    """Each child maps one library again, and so needs a copy of its parent's mappings."""
    size = 10_000
    yield PIPE_HEADER + attr()
    yield from (mapping("lib.so", CODE + (index << 16), 4096) for index in range(size))
    for pid, part in enumerate(parts(count - size, size), PID + 1):
        if len(part) == size:
            yield perf_record(FORK, 0, struct.pack("=IIIIQ", pid, PID, pid, PID, 0))
        yield mapping("lib.so", CODE, 4096, pid)
    yield sample([0])


def events(count: int) -> Bytes:
    yield PIPE_HEADER
    yield from (attr(IDENTIFIER | 1, ids=[index + 1]) for index in range(count))
    for index in range(count):
        yield perf_record(SAMPLE, MISC_USER, struct.pack("=QQ", index + 1, CODE))


def event_ids(count: int) -> Bytes:
    yield PIPE_HEADER
    yield from (attr(IDENTIFIER | 1, ids=part) for part in parts(count, 8000))
    yield perf_record(SAMPLE, MISC_USER, struct.pack("=QQ", 1, CODE))


def counters(count: int) -> Bytes:
    """The event is inherited, so each thread has its own counters."""
    size, inherit = 4000, 2
    yield PIPE_HEADER + attr(IP_TID_TIME | READ, inherit, range(size))
    for tid, part in enumerate(parts(count, size), PID):
        values = array("Q", chain.from_iterable((1, index) for index in range(len(part))))
        head = struct.pack("=QIIQQ", CODE, PID, tid, 0, len(part))
        yield perf_record(SAMPLE, MISC_USER, head + values.tobytes())


def waits(count: int) -> Bytes:
    yield PIPE_HEADER + attr(flags=SAMPLE_ID_ALL | CONTEXT_SWITCH) + sample([0])
    switch = struct.pack("=IIQ", PID, PID, 0)
    pair = perf_record(SWITCH, MISC_SWITCH_OUT, switch) + perf_record(SWITCH, 0, switch)
    for part in parts(count, 10_000):
        words = array("Q", pair * len(part))
        words[2::3] = array("Q", range(2000 * part.start + 1000, 2000 * part.stop + 1000, 1000))
        yield words.tobytes() + ROUND


def stack_depth(count: int) -> Bytes:
    yield b";".join(b"f%d" % index for index in range(count)) + b" 1\n"


def named_frames(count: int) -> Bytes:
    return (b"f%d (f.c:%d) 1\n" % (index, index + 1) for index in range(count))


def line_length(count: int) -> Bytes:
    yield b"main;work 1\n" * 100 + b"f" * (count - 2) + b" 1\n"


def varint(number: int) -> bytes:
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def message(field: int, body: bytes) -> bytes:
    return varint(field << 3 | 2) + varint(len(body)) + body


def pprof_rows(count: int) -> Bytes:
    """As many strings, functions and locations."""
    yield message(1, b"\x08\x01\x10\x02") + message(2, b"\x08\x01\x10\x01") + message(6, b"")
    for index in range(1, count + 1):
        number = varint(index)
        yield message(4, b"\x08" + number + b"\x18" + number) + message(5, b"\x08" + number + b"\x10\x01")
    yield from (message(6, b"s%d" % index) for index in range(count - 1))


def pprof_bytes(count: int) -> Bytes:
    """One string fills it up. Its length takes five bytes."""
    head = b"".join(pprof_rows(3))
    yield head
    yield message(6, bytes(count - len(head) - 6))


def pprof_names(count: int) -> Bytes:
    """The frames differ in their lines. "count" names the event, and the file of each frame."""
    size, shared = 1 << 20, len("count")
    whole, rest = divmod(count - shared, size)
    yield message(1, b"\x08\x01")
    yield from (message(6, text) for text in (b"", b"count", b"f" * (size - shared), b"g" * (rest - shared)))
    for index in range(1, whole + 2):
        number = varint(index)
        yield message(5, b"\x08" + number + b"\x10" + varint(2 if index <= whole else 3) + b"\x20\x01")
        yield message(4, b"\x08" + number + message(4, b"\x08" + number + b"\x10" + number))
        yield message(2, b"\x08" + number + b"\x10\x01")


def firefox(more: bytes) -> Bytes:
    """With an empty array for `more`, it has 8 values and no number in an array."""
    yield b'{"meta":{"preprocessedProfileVersion":49},"threads":[{"samples":{"stack":[]}}],"more":'
    yield more + b"}"


def json_numbers(count: int) -> Bytes:
    return firefox(b"[" + b"0," * (count - 1) + b"0]")


def json_others(count: int) -> Bytes:
    return firefox(b"[" + b"{}," * (count - 9) + b"{}]")


def json_bytes(count: int) -> Bytes:
    return firefox(b'"' + b"x" * (count - len(next(firefox(b'""')))) + b'"')


def heaptrack_rows(count: int) -> Bytes:
    """As many strings, locations, stack nodes and kinds of allocation."""
    yield b"v 10400 2\nX app\n"
    for index in range(1, count + 1):
        yield b"s s%d\ni %x 1 1\nt %x 0\na %x %x\n" % (index, index, index, index, index)
    yield b"+ 0\n# ips: 0\n"
