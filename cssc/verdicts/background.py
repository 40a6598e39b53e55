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
    recordings = [own for own in catalog.rows_by_file() if len(own) > 1]
    if not (rows := [row for own in recordings for row in own]):
        return ""
    classes, amounts = predicted[rows], amounts[rows]
    contents = [set(predicted[own].tolist()) for own in recordings]
    by_time = [own for own, _ in Counter(classes.tolist()).most_common() if own != UNLABELLED]

    def surrounds_others(number: int) -> bool:
        eventful = [own for own in contents if own - {number}]
        return 2 * sum(number in own for own in eventful) > len(eventful) > 0

    candidates = list(filter(surrounds_others, by_time))
    quiet = (
        own
        for own in candidates
        if np.median(amounts[classes == own]) < _QUIETER * np.median(amounts[classes != own])
    )
    common = (own for own in candidates if np.mean(classes == own) >= _MOST_OF_THE_TIME)
    return found.class_name(next(quiet, next(common, UNLABELLED)))
