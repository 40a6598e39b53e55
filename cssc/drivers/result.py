"""What `cssc.classify` returns: the predictions, with the features and the items behind them."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from cssc.catalog.table import Catalog
from cssc.features.captures import with_times
from cssc.features.matrix import Features
from cssc.run.dataset import Dataset
from cssc.support.arrays import Array
from cssc.verdicts.predictions import Predictions

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, repr=False, eq=False)
class Result(Predictions):
    """`predictions` is like predictions.csv. In a notebook it shows itself with pictures."""

    features: Array = field(default_factory=lambda: np.empty((0, 0)))
    """A row for each of the `items`, as the solver gets them."""
    _dataset: Any = None
    _items: Any = None
    _given: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, found: Predictions, dataset: Dataset) -> "Result":
        """All is read now, since a later run may replace the files."""
        features = Features.load(*dataset.work.features)
        names = dataset.answer_book(features.listed).evidence().names
        return cls(
            **found.plain(),
            features=np.array(features.values),
            _dataset=dataset,
            _items=features.catalog,
            _given=[names.get(row, "") for row in features.rows],
        )

    @cached_property
    def items(self) -> "pd.DataFrame":
        """A row for each usable file, or for each window of a long clip.

        `given` is the label that a person gave, and `time` is that of the camera's clock.
        """
        import pandas as pd  # Slow to import, and the commands never need it.

        items: Catalog = with_times(self._items, self._dataset.source, self._dataset.cache)
        columns = {name: items.columns[name] for name in ("file", "start", "end", "camera")}
        table = pd.DataFrame({"path": items.ids, "given": self._given, **columns})
        times = pd.to_datetime(pd.Series(items.columns["time"], dtype=float), unit="s")
        return table.astype({"start": float, "end": float}).assign(time=times)

    def _repr_html_(self) -> str:
        from cssc.outputs.summary import summary_html

        return summary_html(self._dataset.title, self, self._items, self._dataset.cache)
