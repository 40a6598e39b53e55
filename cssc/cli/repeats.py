"""Refusing an option that is given twice, of which the parser would keep only the last."""

from itertools import takewhile
from typing import Any

from typer.core import TyperCommand, TyperOption

from cssc.support.errors import UserError

_JOIN_TABLES = "Join the tables into one"
_REMEDIES = {
    "--labels": f"{_JOIN_TABLES}, or put each as labels.csv into the subfolder of its files",
    "--pairs": _JOIN_TABLES,
}


class CommandWithoutRepeats(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        options = {
            spelling: option
            for option in self.params
            if isinstance(option, TyperOption)
            for spelling in (*option.opts, *option.secondary_opts)
        }
        first_given: dict[str, str] = {}
        words = takewhile(lambda word: word != "--", args)
        for word in words:
            spelling, has_value, value = word.partition("=")
            if not (option := options.get(spelling)):
                continue
            if not option.is_flag:
                word = f"{spelling} {value if has_value else next(words, '')}"
            if (first := first_given.setdefault(option.opts[0], word)) != word:
                raise UserError(f"{first} and {word} are both given. {_remedy(option)}.")
        return super().parse_args(ctx, args)


def _remedy(option: TyperOption) -> str:
    if (option.metavar or "").endswith(",..."):
        return f"Give {option.opts[0]} once, with commas between the names"
    return _REMEDIES.get(option.opts[0], "Leave one out")
