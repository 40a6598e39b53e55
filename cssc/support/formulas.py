"""Keeping a CSV cell from running as a formula, by an apostrophe that is taken off on reading."""

import re

# A spreadsheet may also start a cell at a semicolon or a tab.
_START = r"(?:^|(?<=[;\t\r\n]))"
_FORMULA = r"(?='*(?![+-](?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?\Z)[=+\-@][^;\t])"
_BARE, _ESCAPED = re.compile(_START + _FORMULA), re.compile(f"{_START}'{_FORMULA}")
_SIGN_OF_ONE = re.compile(r"""[,;\t\r\n"'][=+\-@]""")


def escaped(cell: str) -> str:
    return _BARE.sub("'", cell)


def unescaped(cell: str) -> str:
    return _ESCAPED.sub("", cell) if "'" in cell else cell


def may_hold_formulas(csv_text: str) -> bool:
    """A quick look at a whole table, which spares most tables a look at each cell."""
    return bool(_SIGN_OF_ONE.search(f"\n{csv_text}"))
