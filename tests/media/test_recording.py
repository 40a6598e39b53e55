from fractions import Fraction
from itertools import pairwise

import av
import numpy as np
import pytest

from cssc.media import recording
from cssc.media.packets import length_of
from cssc.media.playback import overview
from cssc.media.recording import Recording

STEADY = list(range(200))
UNEVEN = [*range(50), *range(50, 100, 5), *range(160, 200)]
B_FRAMES = {"g": "12", "bf": "2"}


def write_numbered(path, ticks, codec="mpeg4", options=B_FRAMES, **container_options):
    """Ticks are 25ths of a second, and each frame shows its own as eight bars."""
    with av.open(path, "w", **container_options) as container:
        stream = container.add_stream(codec, rate=25, width=128, height=32, options=options)
        for tick in ticks:
            bars = np.tile(255 * np.unpackbits(np.uint8([tick])).repeat(16), (32, 1))
            frame = av.VideoFrame.from_ndarray(bars, format="gray")
            frame.pts, frame.time_base = tick, Fraction(1, 25)
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


def numbers(frames):
    bars = (frame.stored.to_ndarray(format="gray")[16, 8::16] > 127 for frame in frames)
    return [int(np.packbits(bar)[0]) for bar in bars]


@pytest.mark.parametrize(
    ("name", "ticks", "arguments"),
    [
        ("a.mp4", UNEVEN, {"codec": "libx264"}),
        ("a.mkv", UNEVEN, {}),
        ("a.ts", UNEVEN, {"codec": "libx264"}),
        ("a.mpg", STEADY, {"codec": "mpeg2video"}),
        ("a.avi", STEADY, {"options": {"g": "12"}}),
        ("live.webm", UNEVEN, {"codec": "libvpx", "container_options": {"live": "1"}}),
        ("bare.mp4", STEADY, {"codec": "libx264", "options": {"bf": "0"}, "format": "h264"}),
    ],
)
def test_a_stretch_has_the_frames_of_its_time_however_it_is_reached(
    name, ticks, arguments, tmp_path
):
    path = write_numbered(tmp_path / name, ticks, **arguments)
    assert length_of(path) == pytest.approx((8, 8), abs=0.001)
    in_order = Recording(path)
    for start, end in pairwise(range(9)):
        inside = [tick for tick in ticks if 25 * start <= tick < 25 * end]
        expected = inside or [max(tick for tick in ticks if tick < 25 * start)]
        assert numbers(in_order.frames(start, end)) == expected
        assert numbers(Recording(path).frames(start, end)) == expected


def test_joined_transport_streams_are_on_one_clock(tmp_path):
    part = write_numbered(tmp_path / "part.ts", UNEVEN, "libx264").read_bytes()
    (path := tmp_path / "joined.ts").write_bytes(2 * part)
    assert length_of(path).seconds == pytest.approx(16, abs=0.1)
    assert numbers(Recording(path).frames(10.1, 11.1)) == [55, 60, 65, 70, 75]


@pytest.mark.parametrize(("name", "options"), [("a.mkv", {}), ("a.mp4", {"movflags": "faststart"})])
def test_a_cut_off_recording_has_two_lengths(name, options, tmp_path):
    path = write_numbered(tmp_path / name, STEADY, container_options=options)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    seconds, stated = length_of(path)
    assert 2 < seconds < 5
    assert stated == 8
    assert numbers(Recording(path).frames(1, 2)) == list(range(25, 50))


def test_stretches_in_order_open_the_file_once(tmp_path, monkeypatch):
    starts, decode = [], recording.decode_frames
    monkeypatch.setattr(recording, "decode_frames", lambda p, s: starts.append(s) or decode(p, s))
    reader = Recording(write_numbered(tmp_path / "a.mp4", STEADY))
    for start in (2, 3, 5, 1):
        assert numbers(reader.frames(start, start + 1))[0] == 25 * start
    assert starts == [2, 1]


def test_an_overview_keeps_within_its_span(tmp_path):
    path = write_numbered(tmp_path / "a.mp4", STEADY)
    assert numbers(overview(path, (2, 3), 8)) == list(range(50, 75, 2))
    excerpts = numbers(overview(path, None, 2))
    assert (excerpts[0], excerpts[-1] > 195, len(excerpts) < 35) == (0, True, True)
