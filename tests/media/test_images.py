import struct
import zlib

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageOps
from skimage import data

from cssc.media.images import read_image
from cssc.support.errors import UnreadableError

CAT = Image.fromarray(data.chelsea()[:90, :120])


def difference(a, b):
    return np.abs(np.asarray(a, float) - np.asarray(b, float)).mean()


@pytest.mark.parametrize("ending", ["jpg", "png", "webp", "tiff"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_exif_orientation(orientation, ending, tmp_path):
    exif, path = Image.Exif(), tmp_path / f"a.{ending}"
    exif[274] = orientation
    CAT.save(path, exif=exif)
    with Image.open(path) as stored:
        assert difference(read_image(path), ImageOps.exif_transpose(stored)) == 0


def test_broken_exif_is_read_as_stored(tmp_path):
    CAT.save(tmp_path / "a.jpg", exif=b"Exif\0\0II*\0\xff\xff\xff\x7fbroken", quality=95)
    assert difference(read_image(tmp_path / "a.jpg"), CAT) < 3


@pytest.mark.parametrize("kind", ["PNG", "HEIF", "AVIF", "WEBP", "TIFF", "BMP", "GIF"])
def test_the_content_decides_the_format(kind, tmp_path):
    CAT.save(tmp_path / "a.jpg", kind)
    assert difference(read_image(tmp_path / "a.jpg"), CAT) < 6


def test_modes_look_as_in_a_viewer(tmp_path):
    grey = np.asarray(CAT.convert("L"))
    cases = {
        "deep.png": (Image.fromarray(grey.astype(np.uint16) * 257), np.dstack([grey] * 3)),
        "clear.png": (Image.new("RGBA", (1, 1), (9, 9, 9, 0)), 255),
        "palette.png": (CAT.quantize(), CAT),
        "print.jpg": (CAT.convert("CMYK"), CAT),
    }
    for name, (image, expected) in cases.items():
        image.save(tmp_path / name)
        assert difference(read_image(tmp_path / name), expected) < 4, name


def ring(colour, side=64, width=8, fill=None):
    picture = Image.new("RGBA", (side, side))
    box = side // 8, side // 8, side * 7 // 8, side * 7 // 8
    ImageDraw.Draw(picture).ellipse(box, fill, colour, width)
    return picture


@pytest.mark.parametrize("colour", ["white", "ivory", "black"])
@pytest.mark.parametrize(
    ("mode", "ending"), [("RGBA", "png"), ("LA", "png"), ("RGBA", "gif"), ("RGBA", "webp")]
)
def test_a_shape_on_a_transparent_ground_is_visible(colour, mode, ending, tmp_path):
    ring(colour).convert(mode).save(tmp_path / f"a.{ending}")
    pixels = read_image(tmp_path / f"a.{ending}")
    assert difference(pixels[32, 11], pixels[32, 32]) > 100


def test_white_beside_black_and_thin_white_lines_are_visible(tmp_path):
    both = ring("white")
    both.paste(ring("black").crop((32, 0, 64, 64)), (32, 0))
    both.save(tmp_path / "both.png")
    pixels = read_image(tmp_path / "both.png")
    assert min(difference(pixels[32, x], pixels[32, 32]) for x in (11, 53)) > 100
    ring("white", side=1024, width=2).save(tmp_path / "thin.png")
    assert np.ptp(read_image(tmp_path / "thin.png")) > 50


def test_cut_outs_and_outlined_drawings_stay_on_white(tmp_path):
    cut_out = ring("white", width=1, fill="black")  # With the fringe of a careless cut.
    cut_out.paste(CAT.resize((64, 64)), mask=ring((0, 0, 0, 0), width=1, fill="black"))
    for picture in (cut_out, ring("black", width=2, fill="white")):
        picture.save(tmp_path / "a.png")
        on_white = Image.alpha_composite(Image.new("RGBA", (64, 64), "white"), picture)
        assert difference(read_image(tmp_path / "a.png"), on_white.convert("RGB")) == 0


@pytest.mark.parametrize(
    ("size", "ending"), [((4000, 3000), "jpg"), ((3000, 2000), "png"), ((30000, 300), "jpg")]
)
def test_large_pictures_come_back_small(size, ending, tmp_path):
    Image.new("RGB", size, "teal").save(tmp_path / f"a.{ending}")
    assert read_image(tmp_path / f"a.{ending}").size < 600_000


def test_the_pixel_limit_is_named(tmp_path):
    Image.new("L", (1, 1)).save(tmp_path / "a.png")
    content = bytearray((tmp_path / "a.png").read_bytes())
    content[16:24] = struct.pack(">II", 25_000, 20_001)
    content[29:33] = struct.pack(">I", zlib.crc32(content[12:29]))
    (tmp_path / "a.png").write_bytes(content)
    with pytest.raises(UnreadableError, match="500 megapixels"):
        read_image(tmp_path / "a.png")


@pytest.mark.parametrize("ending", ["jpg", "png", "webp", "heic", "avif", "gif", "tiff", "bmp"])
@pytest.mark.parametrize("share", [0.01, 0.6])
def test_a_cut_off_image_is_unreadable(ending, share, tmp_path):
    path = tmp_path / f"a.{ending}"
    CAT.save(path)
    path.write_bytes(path.read_bytes()[: int(share * path.stat().st_size)])
    with pytest.raises(UnreadableError):
        read_image(path)


@pytest.mark.parametrize("mode", ["L", "P", "CMYK"])
@pytest.mark.parametrize(("orientation", "turns"), [(3, 2), (6, -1), (8, 1)])
def test_an_uncompressed_tiff_is_turned_and_not_scrambled(mode, orientation, turns, tmp_path):
    stored = CAT.convert(mode)
    stored.save(tmp_path / "a.tif", tiffinfo={274: orientation})
    assert difference(read_image(tmp_path / "a.tif"), np.rot90(stored.convert("RGB"), turns)) == 0


@pytest.mark.parametrize("progressive", [False, True])
@pytest.mark.parametrize("n_missing", [2, 60])
def test_a_jpeg_without_its_last_bytes_is_read(n_missing, progressive, tmp_path):
    path = tmp_path / "a.jpg"
    picture = Image.fromarray(data.chelsea())
    picture.save(path, progressive=progressive, quality=90)
    path.write_bytes(path.read_bytes()[:-n_missing])
    assert difference(read_image(path), picture) < 4


@pytest.mark.parametrize(("offset", "step"), [(0, 4), (0, 16), (51_200, 3)])
def test_16_bits_that_use_little_of_their_range_are_stretched(offset, step, tmp_path):
    ramp = np.tile(np.arange(256), (60, 1))
    values = (offset + step * ramp).astype(np.uint16)
    values[0, :2] = 0, 65535
    Image.fromarray(values).save(tmp_path / "a.png")
    assert difference(read_image(tmp_path / "a.png")[..., 0], ramp) < 1


def test_real_samples(shared):
    images = {path.name: read_image(path) for path in (shared / "fixtures/images").iterdir()}
    assert all(image.shape[2:] == (3,) and image.dtype == np.uint8 for image in images.values())
    for turned in ("Landscape_3.jpg", "Landscape_6.jpg", "Landscape_7.jpg"):
        assert difference(images[turned], images["Landscape_1.jpg"]) < 8
    assert difference(images["kimono.rotate90.avif"], images["kimono.avif"]) < 8
    assert 50 < images["basn0g16.png"].mean() < 220
