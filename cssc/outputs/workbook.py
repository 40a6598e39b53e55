"""Tables for spreadsheets, in which every name stays text."""

import io
from collections.abc import Mapping

import xlsxwriter

from cssc.outputs.findings import Table

_SHEET_ROWS = 1_000_000
_WIDTHS = {"path": 50, "second_path": 50, "reason": 60, "group": 10, "confidence": 14, "source": 14}
_NUMBERS = ("confidence", "group", "score")


def workbook(tables: Mapping[str, Table]) -> bytes:
    """A sheet for each table that has rows, and more for a long one."""
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"in_memory": True}) as book:
        bold, text = book.add_format({"bold": True}), book.add_format({"num_format": "@"})
        for name, (header, rows) in tables.items():
            for start in range(0, len(rows), _SHEET_ROWS):
                part = rows[start : start + _SHEET_ROWS]
                sheet = book.add_worksheet(f"{name} {start // _SHEET_ROWS + 1}" if start else name)
                sheet.freeze_panes(1, 0)
                sheet.autofilter(0, 0, len(part), len(header) - 1)
                sheet.write_row(0, 0, header, bold)
                for column, heading in enumerate(header):
                    is_number = heading in _NUMBERS
                    width = _WIDTHS.get(heading, 22)
                    sheet.set_column(column, column, width, None if is_number else text)
                    # Never `write`, which would turn "=x" into a formula.
                    write = sheet.write_number if is_number else sheet.write_string
                    for line, row in enumerate(part, 1):
                        if row[column] != "" or not is_number:
                            write(line, column, row[column])
    return content.getvalue()
