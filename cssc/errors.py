"""The errors that are a user's to fix, and so are shown without a traceback."""

import difflib
from collections.abc import Iterable


class UserError(Exception):
    """A mistake in the input or the settings. The message names the cause and the remedy."""


class UnreadableError(UserError):
    """One file cannot be used. The run lists it in skipped.csv and goes on."""


def unknown(what: str, name: str, known: Iterable[str]) -> str:
    known = sorted(known)
    close = difflib.get_close_matches(name.lower(), known, n=1)
    hint = f"did you mean {close[0]!r}?" if close else f"choose from {', '.join(known) or 'none'}"
    return f"unknown {what} {name!r}; {hint}"
