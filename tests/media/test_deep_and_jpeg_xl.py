"""The pictures that Pillow does not read by itself."""

import imagecodecs
import numpy as np
import pytest
import rawpy
import tifffile
from PIL import Image
from skimage import data

from benchmarks.raw_files import write_dng
from cssc.media import limits
from cssc.media.compression import Compression
from cssc.media.images import read_image
from cssc.media.jpeg_xl import stated_size
from cssc.migrate import _decodes_anew
from cssc.support.errors import UnreadableError

CAT = data.astronaut()[:360:6, :480:6]
FULL, TWELVE = CAT.astype(np.uint16) * 257, CAT.astype(np.uint16) << 4
LEFT, TOP = np.zeros((2, *CAT.shape[:2]), bool)
LEFT[:, :40] = TOP[:30] = True


def gap(a, b):
    assert a.shape == b.shape
    return np.abs(a.astype(float) - b).max()


def write_tiff(path, samples, planar=False, photometric="rgb", **more):
    order = "separate" if planar else "contig"
    samples = np.moveaxis(samples, 2, 0) if planar else samples
    tifffile.imwrite(path, samples, photometric=photometric, planarconfig=order, **more)
    return path


@pytest.mark.parametrize("planar", [False, True])
@pytest.mark.parametrize(
    "storage",
    [{}, {"compression": "lzw", "predictor": True}, {"byteorder": ">", "tile": (32, 32)}],
    ids=["plain", "lzw", "tiles"],
)
def test_colour_of_any_depth_and_order_is_the_picture(planar, storage, tmp_path):
    deep = CAT.astype(np.uint16)
    for samples in (CAT, deep, deep << 2, TWELVE, deep << 6, FULL, CAT / np.float32(255), CAT / 1):
        path = write_tiff(tmp_path / "a.tif", samples, planar, **storage)
        assert gap(read_image(path), CAT) <= 2, (samples.dtype, samples.max())


@pytest.mark.parametrize("planar", [False, True])
@pytest.mark.parametrize("shape", [(3, 3), (3, 7), (7, 3), (1, 1)])
def test_the_file_tells_the_order_of_planes_and_the_shape_does_not(planar, shape, tmp_path):
    corner = np.s_[: shape[0], : shape[1]]
    assert gap(read_image(write_tiff(tmp_path / "a.tif", FULL[corner], planar)), CAT[corner]) == 0


def test_a_deep_png_is_read_likewise_and_both_come_upright(tmp_path):
    (tmp_path / "a.png").write_bytes(imagecodecs.png_encode(TWELVE))
    assert gap(read_image(tmp_path / "a.png"), CAT) == 0
    write_tiff(tmp_path / "a.tif", TWELVE, planar=True, extratags=[(274, "H", 1, 6)])
    assert gap(read_image(tmp_path / "a.tif"), np.rot90(CAT, -1)) == 0
    assert Compression.of(tmp_path / "a.tif").orientation == 6


def test_a_fourth_sample_is_opacity_only_if_the_file_says_so(tmp_path):
    samples = np.dstack([TWELVE, LEFT * np.uint16(4095)])
    cut_out = np.where(LEFT[..., None], CAT, 255)
    for kind, expected in {
        "unassalpha": cut_out,
        "assocalpha": cut_out,
        "unspecified": CAT,
    }.items():
        path = write_tiff(tmp_path / "a.tif", samples, extrasamples=[kind])
        assert gap(read_image(path), expected) == 0, kind


def test_deep_ink_stays_pale(tmp_path):
    ink = np.dstack([(65535 - FULL) // 8, np.zeros(LEFT.shape, np.uint16)])
    path = write_tiff(tmp_path / "a.tif", ink, planar=True, photometric="separated")
    assert gap(read_image(path), 255 - (255 - CAT) // 8) <= 1


@pytest.mark.parametrize("kind", [np.uint8, np.uint16, np.float64])
@pytest.mark.parametrize("order", ["planes", "interleaved", "pages"])
def test_grey_channels_all_show_however_they_are_stored(kind, order, tmp_path):
    samples, path = np.dstack([200 * LEFT, 40 * TOP]).astype(kind), tmp_path / "a.tif"
    if order == "pages":
        tifffile.imwrite(path, np.moveaxis(samples, 2, 0), metadata={"axes": "CYX"})
    else:
        write_tiff(path, samples, order == "planes", "minisblack", extrasamples=["unspecified"])
    assert np.array_equal(read_image(path)[..., :2] > 200, np.dstack([LEFT, TOP]))


def test_jpeg_xl_is_read_by_its_content(tmp_path):
    grey, opacity = CAT[..., 1].copy(), LEFT * np.uint8(255)
    cases = [
        (CAT, {}, CAT),
        (CAT, {"usecontainer": True}, CAT),
        (TWELVE, {"bitspersample": 12}, CAT),
        (CAT / np.float32(255), {}, CAT),
        (np.stack([CAT, 255 - CAT]), {}, CAT),
        (grey, {}, np.dstack([grey] * 3)),
        (opacity // 255, {"bitspersample": 1}, np.dstack([opacity] * 3)),
        (np.dstack([CAT, opacity]), {}, np.where(LEFT[..., None], CAT, 255)),
    ]
    for number, (samples, how, expected) in enumerate(cases):
        content = imagecodecs.jpegxl_encode(samples, lossless=True, effort=1, **how)
        (tmp_path / "a.jpg").write_bytes(content)
        assert gap(read_image(tmp_path / "a.jpg"), expected) <= 1, number
    assert Compression.of(tmp_path / "a.jpg").size == CAT.shape[1::-1]


@pytest.mark.parametrize("size", [(8, 8), (64, 48), (256, 8), (601, 3), (3, 9000), (533, 300)])
@pytest.mark.parametrize("in_container", [False, True])
def test_the_size_of_a_jpeg_xl_is_known_without_decoding(size, in_container):
    blank = np.zeros(size[::-1], np.uint8)
    content = imagecodecs.jpegxl_encode(blank, lossless=True, effort=1, usecontainer=in_container)
    assert stated_size(content) == size


@pytest.mark.filterwarnings("ignore:::PIL.TiffImagePlugin")  # As cssc itself does.
@pytest.mark.parametrize("encode", ["jpeg xl", "tiff"])
def test_the_limit_holds_and_a_cut_off_file_is_unreadable(encode, tmp_path, monkeypatch):
    path = write_tiff(tmp_path / "a.tif", TWELVE, compression="zlib")
    content = path.read_bytes() if encode == "tiff" else imagecodecs.jpegxl_encode(CAT, effort=1)
    for length in (2, 4, 9, 30, 150, len(content) // 2):
        path.write_bytes(content[:length])
        with pytest.raises(UnreadableError, match="damaged"):
            read_image(path)
    path.write_bytes(content)
    monkeypatch.setattr(limits, "MAX_MEGAPIXELS", 0.001)
    with pytest.raises(UnreadableError, match="limit"):
        read_image(path)


def test_a_raw_file_is_developed_if_its_preview_is_h265(tmp_path, monkeypatch):
    class WithH265(rawpy.RawPy):
        def extract_thumb(self):
            raise NotImplementedError("thumb type: 4")

    def imread(name):
        (raw := WithH265()).open_file(name)
        return raw

    red = np.full((128, 192, 3), (220, 0, 0), np.uint8)
    monkeypatch.setattr(rawpy, "imread", imread)
    found = read_image(write_dng(tmp_path / "a.cr3", red, red[..., ::-1].copy()))
    assert found.mean(axis=(0, 1)).argmax() == 0


def test_only_what_pillow_misread_has_changed_since_revision_6(tmp_path):
    write_tiff(tmp_path / "twelve.tif", TWELVE)
    write_tiff(tmp_path / "planar.tif", FULL, planar=True)
    write_tiff(tmp_path / "full.tif", FULL, extratags=[(274, "H", 1, 6)])
    tifffile.imwrite(tmp_path / "channels.tif", np.stack([TWELVE[..., 0]] * 2), imagej=True)
    (tmp_path / "twelve.png").write_bytes(imagecodecs.png_encode(TWELVE))
    (tmp_path / "full.png").write_bytes(imagecodecs.png_encode(FULL))
    Image.fromarray(CAT).save(tmp_path / "plain.jpg")
    write_dng(tmp_path / "raw.dng", CAT, CAT)
    changed = {p.name for p in tmp_path.iterdir() if _decodes_anew(tmp_path, p.name, "photo", 6)}
    assert changed == {"twelve.tif", "planar.tif", "twelve.png"}


def test_real_samples_are_neither_black_nor_scrambled(shared):
    inputs = shared / "fixtures/inputs"
    paths = [*inputs.glob("deep-tiff/**/*.tif"), *inputs.glob("jpeg-xl/*.jxl")]
    assert len(paths) == 19
    for path in paths:
        assert np.percentile(read_image(path), 99) > 100, path
    for path in inputs.glob("deep-tiff/*4.tif"):
        assert gap(read_image(path), np.moveaxis(tifffile.imread(path), 0, 2) >> 8) == 0
