"""Sends input just past each stated limit, and far past it, to a binary under caps.

limits.py BINARY [WORD...]   with words, prints every case of the limits whose names hold one

The caps are on memory and processor time, so a busy machine changes no result. Linux only.
"""

import http.client
import math
import os
import re
import resource
import sqlite3
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from limit_cases import LIMITS, MIB, SHOP, Command, Content, Limit, Request

MEMORY = 1024 * MIB
PROCESSOR_SECONDS = 10
HANG_SECONDS = 300
# A refusal must not send the input back.
LONGEST_REPLY = 20_000
TOKEN = "limits"


@dataclass
class Result:
    code: int
    text: str
    seconds: float
    memory: int


def write(folder: Path, files: dict[str, Content]) -> None:
    """Makes a folder with a small project, and these files on top of it."""
    folder.mkdir()
    with closing(sqlite3.connect(folder / "shop.sqlite")) as shop:
        shop.executescript(
            "CREATE TABLE orders (id INTEGER PRIMARY KEY, town TEXT, amount INTEGER);"
            "INSERT INTO orders VALUES (1, 'Ely', 5), (2, 'Hull', 7), (3, 'York', 9)"
        )
    for name, content in ({"askgraph.yaml": SHOP, "stdin": ""} | files).items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("wb") as file:
            if isinstance(content, int):
                # Only the start is on disk, which is what tells a workbook from text.
                file.write(b"PK\3\4" if name.endswith(".xlsx") else b"a,b\n")
                file.truncate(content)
            else:
                file.write(content.encode() if isinstance(content, str) else content)


def start(binary: Path, folder: Path, arguments: list[str]) -> subprocess.Popen[bytes]:
    def cap() -> None:
        resource.setrlimit(resource.RLIMIT_DATA, (MEMORY, MEMORY))
        resource.setrlimit(resource.RLIMIT_CPU, (PROCESSOR_SECONDS, resource.RLIM_INFINITY))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))

    # Stacks count as memory, so the number of threads must not follow the machine's.
    settings = {"ASKGRAPH_TOKEN": TOKEN, "TOKIO_WORKER_THREADS": "2"}
    # A server would take up the run of a command that crashed, so it has a home of its own.
    settings["ASKGRAPH_HOME"] = "home" if arguments[0] == "serve" else "../home"
    with (folder / "stdin").open() as stdin, (folder / "output").open("w") as output:
        return subprocess.Popen(
            [binary, *arguments],
            cwd=folder,
            env=settings,
            stdin=stdin,
            stdout=output,
            stderr=output,
            preexec_fn=cap,
        )


def run(binary: Path, folder: Path, command: Command) -> Result:
    write(folder, command.files)
    process = start(binary, folder, command.arguments)
    guard = threading.Timer(HANG_SECONDS, process.kill)
    guard.start()
    _, status, used = os.wait4(process.pid, 0)
    guard.cancel()
    guard.join()
    process.returncode = os.waitstatus_to_exitcode(status)
    text = (folder / "output").read_text(errors="replace")
    return Result(process.returncode, text, used.ru_utime + used.ru_stime, used.ru_maxrss << 10)


class Server:
    def __init__(self, binary: Path, folder: Path, project: str) -> None:
        write(folder, {"askgraph.yaml": project})
        self.project, self.output = project, folder / "output"
        self.process = start(binary, folder, ["serve", "--listen", "127.0.0.1:0"])
        deadline = time.monotonic() + HANG_SECONDS
        while not (found := re.search(r"127.0.0.1:(\d+)\n", self.output.read_text())):
            if self.process.poll() is not None or time.monotonic() > deadline:
                self.stop()
                sys.exit(f"The server did not start: {self.output.read_text()}")
            time.sleep(0.02)
        self.port = int(found[1])

    def stop(self) -> None:
        self.process.kill()
        self.process.wait()

    def seconds(self) -> float:
        fields = Path(f"/proc/{self.process.pid}/stat").read_text().rsplit(")")[-1].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")

    def exchange(self, request: Request) -> tuple[int, str]:
        headers = {"Authorization": f"Bearer {TOKEN}", "Content-Type": "application/json"}
        headers |= {"Accept": "application/json"} | request.headers
        method, path = request.route.split(" ")
        body: bytes | Iterator[bytes]
        if isinstance(size := request.body, int):
            body = (b" " * min(MIB, size - sent) for sent in range(0, size, MIB))
            headers["Content-Length"] = str(size)
        else:
            body = size.encode() if isinstance(size, str) else size
        with closing(http.client.HTTPConnection("127.0.0.1", self.port, HANG_SECONDS)) as link:
            # The refusal may come before all is sent.
            with suppress(ConnectionError):
                link.request(method, path, body, headers)
            reply = link.getresponse()
            return reply.status, reply.read().decode(errors="replace")

    def send(self, request: Request) -> Result:
        pid, before = self.process.pid, self.seconds()
        allowed = math.ceil(before) + PROCESSOR_SECONDS
        resource.prlimit(pid, resource.RLIMIT_CPU, (allowed, resource.RLIM_INFINITY))
        try:
            for number in range(request.times):
                route = request.route.replace("@", str(number))
                code, text = self.exchange(replace(request, route=route))
                if code >= 400:
                    break
            if self.exchange(Request("GET /api/health"))[0] != 200:
                raise ConnectionError("it is not healthy")
        except (OSError, http.client.HTTPException) as error:
            seconds = self.seconds() - before
            self.stop()
            cause = f"the server is lost ({error}): {self.output.read_text()}"
            return Result(self.process.returncode, cause, seconds, 0)
        peak = re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[0]
        return Result(code, text, self.seconds() - before, int(peak) << 10)


def attempts(binary: Path, limits: list[Limit]) -> Iterator[tuple[Limit, int, Result]]:
    with tempfile.TemporaryDirectory() as scratch, ExitStack() as servers:
        server = None
        for number, (limit, size) in enumerate((it, n) for it in limits for n in it.sizes):
            folder, attempt = Path(scratch, str(number)), limit.attempt(size)
            if isinstance(attempt, Command):
                yield limit, size, run(binary, folder, attempt)
                continue
            if not server or server.process.returncode or server.project != attempt.project:
                servers.close()
                server = Server(binary, folder, attempt.project)
                servers.callback(server.stop)
            yield limit, size, server.send(attempt)


def main(binary: str, *words: str) -> bool:
    limits = [it for it in LIMITS if not words or any(word in it.name for word in words)]
    seconds, memory, failures = [], 0, 0
    for limit, size, result in attempts(Path(binary).resolve(), limits):
        text = " ".join(result.text.split())
        is_right = result.code == limit.code and limit.says in text and len(text) < LONGEST_REPLY
        if words or not is_right:
            print(
                "ok  " if is_right else f"FAIL (wanted {limit.code} and `{limit.says}`)",
                f"{limit.name} at {size:,}: {result.code}, {result.seconds:.2f} s,",
                f"{result.memory // MIB} MiB, {len(text):,} characters: {text[:260]}",
            )
        seconds.append(result.seconds)
        memory, failures = max(memory, result.memory), failures + (not is_right)
    print(
        f"{len(limits)} limits, {len(seconds)} cases, {failures} failed. Processor time:",
        f"{sum(seconds):.1f} s, {max(seconds):.1f} s at most. Memory: {memory // MIB} MiB at most.",
    )
    return not failures


if __name__ == "__main__":
    sys.exit(__doc__ if len(sys.argv) < 2 else not main(*sys.argv[1:]))
