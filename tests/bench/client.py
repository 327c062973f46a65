"""Just enough of an editor to time the language server."""

import contextlib
import json
import os
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, Self

from programs import HEATLINE, Failure

Json = dict[str, Any]


class Client:
    """A drawing client with a server of its own. It reads only while it waits for something."""

    def __init__(self, workspace: Path, settings: Json | None = None, cache: Path | None = None) -> None:
        """Without a `cache` it uses none, so that no index is written meanwhile."""
        settings = {"cache": cache is not None} | (settings or {})
        environment = os.environ | {"XDG_CACHE_HOME": str(cache or workspace)}
        started = time.perf_counter()
        pipe = subprocess.PIPE
        self._process = subprocess.Popen(
            [HEATLINE, "serve"], cwd=workspace, env=environment, stdin=pipe, stdout=pipe
        )
        assert self._process.stdin and self._process.stdout
        self._to_server, self._from_server = self._process.stdin, self._process.stdout
        self._proc = Path(f"/proc/{self._process.pid}")
        self._last_id = 0
        self._answers: dict[int, Json] = {}
        self._versions: dict[Path, int] = {}
        self._arrival = started
        hover = {"hover": {"contentFormat": ["markdown"]}}
        capabilities = {"experimental": {"heatline": True}, "textDocument": hover}
        self.request(
            "initialize",
            {"rootUri": workspace.as_uri(), "capabilities": capabilities, "initializationOptions": settings},
        )
        self.seconds_to_start = self._arrival - started
        self.notify("initialized", {})

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._process.kill()
        self._process.communicate()

    def _send(self, message: Json) -> None:
        body = json.dumps({"jsonrpc": "2.0"} | message).encode()
        self._to_server.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self._to_server.flush()

    def _read_until(self, is_wanted: Callable[[Json], bool]) -> Json:
        while header := self._from_server.readline():
            self._from_server.readline()
            body = self._from_server.read(int(header.partition(b":")[2]))
            self._arrival = time.perf_counter()
            message: Json = json.loads(body)
            if "method" not in message:
                self._answers[message["id"]] = message
            if is_wanted(message):
                return message
        raise Failure(f"the server ended with status {self._process.wait()}")

    def notify(self, method: str, params: Json) -> None:
        self._send({"method": method, "params": params})

    def ask(self, method: str, params: Json) -> int:
        self._last_id += 1
        self._send({"id": self._last_id, "method": method, "params": params})
        return self._last_id

    def is_answered(self, request: int) -> bool:
        return request in self._answers

    def answer(self, request: int) -> Json:
        if not self.is_answered(request):
            self._read_until(lambda _: self.is_answered(request))
        return self._answers.pop(request)

    def result(self, request: int) -> Any:
        answer = self.answer(request)
        if "error" in answer:
            raise Failure(f"the server refused a request: {answer['error']['message']}")
        return answer["result"]

    def request(self, method: str, params: Json) -> Any:
        return self.result(self.ask(method, params))

    def start_load(self, profile: Path) -> int:
        return self.ask("heatline/load", {"path": str(profile)})

    def load(self, profile: Path) -> Any:
        return self.result(self.start_load(profile))

    def _annotations_after(self, method: str, path: Path, document: Json, params: Json) -> Any:
        self._versions[path] = self._versions.get(path, 0) + 1
        identity = {"uri": path.as_uri(), "version": self._versions[path]}
        self.notify(method, {"textDocument": identity | document} | params)
        return self._read_until(
            lambda message: message.get("method") == "heatline/publishAnnotations"
            and identity.items() <= message["params"].items()
        )["params"]

    def open(self, path: Path) -> Any:
        """Gives the annotations that follow, as do the edits."""
        document = {"languageId": "c", "text": path.read_text()}
        return self._annotations_after("textDocument/didOpen", path, document, {})

    def insert(self, path: Path, line: int, text: str) -> Any:
        position = {"line": line, "character": 0}
        change = {"range": {"start": position, "end": position}, "text": text}
        return self._annotations_after("textDocument/didChange", path, {}, {"contentChanges": [change]})

    def seconds_for(self, exchange: Callable[[], object]) -> float:
        """Until the last byte of the last message that it waits for, so without this client's parsing."""
        start = time.perf_counter()
        exchange()
        return self._arrival - start

    def _is_working(self) -> bool:
        for thread in (self._proc / "task").iterdir():
            with contextlib.suppress(FileNotFoundError, ProcessLookupError):
                if (thread / "stat").read_text().rpartition(")")[2].split()[0] in "RD":
                    return True
        return False

    def wait_for_rest(self) -> float:
        """Seconds until the server's threads all sleep, and go on sleeping for 20 ms."""
        start = last_work = time.perf_counter()
        while time.perf_counter() - last_work < 0.02:
            if self._is_working():
                last_work = time.perf_counter()
            time.sleep(0.001)
        return last_work - start

    def mebibytes(self) -> float:
        return int((self._proc / "statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 2**20

    def descriptors(self) -> int:
        return len(list((self._proc / "fd").iterdir()))
