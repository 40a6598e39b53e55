"""measurements.json: the samples of a results folder."""

from collections.abc import Sequence
from pathlib import Path

from cssc.files import OWN_FOLDER, read_json, write_json
from cssc.measures.measurement import Measurement
from cssc.measures.tag_measurement import TagMeasurement

MEASUREMENTS = Path(OWN_FOLDER, "measurements.json")


def load_measurements(folder: Path, of_tags: bool = False) -> list[Measurement]:
    """The last finished one, or that of each tag, and a later one."""
    stored = (
        own
        for own in read_json(folder / MEASUREMENTS, default=[])
        if bool(own.get("tag")) == of_tags
    )
    return [(TagMeasurement if of_tags else Measurement)(**own) for own in stored]


def save_measurements(folder: Path, measurements: Sequence[Measurement]) -> None:
    """Those of the other kind, classes or tags, stay."""
    others = load_measurements(folder, of_tags=not measurements[0].tag)
    write_json(folder / MEASUREMENTS, [vars(own) for own in (*others, *measurements)])
