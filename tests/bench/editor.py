"""What a person in an editor waits for."""

import contextlib
import functools
import itertools
import json
import math
import random
import statistics
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from client import Client, Json
from generated import FUNCTIONS, LINES_EACH, Program, write_recording
from peers import symbolizer_cost
from programs import HEATLINE, Failure, cost_of, output_of
from tables import Result, duration, ratio_result, time_result
from workloads import HOTSPOT, HOTSPOT_AGAIN, UNWOUND, Setup, jdk

Exchanges = dict[str, Callable[[], object]]

ONE_FRAME = 0.016
# HotSpot's debug data names its sources relative to the folder of its build.
HOTSPOT_SOURCES = "make/hotspot"
# It is inlined at 7,000 places, all over the library.
WIDELY_INLINED = "oopDesc::klass"
WIDELY_INLINED_FILE = HOTSPOT_SOURCES + "/src/hotspot/share/oops/oop.inline.hpp"


def start(_: Setup, folder: Path) -> Iterator[Result]:
    times = []
    for _run in range(20):
        with Client(folder) as client:
            times.append(client.seconds_to_start)
    yield time_result("From starting the server to its answer to initialize", statistics.median(times), 0.020)


def cancellations(recording: Path, folder: Path, earlier: Path | None = None) -> list[float]:
    """The answer comes at once, so these are the times until the work has stopped as well."""

    @contextlib.contextmanager
    def server() -> Iterator[Client]:
        with Client(folder) as client:
            if earlier:
                client.load(earlier)
                client.wait_for_rest()
            yield client

    with server() as client:
        whole = client.seconds_for(lambda: client.load(recording))
    times = []
    for part in (0.1, 0.3, 0.5, 0.7, 0.85):
        with server() as client:
            load = client.start_load(recording)
            time.sleep(part * whole)
            client.notify("$/cancelRequest", {"id": load})
            seconds = client.wait_for_rest()
            if "error" in client.answer(load):
                times.append(seconds)
    if not times:
        raise Failure(f"each load of {recording} had ended before it was cancelled")
    return times


def cancel(setup: Setup, folder: Path) -> Iterator[Result]:
    def what(times: list[float], load: str) -> str:
        return f"From cancelling to an idle server, at the worst of {len(times)} moments: {load}"

    times = cancellations(setup.recording(UNWOUND), folder)
    yield time_result(what(times, UNWOUND.title), max(times), 0.2)
    times = cancellations(setup.recording(HOTSPOT), folder, setup.recording(HOTSPOT_AGAIN))
    yield time_result(what(times, f"{HOTSPOT.title}, as a reload"), max(times), 0.2)
    times = cancellations(setup.recording(HOTSPOT), folder)
    load = f"{HOTSPOT.title}, cold, where a long inflation may have to end"
    yield Result(what(times, load), duration(max(times)))


@functools.cache
def hot_spots(recording: Path) -> Any:
    """The lines and functions of HotSpot itself that have the most samples."""
    report = json.loads(output_of(HEATLINE, "report", "--no-cache", "--json", "--limit", "100", recording))
    return {
        kind: [row for row in report[kind] if row.get("file", "").startswith(HOTSPOT_SOURCES + "/")]
        for kind in ("lines", "functions")
    }


def stand_in_sources(recording: Path, folder: Path) -> Json:
    """Debian installs no sources for HotSpot. Writes stand-ins, and gives the settings to find them."""
    hot_files = {row["file"] for row in itertools.chain(*hot_spots(recording).values())}
    for file in hot_files | {WIDELY_INLINED_FILE}:
        path = folder / file
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("".join(f"statement({line});\n" for line in range(10_000)))
    # The stand-ins are not the compiled text, so they get the counts at the recorded lines.
    return {"sourceMap": {HOTSPOT_SOURCES: str(folder / HOTSPOT_SOURCES)}, "showStale": True}


def queries(client: Client, places: list[tuple[Path, int]]) -> Exchanges:
    positions = [
        {"textDocument": {"uri": p.as_uri()}, "position": {"line": n, "character": 0}} for p, n in places
    ]
    turns = itertools.cycle(positions)
    exchanges: Exchanges = {
        "hover": lambda: client.request("textDocument/hover", next(turns)),
        "hot lines": lambda: client.request("heatline/hotLines", {"everything": True})["items"],
        "hot functions": lambda: client.request("heatline/hotFunctions", {"everything": True})["items"],
    }
    return exchanges


def percentiles(
    title: str, client: Client, exchanges: Exchanges, shown: Path, loaded: Path
) -> Iterator[Result]:
    """Times each exchange with `shown` on show: at rest, and during loads of `loaded`."""
    wanted = 200
    idle: dict[str, list[float]] = {name: [] for name in exchanges}
    busy: dict[str, list[float]] = {name: [] for name in exchanges}

    def take_turn(times: dict[str, list[float]]) -> None:
        for name, exchange in exchanges.items():
            time.sleep(0.002)
            times[name].append(client.seconds_for(exchange))

    for _ in range(wanted):
        take_turn(idle)
    for name, exchange in exchanges.items():
        if not exchange():
            raise Failure(f"{title}: {name} came back empty")
    while len(busy["hover"]) < wanted:
        load = client.start_load(loaded)
        while not client.is_answered(load):
            take_turn(busy)
        client.result(load)
        if loaded != shown:
            client.load(shown)
    during = "during a reload" if loaded == shown else "during a cold load of HotSpot"
    for name in exchanges:
        for state, times in (("idle", idle[name]), (during, busy[name])):
            seconds = sorted(times)[math.ceil(0.99 * len(times)) - 1]
            yield time_result(f"{title}: {name}, {state}, 99th percentile", seconds, ONE_FRAME)
    slowest = max(itertools.chain(*idle.values(), *busy.values()))
    yield Result(f"{title}: the slowest answer of all", duration(slowest))


def latency(setup: Setup, folder: Path) -> Iterator[Result]:
    hotspot = setup.recording(HOTSPOT)
    program = Program(folder)
    recording = write_recording(folder / "run.data", [program.build()])
    chance = random.Random(1)
    with Client(folder) as client:
        client.load(recording)
        marks = client.open(program.large)["lines"]
        # Edits below the hovered lines leave those where they are.
        middle = FUNCTIONS * LINES_EACH // 2
        exchanges = queries(
            client, [(program.large, mark["line"]) for mark in marks if mark["line"] < middle]
        )
        exchanges["annotations after an edit"] = lambda: client.insert(
            program.large, middle + chance.randrange(middle), chance.choice(("x", "  x += 1;\n"))
        )["lines"]
        title = f"10,000 lines with {len(marks)} marks"
        yield from percentiles(title, client, exchanges, recording, hotspot)

    with Client(folder, stand_in_sources(hotspot, folder)) as client:
        client.load(hotspot)
        places = [(folder / row["file"], row["line"] - 1) for row in hot_spots(hotspot)["lines"]]
        for path in {path for path, _ in places}:
            client.open(path)
        yield from percentiles("HotSpot", client, queries(client, places), hotspot, hotspot)


def probes(setup: Setup, folder: Path) -> Iterator[Result]:
    recording, library = setup.recording(HOTSPOT), jdk() / "lib/server/libjvm.so"
    rows = hot_spots(recording)["functions"]
    first, *further = list(dict.fromkeys(row["name"] for row in rows))[:11]
    ours, theirs = [], []
    for _ in range(setup.runs):
        ours.append(cost_of([HEATLINE, "probes", "--json", "--binary", library, first]).seconds)
        theirs.append(symbolizer_cost(HOTSPOT, recording).seconds)
    baseline = statistics.median(theirs)
    against = "against llvm-symbolizer on the HotSpot recording"
    yield ratio_result(
        f"Probes of libjvm.so's hottest function, cold, {against}", statistics.median(ours), baseline, 1
    )

    with Client(folder, stand_in_sources(recording, folder) | {"binaries": [str(library)]}) as client:
        client.request("heatline/probes", {"function": first})
        times = {
            name: client.seconds_for(lambda: client.request("heatline/probes", {"function": name}))
            for name in [*further, WIDELY_INLINED]
        }
    what, slowest = f"Probes of {len(times)} more in a running server", max(times, key=times.__getitem__)
    yield ratio_result(f"{what}: the median", statistics.median(times.values()), baseline, 0.05)
    yield ratio_result(f"{what}: the slowest, `{slowest}`", times[slowest], baseline, 0.05)
