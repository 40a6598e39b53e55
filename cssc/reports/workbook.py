"""The predictions for spreadsheets, in which every name stays text."""

import io
from collections.abc import Sequence

import xlsxwriter

from cssc.reports.result import COLUMNS

_SHEET_ROWS = 1_000_000


def workbook(rows: Sequence[tuple[str, str, float, str]]) -> bytes:
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"in_memory": True}) as book:
        bold, text = book.add_format({"bold": True}), book.add_format({"num_format": "@"})
        for start in range(0, len(rows), _SHEET_ROWS):
            part = rows[start : start + _SHEET_ROWS]
            sheet = book.add_worksheet(
                f"predictions {start // _SHEET_ROWS + 1}" if start else "predictions"
            )
            sheet.set_column(0, 0, 50, text)
            sheet.set_column(1, 1, 22, text)
            sheet.set_column(2, 3, 14)
            sheet.freeze_panes(1, 0)
            sheet.autofilter(0, 0, len(part), 3)
            sheet.write_row(0, 0, COLUMNS, bold)
            for line, (path, label, confidence, source) in enumerate(part, 1):
                # write_string, since write would turn "=x" into a formula.
                sheet.write_string(line, 0, path)
                sheet.write_string(line, 1, label)
                sheet.write_number(line, 2, confidence)
                sheet.write_string(line, 3, source)
    return content.getvalue()
