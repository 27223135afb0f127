"""Scores `askgraph ask "why ..."` on incidents with labelled causes.

The folder holds `cases.jsonl` (id, file, timestamp, dimensions, cause) and a CSV file for each case
(min, the dimensions, value, cnt), as docs/reference/attribution.md describes.
"""

import argparse
import csv
import json
import os
import sqlite3
import subprocess
import tempfile
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

Explanation = frozenset[frozenset[tuple[str, str]]]

HALVES = {"development": slice(0, None, 2), "held-out": slice(1, None, 2), "all": slice(None)}
BASELINE_MINUTES = 4


def write_project(case: dict[str, Any], data: Path, folder: Path) -> None:
    dimensions = case["dimensions"]
    columns = {"min": "INTEGER", "value": "REAL", "cnt": "REAL"} | dict.fromkeys(dimensions, "TEXT")
    with (
        data.open(encoding="utf-8", newline="") as file,
        closing(sqlite3.connect(folder / "data.sqlite")) as database,
    ):
        declared = ", ".join(f'"{name}" {kind}' for name, kind in columns.items())
        database.execute(f"CREATE TABLE minutes ({declared})")
        database.executemany(
            f"INSERT INTO minutes VALUES ({', '.join('?' * len(columns))})",
            ([row[name] for name in columns] for row in csv.DictReader(file)),
        )
        database.commit()
    fields = {
        "stamp": {"column": "min", "role": "time"},
        "stalling": {"column": "value", "role": "measure"},
        "watching": {"column": "cnt", "role": "measure"},
    }
    project = {
        "sources": {"video": "sqlite:data.sqlite"},
        "timezone": "UTC",
        "datasets": {
            "samples": {
                "table": "minutes",
                "time": "stamp",
                "fields": fields | {name: {} for name in dimensions},
            }
        },
        "metrics": {"stall_rate": {"expr": "SUM(samples.stalling) / SUM(samples.watching)"}},
    }
    (folder / "askgraph.yaml").write_text(json.dumps(project), encoding="utf-8")


def question(timestamp: int) -> str:
    at, first, last = (
        f"{datetime.fromtimestamp(timestamp, UTC) - timedelta(minutes=back):%Y-%m-%d %H:%M}"
        for back in (0, BASELINE_MINUTES, 1)
    )
    return f"Why did stall rate change at {at} compared with {first} to {last}?"


def explanation(slices: list[dict[str, Any]]) -> Explanation:
    return frozenset(frozenset((key, str(value)) for key, value in it.items()) for it in slices)


def ranked(command: Path, case: dict[str, Any], data: Path) -> list[Explanation]:
    """The causes together, even if there are none, and then the alternatives."""
    with tempfile.TemporaryDirectory() as folder:
        write_project(case, data, Path(folder))
        ran = subprocess.run(
            [command, "ask", question(case["timestamp"]), "--json"],
            cwd=folder,
            env=os.environ | {"ASKGRAPH_HOME": f"{folder}/home"},
            capture_output=True,
            check=False,
        )
    reply = json.loads(ran.stdout)
    if "attribution" not in reply:
        print(f"{case['id']}: {reply['answer']}")
        return [frozenset()]
    found = reply["attribution"]
    causes = [cause["where"] for cause in found["causes"]]
    return [explanation(it) for it in [causes, *found["alternatives"]]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--half", choices=HALVES, default="all")
    parser.add_argument("--command", type=Path, default=Path("target/release/askgraph"))
    arguments = parser.parse_args()
    lines = (arguments.folder / "cases.jsonl").read_text(encoding="utf-8").splitlines()
    cases = [json.loads(line) for line in lines][HALVES[arguments.half]]
    first = among_five = silent = 0
    for case in cases:
        label = explanation(case["cause"])
        found = ranked(arguments.command.resolve(), case, arguments.folder / case["file"])
        first += found[0] == label
        among_five += label in found[:5]
        silent += not found[0]
        if found[0] != label:
            print(f"{case['id']}: {[dict(it) for it in found[0]]}, labelled {case['cause']}")
    for name, count in [("top-1", first), ("top-5", among_five), ("no cause named", silent)]:
        print(f"{name}: {count} of {len(cases)} ({count / len(cases):.0%})")


if __name__ == "__main__":
    main()
