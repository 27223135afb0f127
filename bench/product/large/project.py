"""A project of many tables and metrics."""

from functools import partial
from itertools import cycle

from ..bench import Bench
from ..calls import Call, Timed
from ..features import replayed, shown
from ..interfaces import Command, Server
from ..rows import with_rows
from ..table import PEAK, Figures
from ..warehouse import warehouse


def measure(bench: Bench, tables: int) -> Figures:
    data, home = warehouse(bench, tables), bench.new_folder()
    metrics = data.metrics()
    # Each sample is about another table, so that little of it was worked out before.
    facts = cycle(it.removesuffix("_income") for it in metrics if it.endswith("_income"))
    command = Command(bench, data.project, home)

    def asked(caller: Server | Command, words: str, select: str, rest: str) -> Timed:
        table = next(facts)
        sql = f"SELECT {select} FROM {table} JOIN accounts ON accounts.id = accounts_id {rest}"
        question = f"{table} income {words}"
        return with_rows(caller.call(Call("ask", question)), data.rows(sql), question)

    def plain(caller: Server | Command, rows: str = "true") -> Timed:
        rest = f"WHERE day LIKE '2025-0%' AND day < '2025-06' AND {rows} GROUP BY 1"
        return asked(caller, "by region this year", "region, SUM(amount)", rest)

    def valued(caller: Server | Command, rows: str = "true") -> Timed:
        return asked(caller, "in East", "SUM(amount)", f"WHERE region = 'East' AND {rows}")

    def said(question: str, status: str, holds: str) -> Timed:
        table = next(facts)
        timed = server.call(Call("ask", question.format(table)))
        is_right = timed.json["status"] == status and holds.format(table).encode() in timed.body
        return timed.expect(is_right, f"{status}, with “{holds.format(table)}”")

    def listed(path: str, key: str, least: int) -> Timed:
        timed = server.request(path)
        return timed.expect(len(timed.json.get(key, [])) >= least, f"at least {least} {key}")

    def of_a_run(is_replay: bool) -> Timed:
        run = plain(server)
        timed = server.call(Call("replay" if is_replay else "show", run.json["run_id"]))
        return replayed(run, timed) if is_replay else shown(run, timed)

    yield "`ask`", bench.median_ms(lambda: plain(command))
    yield "`ask` with a value", bench.median_ms(lambda: valued(command))
    with Server(bench, data.project, home) as server:
        yield "Starting the server", bench.ms(server.start)
        yield "A question", bench.median_ms(lambda: plain(server))
        yield "With a value", bench.median_ms(lambda: valued(server))
        for name, question, status, holds in [
            ("With an unknown word", "{} income in Eastt", "needs_input", "East"),
            ("With a value and no metric", "East", "needs_input", "options"),
            ("Why", "why did {} income change in May?", "answered", "attribution"),
            ("What can I ask?", "what can I ask?", "answered", "income"),
            ("Lineage", "where does {} margin come from?", "answered", "{}.cost"),
        ]:
            yield name, bench.median_ms(partial(said, question, status, holds))
        for name, path, key, least in [
            ("Listing the metrics", "/api/indicators", "indicators", len(metrics)),
            ("Listing the datasets", "/api/business-datasets", "datasets", tables),
            ("A completion", f"/api/completions?text={metrics[0][:4]}", "completions", 1),
        ]:
            yield name, bench.median_ms(partial(listed, path, key, least))
        yield "Showing a run", bench.median_ms(lambda: of_a_run(is_replay=False))
        yield "Replay", bench.median_ms(lambda: of_a_run(is_replay=True))
        server.user, east = "east", "region = 'East'"
        yield "A question under a role", bench.median_ms(lambda: plain(server, east))
        yield "With a value, under a role", bench.median_ms(lambda: valued(server, east))
        yield (
            "Listing the metrics, under a role",
            bench.median_ms(lambda: listed("/api/indicators", "indicators", len(metrics) // 3)),
        )
        yield PEAK, server.megabytes(peak=True)
