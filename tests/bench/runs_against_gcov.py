#!/usr/bin/env python3
"""runs_against_gcov.py HEATLINE probes|callgrind 'COMPILER FLAGS SOURCE...' [ARGUMENT...]

Builds a program at several levels of optimisation, counts its runs, and compares them with gcov's counts for
an unoptimised build. The program must do the same in each run. With `probes`, the functions that ran up to
100,000 lines are probed, and that needs root.
"""

import json
import re
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

Line = tuple[str, int]
MOST_HITS_IN_A_FUNCTION = 100_000
MOST_PROBED_FUNCTIONS = 150


def run(words: list[str], folder: Path) -> str:
    return subprocess.run(words, cwd=folder, check=True, stdout=subprocess.PIPE, errors="replace").stdout


def is_simple_statement(lines: list[str], number: int) -> bool:
    """Whether the line holds one whole statement. For others, gcov counts something else than its starts."""
    code = [
        re.sub(r"/\*.*?\*/|//.*|\"(\\.|[^\"])*\"|'(\\.|[^'])'", "", line).strip() for line in lines[:number]
    ]
    before = next((line for line in reversed(code[:-1]) if line), ";")
    starts = before[-1] in ";{}:" or re.match(r"(if|else|for|while)\b.*\)$|else$", before)
    is_control = re.match(r"(if|else|for|while|do|switch|case|default)\b|[{}]|\w+:\s", code[-1])
    is_whole = (
        code[-1].endswith(";") and code[-1].count(";") == 1 and code[-1].count("(") == code[-1].count(")")
    )
    return bool(starts and is_whole and not is_control)


def read_gcov(folder: Path) -> tuple[dict[Line, int], dict[Line, Line]]:
    """Each line's count, and the line on which its function starts."""
    counts: dict[Line, int] = {}
    heads: dict[Line, Line] = {}
    for report in run(
        ["gcov", "--json-format", "--stdout", *map(str, folder.glob("*.gcda"))], folder
    ).splitlines():
        for file in json.loads(report)["files"]:
            path = str(Path(file["file"]).resolve())
            starts = {function["name"]: function["start_line"] for function in file["functions"]}
            for line in file["lines"] if not path.startswith("/usr/") else []:
                key = (path, line["line_number"])
                counts[key] = counts.get(key, 0) + line["count"]
                heads[key] = (path, starts.get(line.get("function_name"), 0))
    return counts, heads


def functions_to_probe(counts: dict[Line, int], heads: dict[Line, Line]) -> list[Line]:
    hits: dict[Line, int] = {}
    for line, count in counts.items():
        hits[heads[line]] = hits.get(heads[line], 0) + count
    chosen = [head for head in sorted(hits) if 0 < hits[head] <= MOST_HITS_IN_A_FUNCTION and head[1] > 0]
    return chosen[:: len(chosen) // MOST_PROBED_FUNCTIONS + 1]


def counted_lines(heatline: str, folder: Path, paths: set[str]) -> dict[Line, dict[str, Any]]:
    lines = {}
    for path in sorted(paths):
        report = subprocess.run(
            [heatline, "annotate", "--json", "--profile", str(folder / "perf.data"), path],
            capture_output=True,
            check=False,
        )
        for line in json.loads(report.stdout)["lines"] if report.returncode == 0 else []:
            lines[path, line["line"]] = line
    return lines


def main() -> None:
    heatline, method, build, *arguments = sys.argv[1:]
    with tempfile.TemporaryDirectory() as name:
        folder, here = Path(name), Path.cwd()
        program = str(folder / "program")
        run([*shlex.split(build), "--coverage", "-O0", "-o", program], here)
        run([program, *arguments], here)
        counts, heads = read_gcov(folder)
        texts = {path: Path(path).read_text(errors="replace").splitlines() for path, _ in counts}
        functions = (
            set(functions_to_probe(counts, heads))
            if method == "probes"
            else {heads[line] for line in counts if counts[line]}
        )
        statements = [
            line
            for line in counts
            if heads[line] in functions and is_simple_statement(texts[line[0]], line[1])
        ]

        for level in ("-O0", "-O2", "-O3"):
            run([*shlex.split(build), "-g", level, "-o", program], here)
            flags = ["--callgrind"]
            if method == "probes":
                has_code = [
                    head
                    for head in sorted(functions)
                    if subprocess.run(
                        [heatline, "probes", "--binary", program, f"{head[0]}:{head[1]}"],
                        capture_output=True,
                        check=False,
                    ).returncode
                    == 0
                ]
                flags = [f"--probe={path}:{number}" for path, number in has_code]
            run(
                [heatline, "record", "-o", str(folder / "perf.data"), *flags, "--", program, *arguments], here
            )
            lines = counted_lines(heatline, folder, {path for path, _ in statements})
            numbered = [line for line in statements if "runs" in lines.get(line, {})]
            wrong = [line for line in numbered if lines[line]["runs"] != counts[line]]
            print(
                f"{level}: {len(numbered)} of {len(statements)} simple statements have a number, "
                f"and {len(wrong)} differ"
            )
            for path, number in wrong:
                print(
                    f"  {path}:{number}: {lines[path, number]['runs']}, gcov {counts[path, number]}: "
                    f"{texts[path][number - 1].strip()}"
                )


if __name__ == "__main__":
    main()
