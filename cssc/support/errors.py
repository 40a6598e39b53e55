"""The errors that are a user's to fix, and so are shown without a traceback."""

import difflib
import errno
from collections.abc import Iterable


class UserError(Exception):
    """A mistake in the input or the settings. The message names the cause and the remedy."""


class UnreadableError(UserError):
    """One file cannot be used. The run lists it in skipped.csv and goes on."""


class GoneError(UserError):
    """A folder that was there when the work began."""

    def __str__(self) -> str:
        return (
            f"{self.args[0]} is gone, or its files are. Was it moved or unmounted? "
            "Put it back, or start again with its new place."
        )


class DamagedError(UserError):
    """A file of our own that no longer holds what we wrote."""

    def __init__(self, path: object, remedy: str = "delete it and run again") -> None:
        super().__init__(path, remedy)

    def __str__(self) -> str:
        return "{} is damaged: {}".format(*self.args)


def one_line(error: UserError | OSError) -> str:
    if isinstance(error, UserError):
        return str(error)
    cause = f"{error.filename}: {error.strerror}" if error.filename else str(error)
    return f"{cause}. Free some space and run again." if error.errno == errno.ENOSPC else cause


def unknown(what: str, name: str, known: Iterable[str]) -> str:
    known = sorted(known)
    close = difflib.get_close_matches(name.lower(), known, n=1)
    hint = f"did you mean {close[0]!r}?" if close else f"choose from {', '.join(known) or 'none'}"
    return f"unknown {what} {name!r}; {hint}"
