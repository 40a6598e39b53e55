"""Nested dataclasses of arrays and numbers as flat arrays by name, which is what .npz holds."""

from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from typing import Any, TypeVar, get_args, get_type_hints

import numpy as np

from cssc.support.arrays import Array

T = TypeVar("T")


def flattened(value: Any, name: str = "") -> dict[str, Array]:
    """A field that is None has no entry."""
    if not is_dataclass(value):
        return {} if value is None else {name.rstrip("."): np.asarray(value)}
    parts = (
        flattened(getattr(value, field.name), f"{name}{field.name}.") for field in fields(value)
    )
    return {key: array for part in parts for key, array in part.items()}


def restored(kind: type[T], arrays: Mapping[str, Array], prefix: str = "") -> T:
    """The inverse. The fields' types alone decide what is built, so the file may be anyone's."""
    values: dict[str, Any] = {}
    for name, hint in get_type_hints(kind).items():
        inner: Any = next(filter(is_dataclass, (hint, *get_args(hint))), None)
        if (key := prefix + name) in arrays:
            values[name] = arrays[key] if arrays[key].ndim else arrays[key].item()
        elif inner and any(other.startswith(f"{key}.") for other in arrays):
            values[name] = restored(inner, arrays, f"{key}.")
        else:
            values[name] = None
    return kind(**values)
