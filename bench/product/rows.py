"""Holds an answer's rows against those of SQL written by hand."""

import math
from collections.abc import Sequence
from typing import Any

from .calls import Timed

Rows = Sequence[Sequence[Any]]


def with_rows(timed: Timed, expected: Rows, what: str) -> Timed:
    return timed.expect(are_same(timed.json.get("rows"), expected), f"{expected[:20]} for “{what}”")


def are_same(found: Rows | None, expected: Rows) -> bool:
    """In any order. A sum by hand is a float, and askgraph's is exact."""
    if found is None or [len(row) for row in found] != [len(row) for row in expected]:
        return False
    left, right = (
        [cell for row in sorted(it, key=labels) for cell in row] for it in (found, expected)
    )
    return all(
        math.isclose(one, other, abs_tol=1e-6)
        if isinstance(one, int | float) and isinstance(other, int | float)
        else one == other
        for one, other in zip(left, right, strict=True)
    )


def labels(row: Sequence[Any]) -> list[str]:
    return [cell for cell in row if isinstance(cell, str)]
