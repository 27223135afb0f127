"""A dimension with many values: the customers' names."""

from itertools import cycle

from ..bench import Bench
from ..calls import Call, Timed
from ..interfaces import Command, Server
from ..rows import with_rows
from ..shop import shop
from ..table import PEAK, Figures

JOINED = "SELECT SUM(amount) FROM orders JOIN customers USING (customer_id)"
# After these the server has the names in memory.
WARMING_QUESTIONS = 5


def measure(bench: Bench, size: int) -> Figures:
    data, home = shop(bench, orders=size, customers=size), bench.new_folder()
    some = data.rows(
        f"SELECT customer_id, name FROM customers WHERE customer_id % {size // 50} = 7"
    )
    customers, command = cycle(some), Command(bench, data.project, home)
    week = "ordered_at BETWEEN '2025-06-02' AND '2025-06-08'"

    def asked(caller: Server | Command, question: str, where: str) -> Timed:
        expected = data.rows(f"{JOINED} WHERE {where}")
        return with_rows(caller.call(Call("ask", question)), expected, question)

    def common(caller: Server | Command) -> Timed:
        return asked(caller, "revenue for web last week", f"channel = 'web' AND {week}")

    def named(caller: Server | Command) -> Timed:
        key, name = next(customers)
        return asked(caller, f"revenue for {name}", f"customer_id = {key}")

    def misspelt() -> Timed:
        _, name = next(customers)
        timed = server.call(Call("ask", f"revenue for {name[:-1]}x"))
        return timed.expect(name in str(timed.json.get("options")), f"{name} as an option")

    def searched() -> Timed:
        _, name = next(customers)
        timed = server.request(f"/api/values?field=customers.name&text={name.replace(' ', '+')}")
        return timed.expect(name in str(timed.json.get("values")), name)

    yield "The first `ask` with another field's value", bench.ms(common(command))
    yield "Later ones, by `ask`", bench.median_ms(lambda: common(command))
    yield "`ask` with a name", bench.median_ms(lambda: named(command))
    with Server(bench, data.project, home) as server:
        yield "A question", bench.median_ms(lambda: asked(server, "revenue last week", week))
        yield "The first with another field's value", bench.ms(common(server))
        for _ in range(WARMING_QUESTIONS):
            common(server)
        server.until_idle()
        yield "Later ones, over HTTP", bench.median_ms(lambda: common(server))
        yield "With a name", bench.median_ms(lambda: named(server))
        yield "With a misspelt name", bench.median_ms(misspelt)
        yield "The first search of the names", bench.ms(searched())
        yield "Later searches", bench.median_ms(searched)
        yield PEAK, server.megabytes(peak=True)
