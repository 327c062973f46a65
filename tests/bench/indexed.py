"""Binaries that heatline has seen before, and so has an index of."""

import json
import random
import shutil
from collections.abc import Iterator
from pathlib import Path

from client import Client
from editor import hot_spots
from peers import perf_report
from programs import HEATLINE, Command, Cost, cost_of, median_cost, output_of
from tables import Result, duration, memory, ratio_result, time_result
from workloads import CPYTHON, HOTSPOT, HOTSPOT_AGAIN, Setup, Workload, jdk


def write_indexes(setup: Setup, workload: Workload, cache: Path) -> Cost:
    report = json.loads(output_of(HEATLINE, "report", "--no-cache", "--json", setup.recording(workload)))
    binaries = [row["path"] for row in report["objects"] if sum(row["unresolved"].values()) < row["samples"]]
    return cost_of([HEATLINE, "cache", *(f"--index={path}" for path in binaries)], cache=cache)


def costs_in_turn(setup: Setup, cache: Path, *commands: Command) -> list[Cost]:
    turns = [[cost_of(command, cache=cache) for command in commands] for _ in range(setup.runs)]
    return [median_cost(costs) for costs in zip(*turns)]


def reports(setup: Setup, cache: Path) -> Iterator[Result]:
    for workload in (CPYTHON, HOTSPOT):
        recording, written = setup.recording(workload), write_indexes(setup, workload, cache)
        yield Result(
            f"{workload.title}: writing the indexes",
            f"{duration(written.seconds)}, {memory(written.mebibytes)}",
        )
        ours, perfs = costs_in_turn(
            setup, cache, [HEATLINE, "report", recording], perf_report(recording, "sym")
        )
        yield ratio_result(
            f"{workload.title}: a report against perf report by symbol", ours.seconds, perfs.seconds, 1
        )
        measured = f"{memory(ours.mebibytes)}; perf {memory(perfs.mebibytes)}"
        yield Result(f"{workload.title}: its peak memory", measured, "150 MiB or less", ours.mebibytes <= 150)
        if shutil.which("samply"):
            (theirs,) = costs_in_turn(
                setup, cache, ["samply", "import", "--save-only", "-o", "out.json", recording]
            )
            yield Result(
                f"{workload.title}: samply import", f"{duration(theirs.seconds)}, {memory(theirs.mebibytes)}"
            )


def one_address(setup: Setup, cache: Path) -> Iterator[Result]:
    library = jdk() / "lib/server/libjvm.so"
    symbols = [line.split() for line in output_of("nm", "--dynamic", library).splitlines()]
    address = "0x" + random.Random(1).choice([row[0] for row in symbols if row[1:2] == ["T"]])
    build_id = output_of("readelf", "--notes", library).split("Build ID: ")[1].split()[0]
    debug, gsym = f"/usr/lib/debug/.build-id/{build_id[:2]}/{build_id[2:]}.debug", cache / "libjvm.gsym"
    written = cost_of(["llvm-gsymutil-19", "--quiet", "--convert", debug, "--out-file", gsym])
    yield Result(
        "llvm-gsymutil: writing libjvm.so's index",
        f"{duration(written.seconds)}, {memory(written.mebibytes)}",
    )
    ours, symbolizer, gsymutil = costs_in_turn(
        setup,
        cache,
        [HEATLINE, "resolve", "--binary", library, address],
        ["llvm-symbolizer-19", "--no-debuginfod", f"--obj={library}", address],
        ["llvm-gsymutil-19", gsym, f"--address={address}"],
    )
    yield ratio_result(
        "One address in libjvm.so, against llvm-symbolizer", ours.seconds, symbolizer.seconds, 0.05
    )
    yield Result("The same by llvm-gsymutil", duration(gsymutil.seconds))


def in_a_server(setup: Setup, folder: Path, cache: Path) -> Iterator[Result]:
    earlier, new = setup.recording(HOTSPOT_AGAIN), setup.recording(HOTSPOT)
    reloads, perfs, ranges = [], [], []
    for run in range(setup.runs):
        with Client(folder, cache=cache) as client:
            client.load(earlier)
            client.wait_for_rest()
            reloads.append(Cost(client.seconds_for(lambda: client.load(new)), 0))
            client.wait_for_rest()
            view = {"filter": {"from": run / 10, "to": 60}}
            ranges.append(Cost(client.seconds_for(lambda: client.request("heatline/setView", view)), 0))
        perfs.append(cost_of(perf_report(new, "sym")))
    what = "A new HotSpot recording in a running server, against perf report by symbol"
    yield ratio_result(what, median_cost(reloads).seconds, median_cost(perfs).seconds, 0.5)
    yield time_result("A new time range in it", median_cost(ranges).seconds, 0.1)


def again(setup: Setup, folder: Path) -> Iterator[Result]:
    cache = folder / "cache"
    yield from reports(setup, cache)
    yield from one_address(setup, cache)
    yield from in_a_server(setup, folder, cache)

    recording = setup.recording(HOTSPOT)
    function = hot_spots(recording)["functions"][0]["name"]
    probes: Command = [HEATLINE, "probes", "--json", "--binary", jdk() / "lib/server/libjvm.so", function]
    yield time_result(
        f"Probes of `{function}`, with variables", costs_in_turn(setup, cache, probes)[0].seconds, 0.3
    )
    for workload, name in ((CPYTHON, "_PyEval_EvalFrameDefault"), (HOTSPOT, function)):
        recording = setup.recording(workload)
        ours, perfs = costs_in_turn(
            setup,
            cache,
            [HEATLINE, "asm", "--all", "--profile", recording, name],
            ["perf", "annotate", "-f", "--stdio", "-i", recording, name],
        )
        yield ratio_result(
            f"The instructions of `{name}`, against perf annotate", ours.seconds, perfs.seconds, 0.25
        )
