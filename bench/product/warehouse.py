"""A project of many tables, with five times as many metrics.

The tables come in subjects of ten: seven of facts, two of dimensions, and a bridge. Every table of
facts also belongs to the accounts, so that all of them are joined.
"""

import json
import sqlite3
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import Any

from .bench import Bench
from .shop import REGIONS, Data
from .words import words

TABLES_PER_SUBJECT = 10
METRICS_PER_TABLE = 5
FACT_ROWS = 60
DIMENSION_ROWS = 12
STATES = ["open", "closed", "held"]


@dataclass(frozen=True)
class Warehouse(Data):
    def metrics(self) -> list[str]:
        names: list[str] = json.loads((self.folder / "metrics.json").read_text())
        return names


class Builder:
    def __init__(self, database: sqlite3.Connection, chance: Random, tables: int) -> None:
        self.database, self.chance, self.unused = database, chance, iter(words(chance, 20 * tables))
        self.datasets: dict[str, Any] = {}
        self.joins: list[dict[str, str]] = []
        self.metrics: dict[str, Any] = {}

    def table(self, name: str, parents: list[str], count: int, **columns: list[Any]) -> None:
        keys = {f"{it}_id": list(range(1, DIMENSION_ROWS + 1)) for it in parents}
        choices = keys | columns
        self.database.execute(f"CREATE TABLE {name} (id INTEGER PRIMARY KEY, {', '.join(choices)})")
        rows = ([self.chance.choice(it) for it in choices.values()] for _ in range(count))
        self.database.executemany(f"INSERT INTO {name} VALUES (NULL{', ?' * len(choices)})", rows)
        roles = {"day": "time", "amount": "measure", "cost": "measure"}
        fields = {it: {"role": "id"} for it in ["id", *keys]}
        fields |= {it: {"role": roles.get(it, "dimension")} for it in columns}
        time = {"time": "day"} if "day" in columns else {}
        self.datasets[name] = {"key": ["id"], **time, "fields": fields}
        self.joins += [{"from": f"{name}.{it}_id", "to": f"{it}.id"} for it in parents]

    def dimension(self, parents: list[str]) -> str:
        name, kinds = next(self.unused), [next(self.unused) for _ in range(3)]
        self.table(name, parents, DIMENSION_ROWS, **{f"{name}_kind": kinds})
        return name

    def facts(self, parents: list[str], metrics: int) -> None:
        name, days = next(self.unused), [f"2025-0{month}-15" for month in range(1, 7)]
        figures = list(range(1, 500))
        self.table(name, parents, FACT_ROWS, day=days, state=STATES, amount=figures, cost=figures)
        formulas = {
            "income": f"SUM({name}.amount)",
            "spending": f"SUM({name}.cost)",
            "volume": f"COUNT({name}.id)",
            "profit": f"{name}_income - {name}_spending",
            "margin": f"{name}_profit / {name}_income",
            "reach": f"COUNT(DISTINCT {name}.accounts_id)",
            "peak": f"MAX({name}.amount)",
            "ticket": f"{name}_income / {name}_volume",
        }
        chosen = list(formulas.items())[:metrics]
        self.metrics |= {f"{name}_{word}": {"expr": formula} for word, formula in chosen}

    def subject(self, is_first: bool) -> None:
        outer = self.dimension([])
        inner = self.dimension([outer])
        # The accounts take the place of the first subject's bridge.
        if not is_first:
            self.table(next(self.unused), ["accounts", inner], DIMENSION_ROWS)
        for metrics in (7, 7, 7, 7, 7, 7, 8):
            self.facts(["accounts", inner], metrics)

    def project(self) -> str:
        """The regional role has a row rule, a hidden column and three in seven of the metrics."""
        role = {
            "rows": {"accounts": "region = :region"},
            "columns": {"accounts.tier": "hide"},
            "metrics": [it for it in self.metrics if it.endswith(("income", "volume", "peak"))],
        }
        sections: dict[str, Any] = {
            "sources": {"warehouse": "sqlite:data.sqlite"},
            "datasets": self.datasets,
            "metrics": self.metrics,
            "roles": {"regional": role},
            "users": {"east": {"role": "regional", "attributes": {"region": "East"}}},
        }
        lines = ["joins:", *(f"  - {json.dumps(join)}" for join in self.joins)]
        for section, entries in sections.items():
            lines += [f"{section}:", *(f"  {id}: {json.dumps(it)}" for id, it in entries.items())]
        return "\n".join(lines).replace('"', "") + "\n"


def warehouse(bench: Bench, tables: int) -> Warehouse:
    def make(folder: Path) -> None:
        with closing(sqlite3.connect(Data(folder).database)) as database, database:
            builder = Builder(database, Random(bench.seed), tables)
            builder.table("accounts", [], DIMENSION_ROWS, region=list(REGIONS), tier=["a", "b"])
            for number in range(tables // TABLES_PER_SUBJECT):
                builder.subject(is_first=number == 0)
        assert (len(builder.datasets), len(builder.metrics)) == (tables, tables * METRICS_PER_TABLE)
        Data(folder).project.write_text(builder.project())
        (folder / "metrics.json").write_text(json.dumps(list(builder.metrics)))

    return Warehouse(bench.cached(f"warehouse-{tables}", make))
