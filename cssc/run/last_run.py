"""The options that a results folder was last used with, from which review and export go on."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from cssc.options import FeatureOptions, FileOptions, Options, ResultOptions
from cssc.run.dataset import Dataset
from cssc.support.errors import UserError
from cssc.support.files import OWN_FOLDER, read_json, write_json
from cssc.support.progress import log
from cssc.verdicts.editions import Edition

_RECORD = Path(OWN_FOLDER, "run.json")


class LastRun(NamedTuple):
    source: str
    by_snakemake: bool = False
    has_sorter: bool = False
    options: dict[str, Any] | None = None
    """Those that are not defaults, if they are known."""
    is_review: bool = False
    """Then it has answers that no results were written for."""
    chosen: Sequence[str] = ()


def save_last_run(dataset: Dataset) -> None:
    write_json(dataset.results / _RECORD, {"format": 3} | _run_of(dataset)._asdict())


def note_review(dataset: Dataset) -> None:
    """Its options count once the log has grown. Else a mistyped one would last."""
    last, path = load_last_run(dataset.results), dataset.places.log_to_write.absolute()
    review = _run_of(dataset)._asdict() | {
        "is_review": True,
        "log": str(path),
        "size": _size_of(path),
    }
    plain = {"format": 3, **(last._asdict() if last else {}), "review": review}
    write_json(dataset.results / _RECORD, plain)


def _size_of(path: Path) -> int:
    return path.stat().st_size if path.exists() else 0


def _run_of(dataset: Dataset) -> LastRun:
    kinds, anchored = (FeatureOptions, ResultOptions, FileOptions), dataset.options.anchored(Path())
    defaults = Options().part(*kinds) | {
        "refit_vocabulary": anchored.refit_vocabulary,
        "predictions": anchored.predictions,
    }
    options = {key: value for key, value in anchored.part(*kinds).items() if value != defaults[key]}
    by_snakemake = not dataset.work.folder.is_relative_to(dataset.results / OWN_FOLDER)
    return LastRun(
        str(dataset.source.resolve()),
        by_snakemake,
        bool(anchored.sorter),
        options,
        chosen=dataset.chosen,
    )


def load_last_run(results: Path) -> LastRun | None:
    plain = read_json(results / _RECORD, default={})
    if (review := plain.get("review")) and _size_of(Path(review["log"])) > review["size"]:
        plain = review
    fields = {key: plain[key] for key in LastRun._fields if key in plain}
    return LastRun(**fields) if fields else None


def no_results(results: Path) -> UserError:
    return UserError(
        f"{results} holds no results: name the --out of `cssc classify`, and run that again if it "
        "was an older cssc"
    )


def are_outdated(results: Path, latest: Edition | None) -> bool:
    """Whether answers were given or changed since the results were written, if they ever were."""
    last = load_last_run(results)
    return latest.is_outdated() or bool(last and last.is_review) if latest else bool(last)


def inherited_options(results: Path, source: Path, given: Options) -> dict[str, Any]:
    """The last run's, where none is given. A data set that has gone may be this one, moved."""
    last, left_out = load_last_run(results), set(given.given())
    if last and last.options is None and last.has_sorter and not given.sorter:
        raise UserError(
            f"the results in {results} were made with a sorter: give it with --sorter, "
            "or choose another --out"
        )
    if not (last and last.options) or (last.source != str(source) and Path(last.source).exists()):
        return {}
    if given.sorter not in ("", last.options.get("sorter")):
        left_out |= {"descriptors", "model", "window"}  # It brings its own.
    if kept := {key: value for key, value in last.options.items() if key not in left_out}:
        log.info(
            "going on with the last run's options (%s); `cssc classify` sets them anew",
            ", ".join(f"{k}: {json.dumps(v, ensure_ascii=False)}" for k, v in kept.items()),
        )
    return kept
