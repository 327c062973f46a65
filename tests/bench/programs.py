"""Finds, runs and times other programs."""

import os
import shutil
import signal
import statistics
import subprocess
import tempfile
import threading
import time
from collections.abc import Container, Sequence
from dataclasses import dataclass
from pathlib import Path

Command = Sequence[str | Path]

HEATLINE = Path(os.environ.get("HEATLINE", "build/heatline")).absolute()


class Failure(Exception):
    """A section cannot be measured. The message says why."""


def require_packages(*packages: str) -> None:
    def is_installed(package: str) -> bool:
        query = ["dpkg-query", "--show", "--showformat=${db:Status-Status}", package]
        return subprocess.run(query, capture_output=True).stdout.startswith(b"installed")

    # Other distributions name them differently; there, a missing program speaks for itself.
    if shutil.which("dpkg-query") and (missing := [name for name in packages if not is_installed(name)]):
        raise Failure(f"Debian packages are missing: apt-get install {' '.join(missing)}")


def failure_of(command: Command, status: int, said: bytes) -> Failure:
    words = " ".join(map(str, command))
    return Failure(f"`{words}` ended with status {status}: {said.decode(errors='replace').strip()[-500:]}")


def output_of(*command: str | Path, folder: Path | None = None) -> str:
    done = subprocess.run(command, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True)
    if done.returncode != 0:
        raise failure_of(command, done.returncode, done.stderr)
    return done.stdout.decode(errors="replace")


@dataclass(frozen=True)
class Cost:
    """Wall time and peak resident memory. Work that was stopped has the time limit, and no known memory."""

    seconds: float
    mebibytes: float
    stopped: bool = False

    def then(self, other: "Cost") -> "Cost":
        peak = max(self.mebibytes, other.mebibytes)
        return Cost(self.seconds + other.seconds, peak, self.stopped or other.stopped)


def median_cost(costs: Sequence[Cost]) -> Cost:
    return Cost(
        statistics.median(cost.seconds for cost in costs),
        statistics.median(cost.mebibytes for cost in costs),
        any(cost.stopped for cost in costs),
    )


def cost_of(
    command: Command,
    stdin: str = "",
    limit: float = 300,
    statuses: Container[int] = (0,),
    cache: Path | None = None,
) -> Cost:
    """Runs it in an empty folder, which is its cache unless one is given, and throws its output away."""
    require_packages("time")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "input").write_text(stdin)
        with open(folder / "input") as source, open(folder / "errors", "w") as errors:
            start = time.perf_counter()
            # A direct child would inherit this interpreter's peak memory; one of time(1) does not.
            process = subprocess.Popen(
                ["time", "--format=%M", "--output=peak", *command],
                cwd=folder,
                env=os.environ | {"XDG_CACHE_HOME": str(cache or name)},
                stdin=source,
                stdout=subprocess.DEVNULL,
                stderr=errors,
                process_group=0,
            )
        # Popen's own time limit polls, which would blur short times.
        alarm = threading.Timer(limit, os.killpg, (process.pid, signal.SIGKILL))
        alarm.start()
        try:
            status = process.wait()
            seconds = time.perf_counter() - start
        finally:
            alarm.cancel()
            if process.returncode is None:
                os.killpg(process.pid, signal.SIGKILL)
        if status == -signal.SIGKILL:
            return Cost(limit, 0, stopped=True)
        if status not in statuses:
            raise failure_of(command, status, (folder / "errors").read_bytes())
        return Cost(seconds, int((folder / "peak").read_text().split()[-1]) / 1024)
