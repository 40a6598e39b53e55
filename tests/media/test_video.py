from fractions import Fraction

import av
import numpy as np
import pytest

from cssc.errors import UnreadableError
from cssc.media import video


def write_counting_clip(path, n_frames, codec="mpeg4", times=None, rotation=0, options=None):
    """Frame t has brightness t on its left, and noise on its right."""
    rng = np.random.default_rng(0)
    with av.open(path, "w", options=options) as container:
        stream = container.add_stream(codec, rate=25, width=64, height=32, bit_rate=10**6)
        if rotation:
            stream.set_display_rotation(rotation)
        for t in range(n_frames):
            pixels = np.hstack([np.full((32, 32), t % 250), rng.integers(200, 250, (32, 32))])
            frame = av.VideoFrame.from_ndarray(pixels.astype(np.uint8), format="gray")
            frame.pts, frame.time_base = times[t] if times else t, Fraction(1, 25)
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


def test_a_variable_frame_rate_without_a_count_is_read_in_order(tmp_path):
    path = write_counting_clip(tmp_path / "a.webm", 40, "libvpx", [t * t for t in range(40)])
    (frames,) = video.read_clip(path).segments
    np.testing.assert_allclose(frames[:, 8:24, 4:20].mean(axis=(1, 2)), np.arange(40), atol=3)


@pytest.mark.parametrize(("rotation", "dark_corner"), [(90, (-4, 4)), (-90, (4, 4))])
def test_the_rotation_flag_is_followed(rotation, dark_corner, tmp_path):
    clip = video.read_clip(write_counting_clip(tmp_path / "a.mp4", 3, rotation=rotation))
    assert clip.segments[0].shape == (3, 64, 32)
    assert clip.stills[0][dark_corner].max() < 30


def test_a_long_clip_is_sampled_evenly_in_bounded_memory(tmp_path, monkeypatch):
    monkeypatch.setattr(video, "SEGMENT_FRAMES", 4)
    clip = video.read_clip(write_counting_clip(tmp_path / "a.mp4", 240))
    np.testing.assert_allclose(
        [frames[0, 16, 8] for frames in clip.segments], np.arange(0, 240, 32), atol=4
    )
    np.testing.assert_allclose([still[16, 8, 0] for still in clip.stills], [40, 120, 200], atol=16)


def test_one_frame(tmp_path):
    clip = video.read_clip(write_counting_clip(tmp_path / "a.mp4", 1))
    assert (len(clip.stills), len(clip.segments[0])) == (1, 1)


@pytest.mark.parametrize(
    ("name", "codec", "options"),
    [
        ("a.mp4", "mpeg4", None),
        ("b.mp4", "mpeg4", {"movflags": "faststart"}),
        ("a.avi", "mpeg4", None),
        ("a.webm", "libvpx", None),
    ],
)
def test_a_cut_off_clip_is_unreadable(name, codec, options, tmp_path):
    path = write_counting_clip(tmp_path / name, 60, codec, options=options)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(UnreadableError, match="cut-off"):
        video.read_clip(path)


def test_a_playlist_named_like_a_clip_is_not_followed(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_counting_clip(tmp_path / "other.avi", 3)
    (tmp_path / "a.mp4").write_text("ffconcat version 1.0\nfile other.avi\n")
    with pytest.raises(UnreadableError):
        video.read_clip(tmp_path / "a.mp4")


def test_clips_as_published(shared):
    for path in (shared / "fixtures/xvid").iterdir():
        (frames,) = video.read_clip(path).segments
        assert frames.shape[1:] == (144, 180)
        assert len(frames) >= 40


def test_a_title_that_is_not_utf8_does_no_harm(tmp_path):
    path = tmp_path / "a.avi"
    with av.open(path, "w") as container:
        container.metadata["title"] = "cafe-cafe"
        stream = container.add_stream("mpeg4", rate=25, width=32, height=32)
        frame = av.VideoFrame.from_ndarray(np.zeros((32, 32), np.uint8), format="gray")
        container.mux([*stream.encode(frame), *stream.encode()])
    assert b"cafe-cafe" in path.read_bytes()
    path.write_bytes(path.read_bytes().replace(b"cafe-cafe", b"caf\xe9-caf\xe9"))
    assert len(video.read_clip(path).stills) == 1
