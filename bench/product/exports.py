"""Reads exported files back."""

import csv
import io
import zipfile


def csv_rows(file: bytes) -> list[list[str | float]]:
    """Of a table with labels and then one figure."""
    _, *rows = csv.reader(io.StringIO(file.decode("utf-8-sig")))
    return [[*labels, float(number)] for *labels, number in rows]


def workbook_rows(file: bytes) -> int:
    """How many the first sheet has below its titles."""
    return zipfile.ZipFile(io.BytesIO(file)).read("xl/worksheets/sheet1.xml").count(b"<row ") - 1
