"""An answer of many rows, and its export."""

from ..bench import Bench
from ..calls import Call, Interface, Timed
from ..exports import csv_rows, workbook_rows
from ..features import replayed
from ..interfaces import Command, Server
from ..rows import with_rows
from ..shop import shop
from ..table import PEAK, Figures

QUESTION = "revenue by customer"
SQL = """SELECT name, SUM(amount) FROM orders JOIN customers USING (customer_id)
GROUP BY customer_id"""


def measure(bench: Bench, rows: int) -> Figures:
    data, home = shop(bench, orders=rows, customers=rows), bench.new_folder()
    expected, command = data.rows(SQL), Command(bench, data.project, home)

    def asked() -> Timed:
        return with_rows(server.call(Call("ask", QUESTION)), expected, QUESTION)

    def csv(caller: Interface) -> Timed:
        timed = caller.call(Call("csv", run))
        return timed.expect(csv_rows(timed.body) == answer.json["rows"], "the answer's rows")

    def xlsx(caller: Interface) -> Timed:
        timed = caller.call(Call("xlsx", run))
        return timed.expect(workbook_rows(timed.body) == rows, "every row")

    with Server(bench, data.project, home) as server:
        answer = asked()
        run = answer.json["run_id"]
        yield "The question", bench.median_ms(asked)
        yield "CSV", bench.median_ms(lambda: csv(server))
        yield "XLSX", bench.median_ms(lambda: xlsx(server))
        yield "Replay", bench.median_ms(lambda: replayed(answer, server.call(Call("replay", run))))
        yield "`artifacts export` as CSV", bench.median_ms(lambda: csv(command))
        yield PEAK, server.megabytes(peak=True)
