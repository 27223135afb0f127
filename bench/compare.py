"""Times askgraph's runtime against LangGraph, for docs/reference/runtime-speed.md.

    cargo build --release --example runtime_bench
    pip install -r bench/requirements.txt
    python bench/compare.py

Each of LangGraph's settings is tried once, and the fastest is then timed in turns with askgraph,
so that both meet the same disk. Set TMPDIR to choose that disk.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
from dataclasses import asdict
from pathlib import Path
from typing import TypedDict

from setting import Setting

HERE = Path(__file__).parent
BOTH_APIS = [Setting(), Setting(is_async=True)]
CHANNELS = [Setting(snapshot_every=every) for every in (0, 100, 1000)]

ROWS: list[tuple[str, str, list[Setting]]] = [
    ("chain", "strict", BOTH_APIS),
    ("chain", "pipelined", BOTH_APIS),
    ("chain", "pipelined", [Setting("async"), Setting("async", is_async=True)]),
    ("concurrent", "strict", [Setting(is_async=True)]),
    ("fanout", "strict", BOTH_APIS),
    ("loop", "strict", CHANNELS),
    ("history", "strict", CHANNELS),
    ("chain", "none", [Setting(None), Setting(None, is_async=True)]),
]


class Sample(TypedDict):
    wall_s: float
    db_bytes: int


def langgraph(workload: str, setting: Setting) -> Sample:
    script = str(HERE / "workloads.py")
    return sample([sys.executable, script, workload, json.dumps(asdict(setting))])


def sample(command: list[str]) -> Sample:
    untraced = os.environ | {"LANGSMITH_TRACING": "false", "LANGCHAIN_TRACING_V2": "false"}
    done = subprocess.run(command, env=untraced, stdout=subprocess.PIPE, check=True)
    measured: Sample = json.loads(done.stdout)
    return measured


def median_ms(samples: tuple[Sample, ...]) -> float:
    return statistics.median(each["wall_s"] for each in samples) * 1000


def row(binary: Path, workload: str, mode: str, settings: list[Setting], repeat: int) -> str:
    askgraph = [str(binary), workload, mode]
    trials = {setting: langgraph(workload, setting) for setting in settings}
    best = min(trials, key=lambda setting: trials[setting]["wall_s"])
    turns = [(sample(askgraph), trials[best])]
    turns += [(sample(askgraph), langgraph(workload, best)) for _ in range(repeat - 1)]
    ours, theirs = zip(*turns, strict=True)
    smallest = min(trial["db_bytes"] for trial in trials.values())
    cells = [
        f"{workload}, {mode}",
        f"{median_ms(ours):,.1f}",
        f"{median_ms(theirs):,.0f}",
        f"{median_ms(theirs) / median_ms(ours):.1f}×",
        f"{ours[0]['db_bytes'] / 1e6:.2f} / {smallest / 1e6:.2f}",
        str(best),
    ]
    return f"| {' | '.join(cells)} |"


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    built = HERE.parent / "target/release/examples/runtime_bench"
    parser.add_argument("workloads", nargs="*", help="all of them, if none is named")
    parser.add_argument("--binary", type=Path, default=built, help="the built runtime_bench")
    parser.add_argument("--repeat", type=int, default=3, help="samples on each side")
    options = parser.parse_args()
    known = {workload for workload, _, _ in ROWS}
    if unknown := set(options.workloads) - known:
        parser.error(f"{', '.join(sorted(unknown))}: the workloads are {', '.join(sorted(known))}")
    if not options.binary.is_file():
        parser.error(f"{options.binary} is missing: cargo build --release --example runtime_bench")
    print("| Workload | askgraph, ms | LangGraph, ms | Ratio | Files, MB | LangGraph's setting |")
    print("|---|--:|--:|--:|--:|---|")
    for workload, mode, settings in ROWS:
        if workload in (options.workloads or known):
            print(row(options.binary, workload, mode, settings, options.repeat), flush=True)


if __name__ == "__main__":
    main()
