"""A request to askgraph, whichever interface carries it, and its timed and checked reply."""

import json
import sys
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, Protocol, Self

TODAY = "2025-06-15"

Action = Literal["ask", "sql", "contract", "replay", "runs", "show", "csv", "xlsx", "direct"]


@dataclass(frozen=True)
class Call:
    action: Action
    text: str = ""
    """The question, the SQL, the contract as JSON, or the run's id."""
    session: str | None = None


@dataclass(frozen=True)
class Timed:
    wall_s: float
    cpu_s: float
    body: bytes

    @cached_property
    def json(self) -> Any:
        return json.loads(self.body)

    def expect(self, holds: object, what: str) -> Self:
        if not holds:
            sys.exit(f"Wrong result: expected {what}, and got {self.body[:1500].decode('latin1')}")
        return self

    def answered(self) -> Self:
        return self.expect(self.json.get("status") == "answered", "an answer")


class Interface(Protocol):
    def offers(self, action: Action) -> bool: ...

    def call(self, call: Call) -> Timed: ...
