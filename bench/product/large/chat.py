"""A long chat, in which each question follows the one before it."""

import statistics
import uuid
from itertools import cycle, islice

from ..bench import Bench
from ..calls import Call, Timed
from ..interfaces import Server
from ..rows import with_rows
from ..shop import small_shop
from ..table import PEAK, Figures

OPENING = "revenue by channel in January"
# Each with the figure, the group and the month that then hold.
FOLLOW_UPS = [
    ("and in February?", "SUM(amount)", "channel", 2),
    ("by region instead", "SUM(amount)", "region", 2),
    ("what about units?", "SUM(quantity)", "region", 2),
    ("sort ascending", "SUM(quantity)", "region", 2),
    ("and in March?", "SUM(quantity)", "region", 3),
    ("by channel instead", "SUM(quantity)", "channel", 3),
    ("what about revenue?", "SUM(amount)", "channel", 3),
]
SQL = """SELECT {1}, {0} FROM orders JOIN customers USING (customer_id)
WHERE ordered_at LIKE '2025-0{2}%' GROUP BY 1"""


def measure(bench: Bench, turns: int) -> Figures:
    data = small_shop(bench)

    def talk(chat: str) -> list[float]:
        samples = [server.call(Call("ask", OPENING, chat)).answered()]
        for words, *meaning in islice(cycle(FOLLOW_UPS), turns - 1):
            timed = server.call(Call("ask", words, chat))
            samples.append(with_rows(timed, data.rows(SQL.format(*meaning)), words))
        return [bench.ms(it) for it in samples]

    def listed(path: str, key: str, length: int) -> Timed:
        timed = server.request(path)
        return timed.expect(len(timed.json.get(key, [])) == length, f"{length} {key}")

    with Server(bench, data.project, bench.new_folder()) as server:
        chats = [str(uuid.uuid4()) for _ in range(bench.repeat)]
        talks = [talk(chat) for chat in chats]
        yield "The whole chat", statistics.median(sum(it) for it in talks)
        last = [ms for it in talks for ms in it[-len(FOLLOW_UPS) :]]
        yield "One of its last turns", statistics.median(last)
        messages = f"/api/chat/sessions/{chats[0]}/messages?limit=200"
        yield (
            "Reading all its messages",
            bench.median_ms(lambda: listed(messages, "messages", turns)),
        )
        artifacts = f"/api/artifacts?session_id={chats[0]}&limit=200"
        yield (
            "Listing its artifacts",
            bench.median_ms(lambda: listed(artifacts, "artifacts", turns)),
        )
        yield PEAK, server.megabytes(peak=True)
