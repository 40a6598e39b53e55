"""A picture's patches, boiled down to a few kinds that are small enough to cache."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from cssc.support.arrays import Array, functions_for, on_host

GRID, WIDTH = 16, 768
"""The patches along a side, and the values of one."""
N_KINDS, N_CLOSE_UP_KINDS = 40, 10
_SHIFTS = np.array([0, 2, 4, 6], np.uint8)
_LEVELS = ((np.arange(4) - 1.5) * 1.16 / WIDTH**0.5).astype(np.float32)
"""What two bits stand for. The factor makes up for what rounding takes from a dot product."""
_VALUES_OF_BYTE = _LEVELS[np.arange(256)[:, None] >> _SHIFTS & 3]


class Details(NamedTuple):
    kinds: Array
    """The mean patch of each kind, shape (kinds, values)."""
    places: Array
    """Each patch's kind, shape (stills, patches)."""

    @classmethod
    def of(cls, patches: Any, n_kinds: int) -> "Details":
        """From unit vectors of shape (stills, patches, values), or from many such on any device.

        Each further kind starts at the patch that is least like the earlier ones (Gonzalez 1985),
        so one odd patch keeps a kind to itself, where k-means would average it away.
        """
        xp = functions_for(patches)
        rows = xp.reshape(patches, (*patches.shape[:-3], -1, patches.shape[-1]))
        start = xp.argmax(rows @ xp.mean(rows, axis=-2)[..., None], axis=-2, keepdims=True)
        likeness, closest = [], None
        for _ in range(n_kinds):
            likeness.append(rows @ xp.take_along_axis(rows, start, axis=-2).mT)
            closest = likeness[-1] if closest is None else xp.maximum(closest, likeness[-1])
            start = xp.argmin(closest, axis=-2, keepdims=True)
        places = xp.argmax(xp.concat(likeness, axis=-1), axis=-1)
        members = places[..., None, :] == xp.arange(n_kinds, device=rows.device)[:, None]
        members[..., 0] |= ~xp.any(members, axis=-1)  # A flat picture has fewer kinds.
        kinds = xp.astype(members, rows.dtype) @ rows
        kinds /= xp.linalg.vector_norm(kinds, axis=-1, keepdims=True)
        return cls(kinds, xp.reshape(xp.astype(places, xp.uint8), patches.shape[:-1]))

    @classmethod
    def unpacked(cls, content: bytes) -> "Details":
        stored = np.frombuffer(content, np.uint8)
        kinds, places = np.split(stored[1:], [content[0] * WIDTH // len(_SHIFTS)])
        return cls(kinds_from_bits(kinds), places.reshape(-1, GRID**2))

    def packed(self) -> Array:
        """A row of bytes for each item: two bits a value, whose errors average out in a distance.

        The Hartley transform first spreads the few large values over all. It keeps distances, so
        it is never undone.
        """
        xp, (*items, n_kinds, _) = functions_for(self.kinds), self.kinds.shape
        spectrum = xp.fft.fft(self.kinds)
        levels = xp.clip(xp.floor(spectrum.real - spectrum.imag + 2), 0, 3)
        by_byte = xp.reshape(xp.astype(levels, xp.uint8), (*items, -1, len(_SHIFTS)))
        kinds = sum(by_byte[..., place] << shift for place, shift in enumerate(_SHIFTS.tolist()))
        places = on_host(self.places).reshape(*items, -1)
        return np.concatenate([np.full((*items, 1), n_kinds, np.uint8), on_host(kinds), places], -1)

    @property
    def middle(self) -> Array:
        """The places of the middle still."""
        return np.asarray(self.places[len(self.places) // 2])

    @property
    def sizes(self) -> Array:
        """How many patches of that still each kind has."""
        return np.bincount(self.middle, minlength=len(self.kinds))

    @property
    def mean(self) -> Array:
        """Of those patches."""
        return np.asarray((self.sizes / len(self.middle)).astype(np.float32) @ self.kinds)


def kinds_from_bits(bits: Array) -> Array:
    return _VALUES_OF_BYTE.take(bits, axis=0).reshape(-1, WIDTH)


def gaps_between(kinds: Array, others: Array) -> Array:
    """Squared distances from these kinds to those of each other picture: (others, theirs, own)."""
    flat = others.reshape(-1, others.shape[-1])
    gaps = flat @ (-2 * kinds.T) + np.vecdot(kinds, kinds) + np.vecdot(flat, flat)[:, None]
    return np.maximum(gaps, 0).reshape(*others.shape[:2], len(kinds))


def kinds_of(pictures: Sequence[Details]) -> Array:
    return np.stack([picture.kinds for picture in pictures])


def mean_patch(packed: bytes) -> bytes:
    """As the cache holds a vector. It comes from the summary, so no file is read again for it."""
    return Details.unpacked(packed).mean.astype("<f4").tobytes()
