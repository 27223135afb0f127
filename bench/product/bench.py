"""What every part shares: the programs, the folders, and how a figure is sampled."""

import shutil
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from .calls import Timed

# A figure gets more than its least samples while they fit in this long.
SAMPLING_SECONDS = 0.3
# Past this long, one sample is enough.
PATIENCE_SECONDS = 10


@dataclass(frozen=True)
class Bench:
    binary: Path
    library: Path | None
    inputs: Path
    scratch: Path
    seed: int
    repeat: int
    seconds: int
    by_cpu: bool

    def new_folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.scratch))

    def cached(self, name: str, make: Callable[[Path], None]) -> Path:
        """The folder that `make` filled, now or in an earlier run."""
        folder = self.inputs / name
        finished = folder / "finished"
        if not finished.exists():
            print(f"Generating {name}", file=sys.stderr)
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            make(folder)
            # askgraph keeps nothing about a database that was written in the last two seconds.
            time.sleep(2.1)
            finished.touch()
        return folder

    def ms(self, timed: Timed) -> float:
        return (timed.cpu_s if self.by_cpu else timed.wall_s) * 1000

    def median_ms(self, sample: Callable[[], Timed]) -> float:
        began, samples = time.perf_counter(), [self.ms(sample())]
        while time.perf_counter() - began < (
            PATIENCE_SECONDS if len(samples) < self.repeat else SAMPLING_SECONDS
        ):
            samples.append(self.ms(sample()))
        return statistics.median(samples)
