"""The targets, each as a ratio of two things that are timed in turns."""

import json
import shutil
import sqlite3
import statistics
import sys
import time
from contextlib import ExitStack
from pathlib import Path

from compare import langgraph
from setting import Setting

from .bench import Bench
from .calls import Call, Timed
from .interfaces import Command, Library, Server, arguments
from .process import TOKEN, Resident, run
from .questions import questions
from .rows import with_rows
from .shop import Data, shop, small_shop
from .table import Table, figure, header

HERE = Path(__file__).parent
HEADER = header(["Measure", "Against"], ["askgraph", "The other", "Ratio", "Target"])

QUESTIONS = 500
CONNECTIONS = 64
CONCURRENT_RUNS = 256
TURNS_OF_LOAD = 3
IDLE_SECONDS = 2

BY_CHANNEL = """SELECT channel, SUM(amount) FROM orders
WHERE ordered_at BETWEEN '2025-05-01' AND '2025-05-31' GROUP BY 1"""
FIRST_QUESTIONS = {"English": "revenue by channel last month", "Chinese": "上个月各渠道的销售额"}

SLOW_QUERIES = {
    "revenue by channel": "SELECT channel, SUM(amount) FROM orders GROUP BY 1",
    "monthly units for web": """SELECT substr(ordered_at, 1, 7), SUM(quantity) FROM orders
        WHERE channel = 'web' GROUP BY 1""",
    "top 5 products by revenue in 2024": """SELECT name, SUM(amount)
        FROM orders JOIN products USING (product_id)
        WHERE ordered_at BETWEEN '2024-01-01' AND '2024-12-31'
        GROUP BY product_id ORDER BY 2 DESC LIMIT 5""",
}


def rate(bench: Bench) -> Table:
    if not shutil.which("wrk"):
        sys.exit("wrk is missing. Most systems have it as a package.")
    data, home, requests = small_shop(bench), bench.new_folder(), bench.new_folder() / "requests"
    with Server(bench, data.project, home) as server:
        lines = []
        for question, sql in questions(bench.seed, QUESTIONS).items():
            call = Call("ask", question)
            reply = with_rows(server.call(call).answered(), data.rows(sql), question).json
            body = json.dumps(arguments(call), ensure_ascii=False)
            lines.append(f"{reply['data_hash']} {body}\n")
        requests.write_text("".join(lines))
        wrk: list[str | Path] = ["wrk", "-t1", f"-c{CONNECTIONS}", f"-d{bench.seconds}s"]
        wrk += ["--timeout=60s", "-H", f"Authorization: Bearer {TOKEN}", "-s", HERE / "load.lua"]
        wrk += [f"http://{server.address}/api/chat/query", "--", requests]
        turns, theirs = [], []
        for _ in range(TURNS_OF_LOAD):
            # The server is stopped meanwhile, since it goes on to copy its audit trail.
            with server.stopped():
                sample = langgraph("concurrent", Setting(is_async=True))
            theirs.append(CONCURRENT_RUNS / sample["wall_s"])
            load = server.timed(lambda: run(wrk, home).body.splitlines()[-1])
            answers = load.expect(load.json["failed"] == 0, "only right answers").json["answers"]
            turns.append(
                (answers / load.json["seconds"], load.cpu_s * 1000 / answers, load.json["p99_ms"])
            )
    ours, cpu_ms, slowest_ms = (statistics.median(it) for it in zip(*turns, strict=True))
    against = "LangGraph's runs of an empty graph"
    yield row("Questions a second over HTTP", against, ours, statistics.median(theirs), "≥ 30")
    yield ["The server's processor time for each, ms", "", figure(cpu_ms), "", "", ""]
    yield ["Their 99th percentile, ms", "", figure(slowest_ms), "", "", ""]


def start(bench: Bench) -> Table:
    data, home = small_shop(bench), bench.new_folder()
    expected, sizes = data.rows(BY_CHANNEL), []

    def compiled() -> float:
        with Resident([sys.executable, HERE / "langgraph_start.py"], home) as process:
            timed = process.since_start(process.line())
            sizes.append(process.megabytes())
        return bench.ms(timed.expect(timed.json > 12, "a graph of 12 nodes"))

    def asked(question: str, home: Path) -> float:
        timed = Command(bench, data.project, home).call(Call("ask", question))
        return bench.ms(with_rows(timed, expected, question))

    cases = {f"`ask` in {language}, ms": it for language, it in FIRST_QUESTIONS.items()}
    first = FIRST_QUESTIONS["English"]
    turns = [
        (compiled(), *(asked(it, home) for it in cases.values()), asked(first, bench.new_folder()))
        for _ in range(bench.repeat + 1)
    ]
    theirs, *ours = (statistics.median(it) for it in zip(*turns[1:], strict=True))
    for name, own in zip([*cases, "The first `ask` in an empty home, ms"], ours, strict=True):
        yield row(name, "Importing LangGraph and compiling", own, theirs, "≤ 0.1")
    with Server(bench, data.project, home) as server:
        with_rows(server.call(Call("ask", first)), expected, first)
        time.sleep(IDLE_SECONDS)
        idle = server.megabytes()
    yield row("An idle server, MB", "That process", idle, statistics.median(sizes), "≤ 0.5")


def overhead(bench: Bench) -> Table:
    data = shop(bench, orders=1_000_000, customers=1_000_000)
    with ExitStack() as stack:
        server = stack.enter_context(Server(bench, data.project, bench.new_folder()))
        library = None
        if bench.library:
            library = stack.enter_context(Library(bench, data.project, bench.new_folder()))
        against = f"SQL by hand{'' if library else f', on SQLite {sqlite3.sqlite_version}'}"
        for question, sql in SLOW_QUERIES.items():
            direct, turns = Call("direct", sql), []
            for _ in range(2 * bench.repeat + 1):
                by_hand = library.call(direct) if library else in_python(data, sql)
                timed = with_rows(server.call(Call("ask", question)), by_hand.json, question)
                turns.append((bench.ms(timed), bench.ms(by_hand)))
                server.until_idle()
            ours, theirs = (statistics.median(it) for it in zip(*turns[1:], strict=True))
            yield row(f"“{question}” over HTTP, ms", against, ours, theirs, "< 1.05")


def in_python(data: Data, sql: str) -> Timed:
    """Python's SQLite is another build than askgraph's, so this only stands in for the example."""
    began, cpu_s = time.perf_counter(), time.process_time()
    body = json.dumps(data.rows(sql)).encode()
    return Timed(time.perf_counter() - began, time.process_time() - cpu_s, body)


def row(measure: str, against: str, ours: float, theirs: float, target: str) -> list[str]:
    return [measure, against, figure(ours), figure(theirs), f"{ours / theirs:#.3g}", target]


PARTS = {"rate": rate, "start": start, "overhead": overhead}
