"""Times one workload on LangGraph and prints one JSON object.

These are the workloads of `examples/runtime_bench`. `compare.py` starts this file once for each
sample, so every sample has a fresh process and a fresh database. To give LangGraph its best, the
state is a TypedDict, nodes return only what they change, and async graphs get async nodes.
"""

import asyncio
import json
import operator
import random
import sqlite3
import string
import sys
import tempfile
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager, closing
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Any, TypedDict

import aiosqlite
from langchain_core.runnables import RunnableConfig
from langgraph.channels import DeltaChannel
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.checkpoint.sqlite.aio import AsyncSqliteSaver
from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.types import Send

from setting import Setting

CHAIN_NODES = 12
FULL_SYNC = "PRAGMA synchronous = FULL"

Values = dict[str, Any]
Builder = StateGraph[Any, Any, Any, Any]


class Counter(TypedDict):
    payload: str
    count: int


class Gathered(TypedDict):
    width: int
    results: Annotated[list[int], operator.add]


@dataclass(frozen=True)
class App:
    graph: CompiledStateGraph[Any, Any, Any, Any]
    setting: Setting

    async def run(self, thread: str, state: Values) -> Any:
        config, durability = on_thread(thread), self.setting.durability
        if self.setting.is_async:
            return await self.graph.ainvoke(state, config, durability=durability)
        return self.graph.invoke(state, config, durability=durability)


def on_thread(thread: str) -> RunnableConfig:
    return {"configurable": {"thread_id": thread}, "recursion_limit": sys.maxsize}


def text(size: int, seed: int) -> str:
    return "".join(random.Random(seed).choices(string.ascii_letters + string.digits, k=size))


def expect(holds: bool, what: str) -> None:
    if not holds:
        sys.exit(f"wrong result: expected that {what}")


def native(setting: Setting, function: Callable[[Any], Any]) -> Any:
    """An async graph would hand a plain function to a thread pool."""

    async def awaitable(state: Any) -> Any:
        return function(state)

    return awaitable if setting.is_async else function


@asynccontextmanager
async def compiled(builder: Builder, setting: Setting, file: Path) -> AsyncIterator[App]:
    if setting.durability is None:
        yield App(builder.compile(), setting)
    elif setting.is_async:
        async with aiosqlite.connect(file) as connection:
            await connection.executescript(FULL_SYNC)
            async_saver = AsyncSqliteSaver(connection)
            await async_saver.setup()
            yield App(builder.compile(async_saver), setting)
    else:
        with closing(sqlite3.connect(file, check_same_thread=False)) as database:
            database.executescript(FULL_SYNC)
            saver = SqliteSaver(database)
            saver.setup()
            yield App(builder.compile(saver), setting)


def chain_graph(setting: Setting, _size: int) -> Builder:
    builder: Builder = StateGraph(Counter)
    names = [f"n{index}" for index in range(CHAIN_NODES)]
    for name in names:
        builder.add_node(name, native(setting, lambda state: {"count": state["count"] + 1}))
    for source, target in pairwise([START, *names, END]):
        builder.add_edge(source, target)
    return builder


def fan_out_graph(setting: Setting, _size: int) -> Builder:
    builder: Builder = StateGraph(Gathered)
    builder.add_node("split", native(setting, lambda _state: {}))
    builder.add_node("work", native(setting, lambda item: {"results": [item]}))
    sends = native(setting, lambda state: [Send("work", item) for item in range(state["width"])])
    builder.add_conditional_edges("split", sends, ["work"])
    return builder.add_edge(START, "split").add_edge("work", END)


def extended(messages: list[str], updates: Sequence[list[str]]) -> list[str]:
    return sum(updates, messages)


def chat_graph(setting: Setting, size: int) -> Builder:
    channel: object = operator.add
    if setting.snapshot_every:
        channel = DeltaChannel(extended, snapshot_frequency=setting.snapshot_every)
    # The channel is chosen at run time, which the class syntax of TypedDict cannot say.
    typed_dict: Any = TypedDict
    chat = typed_dict("Chat", {"steps": int, "messages": Annotated[list[str], channel]})
    lines = [text(1024, seed) for seed in range(size)]
    speak = native(setting, lambda state: {"messages": [lines[len(state["messages"])]]})
    route = native(
        setting, lambda state: "speak" if len(state["messages"]) < state["steps"] else END
    )
    builder: Builder = StateGraph(chat)
    builder.add_node("speak", speak)
    return builder.add_edge(START, "speak").add_conditional_edges("speak", route, ["speak", END])


async def chain(app: App, size: int) -> float:
    state, began = {"payload": text(2048, 0), "count": 0}, time.perf_counter()
    results = [await app.run(str(number), state) for number in range(size)]
    seconds = time.perf_counter() - began
    expect(all(result["count"] == CHAIN_NODES for result in results), "every node ran once")
    return seconds


async def concurrent(app: App, size: int) -> float:
    state, began = {"payload": text(2048, 0), "count": 0}, time.perf_counter()
    results = await asyncio.gather(*(app.run(str(number), state) for number in range(size)))
    seconds = time.perf_counter() - began
    expect(all(result["count"] == CHAIN_NODES for result in results), "every node ran once")
    return seconds


async def fan_out(app: App, size: int) -> float:
    began = time.perf_counter()
    result = await app.run("only", {"width": size})
    seconds = time.perf_counter() - began
    expect(sorted(result["results"]) == list(range(size)), "every task ran once")
    return seconds


async def loop(app: App, size: int) -> float:
    began = time.perf_counter()
    result = await app.run("only", {"steps": size})
    seconds = time.perf_counter() - began
    expect(len(result["messages"]) == size, "each step adds one message")
    return seconds


async def history(app: App, size: int) -> float:
    await loop(app, size)
    began = time.perf_counter()
    states = app.graph.get_state_history(on_thread("only"))
    messages = sum(len(state.values.get("messages", [])) for state in states)
    seconds = time.perf_counter() - began
    expect(messages == size * (size + 1) // 2, "every state is complete")
    return seconds


Workload = tuple[Callable[[Setting, int], Builder], Callable[[App, int], Awaitable[float]], int]

WORKLOADS: dict[str, Workload] = {
    "chain": (chain_graph, chain, 200),
    "concurrent": (chain_graph, concurrent, 256),
    "fanout": (fan_out_graph, fan_out, 1000),
    "loop": (chat_graph, loop, 1000),
    "history": (chat_graph, history, 1000),
}


async def measure(workload: str, setting: Setting, folder: Path) -> Values:
    build, run, full_size = WORKLOADS[workload]
    for file, size in [(folder / "warm-up.db", 2), (folder / "bench.db", full_size)]:
        async with compiled(build(setting, size), setting, file) as app:
            seconds = await run(app, size)
    return {"wall_s": seconds, "db_bytes": file.stat().st_size if file.exists() else 0}


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        chosen = Setting(**json.loads(sys.argv[2]))
        print(json.dumps(asyncio.run(measure(sys.argv[1], chosen, Path(scratch)))))
