"""Running the workflow on one folder, with only our own lines of its output shown."""

import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from cssc.cli import SNAKEFILE
from cssc.cli.default_features import default_features
from cssc.datasets.feature_table import find_table
from cssc.datasets.listing import list_folder
from cssc.errors import UserError
from cssc.files import OWN_FOLDER, write_text
from cssc.pipeline.console import PREFIX
from cssc.pipeline.dataset import Dataset
from cssc.pipeline.project import Project
from cssc.pipeline.settings import load_settings

# Without the cycle collector, Snakemake's imports take a quarter less time.
_START = "import gc; gc.set_threshold(0); from snakemake.cli import main; main()"
_SNAKEMAKE = (sys.executable, "-c", _START)


@dataclass(frozen=True)
class FolderRun:
    folder: Path
    out: Path
    labels: Path | None
    pairs: Path | None
    features: str
    model: str
    folder_labels: bool

    @property
    def workdir(self) -> Path:
        """A project folder like any other, hidden in the output folder."""
        return self.out.absolute() / OWN_FOLDER

    def make(self, target: str, cores: int, **settings: Any) -> None:
        self._check_folders()
        name = self.folder.resolve().name.encode(errors="replace").decode() or "items"
        config = yaml.safe_dump(
            {"datasets": {name: self._settings() | settings}}, allow_unicode=True
        )
        write_text(self.workdir / "config.yaml", config)
        _run_snakemake(self.workdir, target, cores)

    def dataset(self) -> Dataset:
        """To be called from within `workdir`, which its cache is relative to."""
        return Project(load_settings(Path("config.yaml"))).own_datasets()[0]

    def _settings(self) -> dict[str, Any]:
        is_folder = self.model and Path(self.model).is_dir()
        places = {
            "path": self.folder,
            "results_dir": self.out,
            "labels_file": self.labels,
            "pairs_file": self.pairs,
        }
        return {
            **{key: str(place.resolve()) for key, place in places.items() if place},
            "descriptors": self._descriptors(),
            "model": str(Path(self.model).resolve()) if is_folder else self.model,
            "folder_labels": self.folder_labels,
            "predictions": "always",
        }

    def _descriptors(self) -> list[str]:
        if self.features:
            names = [name.strip().lower() for name in self.features.split(",")]
            return [name for name in names if name] or ["auto"]
        if find_table(self.folder, has_media=True):
            return ["auto"]
        return ["dinov2" if self.model else default_features()]

    def _check_folders(self) -> None:
        if not self.folder.exists():
            raise UserError(f"{self.folder} does not exist")
        folder, out = self.folder.resolve(), self.out.resolve()
        if out.is_file():
            raise UserError(f"--out {self.out} is a file: name a folder")
        # An output folder is never read as input, so whatever it held would silently drop out.
        unmarked = out.is_relative_to(folder) and out.exists() and not self.workdir.exists()
        if out == folder or (unmarked and any(item.usable for item in list_folder(out))):
            raise UserError(f"--out {self.out} holds your own files: name a new folder")


def _run_snakemake(workdir: Path, target: str, cores: int) -> None:
    command = [*_SNAKEMAKE, target, "--snakefile", SNAKEFILE, "--cores", str(cores)]
    log_file, errors = workdir / "snakemake.log", set()
    with (
        log_file.open("wb") as log,
        subprocess.Popen(
            command, cwd=workdir, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
        ) as process,
    ):
        for raw in process.stdout or ():
            log.write(raw)
            line = raw.decode(errors="replace")
            if line.startswith(PREFIX) and line not in errors:
                sys.stderr.write(line)
            if line.startswith(f"{PREFIX}error"):
                errors.add(line)
    if process.returncode and not errors:
        raise UserError(f"the run stopped; {log_file} says why")
    if process.returncode:
        sys.exit(1)
