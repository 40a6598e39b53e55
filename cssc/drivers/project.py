"""The data sets and studies that a project's config and data_dir make up."""

import re
from pathlib import Path

from cssc.catalog.feature_table import ENDINGS
from cssc.descriptors import PAPERS, RECOMMENDED
from cssc.drivers.config import Config
from cssc.features.cache import FeatureCache
from cssc.options import Options, SharedOptions
from cssc.research.curve_files import methods
from cssc.research.experiments.methods import methods_of
from cssc.research.papers.presets import PAPER, PAPER_DEEP
from cssc.research.papers.studies import STUDIES, StudySettings
from cssc.research.presets import DEMO
from cssc.run.dataset import Dataset
from cssc.run.layout import Layout
from cssc.support.errors import UserError, unknown
from cssc.support.files import OWN_FOLDER, digest

TABLES = "tables"
PRESETS = PAPER | PAPER_DEEP | DEMO
RESERVED = (*STUDIES, "toy")


def id_of(name: str) -> str:
    """The name, unless Snakemake or a shell would misread it."""
    plain = re.fullmatch(r"\w[\w .,()+-]*", name) and name not in RESERVED
    return name if plain else f".{digest(name)}"


class Project:
    def __init__(self, config: Config, root: Path) -> None:
        self.config, self.root = config, root
        self.features, self.results = root / "features", root / "results"
        self.data_dir = self._place(config.data_dir)
        self._sources = self._find_sources()
        names = [*self._sources, *PRESETS]
        if strangers := sorted(config.datasets.keys() - set(names)):
            raise UserError(f"config.yaml: {unknown('data set', strangers[0], names)}")
        self.datasets = {id_of(name): self._configure(name) for name in names}
        """By id."""
        self.studies = self._studies()
        owners: dict[Path, str] = {}
        for dataset in self.datasets.values():
            methods(dataset)  # A mistake in them shows now.
            if (
                other := owners.setdefault(dataset.results.resolve(), dataset.name)
            ) != dataset.name:
                raise UserError(f"config.yaml: {other} and {dataset.name} have one results_dir")

    def __getitem__(self, dataset_id: str) -> Dataset:
        return self.datasets[dataset_id]

    def own_ids(self) -> list[str]:
        """Of the user's data sets, or of the demo when there are none."""
        if not self.data_dir.is_dir() and self.config.data_dir != "data":
            raise UserError(f"data_dir {self.data_dir} is not a folder")
        return list(map(id_of, self._sources or DEMO))

    def fetched_folder(self, origin: str, source: str) -> Path:
        return (self.data_dir if origin == "paper" else self.features / "demo") / source

    def _studies(self) -> StudySettings:
        """Each has the paper's methods, and the user's own estimators."""
        listed = self.config.model_dump()["methods"]
        custom = [method for method in listed if not isinstance(method, str) or "." in method]
        by_study = {name: methods_of([*study.methods, *custom]) for name, study in STUDIES.items()}
        return StudySettings(self.data_dir / TABLES, self.config.seed, self.config.trials, by_study)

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
        elsewhere = self.config.datasets.items()
        return sources | {name: self._place(entry.path) for name, entry in elsewhere if entry.path}

    def _configure(self, name: str) -> Dataset:
        values = self.config.part(SharedOptions)
        of_dataset = self.config.datasets[name].given() if name in self.config.datasets else {}
        results = self._place(of_dataset.pop("results_dir", f"results/{name}"))
        if of_dataset.pop("path", None) is None and name in PAPER | PAPER_DEEP:
            origin = "paper"
        else:
            origin = "user" if name in self._sources else "demo"
        if origin == "user":
            source = self._sources[name]
        else:
            preset, source = PRESETS[name], self.fetched_folder(origin, PRESETS[name].source)
            if origin == "demo" and values["descriptors"] in (["dinov2"], [RECOMMENDED]):
                values["descriptors"] = [PAPERS]  # It stays offline.
            values["methods"] = [*preset.methods, *values["methods"]]
            values |= preset.settings | {"title": values["title"] or preset.title}
        options = Options.of(values | of_dataset, "config.yaml").anchored(self.root)
        work = FeatureCache(self.features / "store"), Layout(self.features / "sets" / id_of(name))
        return Dataset(name, source, options, *work, results, self.results / id_of(name), origin)
