"""Times `askgraph reconcile` against a join in DuckDB, for docs/reference/reconciliation.md.

    cargo build --release
    pip install -r bench/requirements.txt
    python bench/reconcile.py

Both sides are whole processes that start from the files alone. They are timed in turns, and their
counts are compared. Set TMPDIR to choose the disk, which needs about 2 GB.
"""

import statistics
import sys
import tempfile
from pathlib import Path

from files import SALES, duckdb, median_ms, parser_for, sample

# In another order, with one row in a thousand left out, changed or added.
CHANGED = """
SELECT * REPLACE (
  order_id + CASE WHEN order_id % 1000 = 1 THEN {rows} ELSE 0 END AS order_id,
  (amount + CASE WHEN order_id % 1000 = 2 THEN 0.01 ELSE 0 END)::DECIMAL(10, 2) AS amount)
FROM ({sales}) WHERE order_id % 1000 <> 3 ORDER BY hash(order_id)
"""

COLUMNS = ("order_date", "customer_id", "region", "product", "quantity", "amount")

JOIN = """
SELECT count(*) FILTER (r.order_id IS NULL), count(*) FILTER (l.order_id IS NULL),
  count(*) FILTER (l.order_id = r.order_id AND ({differs}))
FROM 'left.{kind}' AS l FULL OUTER JOIN 'right.{kind}' AS r ON l.order_id = r.order_id
"""


def row(binary: Path, folder: Path, kind: str, repeat: int, cap_mb: int) -> str:
    ours = [str(binary), "reconcile", f"left.{kind}", f"right.{kind}", "--key=order_id", "--json"]
    differs = " OR ".join(f"l.{name} IS DISTINCT FROM r.{name}" for name in COLUMNS)
    join = JOIN.format(kind=kind, differs=differs)
    turns = [(sample(ours, folder), duckdb(join, folder)) for _ in range(repeat)]
    own, theirs = zip(*turns, strict=True)
    capped = sample(["prlimit", f"--data={cap_mb << 20}", *ours], folder)
    for each in (*own, capped):
        counts = [each.reply[name] for name in ("only_left", "only_right", "different")]
        if [counts] != theirs[0].reply["rows"]:
            sys.exit(f"The counts differ: {counts} and {theirs[0].reply['rows']}")
    query_ms = statistics.median(each.reply["query_s"] for each in theirs) * 1000
    cells = [
        f".{kind}",
        f"{median_ms(theirs):,.0f} ({query_ms:,.0f})",
        f"{median_ms(own):,.0f} ({median_ms(own) / median_ms(theirs):.2f}×)",
        " / ".join(f"{max(each.peak_mb for each in it):,.0f}" for it in (own, theirs)),
        f"{capped.wall_s * 1000:,.0f}",
    ]
    return f"| {' | '.join(cells)} |"


def main() -> None:
    parser = parser_for(__doc__, 5_000_000)
    parser.add_argument("--cap", type=int, default=1024, help="MB of memory for one more run")
    options = parser.parse_args()
    print("| Files | DuckDB, ms (query alone) | askgraph, ms | Peak, MB | Under the cap, ms |")
    print("|---|--:|--:|--:|--:|")
    sales = SALES.format(rows=options.rows)
    sides = {"left": sales, "right": CHANGED.format(rows=options.rows, sales=sales)}
    with tempfile.TemporaryDirectory() as name:
        folder, binary = Path(name), options.binary.resolve()
        for kind in options.formats:
            for side, select in sides.items():
                duckdb(f"COPY ({select}) TO '{side}.{kind}'", folder)
            print(row(binary, folder, kind, options.repeat, options.cap), flush=True)


if __name__ == "__main__":
    main()
