"""Each feature on the small shop, through each interface that has it."""

import json
import uuid
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass

from .bench import Bench
from .calls import Action, Call, Interface, Timed
from .exports import csv_rows, workbook_rows
from .interfaces import Command, Library, Mcp, Server
from .rows import with_rows
from .shop import Data, small_shop
from .table import Table, figure, header

HEADER = header(["Feature, ms"], ["Library", "Command", "HTTP", "MCP"])

PLAIN = "revenue by channel last month"
IN_MAY = "FROM orders WHERE ordered_at LIKE '2025-05%'"
BY_CHANNEL = f"SELECT channel, SUM(amount) {IN_MAY} GROUP BY 1"
MAY, APRIL = (f"SUM(amount) FILTER (WHERE ordered_at LIKE '2025-0{month}%')" for month in (5, 4))
COMPARED = f"SELECT channel, {MAY}, {APRIL}, {MAY} - {APRIL}, {MAY} / {APRIL} - 1 FROM orders"
EXPLORED = "SELECT channel, count(*) AS n FROM orders GROUP BY 1"
CONTRACT = json.dumps({"metrics": ["revenue"], "groups": ["channel"], "period": "last month"})


@dataclass
class Features:
    """Each method gives one checked sample."""

    interface: Interface
    data: Data

    def ask(self, question: str, session: str | None = None) -> Timed:
        return self.interface.call(Call("ask", question, session)).answered()

    def like(self, sql: str, call: Call) -> Timed:
        return with_rows(self.interface.call(call), self.data.rows(sql), call.text)

    def plain(self) -> Timed:
        return self.like(BY_CHANNEL, Call("ask", PLAIN))

    def chinese(self) -> Timed:
        return self.like(BY_CHANNEL, Call("ask", "上个月各渠道的销售额"))

    def value(self) -> Timed:
        sql = f"SELECT SUM(amount) {IN_MAY} AND channel = 'web'"
        return self.like(sql, Call("ask", "revenue for web last month"))

    def follow_up(self) -> Timed:
        self.ask(PLAIN, session := str(uuid.uuid4()))
        return self.like(BY_CHANNEL.replace("-05", "-04"), Call("ask", "and in April?", session))

    def comparison(self) -> Timed:
        return self.like(f"{COMPARED} GROUP BY 1", Call("ask", "revenue by channel May vs April"))

    def why(self) -> Timed:
        timed = self.ask("why did revenue drop last month?")
        causes = timed.json["attribution"]["causes"]
        return timed.expect(causes and list(causes[0]["where"].values()) == ["web"], "the web")

    def summary(self) -> Timed:
        timed = self.ask(f"summarize {PLAIN}")
        [(total,)] = self.data.rows(f"SELECT SUM(amount) {IN_MAY}")
        return timed.expect(f"{total:,.2f}" in timed.json["answer"], f"a total of {total}")

    def catalogue(self) -> Timed:
        timed = self.ask("how is basket defined?")
        return timed.expect(b"revenue / order_count" in timed.body, "its formula")

    def lineage(self) -> Timed:
        timed = self.ask("where does revenue come from?")
        return timed.expect("orders.amount" in json.dumps(timed.json["lineage"]), "its column")

    def reconciliation(self) -> Timed:
        timed = self.ask("reconcile orders with payments")
        [(unpaid,)] = self.data.rows("SELECT COUNT(*) FROM orders WHERE order_id % 100 = 0")
        return timed.expect(timed.json["reconciliation"]["only_left"] == unpaid, "unpaid orders")

    def sql(self) -> Timed:
        return self.like(EXPLORED, Call("sql", EXPLORED))

    def contract(self) -> Timed:
        return self.like(BY_CHANNEL, Call("contract", CONTRACT))

    def of_a_run(self, action: Action) -> tuple[Timed, Timed]:
        asked = self.plain()
        return asked, self.interface.call(Call(action, asked.json["run_id"]))

    def replay(self) -> Timed:
        return replayed(*self.of_a_run("replay"))

    def runs(self) -> Timed:
        asked, timed = self.of_a_run("runs")
        return timed.expect(timed.json["runs"][0]["id"] == asked.json["run_id"], "the last run")

    def show(self) -> Timed:
        return shown(*self.of_a_run("show"))

    def csv(self) -> Timed:
        asked, timed = self.of_a_run("csv")
        return timed.expect(csv_rows(timed.body) == asked.json["rows"], "the answer's rows")

    def xlsx(self) -> Timed:
        asked, timed = self.of_a_run("xlsx")
        return timed.expect(workbook_rows(timed.body) == len(asked.json["rows"]), "every row")


def replayed(asked: Timed, timed: Timed) -> Timed:
    is_same = timed.json.get("data_hash") == asked.json["data_hash"]
    return timed.expect(is_same and timed.json["diverged_at"] is None, "the same answer")


def shown(asked: Timed, timed: Timed) -> Timed:
    reply = timed.json.get("reply", timed.json)
    return timed.expect(reply.get("rows") == asked.json["rows"], "the answer's rows")


ROWS: list[tuple[str, Action, Callable[[Features], Timed]]] = [
    ("A plain question", "ask", Features.plain),
    ("The same in Chinese", "ask", Features.chinese),
    ("With a value", "ask", Features.value),
    ("A follow-up", "ask", Features.follow_up),
    ("A comparison", "ask", Features.comparison),
    ("Why", "ask", Features.why),
    ("A summary", "ask", Features.summary),
    ("A definition", "ask", Features.catalogue),
    ("Lineage", "ask", Features.lineage),
    ("A reconciliation", "ask", Features.reconciliation),
    ("Exploratory SQL", "sql", Features.sql),
    ("A contract", "contract", Features.contract),
    ("Replay", "replay", Features.replay),
    ("List 50 runs", "runs", Features.runs),
    ("Show a run", "show", Features.show),
    ("Export as CSV", "csv", Features.csv),
    ("Export as XLSX", "xlsx", Features.xlsx),
]


def each(bench: Bench) -> Table:
    data = small_shop(bench)
    with ExitStack() as stack:
        interfaces: list[Interface | None] = [
            stack.enter_context(Library(bench, data.project, bench.new_folder()))
            if bench.library
            else None,
            Command(bench, data.project, bench.new_folder()),
            stack.enter_context(Server(bench, data.project, bench.new_folder())),
            stack.enter_context(Mcp(bench, data.project, bench.new_folder())),
        ]
        for name, action, sample in ROWS:
            yield [name, *(cell(bench, it, data, action, sample) for it in interfaces)]


def cell(
    bench: Bench,
    interface: Interface | None,
    data: Data,
    action: Action,
    sample: Callable[[Features], Timed],
) -> str:
    if interface is None:
        return "not built"
    if not interface.offers(action):
        return ""
    return figure(bench.median_ms(lambda: sample(Features(interface, data))))


PARTS = {"interfaces": each}
