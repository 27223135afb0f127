"""Runs one piece of code inside the sandbox. The job and the reply go over descriptor 1.

Nothing here guards anything but the limits, which cannot be raised again. The code shares this
process, so the caller trusts no part of the reply.
"""

from __future__ import annotations

import base64
import builtins
import datetime
import decimal
import io
import itertools
import json
import linecache
import math
import os
import resource
import sys
import traceback
from collections.abc import Mapping
from importlib import import_module
from importlib.util import find_spec
from typing import Any

FILE = "<analysis>"
CHINESE_FONTS = ("Noto Sans CJK", "Noto Sans SC", "Source Han Sans", "WenQuanYi", "Microsoft YaHei")

tables: list[dict[str, Any]] = []
charts: list[dict[str, str]] = []


def is_pandas(value: object, *kinds: str) -> bool:
    pandas = sys.modules.get("pandas")
    return pandas is not None and isinstance(value, tuple(getattr(pandas, it) for it in kinds))


def cell(value: Any) -> object:
    """The value as askgraph saves one."""
    if value is None or type(value).__name__ in ("NAType", "NaTType"):
        return None
    if type(value).__module__ == "numpy" and value.ndim == 0 and value.dtype.kind in "biuf":
        value = value.item()
    if isinstance(value, int) and abs(value) < 2**63:
        return int(value)
    if isinstance(value, (int, decimal.Decimal)):
        text = format(decimal.Decimal(value), "f")
        fits = decimal.Decimal(value).is_finite() and sum(map(str.isdigit, text)) <= 28
        return {"decimal": text} if fits else cell(float(value))
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    return str(value)


def heading(label: object) -> str:
    parts = label if isinstance(label, tuple) else (label,)
    return " ".join(str(cell(part)) for part in parts).strip()


def columns_and_rows(data: Any) -> tuple[list[str], Any]:
    if is_pandas(data, "Series"):
        data = data.to_frame("value" if data.name is None else data.name)
    if is_pandas(data, "DataFrame"):
        # Rows that were sorted or filtered keep their old numbers, which mean nothing.
        is_numbering = data.index.names == [None] and data.index.dtype.kind == "i"
        data = data.reset_index(drop=is_numbering, allow_duplicates=True)
        return [heading(it) for it in data.columns], data.itertuples(index=False, name=None)
    rows = [data] if isinstance(data, Mapping) else data
    if not isinstance(rows, (list, tuple)) or not all(isinstance(it, Mapping) for it in rows):
        raise TypeError("save_table takes a DataFrame, a Series, a dict or a list of dicts")
    names = list(dict.fromkeys(name for row in rows for name in row))
    return [heading(it) for it in names], ([row.get(name) for name in names] for row in rows)


def save_chart(title: object, figure: Any = None) -> None:
    pyplot = import_module("matplotlib.pyplot")
    if figure is None and not pyplot.get_fignums():
        raise ValueError("there is no figure to save: draw one with matplotlib first")
    figure = pyplot.gcf() if figure is None else figure.figure
    fonts = {it.name for it in import_module("matplotlib.font_manager").fontManager.ttflist}
    chinese = sorted(name for name in fonts if name.startswith(CHINESE_FONTS))
    for text in figure.findobj(import_module("matplotlib.text").Text):
        text.set_fontfamily(["DejaVu Sans", *chinese[:1]])
    png = io.BytesIO()
    figure.savefig(png, format="png", dpi=120, bbox_inches="tight")
    pyplot.close(figure)
    charts.append({"title": str(title), "base64": base64.b64encode(png.getvalue()).decode()})


def variable(table: dict[str, Any]) -> object:
    if find_spec("pandas"):
        return import_module("pandas").DataFrame(table["rows"], columns=table["columns"])
    return [dict(zip(table["columns"], row, strict=True)) for row in table["rows"]]


def run(job: dict[str, Any]) -> None:
    def save_table(title: object, data: object) -> None:
        columns, rows = columns_and_rows(data)
        kept = [[cell(it) for it in row] for row in itertools.islice(rows, job["rows"])]
        tables.append({"title": str(title), "columns": columns, "rows": kept})

    vars(builtins).update(save_table=save_table, save_chart=save_chart)
    code = job["code"]
    linecache.cache[FILE] = (len(code), None, code.splitlines(keepends=True), FILE)
    program = compile(code, FILE, "exec", dont_inherit=True)
    names = {table["name"]: variable(table) for table in job["inputs"]}
    try:
        exec(program, {"__name__": "__main__", **names})
    except SystemExit as stop:
        if stop.code:
            raise
    pyplot = sys.modules.get("matplotlib.pyplot")
    for figure in [pyplot.figure(number) for number in pyplot.get_fignums()] if pyplot else []:
        if figure.axes:
            save_chart(figure.axes[0].get_title() or "chart", figure)


def failure(error: BaseException) -> dict[str, str]:
    """The frames of libraries would only fill the model's context."""
    frames = [it for it in traceback.extract_tb(error.__traceback__) if it.filename == FILE]
    lines = traceback.format_list(frames[-3:]) + traceback.format_exception_only(error)
    kind = "memory" if isinstance(error, MemoryError) else "exception"
    return {"kind": kind, "message": "".join(lines)}


def main() -> None:
    channel = os.dup(1)
    os.dup2(2, 1)
    # This fails if the caller gave up before the sandbox could be tied to its life.
    os.write(channel, b"\n")
    with open(channel, "rb", closefd=False) as incoming:
        job = json.load(incoming)
    sys.path += job["packages"]
    for name, most in job["limits"].items():
        limit = getattr(resource, f"RLIMIT_{name}")
        ceiling = resource.getrlimit(limit)[1]
        most = most if ceiling == resource.RLIM_INFINITY else min(most, ceiling)
        resource.setrlimit(limit, (most, most))
    try:
        run(job)
        reply = json.dumps({"Ok": {"tables": tables, "charts": charts}})
    except BaseException as error:
        reply = json.dumps({"Err": failure(error)})
    with open(channel, "w") as outgoing:
        outgoing.write(reply)
    # Threads that the code left running must not hold the caller up.
    os._exit(0)


main()
