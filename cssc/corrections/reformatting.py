"""What a spreadsheet makes of a cell that nobody has touched."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from contextlib import suppress

from cssc.catalog.lookup import as_it_looks
from cssc.support.formulas import escaped

_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_DATE_OR_TIME = re.compile(
    rf"\d+([-/.: T]+(\d+|{_MONTH}))+( ?[ap]m?)?|{_MONTH}[-/. ]*\d+|\d+({_MONTH}| ?[ap]m?)", re.I
)
_AS_DATE_OR_TIME = re.compile(r"(?=.*\d)[\W\d]*([^\W\d]{1,5}[\W\d]*){0,3}")
_SIGNS = re.compile(r"[\s$€£¥]")


def misread(text: str) -> str:
    """As Excel shows UTF-8 that has no byte-order mark."""
    return "".join(bytes([byte]).decode("cp1252", "ignore") or chr(byte) for byte in text.encode())


def number(text: str) -> float | None:
    plain = re.sub(r"^\((.*)\)$", r"-\1", _SIGNS.sub("", text))
    with suppress(ValueError):
        if any(map(str.isdigit, plain)) and "_" not in plain:
            return float(plain.removesuffix("%").replace(",", ".")) / (100 if "%" in plain else 1)
    return None


def is_same(written: str, saved: str) -> bool:
    """Whether the second is the first, spelt another way."""
    if as_it_looks(saved) in map(as_it_looks, (written, misread(written), escaped(written))):
        return True
    if (before := number(written)) is None or (after := number(saved)) is None:
        return False
    is_rounded = "e" in saved.lower()
    return math.isclose(before, after, rel_tol=5e-3 if is_rounded else 1e-14)


def conversions(cells: Iterable[tuple[str, str]]) -> dict[str, str]:
    """From written and saved labels, what those became that depend on the spreadsheet's language.

    It turns each cell of a class into the same text, whereas a person changes only some.
    """
    saved_as: dict[str, Counter[str]] = defaultdict(Counter)
    for written, saved in cells:
        saved_as[written][saved] += 1
    usual = {written: saved.most_common(1)[0][0] for written, saved in saved_as.items()}
    return {
        written: saved
        for written, saved in usual.items()
        if is_same(written, saved) or (saved not in usual and _may_become(written, saved))
    }


def _may_become(written: str, saved: str) -> bool:
    if written.lower() in ("true", "false"):
        return saved.isupper() or saved.lower() == written.lower()
    if escaped(written) != written:  # It ran as a formula, once its apostrophe was lost.
        return saved.startswith(("#", "Err:", "=")) or number(saved) is not None
    return bool(_DATE_OR_TIME.fullmatch(written) and _AS_DATE_OR_TIME.fullmatch(saved))
