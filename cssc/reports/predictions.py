"""predictions.csv for programs and predictions.xlsx for spreadsheets."""

from pathlib import Path

import xlsxwriter

from cssc.files import atomic, write_csv
from cssc.reports.solution import Solution

COLUMNS = ("path", "label", "confidence", "source")
_SHEET_ROWS = 1_000_000


def write_predictions(solution: Solution, csv_path: Path, xlsx_path: Path) -> None:
    rows = solution.rows()
    write_csv(csv_path, COLUMNS, rows)
    with (
        atomic(xlsx_path) as partial,
        xlsxwriter.Workbook(partial, {"constant_memory": True}) as book,
    ):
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
