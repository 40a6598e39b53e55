"""Any photo or clip that we read, in a form that every browser shows."""

import io
from contextlib import closing
from functools import lru_cache
from itertools import islice
from pathlib import Path

from av.video.reformatter import VideoReformatter
from PIL import Image

from cssc.media.images import read_image
from cssc.media.video import decode_frames

_PHOTO_SIDE, _CLIP_SIDE = 900, 420
_CLIP_SECONDS, _FRAME_SECONDS, _MAX_FRAMES = 5, 0.07, 600


@lru_cache(maxsize=64)
def photo_jpeg(path: Path) -> bytes:
    image, output = Image.fromarray(read_image(path, _PHOTO_SIDE // 2)), io.BytesIO()
    image.thumbnail((_PHOTO_SIDE, _PHOTO_SIDE))
    image.save(output, "JPEG", quality=85)
    return output.getvalue()


@lru_cache(maxsize=32)
def clip_webp(path: Path) -> bytes:
    """The first seconds, as a looping animation."""
    scaler, output = VideoReformatter(), io.BytesIO()
    pictures: list[Image.Image] = []
    times: list[float] = []
    with closing(decode_frames(path)) as frames:
        for position, frame in enumerate(islice(frames, _MAX_FRAMES)):
            time = position / 25 if frame.stored.time is None else frame.stored.time
            if not times:
                size = frame.scaled_size(_CLIP_SIDE / max(frame.size))
            elif time - times[0] > _CLIP_SECONDS:
                break
            if not times or time - times[-1] >= _FRAME_SECONDS:
                pictures.append(Image.fromarray(frame.to_array(size, "rgb24", scaler)))
                times.append(time)
    milliseconds = round(1000 * (times[-1] - times[0]) / max(len(times) - 1, 1))
    pictures[0].save(
        output,
        "WEBP",
        save_all=True,
        append_images=pictures[1:],
        duration=milliseconds,
        quality=65,
        method=0,
        kmax=1,
    )
    return output.getvalue()
