"""Times askgraph against DuckDB on one large file, and prints the table in docs/reference/files.md.

    cargo build --release
    pip install -r bench/requirements.txt
    python bench/files.py

Both sides are whole processes, timed in turns, and their rows are compared. DuckDB's time is
also given without starting Python. Set TMPDIR to choose the disk, which needs about 1 GB.
"""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from typing import Any

SALES = """
SELECT i + 1 AS order_id, DATE '2022-01-01' + (i * 1095 // {rows})::INT AS order_date,
  (hash(i) % 200000)::BIGINT + 1 AS customer_id,
  ['North', 'South', 'East', 'West', 'Central'][(hash(i * 3) % 5)::INT + 1] AS region,
  'Product ' || hash(i * 7) % 500 AS product, (hash(i * 11) % 9)::INT + 1 AS quantity,
  (hash(i * 13) % 100000 / 100)::DECIMAL(10, 2) AS amount
FROM range({rows}) AS numbers(i)
"""

PROJECT = """
sources: {{shop: {file}}}
datasets:
  sales:
    key: [order_id]
    time: order_date
    fields:
      order_id: {{role: id}}
      order_date: {{role: time}}
      region: {{}}
      product: {{}}
      amount: {{role: measure}}
metrics:
  total_amount: {{expr: SUM(sales.amount)}}
"""

QUESTIONS = {
    "total amount by region": "SELECT region, SUM(amount) FROM '{file}' GROUP BY 1",
    "total amount by month in 2023 for East": (
        "SELECT strftime(date_trunc('month', order_date), '%Y-%m'), SUM(amount) FROM '{file}' "
        "WHERE region = 'East' AND order_date >= '2023-01-01' AND order_date < '2024-01-01' "
        "GROUP BY date_trunc('month', order_date)"
    ),
}

DUCKDB = """
import duckdb, json, sys, time
duckdb.execute("SET enable_progress_bar = false")
start = time.perf_counter()
rows = duckdb.execute(sys.argv[1]).fetchall()
print(json.dumps({"rows": rows, "query_s": time.perf_counter() - start}, default=float))
"""


@dataclass(frozen=True)
class Sample:
    wall_s: float
    peak_mb: float
    reply: dict[str, Any]

    def rows(self) -> dict[str, Decimal]:
        """To the cent, since DuckDB adds up a CSV file's amounts as floats."""
        return {label: round(Decimal(amount), 2) for label, amount in self.reply["rows"]}


def sample(command: list[str], folder: Path) -> Sample:
    environment = os.environ | {"ASKGRAPH_HOME": str(folder / "home")}
    start = time.perf_counter()
    with subprocess.Popen(command, cwd=folder, env=environment, stdout=subprocess.PIPE) as process:
        output = process.stdout.read() if process.stdout else b""
        _, status, usage = os.wait4(process.pid, 0)
    wall_s = time.perf_counter() - start
    if status:
        sys.exit(f"{command} failed: {output.decode()}")
    return Sample(wall_s, usage.ru_maxrss / 1024, json.loads(output, parse_float=Decimal))


def duckdb(sql: str, folder: Path) -> Sample:
    return sample([sys.executable, "-c", DUCKDB, sql], folder)


def median_ms(samples: tuple[Sample, ...]) -> float:
    return statistics.median(each.wall_s for each in samples) * 1000


def row(binary: Path, folder: Path, file: str, flag: str, question: str, repeat: int) -> str:
    (folder / "askgraph.yaml").write_text(PROJECT.format(file=file))
    named = file if flag == "--data" else "askgraph.yaml"
    ask, sql = [str(binary), "ask", question, "--json", flag, named], QUESTIONS[question]
    turns = []
    for _ in range(repeat):
        for kept in ("copies", "drafts", "facts"):
            shutil.rmtree(folder / "home" / kept, ignore_errors=True)
        turn = sample(ask, folder), sample(ask, folder), duckdb(sql.format(file=file), folder)
        if not turn[0].rows() == turn[1].rows() == turn[2].rows():
            sys.exit(f"The rows differ: {[each.rows() for each in turn]}")
        turns.append(turn)
    first, later, theirs = zip(*turns, strict=True)
    query_ms = statistics.median(each.reply["query_s"] for each in theirs) * 1000
    cells = [
        Path(file).suffix,
        question,
        f"`{flag}`",
        f"{median_ms(theirs):,.0f} ({query_ms:,.0f})",
        *(
            f"{median_ms(it):,.0f} ({median_ms(it) / median_ms(theirs):.2f}×)"
            for it in (first, later)
        ),
        " / ".join(f"{max(each.peak_mb for each in it):,.0f}" for it in (first, theirs)),
    ]
    return f"| {' | '.join(cells)} |"


def parser_for(description: str, rows: int) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawTextHelpFormatter
    )
    built = Path(__file__).parent.parent / "target/release/askgraph"
    parser.add_argument(
        "--formats", nargs="+", choices=["parquet", "csv"], default=["parquet", "csv"]
    )
    parser.add_argument("--binary", type=built_binary, default=str(built), help="askgraph")
    parser.add_argument("--rows", type=int, default=rows, help="in each file")
    parser.add_argument("--repeat", type=int, default=3, help="samples on each side")
    return parser


def built_binary(path: str) -> Path:
    if not Path(path).is_file():
        raise argparse.ArgumentTypeError(f"{path} is missing: cargo build --release")
    return Path(path)


def main() -> None:
    options = parser_for(__doc__, 10_000_000).parse_args()
    print(
        "| File | Question | With | DuckDB, ms (query alone) | First, ms | Later, ms | Peak, MB |"
    )
    print("|---|---|---|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as name:
        folder, binary = Path(name), options.binary.resolve()
        for file in (f"sales.{extension}" for extension in options.formats):
            duckdb(f"COPY ({SALES.format(rows=options.rows)}) TO '{file}'", folder)
            for question in QUESTIONS:
                for flag in ("--data", "--project"):
                    print(row(binary, folder, file, flag, question, options.repeat), flush=True)


if __name__ == "__main__":
    main()
