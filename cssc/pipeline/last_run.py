"""The options that a results folder was last used with, from which review and export go on."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from cssc.files import OWN_FOLDER, read_json, write_json
from cssc.pipeline.dataset import Dataset
from cssc.pipeline.settings import with_defaults
from cssc.progress import log

_RECORD = Path(OWN_FOLDER, "run.json")
_SETTINGS = ("descriptors", "model", "window", "closed", "names", "sort", "doubt_below")
FILE_SETTINGS = ("labels_file", "pairs_file", "sorter")


class LastRun(NamedTuple):
    source: str
    by_snakemake: bool
    settings: dict[str, Any]
    """Under their keys in config.yaml."""


def save_last_run(dataset: Dataset) -> None:
    settings = vars(dataset.selection) | {key: getattr(dataset, key) for key in _SETTINGS}
    places = (
        key
        for key in (*FILE_SETTINGS, "model")
        if (own := getattr(dataset, key)) and Path(own).exists()
    )
    settings |= {key: str(Path(getattr(dataset, key)).resolve()) for key in places}
    by_snakemake = not dataset.files.work.is_relative_to(dataset.destination / OWN_FOLDER)
    record = LastRun(str(dataset.source.resolve()), by_snakemake, settings)
    write_json(dataset.destination / _RECORD, {"format": 1} | record._asdict())


def load_last_run(results: Path) -> LastRun | None:
    plain = read_json(results / _RECORD, default={})
    return LastRun(*(plain[key] for key in LastRun._fields)) if plain else None


def inherited_settings(results: Path, source: Path, given: Mapping[str, Any]) -> dict[str, Any]:
    """The last run's that are neither given nor defaults. A data set that has gone may be this."""
    last = load_last_run(results)
    if not last or (last.source != str(source) and Path(last.source).exists()):
        return {}
    defaults, left_out = with_defaults({}, ""), set(given)
    if given.get("sorter") not in (None, last.settings.get("sorter")):
        left_out |= {"descriptors", "model", "window"}  # It brings its own.
    kept = {k: v for k, v in last.settings.items() if k not in left_out and v != defaults.get(k)}
    if kept:
        log.info(
            "going on with the last run's options (%s); `cssc classify` sets them anew",
            ", ".join(f"{k}: {json.dumps(v, ensure_ascii=False)}" for k, v in kept.items()),
        )
    return kept
