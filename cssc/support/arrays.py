"""Names for the array types that the numerical code passes around."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Indices: TypeAlias = NDArray[np.integer[Any]]
Mask: TypeAlias = NDArray[np.bool_]
Sparse: TypeAlias = Any
"""A SciPy sparse array."""
Matrix: TypeAlias = Any
"""A dense or sparse matrix."""

UNLABELLED = -1
