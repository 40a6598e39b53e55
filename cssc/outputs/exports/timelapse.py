"""The results in MegaDetector's format 1.4, which Timelapse imports as image recognition data."""

import json
from collections.abc import Set
from pathlib import Path
from typing import Any

from cssc import __version__
from cssc.catalog.names import is_other, is_vehicle
from cssc.catalog.table import CLIP
from cssc.outputs.exports.verdicts import Verdict, Verdicts
from cssc.support.boxes import Box
from cssc.support.delivery import deliver
from cssc.support.progress import log, track

TIMELAPSE_FILE = "timelapse.json"
_DETECTIONS = {"1": "animal", "2": "person", "3": "vehicle"}
_FAINTEST, _CONSERVATIVE = 0.03, 0.05
"""Timelapse drops a detection below the first, or below two fifths of the second."""


def export_timelapse(verdicts: Verdicts, people: Set[str], results: Path) -> None:
    # Timelapse refuses a file in which a classification has a detection's name.
    left_out = {"", verdicts.background, *_DETECTIONS.values()}
    names = sorted(
        {verdict.label for verdict in verdicts.files if not is_other(verdict.label)} - left_out
    )
    numbers = {name: str(number) for number, name in enumerate(names, 1)}
    thresholds = {
        "typical_detection_threshold": 0.5,
        "conservative_detection_threshold": _CONSERVATIVE,
    }
    content = {
        "info": {
            "format_version": "1.4",
            "detector": f"cssc {__version__}",
            "detector_metadata": thresholds,
            "classifier": f"cssc {__version__}",
            "classifier_metadata": {"typical_classification_threshold": verdicts.doubt_below},
        },
        "detection_categories": _DETECTIONS,
        "classification_categories": {number: name for name, number in numbers.items()},
        "images": [
            _image(verdict, _category(verdict.label, people), numbers, verdicts.source)
            for verdict in track(verdicts.files, "exporting")
        ],
    }
    deliver(results / TIMELAPSE_FILE, json.dumps(content, indent=1))
    log.info(
        "%s has %d files. Copy it into %s, and import it from there in Timelapse",
        *(results / TIMELAPSE_FILE, len(verdicts.files), verdicts.source),
    )
    log.warning(
        "importing replaces the detections that Timelapse has for these files, such as "
        "MegaDetector's. To keep those, make a copy of its .ddb file first"
    )


def _category(label: str, people: Set[str]) -> str:
    return "2" if label in people else "3" if is_vehicle(label) else "1"


def _image(
    verdict: Verdict, category: str, numbers: dict[str, str], source: Path
) -> dict[str, Any]:
    """A frame that is probably empty keeps its box, faintly, for those who lower the threshold."""
    item, box = verdict.item, Box.parse(verdict.item.box)
    image: dict[str, Any] = {"file": item.file}
    detection: dict[str, Any] = {
        "category": category,
        "conf": float(verdict.presence),
        "bbox": [float(share) for share in box[:4]],
    }
    if verdict.label in numbers:
        detection["classifications"] = [[numbers[verdict.label], float(verdict.confidence)]]
    if item.kind == CLIP:
        from cssc.media.packets import open_video  # Folders of photos need no FFmpeg.

        with open_video(source / item.file) as packets:
            image["frame_rate"] = round(1 / packets.frame_seconds, 3)
        detection["frame_number"] = int(box.moment * item.length * image["frame_rate"])
    return image | {"detections": [detection] * (verdict.presence >= _FAINTEST)}
