"""The options' flags, added to the commands that take them."""

import inspect
from collections.abc import Callable
from enum import StrEnum
from typing import Annotated, Any, Literal, TypeVar, get_args, get_origin

import typer

from cssc.options import Flag, Options

_enum: Any = StrEnum  # Typer takes choices as an Enum.
Command = TypeVar("Command", bound=Callable[..., None])


def with_flags(command: Command) -> Command:
    """They arrive in its `**options`, as None where they are not given."""
    signature = inspect.signature(command)
    *fixed, _ = signature.parameters.values()
    taken = (entry for entry in Options.flags() if command.__name__ in entry[2].commands)
    parameters = [*fixed, *(_parameter(*entry) for entry in taken)]
    command.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
    command.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return command


def _parameter(keyword: str, key: str, flag: Flag) -> inspect.Parameter:
    field, name = Options.model_fields[key], keyword.replace("_", "-")
    kind: Any = field.annotation
    spelling = f"--{name}"
    if get_origin(kind) is Literal:
        kind = _enum(key, get_args(kind))
    elif bool in get_args(kind):  # Its default is neither yes nor no.
        kind, spelling = bool, f"--{name}/--no-{name}"
    elif get_origin(kind) is list:
        kind = str
    text = " ".join((field.description or "").split())
    option = typer.Option(spelling, metavar=flag.metavar or None, help=text, show_default=False)
    annotation = Annotated[kind | None, option]
    return inspect.Parameter(
        keyword, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation
    )
