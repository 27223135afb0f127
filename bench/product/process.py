"""Starts processes and reads their time and memory."""

import ctypes
import os
import signal
import subprocess
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Self

from .calls import Timed

TOKEN = "benchmark"


def environment(home: Path) -> dict[str, str]:
    """With no model, no other store and no tracing. Python may keep its compiled modules."""
    foreign = ("ASKGRAPH_", "OTEL_", "LANGSMITH_", "LANGCHAIN_", "PYTHONDONTWRITEBYTECODE")
    kept = {name: value for name, value in os.environ.items() if not name.startswith(foreign)}
    return kept | {"ASKGRAPH_HOME": str(home), "ASKGRAPH_TOKEN": TOKEN}


def run(command: Sequence[str | Path], home: Path) -> Timed:
    """From before the process starts until it has ended."""
    variables, began = environment(home), time.perf_counter()
    with subprocess.Popen(command, env=variables, stdout=subprocess.PIPE) as process:
        assert process.stdout
        body = process.stdout.read()
        usage = os.wait4(process.pid, 0)[2]
    return Timed(time.perf_counter() - began, usage.ru_utime + usage.ru_stime, body)


class Resident:
    """A process that stays, and is spoken to through its standard streams or a port."""

    def __init__(self, command: Sequence[str | Path], home: Path) -> None:
        variables, self.began = environment(home), time.perf_counter()
        pipe, self.log = subprocess.PIPE, home / "stderr.log"
        with self.log.open("ab") as log:
            self.process = subprocess.Popen(
                command, env=variables, stdin=pipe, stdout=pipe, stderr=log
            )
        assert self.process.stdin and self.process.stdout
        self.input, self.output = self.process.stdin, self.process.stdout
        self.clock = ctypes.c_int()
        ctypes.CDLL(None).clock_getcpuclockid(self.process.pid, ctypes.byref(self.clock))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self.process:
            self.process.terminate()

    @contextmanager
    def stopped(self) -> Iterator[None]:
        self.process.send_signal(signal.SIGSTOP)
        try:
            yield
        finally:
            self.process.send_signal(signal.SIGCONT)

    def send(self, line: str) -> None:
        self.input.write(f"{line}\n".encode())
        self.input.flush()

    def line(self) -> bytes:
        if line := self.output.readline():
            return line
        raise SystemExit(f"{self.process.args!r} ended: {self.log.read_text()}")

    def cpu_s(self) -> float:
        return time.clock_gettime(self.clock.value)

    def until_idle(self) -> None:
        """Waits for what it does in the background."""
        before = -1.0
        while (now := self.cpu_s()) - before > 0.005:
            before = now
            time.sleep(0.2)

    def timed(self, exchange: Callable[[], bytes]) -> Timed:
        cpu_s, began = self.cpu_s(), time.perf_counter()
        body = exchange()
        return Timed(time.perf_counter() - began, self.cpu_s() - cpu_s, body)

    def since_start(self, body: bytes) -> Timed:
        return Timed(time.perf_counter() - self.began, self.cpu_s(), body)

    def megabytes(self, *, peak: bool = False) -> float:
        """Its resident set."""
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(status.partition("VmHWM:" if peak else "VmRSS:")[2].split()[0]) * 1024 / 1e6
