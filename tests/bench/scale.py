"""Many samples, many binaries and many reloads."""

import json
import random
import statistics
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from client import Client
from generated import STACKS, Program, write_recording
from programs import HEATLINE, Command, Cost, Failure, cost_of, median_cost, output_of
from tables import Result, memory, ratio_result
from workloads import Setup

GIBIBYTE = 1024


def samples_on_lines(report: Any) -> int:
    return sum(row["samples"] - sum(row["unresolved"].values()) for row in report["objects"])


def require_all_on_lines(report: Any, samples: int) -> None:
    if samples_on_lines(report) != samples:
        raise Failure(f"{samples_on_lines(report)} of {samples} samples reach a line: {report['problems']}")


def costs_in_turn(setup: Setup, commands: list[Command]) -> list[Cost]:
    """So that a change in the machine's load falls on all alike."""
    turns = [[cost_of(command) for command in commands] for _ in range(setup.runs)]
    return [median_cost(list(costs)) for costs in zip(*turns)]


def samples(setup: Setup, folder: Path) -> Iterator[Result]:
    binary = Program(folder).build()
    commands: list[Command] = []
    for count in (1_000_000, 10_000_000):
        recording = write_recording(folder / f"{count}.data", [binary], count)
        require_all_on_lines(json.loads(output_of(HEATLINE, "report", "--json", recording)), count)
        commands.append([HEATLINE, "report", recording])
    few, many = costs_in_turn(setup, commands)
    what = f"10 million samples against 1 million, on the same {STACKS:,} stacks"
    yield ratio_result(f"{what}: time", many.seconds, few.seconds, 11)
    yield ratio_result(f"{what}: memory", many.mebibytes, few.mebibytes, 1.5, in_memory=True)
    yield Result(
        "10 million samples: memory", memory(many.mebibytes), "under 1 GiB", many.mebibytes < GIBIBYTE
    )


def binaries(setup: Setup, folder: Path) -> Iterator[Result]:
    binary = Program(folder).build()
    copies = [binary.copy(folder / f"copy{index}") for index in range(200)]
    commands: list[Command] = []
    for count in (20, 200):
        recording = write_recording(folder / f"{count}.data", copies[:count])
        commands.append(["prlimit", "--nofile=32", HEATLINE, "report", recording])
    resolved = samples_on_lines(json.loads(output_of(*commands[-1], "--json", "--limit", "0")))
    few, many = costs_in_turn(setup, commands)
    measured = f"{resolved / STACKS:.0%} of samples on lines"
    yield Result("200 binaries with a limit of 32 descriptors", measured, "100%", resolved == STACKS)
    yield ratio_result("200 binaries against 20: time", many.seconds, few.seconds, 11)
    yield Result("200 binaries: memory", memory(many.mebibytes), "under 1 GiB", many.mebibytes < GIBIBYTE)


def cycles(_: Setup, folder: Path) -> Iterator[Result]:
    program, chance = Program(folder), random.Random(1)
    mebibytes, descriptors = [], []
    with Client(folder) as client:
        client.open(program.large)
        client.open(program.edited)
        for _cycle in range(200):
            edit = f"// {chance.randbytes(20).hex()}\n"
            client.insert(program.edited, 0, edit)
            program.edited.write_text(edit + program.edited.read_text())
            require_all_on_lines(client.load(write_recording(folder / "run.data", [program.build()])), STACKS)
            client.wait_for_rest()
            mebibytes.append(client.mebibytes())
            descriptors.append(client.descriptors())
    # One reading moves by a MiB either way, with what malloc happens to hold for each thread.
    sizes = [statistics.median(mebibytes[first - 1 : first + 9]) for first in (10, 100, 191)]
    what = "200 cycles of edit, build and reload"
    yield Result(
        f"{what}: median memory of ten cycles from the 10th, 100th and 191st",
        ", ".join(f"{size:.1f}" for size in sizes) + " MiB",
        "level, within 10%",
        sizes[-1] <= 1.1 * sizes[0],
    )
    tenth, most = descriptors[9], max(descriptors[9:])
    yield Result(
        f"{what}: descriptors at the 10th, and the most after", f"{tenth}, {most}", "level", most == tenth
    )
