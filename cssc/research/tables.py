"""Tables in Markdown and LaTeX, whose cells stay text."""

import re
from collections.abc import Iterable, Sequence

_LATEX = {"±": r"$\pm$", "\\": r"\textbackslash{}", "~": r"\~{}", "^": r"\^{}"}


def markdown_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    cells = ([str(cell).replace("|", r"\|") for cell in line] for line in lines)
    return "\n".join(f"| {' | '.join(line)} |" for line in cells)


def latex_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    head, *body = (" & ".join(map(_latex, row)) + r" \\" for row in (header, *rows))
    begin = rf"\begin{{tabular}}{{l{'c' * (len(header) - 1)}}}"
    return "\n".join([begin, r"\hline", head, r"\hline", *body, r"\hline", r"\end{tabular}", ""])


def _latex(text: str) -> str:
    return re.sub(r"[±\\~^_%&#${}]", lambda found: _LATEX.get(found[0], "\\" + found[0]), text)
