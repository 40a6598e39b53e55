"""The data sets and studies that a project's settings and data_dir make up."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from cssc.datasets.feature_table import ENDINGS
from cssc.datasets.presets import DEMO
from cssc.descriptors import PAPERS, RECOMMENDED
from cssc.errors import UserError, unknown
from cssc.experiments.methods import methods_of
from cssc.files import OWN_FOLDER
from cssc.papers.presets import PAPER, PAPER_DEEP
from cssc.papers.studies import STUDIES, StudySettings
from cssc.pipeline.dataset import RESERVED, Dataset, id_of

TABLES = "tables"
PRESETS = PAPER | PAPER_DEEP | DEMO


class Project:
    def __init__(self, settings: Mapping[str, Any], root: Path) -> None:
        self.settings, self.root = settings, root
        self.features, self.results = root / "features", root / "results"
        self.data_dir = self._place(settings["data_dir"])
        self._sources = self._find_sources()
        names = [*self._sources, *PRESETS]
        if strangers := sorted(settings["datasets"].keys() - set(names)):
            raise UserError(f"config.yaml: {unknown('data set', strangers[0], names)}")
        self._datasets = {id_of(name): self._configure(name) for name in names}
        self.studies = self._studies()
        destinations: dict[Path, str] = {}
        for dataset in self._datasets.values():
            if (
                other := destinations.setdefault(dataset.destination.resolve(), dataset.name)
            ) != dataset.name:
                raise UserError(f"config.yaml: {other} and {dataset.name} have one results_dir")

    def __getitem__(self, dataset_id: str) -> Dataset:
        return self._datasets[dataset_id]

    def renew(self, dataset: Dataset) -> Dataset:
        """Put it in the place of what was read of it before."""
        self._datasets[dataset.id] = dataset
        return dataset

    def own_datasets(self) -> list[Dataset]:
        """The user's, or the demo when there are none."""
        if not self.data_dir.is_dir() and self.settings["data_dir"] != "data":
            raise UserError(f"data_dir {self.data_dir} is not a folder")
        return [self[id_of(name)] for name in self._sources or DEMO]

    def paper_datasets(self) -> list[Dataset]:
        return [self[name] for name in PAPER | PAPER_DEEP]

    def fetched_folder(self, origin: str, source: str) -> Path:
        return (self.data_dir if origin == "paper" else self.features / "demo") / source

    def _studies(self) -> StudySettings:
        """Each has the paper's methods, and the user's own estimators."""
        own = [m for m in self.settings["methods"] if not isinstance(m, str) or "." in m]
        methods = {name: methods_of([*study.methods, *own]) for name, study in STUDIES.items()}
        seed, trials = self.settings["seed"], self.settings["trials"]
        return StudySettings(self.data_dir / TABLES, seed, trials, methods)

    def _place(self, typed: str) -> Path:
        return self.root / Path(typed).expanduser()

    def _find_sources(self) -> dict[str, Path]:
        sources = {}
        for path in sorted(self.data_dir.iterdir()) if self.data_dir.is_dir() else []:
            hidden = path.name.startswith((".", "__")) or (path / OWN_FOLDER).exists()
            if hidden or path.name == TABLES:
                continue
            if path.is_dir() or path.suffix.lower() in ENDINGS:
                name = path.name if path.is_dir() else path.stem
                if name in RESERVED or name in sources:
                    raise UserError(f"rename {path}: the folder results/{name} is taken")
                sources[name] = path
        elsewhere = self.settings["datasets"].items()
        return sources | {
            name: self._place(own["path"]) for name, own in elsewhere if "path" in own
        }

    def _configure(self, name: str) -> Dataset:
        own, values = dict(self.settings["datasets"].get(name, {})), dict(self.settings)
        if own.pop("path", None) is None and name in PAPER | PAPER_DEEP:
            origin = "paper"
        else:
            origin = "user" if name in self._sources else "demo"
        if origin == "user":
            source = self._sources[name]
        else:
            preset, source = PRESETS[name], self.fetched_folder(origin, PRESETS[name].source)
            if origin == "demo" and values["descriptors"] in (["dinov2"], [RECOMMENDED]):
                values["descriptors"] = [PAPERS]  # It stays offline.
            methods = [*preset.methods, *values["methods"]]
            values |= preset.settings | {
                "methods": methods,
                "title": values["title"] or preset.title,
            }
        values |= {"results_dir": f"results/{name}"} | own
        for key in values.keys() & {"results_dir", "labels_file", "pairs_file", "sorter"}:
            values[key] = str(self._place(values[key]))
        results = self.results / id_of(name)
        return Dataset.configured(name, source, values, self.features, results, origin)
