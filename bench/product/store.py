"""A home with many runs, made by copying real ones under new ids.

The runs are compacted, as `serve --keep-steps` leaves old ones, and each keeps its question's entry
in the audit trail. Stored bytes end with a checksum of their place, which the copies get anew.
"""

import sqlite3
import time
from contextlib import closing
from pathlib import Path
from uuid import UUID

from blake3 import blake3

from .bench import Bench
from .calls import Call
from .interfaces import Command, Server
from .questions import questions
from .shop import small_shop

REAL_RUNS = 500
RUNS_PER_CHAT = 4
SECONDS_BETWEEN_RUNS = 30

COPY = """
ATTACH '{records}' AS records;
PRAGMA synchronous = OFF;
PRAGMA records.synchronous = OFF;
PRAGMA journal_mode = OFF;
PRAGMA records.journal_mode = OFF;
BEGIN;
CREATE TEMP TABLE questions AS SELECT run, principal, body FROM audit WHERE action = 'question';
CREATE INDEX temp.questions_by_run ON questions (run);
CREATE TEMP TABLE copies AS
  WITH RECURSIVE numbers(n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM numbers WHERE n + 1 < {count})
  SELECT {real} + 1 + n AS copy, n % {real} + 1 AS origin, n / {per_chat} AS chat,
    {first} + n * {step} AS at, run_id({first} + n * {step}) AS copy_id FROM numbers;
INSERT INTO runs (key, id, thread, principal, title, scope, graph, imported, compacted, status,
    verdict, epoch, last_stop, started_at, updated_at)
  SELECT copy, copy_id, printf('chat-%07d', chat), principal, title, scope, graph, imported,
    compacted, status, verdict, epoch, last_stop, at, at
  FROM copies CROSS JOIN runs ON key = origin;
INSERT INTO log (run, seq, label, body) SELECT copy, seq, label, as_entry(body, copy_id, seq)
  FROM copies CROSS JOIN log ON run = origin;
INSERT INTO blob_uses SELECT copy, is_attachment, name, blob
  FROM copies CROSS JOIN blob_uses ON run = origin;
DELETE FROM audit;
INSERT INTO audit SELECT printf('%014x%016x', at, copy), questions.principal, 'question', copy_id,
    NULL, as_record(body, printf('audit/%014x%016x/question/%s', at, copy, questions.principal))
  FROM copies CROSS JOIN runs ON key = origin CROSS JOIN questions ON run = id;
DELETE FROM audited_runs;
INSERT INTO audited_runs SELECT copy_id, at FROM copies;
DELETE FROM runs WHERE key <= {real};
COMMIT;
PRAGMA journal_mode = WAL;
PRAGMA records.journal_mode = WAL;
"""


def store(bench: Bench, count: int) -> Path:
    """Each use adds its few runs to it."""

    def make(home: Path) -> None:
        project = small_shop(bench).project
        with Server(bench, project, home) as server:
            for question in questions(bench.seed, REAL_RUNS):
                server.call(Call("ask", question)).answered()
        command = Command(bench, project, home)
        command.run("audit", "--limit", "1")
        done = command.run("runs", "prune", "--older-than", "0s", "--compact", "--json")
        done.expect(done.json.get("compacted") == REAL_RUNS, "every run compacted")
        step = SECONDS_BETWEEN_RUNS * 10**6
        with closing(sqlite3.connect(home / "runs.sqlite", isolation_level=None)) as database:
            for function in (run_id, as_entry, as_record):
                database.create_function(function.__name__, -1, function)
            database.executescript(
                COPY.format(
                    records=str(home / "records.sqlite").replace("'", "''"),
                    count=count,
                    real=REAL_RUNS,
                    per_chat=RUNS_PER_CHAT,
                    first=int((time.time() - 86_400) * 10**6) - count * step,
                    step=step,
                )
            )

    return bench.cached(f"store-{count}", make)


def run_id(microsecond: int) -> str:
    """A UUIDv7 of that time."""
    return str(UUID(int=microsecond // 1000 << 80 | 7 << 76 | 2 << 62))


def as_entry(body: bytes, run: str, seq: int) -> bytes:
    return sealed(body, b"e" + bytes.fromhex(run.replace("-", "")) + seq.to_bytes(8, "little"))


def as_record(body: bytes, place: str) -> bytes:
    return sealed(body, b"ioutside\xff" + place.encode() + b"\xff")


def sealed(body: bytes, place: bytes) -> bytes:
    return body[:-8] + blake3(place + body[:-8]).digest(8)
