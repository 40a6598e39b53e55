"""config.yaml, read and checked against its schema."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

import jsonschema
import yaml

from cssc.datasets.sheets import read_text
from cssc.errors import UserError, unknown
from cssc.pipeline import TEMPLATE

_NOTHING = (None, "", "~", "null")


class _TextLoader(yaml.BaseLoader):
    """Leaves every scalar as text, since only the schema knows that `007` and `no` are names."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = []
        for key, _ in node.value:
            if key.value in seen:
                raise yaml.MarkedYAMLError(
                    None, None, f"{key.value!r} is given twice", key.start_mark
                )
            seen.append(key.value)
        return super().construct_mapping(node, deep)


@cache
def schema() -> dict[str, Any]:
    return dict(yaml.safe_load((TEMPLATE / "workflow/schemas/config.schema.yaml").read_bytes()))


def load_settings(path: Path, overrides: Mapping[str, Any] | None = None) -> dict[str, Any]:
    """The schema's defaults, then the file if there is one, then the overrides."""
    try:
        written = yaml.load(read_text(path), _TextLoader) if path.exists() else None
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        place = f"{path}, line {mark.line + 1}" if mark else path
        raise UserError(
            f"{place}: {getattr(error, 'problem', None) or 'this is not YAML'}"
        ) from error
    return _merged(with_defaults(written, str(path)), _checked(overrides, "--config"))


def with_defaults(settings: Any, source: str) -> dict[str, Any]:
    defaults = {key: rule["default"] for key, rule in schema()["properties"].items()}
    return _merged(defaults, _checked(settings, source))


def _checked(settings: Any, source: str) -> dict[str, Any]:
    typed = _typed(settings or {}, schema())
    error = jsonschema.exceptions.best_match(
        jsonschema.Draft202012Validator(schema()).iter_errors(typed)
    )
    if error is None:
        return dict(typed)
    message = error.message
    if error.validator == "additionalProperties" and isinstance(error.schema, dict):
        known = error.schema["properties"]
        message = unknown("key", next(key for key in error.instance if key not in known), known)
    place = ".".join(map(str, error.absolute_path))
    raise UserError(f"{source}: {place + ': ' if place else ''}{message}")


def _typed(value: Any, rule: Mapping[str, Any]) -> Any:
    """Text turned into what the schema expects there. What does not fit is left as it is."""
    kind = rule.get("type", "string" if "enum" in rule else "any")
    if isinstance(value, Mapping):
        rules = {
            key: rule.get("properties", {}).get(key, rule.get("additionalProperties", {}))
            for key in value
        }
        return {
            str(key): _typed(item, rules[key] or {})
            for key, item in value.items()
            if item not in _NOTHING or not rules[key]
        }
    if kind == "array" or isinstance(value, list | tuple):
        return [
            _typed(item, rule.get("items", {}))
            for item in (value if isinstance(value, list | tuple) else [value])
        ]
    if "string" in kind and "boolean" not in kind:
        return str(value)
    return _scalar(value) if isinstance(value, str) else value


def _scalar(text: str) -> Any:
    for number in (int, float):
        try:
            value = number(text)
        except ValueError:
            continue
        return value if value - value == 0 else text  # Not NaN or infinity.
    words = {
        "true": True,
        "yes": True,
        "on": True,
        "false": False,
        "no": False,
        "off": False,
        "null": None,
    }
    return words.get(text.lower(), text)


def _merged(base: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    return base | {
        key: _merged(base[key], value) if isinstance(base.get(key), dict) else value
        for key, value in changes.items()
    }
