"""HDR video (BT.2100) as a player shows it on an ordinary screen."""

import numpy as np

from cssc.support.arrays import Array

PQ, HLG = 16, 18
"""Their numbers among the transfer characteristics of H.273."""
_WHITE_NITS = 203
_KNEE = 0.75
_TO_BT709 = np.array(
    [[1.6605, -0.5876, -0.0728], [-0.1246, 1.1329, -0.0083], [-0.0182, -0.1006, 1.1187]]
)


def to_sdr(signal: Array, transfer: int, wide_gamut: bool) -> Array:
    """From RGB in [0, 1] to 8 bits. Reference white stays white, and highlights are squeezed."""
    light = (_pq_nits(signal) if transfer == PQ else _hlg_nits(signal)) / _WHITE_NITS
    light = np.maximum(light @ _TO_BT709.T if wide_gamut else light, 0)
    highlights = _KNEE + (1 - _KNEE) * np.tanh((light - _KNEE) / (1 - _KNEE))
    return np.rint(255 * np.minimum(light, np.maximum(highlights, _KNEE)) ** (1 / 2.4)).astype(
        np.uint8
    )


def _pq_nits(signal: Array) -> Array:
    power = signal ** (1 / 78.84375)
    ratio = np.maximum(power - 0.8359375, 0) / (18.8515625 - 18.6875 * power)
    return np.asarray(10_000 * ratio ** (1 / 0.1593017578125))


def _hlg_nits(signal: Array) -> Array:
    """On the reference display of 1000 nits."""
    upper = (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12
    scene = np.where(signal <= 0.5, signal**2 / 3, upper)
    return np.asarray(1000 * scene * (scene @ [0.2627, 0.6780, 0.0593])[..., None] ** 0.2)
