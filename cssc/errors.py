"""The errors that are a user's to fix, and so are shown without a traceback."""


class UserError(Exception):
    """A mistake in the input or the settings. The message names the cause and the remedy."""


class UnreadableError(UserError):
    """One file cannot be used. The run lists it in skipped.csv and goes on."""
