"""A function of 50,000 instructions, and 100 MB of remarks."""

import json
import statistics
from collections.abc import Iterator
from pathlib import Path

from client import Client
from programs import HEATLINE, cost_of, output_of, require_packages
from tables import Result, duration, memory, time_result
from workloads import Setup

STATEMENTS = 7_200
REMARK = """--- !Missed
Pass:            inline
Name:            NoDefinition
DebugLoc:        {{ File: long.c, Line: {line}, Column: 3 }}
Function:        work
Args:
  - String:          'call {number} will not be inlined, since it was made up for a benchmark'
...
"""


def long_function(setup: Setup, folder: Path) -> Iterator[Result]:
    require_packages("gcc", "linux-perf")
    steps = "".join(f"  if (x & {step % 61 + 1}) x += {step};\n" for step in range(STATEMENTS))
    main = "int main(void) {\n  for (int i = 0; i < 20000; i++) work();\n}\n"
    (folder / "long.c").write_text(f"volatile long x = 1;\nvoid work(void) {{\n{steps}}}\n{main}")
    with open(folder / "long.opt.yaml", "w") as remarks:
        number = 0
        while remarks.tell() < 100e6:
            number += 1
            remarks.write(REMARK.format(line=number % STATEMENTS + 3, number=number % 3))
    output_of("gcc", "-g", "long.c", "-o", "long", folder=folder)
    output_of("perf", "record", "--no-buildid-cache", "-o", "perf.data", "./long", folder=folder)

    listing = json.loads(output_of(HEATLINE, "asm", "--no-cache", "--json", "work", folder=folder))
    with Client(folder) as client:
        client.load(folder / "perf.data")
        client.wait_for_rest()
        times = [
            client.seconds_for(lambda: client.request("heatline/assembly", {"function": "work"}))
            for _ in range(setup.runs)
        ]
    what = f"Show Assembly for {len(listing['copies'][0]['instructions']):,} instructions"
    yield time_result(what, statistics.median(times), 0.3)
    cost = cost_of(["env", "--chdir", folder, HEATLINE, "remarks"])
    yield Result(
        "`heatline remarks` on 100 MB of clang's records",
        f"{duration(cost.seconds)}, {memory(cost.mebibytes)}",
    )
