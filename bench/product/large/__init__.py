"""Large inputs, each beside a tenth of its size."""

from collections.abc import Callable
from functools import partial

from ..bench import Bench
from ..table import Figures, Table, figure, header
from . import chat, export, project, runs, values

HEADER = header(["Input", "Measure, in ms"], ["A tenth", "Full size", "Growth"])


def grown(title: str, size: int, measure: Callable[[Bench, int], Figures], bench: Bench) -> Table:
    tenth = dict(measure(bench, size // 10))
    for name, full in measure(bench, size):
        yield [title, name, figure(tenth[name]), figure(full), f"{full / tenth[name]:.1f}×"]
        title = ""


PARTS: dict[str, Callable[[Bench], Table]] = {
    "project": partial(grown, "1,000 tables, 5,000 metrics", 1_000, project.measure),
    "values": partial(grown, "A million names and orders", 1_000_000, values.measure),
    "runs": partial(grown, "A million runs", 1_000_000, runs.measure),
    "chat": partial(grown, "A chat of 200 turns", 200, chat.measure),
    "export": partial(grown, "100,000 rows", 100_000, export.measure),
}
