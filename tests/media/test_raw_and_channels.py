import numpy as np
import pytest
import tifffile
from PIL import Image

from benchmarks.raw_files import write_dng
from cssc.media.images import read_image
from cssc.support.errors import UnreadableError

LEFT, TOP = np.zeros((2, 64, 96), np.uint16)
LEFT[:, :48] = TOP[:32] = 1


def picture(colour):
    return np.kron(LEFT, np.ones((8, 8)))[..., None].astype(np.uint8) * np.array(colour, np.uint8)


@pytest.mark.parametrize(("orientation", "turns"), [(1, 0), (3, 2), (6, 3), (8, 1)])
@pytest.mark.parametrize(("side", "channel"), [(512, 2), (64, 0), (0, 0)])
def test_a_large_preview_is_taken_and_all_come_upright(orientation, turns, side, channel, tmp_path):
    preview = picture((0, 0, 220))[:: 512 // side, :: 512 // side] if side else None
    found = read_image(write_dng(tmp_path / "é.DNG", picture((220, 0, 0)), preview, orientation))
    assert found.mean(axis=(0, 1)).argmax() == channel
    expected = np.rot90(picture((1, 1, 1))[::2, ::2, 0], turns)
    assert np.mean((found[..., channel] > 100) == expected) > 0.97


def test_a_damaged_raw_file_is_called_so(tmp_path):
    (tmp_path / "a.nef").write_bytes(b"II*\0" + bytes(500))
    with pytest.raises(UnreadableError, match="RAW"):
        read_image(tmp_path / "a.nef")


@pytest.mark.parametrize("kind", ["imagej", "ome", "plain", "stack"])
def test_each_channel_shows_whatever_its_gain(kind, tmp_path):
    noise = np.random.default_rng(0).integers(300, 304, LEFT.shape, np.uint16)
    channels, path = np.stack([noise, 4000 * LEFT, 400 * TOP]), tmp_path / "a.tif"
    if kind == "plain":
        first, *rest = map(Image.fromarray, channels)
        first.save(path, save_all=True, append_images=rest, compression="tiff_lzw")
    elif kind == "stack":
        tifffile.imwrite(
            path,
            np.stack([0 * channels, channels, 0 * channels]),
            imagej=True,
            metadata={"axes": "ZCYX"},
        )
    else:
        tifffile.imwrite(
            path, channels, photometric="minisblack", metadata={"axes": "CYX"}, **{kind: True}
        )
    red, green, blue = np.moveaxis(read_image(path), 2, 0)
    assert red.max() < 10
    assert np.array_equal([green > 200, blue > 200], [LEFT, TOP])


def test_a_document_and_a_film_keep_their_first_page(tmp_path):
    pages = [np.where(mask[:, 44:], 0, 255).astype(np.uint8) for mask in (LEFT, TOP)]
    Image.fromarray(pages[0]).save(
        tmp_path / "a.tif", save_all=True, append_images=[Image.fromarray(pages[1])]
    )
    tifffile.imwrite(
        tmp_path / "b.tif", 255 - np.stack(pages), imagej=True, metadata={"axes": "TYX"}
    )
    assert np.array_equal(read_image(tmp_path / "a.tif")[..., 1], pages[0])
    assert np.array_equal(read_image(tmp_path / "b.tif")[..., 1], 255 - pages[0])
