"""The class that means that nothing happens, if there is one."""

from collections import Counter

import numpy as np

from cssc.catalog.table import Catalog
from cssc.support.arrays import UNLABELLED, Array
from cssc.verdicts.predictions import Predictions

_MOST_OF_THE_TIME, _QUIETER = 0.6, 0.6


def find_background(found: Predictions, catalog: Catalog, amounts: Array) -> str:
    """Where no name tells, it is the class that lies around the others in the recordings.

    It must then fill most of their time or, in a fixed scene, show far less change than they do.
    """
    if not catalog.has_windows:
        return ""
    predicted = np.array(found.predicted)
    recordings = [rows for rows in catalog.rows_by_file() if len(rows) > 1]
    if not (rows := [row for rows in recordings for row in rows]):
        return ""
    classes, amounts = predicted[rows], amounts[rows]
    contents = [set(predicted[rows].tolist()) for rows in recordings]
    by_time = [
        number for number, _ in Counter(classes.tolist()).most_common() if number != UNLABELLED
    ]

    def surrounds_others(number: int) -> bool:
        eventful = [content for content in contents if content - {number}]
        return 2 * sum(number in content for content in eventful) > len(eventful) > 0

    candidates = list(filter(surrounds_others, by_time))
    quiet = (
        candidate
        for candidate in candidates
        if np.median(amounts[classes == candidate])
        < _QUIETER * np.median(amounts[classes != candidate])
    )
    common = (
        candidate for candidate in candidates if np.mean(classes == candidate) >= _MOST_OF_THE_TIME
    )
    return found.class_name(next(quiet, next(common, UNLABELLED)))
