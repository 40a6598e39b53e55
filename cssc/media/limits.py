"""How large a picture may be, and how far it is shrunk."""

from PIL import Image

MAX_MEGAPIXELS = 500
MAX_ASPECT = 8

# Pillow warns above this size and refuses twice this size.
Image.MAX_IMAGE_PIXELS = MAX_MEGAPIXELS * 10**6 // 2


def require_within_limit(n_pixels: int) -> None:
    """Pillow's check of a header, for the files that other libraries decode."""
    if n_pixels > MAX_MEGAPIXELS * 10**6:
        raise Image.DecompressionBombError


def shrink_factor(image: Image.Image, side: int) -> int:
    return max(min(image.size) // side, max(image.size) // (side * MAX_ASPECT), 1)
