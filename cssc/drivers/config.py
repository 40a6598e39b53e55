"""config.yaml: the options of a project, and of its data sets."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml
from pydantic import Field, field_validator

from cssc.options import Checked, Options, SharedOptions
from cssc.support.errors import UserError
from cssc.support.sheets import read_text


class Archives(Checked):
    """Where to take the paper's sets from when they are missing: a file or an address."""

    caltech256: str = ""
    hockeyfight: str = ""


class DatasetConfig(Options):
    path: str = ""
    """A folder or feature table outside data_dir."""
    results_dir: str = ""
    """Where the results go, instead of results/<name>."""


class Config(SharedOptions):
    data_dir: str = "data"
    """The folder that holds the data sets. It may be read-only."""
    archives: Archives = Archives()
    datasets: dict[str, DatasetConfig] = Field(default_factory=dict)

    @field_validator("datasets", mode="before")
    @classmethod
    def _named_by_text(cls, datasets: Any) -> Any:
        """Snakemake reads its overrides as YAML, in which a name may be a number."""
        is_mapping = isinstance(datasets, Mapping)
        return (
            {str(name): settings for name, settings in datasets.items()} if is_mapping else datasets
        )


class _TextLoader(yaml.BaseLoader):
    """Leaves every scalar as text, since only an option knows that `007` and `no` are names."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = []
        for key, _ in node.value:
            if key.value in seen:
                raise yaml.MarkedYAMLError(
                    None, None, f"{key.value!r} is given twice", key.start_mark
                )
            seen.append(key.value)
        return super().construct_mapping(node, deep)


def load_config(path: Path, overrides: Mapping[str, Any] | None = None) -> Config:
    """The file if there is one, and then the overrides."""
    try:
        written = yaml.load(read_text(path), _TextLoader) if path.exists() else None
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        place = f"{path}, line {mark.line + 1}" if mark else path
        raise UserError(
            f"{place}: {getattr(error, 'problem', None) or 'this is not YAML'}"
        ) from error
    parts = Config.of(written, str(path)), Config.of(overrides, "--config")
    return Config.of(_merged(*(part.given() for part in parts)), str(path))


def _merged(base: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    return base | {
        key: _merged(base[key], value) if isinstance(base.get(key), dict) else value
        for key, value in changes.items()
    }
