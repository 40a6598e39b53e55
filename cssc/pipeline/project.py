"""The data sets that the settings and data_dir make up."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from cssc.datasets.feature_table import ENDINGS
from cssc.datasets.inventory import Selection
from cssc.descriptors import DESCRIPTORS
from cssc.errors import UserError, unknown
from cssc.experiments.methods import METHODS, Method
from cssc.experiments.studies import STUDIES
from cssc.features.recipe import deep_is_installed
from cssc.files import OWN_FOLDER
from cssc.pipeline.dataset import RESERVED, Dataset
from cssc.pipeline.presets import DEMO, PAPER, PAPER_DEEP, Preset

DEMO_FOLDER = Path("features/demo")
TABLES = "tables"
_PRESETS = PAPER | PAPER_DEEP | DEMO


class Project:
    def __init__(self, settings: Mapping[str, Any]) -> None:
        self.settings = settings
        self.data_dir = Path(settings["data_dir"]).expanduser()
        self._sources = self._find_sources()
        names = [*self._sources, *_PRESETS]
        for name in settings["datasets"].keys() - set(names):
            raise UserError(f"config.yaml: {unknown('data set', name, names)}")
        self._by_name = {name: self._configure(name) for name in names}
        self._by_id = {dataset.id: dataset for dataset in self._by_name.values()}

    def __getitem__(self, dataset_id: str) -> Dataset:
        return self._by_id[dataset_id]

    def own_datasets(self) -> list[Dataset]:
        """The user's, or the demo when there are none."""
        if not self.data_dir.is_dir() and self.settings["data_dir"] != "data":
            raise UserError(f"data_dir {self.data_dir} is not a folder")
        return [self._by_name[name] for name in self._sources or DEMO]

    def paper_datasets(self) -> list[Dataset]:
        return [self._by_name[name] for name in PAPER | (PAPER_DEEP if deep_is_installed() else {})]

    def study_methods(self, study: str) -> dict[str, Method]:
        """The paper's, and the user's own estimators."""
        own = [
            entry
            for entry in self.settings["methods"]
            if not isinstance(entry, str) or "." in entry
        ]
        return _methods([*STUDIES[study].methods, *own])

    def _find_sources(self) -> dict[str, Path]:
        sources = {}
        for path in sorted(self.data_dir.iterdir()) if self.data_dir.is_dir() else []:
            if (
                path.name.startswith((".", "__"))
                or path.name == TABLES
                or (path / OWN_FOLDER).exists()
            ):
                continue
            if path.is_dir() or path.suffix.lower() in ENDINGS:
                name = path.name if path.is_dir() else path.stem
                if name in RESERVED or name in sources:
                    raise UserError(f"rename {path}: the folder results/{name} is taken")
                sources[name] = path
        elsewhere = self.settings["datasets"].items()
        return sources | {
            name: Path(own["path"]).expanduser() for name, own in elsewhere if "path" in own
        }

    def _configure(self, name: str) -> Dataset:
        own = dict(self.settings["datasets"].get(name, {}))
        if own.pop("path", None) is None and name in PAPER | PAPER_DEEP:
            origin, preset, source = "paper", _PRESETS[name], self.data_dir / _PRESETS[name].source
        elif name not in self._sources:
            origin, preset, source = "demo", DEMO[name], DEMO_FOLDER / DEMO[name].source
        else:
            origin, preset, source = "user", Preset(name, name, 0, {}), self._sources[name]
        values = {
            key: value
            for key, value in self.settings.items()
            if key not in ("data_dir", "archives", "datasets")
        }
        values |= preset.settings | {"methods": [*preset.methods, *values["methods"]]} | own
        for descriptor in set(values["descriptors"]) - {"auto", *DESCRIPTORS}:
            raise UserError(unknown("descriptor", descriptor, ["auto", *DESCRIPTORS]))
        try:
            re.compile(values["label_pattern"])
        except re.error as error:
            raise UserError(
                f"config.yaml: label_pattern is not a regular expression: {error}"
            ) from error
        selection = Selection(
            values.pop("folder_labels"),
            values.pop("label_pattern"),
            tuple(values.pop("classes")),
            values.pop("max_per_class"),
        )
        values["methods"] = _methods(values["methods"])
        return Dataset(name, preset.title, source, origin, preset.n_items, selection, **values)


def _methods(entries: Sequence[Any]) -> dict[str, Method]:
    methods: dict[str, Method] = {}
    for entry in entries:
        if isinstance(entry, str) and "." not in entry:
            if entry not in METHODS:
                raise UserError(f"config.yaml: {unknown('method', entry, METHODS)}")
            method = METHODS[entry]
        else:
            path = entry if isinstance(entry, str) else entry["estimator"]
            details: dict[str, Any] = {} if isinstance(entry, str) else entry
            name = details.get("name") or re.split(r"\W", path)[-1]
            method = Method(name, name, path, details.get("params", {}))
        if methods.setdefault(method.name, method) != method:
            raise UserError(
                f"config.yaml: two methods are called {method.name!r}; give one a `name`"
            )
    return methods
