"""A cache of decoder revision 6, which showed 12-bit colour nearly black."""

import numpy as np
import tifffile
from PIL import Image

import cssc
from cssc.catalog.digests import content_key
from cssc.catalog.table import PHOTO, Item
from cssc.features.cache import FeatureCache
from cssc.support.packs import PackFolder


def test_what_was_black_or_failed_is_extracted_and_close_ups_move_on(photos, tmp_path, caplog):
    out, pixels = tmp_path / "out", np.arange(2700, dtype=np.uint16).reshape(30, 30, 3)
    tifffile.imwrite(photos / "deep.tif", pixels, photometric="rgb")
    Image.fromarray(pixels.astype(np.uint8)).save(photos / "wide.png")
    cssc.classify(photos, out, features="lbp", cores=1)
    cache = FeatureCache(out / ".cssc/features/store")
    tifffile.imwrite(photos / "float.tif", pixels / np.float32(2700), photometric="rgb")
    failed, deep, wide = (
        content_key(photos / name, PHOTO) for name in ("float.tif", "deep.tif", "wide.png")
    )
    box = "0.1 0.1 0.5 0.5"
    deep_part, wide_part = (Item("", PHOTO)._replace(content=c, box=box) for c in (deep, wide))
    parts = {deep_part.close_up.key, wide_part.close_up.key}
    cache.subjects.add(dict.fromkeys([deep, wide], box.encode()))
    cache.previews.add(dict.fromkeys(parts, b"preview"))
    cache.previews.folder.rename(cache.root / "previews-6")
    PackFolder(cache.root / "failures-2").add({failed: b"floating-point colour"})
    (out / "report.html").unlink()
    caplog.clear()
    cssc.classify(photos, out, features="lbp", cores=1)
    assert "photos: 2 items to extract" in caplog.text
    assert cache.previews.lacking(parts) == {deep_part.close_up.key}
    assert cache.subjects.lacking({deep, wide}) == {deep}
