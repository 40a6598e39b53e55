"""sorter.npz: plain arrays, and a JSON text for the rest. It may come from anyone."""

import io
import json
import zipfile
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from cssc import migrate
from cssc.catalog.evidence import RELATIONS, Evidence, Pair
from cssc.catalog.labels import NOTHING_SAID, Label, Origin, Scope, Statement
from cssc.catalog.windows import is_window_setting
from cssc.features.sorter import MAX_VALUES, StoredSorter
from cssc.features.space import FeatureSpace
from cssc.scenes.patches import PATCHES_RECORD
from cssc.scenes.scene import Scene
from cssc.support.arrays import Array
from cssc.support.errors import UserError

SORTER_FILE, FORMAT = "sorter.npz", 7
_MAX_BYTES = 20 * MAX_VALUES
_WORDS, _SCENE, _FROZEN, _ORIGIN = "vocabulary_", "scene_", "frozen.", Origin("sorter")


def sorter_bytes(sorter: StoredSorter) -> bytes:
    said = sorter.evidence
    about = {
        "format": FORMAT,
        "space": asdict(sorter.space),
        "keys": sorter.keys,
        "labels": [said.labels.get(row, NOTHING_SAID).name for row in range(len(sorter.keys))],
        "pairs": list(dict.fromkeys(pair[:3] for pair in said.pairs)),
        "strangers": said.strangers,
        "links": sorter.links,
        "window": sorter.window,
        "thresholds": sorter.thresholds,
        "tags": sorter.has_tags,
        "background": sorter.background,
        "false_alarms": sorter.false_alarms,
        "with_patches": list(sorter.patches),
        "lacks": [
            (row, label.lacks, label.is_complete)
            for row, label in said.labels.items()
            if label.lacks or sorter.has_tags
        ],
    }
    arrays: dict[str, Any] = {_WORDS + name: words for name, words in sorter.vocabularies.items()}
    if sorter.scene:
        arrays |= {_SCENE + name: array for name, array in sorter.scene.arrays.items()}
        arrays["patches"] = sorter.patches_of(list(sorter.patches))
    arrays |= {_FROZEN + name: values for name, values in sorter.frozen.items()}
    # Our own features are scaled, and need no more digits. A table's may have any range.
    arrays["rows"] = sorter.rows.astype(np.float16 if sorter.space.descriptors else np.float64)
    content = io.BytesIO()
    np.savez(content, about=np.frombuffer(json.dumps(about).encode(), np.uint8), **arrays)
    return content.getvalue()


def read_sorter(path: Path) -> StoredSorter:
    if not path.is_file():
        inside = path / SORTER_FILE
        advice = f"give {inside}" if inside.is_file() else "give the sorter.npz of an earlier run"
        raise UserError(f"{path} {'is a folder' if path.is_dir() else 'does not exist'}: {advice}")
    with path.open("rb") as file:
        try:
            if sum(entry.file_size for entry in zipfile.ZipFile(file).infolist()) > _MAX_BYTES:
                raise UserError(f"{path} holds over {_MAX_BYTES // 10**6} MB, so it is no sorter")
            file.seek(0)
            arrays = dict(np.load(file, allow_pickle=False))
            about = json.loads(arrays["about"].tobytes())
            if about["format"] > FORMAT:
                raise UserError(f"{path} was written by a newer cssc: upgrade this one")
            return _checked(*migrate.sorter(about, arrays))
        except UserError:
            raise
        except Exception as error:  # NumPy's parser of the header fails in many ways.
            raise UserError(f"{path} is damaged, or is not the sorter.npz of a run") from error


def _checked(about: dict[str, Any], arrays: dict[str, Array]) -> StoredSorter:
    space, rows = FeatureSpace.from_plain(about["space"]), arrays["rows"]
    vocabularies = {name: arrays[_WORDS + name].astype(np.float32) for name in space.vocabularies}
    pairs = [(int(a), int(b), said) for a, b, said in about["pairs"]]
    strangers, window = list(map(int, about["strangers"])), float(about["window"])
    links = [(int(a), int(b)) for a, b in about["links"]]
    thresholds = {name: float(threshold) for name, threshold in about["thresholds"].items()}
    width = len(space.columns) or sum(len(scaling.centre) for scaling in space.scalings.values())
    numbers = [
        rows,
        *vocabularies.values(),
        *(np.hstack(scaling) for scaling in space.scalings.values()),
    ]
    consistent = (
        rows.shape == (len(about["labels"]), width) == (len(about["keys"]), width)
        and any(about["labels"])
        and all(0 <= row < len(rows) for link in links for row in link)
        and is_window_setting(window)
        and all(0 < share < 1 for share in (*thresholds.values(), about["false_alarms"] or 0.5))
        and all(row >= 0 and not about["labels"][row] + about["keys"][row] for row in strangers)
        and all(isinstance(text, str) for text in (*about["labels"], *about["keys"]))
        and all(np.isfinite(values).all() for values in numbers)
        and list(space.scalings) == space.block_names
        and {name: len(words) for name, words in vocabularies.items()}
        == {
            name: descriptor.words
            for name, descriptor in space.descriptors.items()
            if descriptor.words
        }
        and all(
            0 <= min(a, b) < max(a, b) < len(rows) and said in RELATIONS for a, b, said in pairs
        )
    )
    if not consistent:
        raise ValueError
    scene = Scene.checked(_starting_with(_SCENE, arrays)) if space.has_details else None
    records = (
        arrays["patches"].astype(PATCHES_RECORD, casting="no") if about["with_patches"] else ()
    )
    labels = {row: Label.of(name, _ORIGIN) for row, name in enumerate(about["labels"]) if name}
    for row, lacks, is_complete in about["lacks"]:
        has = labels.get(range(len(rows)).index(row), NOTHING_SAID).statements
        statements = [*has, *(Statement(str(name), False, _ORIGIN) for name in lacks)]
        whole: Scope = "all" if about["tags"] else "class"
        labels[row] = Label.stating(statements, whole if is_complete else "some")
    evidence = Evidence(labels, [Pair(*pair, _ORIGIN) for pair in pairs], strangers)
    return StoredSorter(
        space,
        vocabularies,
        rows,
        about["keys"],
        evidence,
        links,
        window,
        scene,
        thresholds,
        bool(about["tags"]),
        str(about["background"]),
        about["false_alarms"],
        dict(zip(map(int, about["with_patches"]), records, strict=True)),
        _starting_with(_FROZEN, arrays),
    )


def _starting_with(prefix: str, arrays: dict[str, Array]) -> dict[str, Array]:
    return {key.removeprefix(prefix): arrays[key] for key in arrays if key.startswith(prefix)}
