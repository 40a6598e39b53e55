"""Copying results to a folder that Snakemake cannot, or should not, name as an output."""

from collections.abc import Sequence
from pathlib import Path

from cssc.errors import UserError
from cssc.files import OWN_FOLDER, copy_file, read_json, signature, write_json
from cssc.pipeline.dataset import Dataset


def publish(dataset: Dataset, files: Sequence[Path]) -> None:
    """Of an earlier run's files, those that this one does not make are removed."""
    ours = read_json(_ledger(dataset), default={}).get("files", {})
    for path in (dataset.destination / file.name for file in files):
        if path.suffix == ".png" and path.exists() and path.name not in ours:
            raise UserError(
                f"{path} is not from cssc and would be replaced: move it, or choose another folder"
            )
    for name in _untouched(dataset) - {file.name for file in files}:
        (dataset.destination / name).unlink()
    write_json(_ledger(dataset), {"files": {file.name: "" for file in files}})
    for file in files:
        copy_file(file, dataset.destination / file.name)
    copies = {file.name: signature((dataset.destination / file.name).stat()) for file in files}
    write_json(_ledger(dataset), {"id": dataset.id, "files": copies})


def is_published(dataset: Dataset, names: Sequence[str]) -> bool:
    ledger = read_json(_ledger(dataset), default={})
    return ledger.get("id") == dataset.id and _untouched(dataset) == set(names)


def _ledger(dataset: Dataset) -> Path:
    return dataset.destination / OWN_FOLDER / "published.json"


def _untouched(dataset: Dataset) -> set[str]:
    copies = read_json(_ledger(dataset), default={}).get("files", {})
    paths = {name: dataset.destination / name for name in copies}
    return {
        name
        for name, path in paths.items()
        if path.exists() and signature(path.stat()) == copies[name]
    }
