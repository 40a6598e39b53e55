"""Every old stored format, brought to today's when it is opened. No other module knows one.

Each step is safe to repeat after a kill. docs/development.md lists the formats.
"""

import gzip
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
import yaml

from cssc.arrays import Array
from cssc.catalog.digests import read_digests
from cssc.catalog.table import CLIP, Catalog, Item
from cssc.encoders.hub import CONFIG, DINOV2, PROCESSOR, model_file
from cssc.files import (
    OWN_FOLDER,
    digest,
    file_digest,
    json_bytes,
    read_json,
    signature,
    write_bytes,
    write_json,
)
from cssc.packs import Pack, PackFolder, checksum, read_pack
from cssc.progress import track

_NEVER_ZERO = ("lbp", "covariance", "dinov2")
_PREVIEWS_AT_ONCE = 2000
_XMP_LISTS = ("Xmp.dc.subject", "Xmp.lr.hierarchicalSubject", "Xmp.digiKam.TagsList")


def results_folder(folder: Path) -> None:
    hidden = folder / OWN_FOLDER
    _published_files(folder)
    _owner(hidden)
    _verdicts(hidden)
    _sorter_in_plan(hidden)
    for journal in (hidden / "review.json", *folder.glob(f"answers/*/{OWN_FOLDER}/review.json")):
        _journal(journal)


def _published_files(folder: Path) -> None:
    """One file had the signatures of all results. Now each has a list of digests."""
    if (record := folder / OWN_FOLDER / "published.json").exists():
        for name, then in read_json(record, default={}).get("files", {}).items():
            path = folder / name
            if path.is_file() and signature(path.stat()).split(":")[:2] == then.split(":")[:2]:
                write_json(folder / OWN_FOLDER / "written" / name, [file_digest(path)])
        record.unlink()


def _owner(hidden: Path) -> None:
    """The hidden folder was a project, whose config.yaml named the last data set."""
    try:
        datasets = yaml.safe_load((hidden / "config.yaml").read_bytes())["datasets"]
        ((name, settings),) = datasets.items()
    except (OSError, yaml.YAMLError, LookupError, TypeError):
        return
    steps = read_json(hidden / "review.json", default={}).get("steps", [])
    answered = {path for step in steps for path in step["paths"]}
    known = read_digests(hidden / "features/sets" / name / "known.csv")
    files = {path: rest for path, *rest in known if path in answered}
    write_json(hidden / "owner.json", {"source": settings["path"], "files": files})
    (hidden / "config.yaml").unlink()


def _verdicts(hidden: Path) -> None:
    """All that was kept of the predictions: each file's class, and whether it was sure."""
    old, journal = hidden / "verdicts.json", hidden / "review.json"
    if plain := read_json(old, default={}):
        items, labels, sure = zip(*plain["files"], strict=True) if plain["files"] else ((), (), ())
        numbers = {name: number for number, name in enumerate(sorted(set(labels) - {""}))}
        has_steps = read_json(journal, default={}).get("steps")
        is_outdated = has_steps and journal.stat().st_mtime > old.stat().st_mtime
        _journal(journal)  # Its digest stands in for those of the answers, which were not kept.
        record = {
            "source": plain["source"],
            "made_from": {str(journal.absolute()): "" if is_outdated else file_digest(journal)},
            "catalog": Catalog.of(Item(*item) for item in items).plain(),
            "predictions": {
                "paths": [item[0] for item in items],
                "classes": list(numbers),
                "predicted": [numbers.get(label, -1) for label in labels],
                "confidence": list(map(float, sure)),
                "given": [False] * len(items),
            },
        }
        write_bytes(hidden / "predicted/000000-0.json.gz", gzip.compress(json_bytes(record)))
    old.unlink(missing_ok=True)


def _sorter_in_plan(hidden: Path) -> None:
    """The options were not kept. Only the last plan shows that there was a sorter, not which."""
    plans = sorted(hidden.glob("features/sets/*/plan.json"), key=lambda own: own.stat().st_mtime)
    if (
        plans
        and (plans[-1].parent / "manifest.csv").exists()
        and not (hidden / "run.json").exists()
    ):
        space = read_json(plans[-1], default={}).get("space", {})
        if space.get("scalings") or space.get("columns"):
            write_json(hidden / "run.json", {"source": "", "has_sorter": True})


def _journal(path: Path) -> None:
    plain = read_json(path, default={})
    if "steps" not in plain or "format" in plain:
        return
    for step in plain["steps"]:
        action, paths, before = step["action"], step["paths"], step.pop("previous", "")
        if step.get("edits") is not None:  # Format 2 has each row's text, and not its cells.
            step |= {"proposed": before, "edits": [[*own, {}, {}][:5] for own in step["edits"]]}
        elif action == "label":  # Format 1 has only what the row said before.
            said = {"label": before} if before else {}
            step["edits"] = [["labels.csv", "", "", said, {"path": paths[0]}]]
        elif action == "pair":
            said = {"relation": before} if before else {}
            step["edits"] = [["pairs.csv", "", "", said, {"a": paths[0], "b": paths[1]}]]
        else:
            step["edits"] = []
    write_json(path, plain | {"format": 3})


def feature_cache(root: Path) -> None:
    """Packs and vocabularies had no checksums. Those that look right get one."""
    for path in [own for own in root.glob("*/[!.]*.pack") if "-" not in own.stem]:
        try:
            pack, is_vectors = read_pack(path), "-1." in path.parent.name
            if pack and (
                not is_vectors or _holds_vectors(path.parent.name.partition("-")[0], pack)
            ):
                path.replace(path.with_stem(f"{path.stem}-{checksum(path.read_bytes())}"))
        except FileNotFoundError:  # The job of another data set is doing the same.
            continue
        except ValueError:
            pass
        path.unlink(missing_ok=True)
    for path in [own for own in root.glob("vocabularies/[!.]*.npy") if own.stem.count("-") == 1]:
        with suppress(FileNotFoundError):
            if _are_centres(path):
                name, descriptor = (
                    f"{path.stem}-{checksum(path.read_bytes())}",
                    path.stem.split("-")[0],
                )
                _move_packs(root, descriptor, path.stem, name)
                path.replace(path.with_stem(name))
        path.unlink(missing_ok=True)


def model_vectors(root: Path, model: str, revision: str, identity: str) -> None:
    """They were kept by the model's name alone. Those of wrongly scaled pixels are left behind."""
    is_folder = Path(model).is_dir()
    if not any(root.glob(f"dinov2-1.1-{digest(old := revision if is_folder else model)}/*.pack")):
        return
    if model == DINOV2.model or _was_scaled_rightly(
        Path(model) if is_folder else model_file(model, None, CONFIG).parent
    ):
        _move_packs(root, "dinov2", old, identity)


def earlier_previews(present: PackFolder) -> list[Path]:
    """The folders of earlier decoders. A content that left before an upgrade has only those."""
    return sorted(set(present.folder.parent.glob("previews-*")) - {present.folder})


def decoded_files(present: PackFolder, catalog: Catalog, source: Path) -> None:
    """Keep what an earlier decoder cached, for all files but those that now decode differently.

    An item's preview says which decoder gave its features, so it is the last thing to move.
    """
    decodes_anew = cache(partial(_decodes_anew, source))  # A recording has many windows.
    for folder in earlier_previews(present):
        previews, revision = PackFolder(folder), int(folder.name.partition("-")[2])
        rows = {key: row for row, key in enumerate(catalog.keys) if key}
        earlier = sorted(rows.keys() - previews.lacking(rows.keys()))
        checked = track(earlier, "checking the cached features")
        files = ((key, catalog[rows[key]]) for key in checked)
        changed = {key for key, own in files if decodes_anew(own.file, own.kind, revision)}
        for pattern in ("*-1.*", "subjects-*") if changed else ():
            for values in folder.parent.glob(pattern):
                PackFolder(values).remove(changed)
        for start in range(0, len(earlier), _PREVIEWS_AT_ONCE):
            kept = set(earlier[start : start + _PREVIEWS_AT_ONCE]) - changed
            present.add(dict(previews.read(kept)))
        previews.remove(set(earlier))


def sorter(about: dict[str, Any]) -> dict[str, Any]:
    """Format 1 had no windows, and up to format 2 a model had its name of the first caches.

    Up to format 4 there were no tags, so a class could have their separator in its name.
    """
    if about["format"] < 5:
        about["labels"] = [own.replace(";", ",") for own in about["labels"]]
    (about["space"]["encoder"] or {}).pop("earlier_identity", None)
    return {"links": [], "window": 0, "thresholds": {}, "lacks": []} | about


def xmp_note(data: Any, texts: Callable[[Any, str], list[str]]) -> dict[str, list[str]]:
    """Takes out the lists of our keywords, whose names some readers took for the fields' own."""
    keys = {field: f"Xmp.cssc.{field.rpartition('.')[2]}" for field in _XMP_LISTS}
    present = [key for key in keys.values() if key in data]
    added = {field: texts(data, key) for field, key in keys.items() if present}
    for key in present:
        del data[key]
    return added


def _move_packs(root: Path, descriptor: str, old_setting: str, new_setting: str) -> None:
    old, new = (root / f"{descriptor}-1.1-{digest(own)}" for own in (old_setting, new_setting))
    for path in list(old.glob("[!.]*.pack")):
        new.mkdir(exist_ok=True)
        with suppress(FileNotFoundError):
            path.replace(new / path.name)


def _plausible(values: Array) -> bool:
    """Of random bytes, half are huge or not numbers."""
    return bool((np.abs(values) < 1e4).all())


def _holds_vectors(descriptor: str, pack: Pack) -> bool:
    rows = np.frombuffer(pack.values, "<f4").reshape(len(pack.keys), -1)
    return _plausible(rows) and (descriptor not in _NEVER_ZERO or bool(rows.any(axis=1).all()))


def _are_centres(path: Path) -> bool:
    """Zero rows only pad the end of a vocabulary that had too few samples."""
    try:
        filled = (centres := np.load(path)).any(axis=1)
    except Exception:  # NumPy's parser of the header fails in many ways.
        return False
    return _plausible(centres) and bool((filled[:-1] >= filled[1:]).all())


def _was_scaled_rightly(model: Path) -> bool:
    """The scaling was taken from preprocessor_config.json, or else it was ImageNet's."""
    if read_json(model / "processor_config.json", default={}).get("image_processor"):
        return False
    if saved := read_json(model / PROCESSOR, default={}):
        return "image_mean" in saved and saved.get("do_normalize") is not False
    return bool(read_json(model / CONFIG, default={}).get("model_type") == "dinov2")


def _decodes_anew(source: Path, file: str, kind: str, revision: int) -> bool:
    from cssc.media import changes  # Only a run that finds such a cache loads the decoders.

    check = changes.clip_has_changed if kind == CLIP else changes.photo_has_changed
    try:
        return check(source / file, revision)
    except OSError:
        return True
