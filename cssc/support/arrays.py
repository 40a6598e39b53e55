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


def on_host(array: Any) -> Array:
    """From NumPy, or from PyTorch on any device."""
    return np.asarray(array if isinstance(array, np.ndarray) else array.cpu())


def functions_for(array: Any) -> Any:
    """NumPy, or PyTorch under NumPy's names, so that one formula serves a processor and a GPU."""
    if isinstance(array, np.ndarray):
        return np
    from array_api_compat import array_namespace  # It comes with the extra `deep`.

    return array_namespace(array)
