"""Any clip that we read, in forms that every browser shows."""

import io
from collections.abc import Iterable, Iterator
from contextlib import closing
from fractions import Fraction
from pathlib import Path

import av
from av.video.reformatter import VideoReformatter
from PIL import Image

from cssc.media.frames import Frame
from cssc.media.packets import length_of
from cssc.media.recording import Recording
from cssc.support.boxes import Box

_N_EXCERPTS = 8
_FRAME_SECONDS, _LONGEST_PAUSE = 0.065, 0.4


def overview(path: Path, span: tuple[float, float] | None, seconds: float) -> Iterator[Frame]:
    """The whole clip or span if it is that short, or else excerpts from its start to its end."""
    first, end = span or (0, length_of(path).seconds)
    n_parts = 1 if end - first <= seconds else _N_EXCERPTS
    each, last = min(seconds, end - first) / n_parts, -1.0
    with closing(Recording(path)) as recording:
        for number in range(n_parts):
            start = first + number * (end - first - each) / (_N_EXCERPTS - 1)
            for frame in recording.frames(start, start + each):
                if frame.time >= last + _FRAME_SECONDS:
                    last = frame.time
                    yield frame


def animation(frames: Iterable[Frame], side: int, box: Box | None = None) -> bytes:
    """A looping WebP, of all or of the view around a box."""
    pictures, seconds = zip(*_pictures(frames, side, box), strict=True)
    output, milliseconds = io.BytesIO(), [round(1000 * duration) for duration in seconds]
    options = {"duration": milliseconds, "quality": 55, "method": 0, "kmax": 0}
    pictures[0].save(output, "WEBP", save_all=True, append_images=pictures[1:], **options)
    return output.getvalue()


def webm(frames: Iterable[Frame], side: int) -> bytes:
    output, time = io.BytesIO(), 0.0
    with av.open(output, "w", format="webm") as container:
        options = {"deadline": "realtime", "cpu-used": "8", "b": "1500k", "threads": "1"}
        stream = container.add_stream("vp8", rate=15, options=options)
        stream.codec_context.time_base = Fraction(1, 1000)
        for picture, seconds in _pictures(frames, side):
            if not time:
                stream.codec_context.width, stream.codec_context.height = picture.size
            frame = av.VideoFrame.from_image(picture)
            frame.pts, time = round(1000 * time), time + seconds
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return output.getvalue()


def _pictures(
    frames: Iterable[Frame], side: int, box: Box | None = None
) -> Iterator[tuple[Image.Image, float]]:
    """Each at the first one's size, with how long it shows."""
    scaler, size, earlier = VideoReformatter(), None, None
    for frame in frames:
        size = size or frame.scaled_size(side * (box.zoom if box else 1) / max(frame.size))
        gap = 0.1 if earlier is None else frame.time - earlier
        earlier = frame.time
        pixels = frame.to_array(size, "rgb24", scaler)
        yield (
            Image.fromarray(box.cut_from(pixels) if box else pixels),
            min(max(gap, 0.02), _LONGEST_PAUSE),
        )
