"""Compares askgraph's column lineage with sqlglot's, in agreement and in speed.

    cargo build --release -p askgraph-lineage --example lineage_bench
    pip install -r bench/requirements.txt
    python bench/lineage.py FOLDER

FOLDER holds `sql/`, with scripts that each end in a CREATE TABLE AS and whose names sort in build
order, and `schema.json` (schema > table > column > type). Where it also holds `expected.json`,
agreement is with that, and otherwise with what sqlglot gives now. Both sides are timed from text
in memory to each column's sources, in turns.
"""

import argparse
import json
import statistics
import subprocess
import time
from importlib.metadata import version
from pathlib import Path
from typing import Any

import sqlglot
import sqlglot.parser
from sqlglot import exp
from sqlglot.lineage import lineage
from sqlglot.schema import MappingSchema

Sources = dict[tuple[str, str], set[str]]
"""By file and column."""


def of_report(report: dict[str, Any]) -> Sources:
    return {
        (file, column["name"]): set(column["sources"])
        for file, written in report.items()
        for column in written["columns"]
    }


def by_sqlglot(scripts: dict[str, str], tables: Any, dialect: str) -> tuple[float, Sources]:
    schema = MappingSchema(tables, dialect=dialect)
    found: Sources = {}
    started = time.perf_counter()
    for file, text in scripts.items():
        create = sqlglot.parse(text, read=dialect)[-1]
        assert isinstance(create, exp.Create), f"{file} does not end in a CREATE TABLE AS"
        # Asking for all columns at once qualifies the query once, which is sqlglot's fastest way.
        columns = lineage(None, create.expression, schema=schema, dialect=dialect, copy=False)
        for name, node in columns.items():
            found[file, name] = {
                f"{exp.table_name(leaf.source)}.{exp.to_column(leaf.name).name}"
                for leaf in node.walk()
                if isinstance(leaf.source, exp.Table)
            }
        schema.add_table(create.this, dict.fromkeys(columns, "UNKNOWN"))
    return time.perf_counter() - started, found


def with_windows_in_place(text: str, dialect: str) -> str:
    """The same script with each `OVER name` spelled out, since sqlglot does not follow the name."""
    create = sqlglot.parse(text, read=dialect)[-1]
    assert create is not None
    for select in list(create.find_all(exp.Select)):
        named = {window.name: window for window in select.args.pop("windows", None) or []}
        for window in list(select.find_all(exp.Window)):
            if base := named.get(window.alias):
                window.set("alias", None)
                for part in ("partition_by", "order", "spec"):
                    window.set(part, window.args.get(part) or base.copy().args.get(part))
    return create.sql(dialect)


def by_askgraph(program: Path, folder: Path, dialect: str) -> tuple[float, Sources]:
    command = [str(program), str(folder / "sql"), str(folder / "schema.json"), dialect]
    seconds, report = subprocess.check_output(command, text=True).split("\n", 1)
    return float(seconds), of_report(json.loads(report))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--dialect", default="postgres")
    parser.add_argument("--rounds", type=int, default=7)
    built = Path(__file__).parent.parent / "target/release/examples/lineage_bench"
    parser.add_argument("--program", type=Path, default=built)
    arguments = parser.parse_args()
    if (sqlglot.parser.__file__ or "").endswith(".py"):
        parser.error("this sqlglot is not compiled; install sqlglot[c]")

    folder: Path = arguments.folder
    scripts = {path.name: path.read_text() for path in sorted((folder / "sql").glob("*.sql"))}
    tables = json.loads((folder / "schema.json").read_text())
    theirs, ours = [], []
    for _ in range(arguments.rounds):
        theirs.append(by_sqlglot(scripts, tables, arguments.dialect))
        ours.append(by_askgraph(arguments.program, folder, arguments.dialect))

    recorded = folder / "expected.json"
    expected = of_report(json.loads(recorded.read_text())) if recorded.exists() else theirs[0][1]
    found = ours[0][1]
    differing = sorted(key for key in expected | found if found.get(key) != expected.get(key))
    for key in differing:
        mine, other = found.get(key, set()), expected.get(key, set())
        print(*key, "only askgraph:", sorted(mine - other), "only sqlglot:", sorted(other - mine))
    agreeing = len(expected.keys() - set(differing))
    print(f"{agreeing} of {len(expected)} columns agree ({agreeing / len(expected):.1%})")
    plain = {file: with_windows_in_place(text, arguments.dialect) for file, text in scripts.items()}
    again = by_sqlglot(plain, tables, arguments.dialect)[1]
    agreeing = sum(found.get(key) == sources for key, sources in again.items())
    print(f"{agreeing} of {len(again)} agree once sqlglot is given the named windows in place")
    slow, fast = (statistics.median(seconds for seconds, _ in it) for it in (theirs, ours))
    print(f"sqlglot {version('sqlglot')} {slow * 1e3:.0f} ms, askgraph {fast * 1e3:.1f} ms")
    print(f"{slow / fast:.1f} times as fast")


if __name__ == "__main__":
    main()
