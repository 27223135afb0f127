"""Imports LangGraph, compiles a chain of 12 nodes with no checkpointer, and waits for its input."""

import sys
from itertools import pairwise
from typing import TypedDict

from langgraph.graph import END, START, StateGraph


class Counter(TypedDict):
    count: int


def step(state: Counter) -> Counter:
    return {"count": state["count"] + 1}


builder = StateGraph(Counter)
names = [f"n{index}" for index in range(12)]
for name in names:
    builder.add_node(name, step)
for source, target in pairwise([START, *names, END]):
    builder.add_edge(source, target)
print(len(builder.compile().nodes), flush=True)
sys.stdin.read()
