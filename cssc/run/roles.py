"""Whether the classes that `--background` and `--people` name are there."""

from collections.abc import Collection

from cssc.catalog.names import NO_CLASS, class_called
from cssc.options import Options
from cssc.support.errors import unknown


def misnamed_role(options: Options, classes: Collection[str]) -> str:
    """What is wrong with the first name that is no class, if there is one."""
    named = [("background", options.background), *(("people", name) for name in options.people)]
    for key, name in named:
        if name and name.casefold() != NO_CLASS and not class_called(name, classes):
            cause = unknown("class", name, classes)
            return f"--{key} (`{key}`, or {NO_CLASS} if there is no such class): {cause}"
    return ""
