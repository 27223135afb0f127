"""Rows and figures for Markdown tables."""

from collections.abc import Iterator

Table = Iterator[list[str]]
Figures = Iterator[tuple[str, float]]

PEAK = "The server's peak memory, MB"


def header(words: list[str], figures: list[str]) -> str:
    return f"| {' | '.join(words + figures)} |\n|{'---|' * len(words)}{'--:|' * len(figures)}"


def figure(number: float) -> str:
    return f"{number:,.{2 if number < 1 else 1 if number < 100 else 0}f}"
