from fractions import Fraction

import av
import numpy as np
import pytest

from cssc.media import hdr, video
from cssc.support.errors import UnreadableError


def write_counting_clip(
    path, n_frames, codec="mpeg4", times=None, rotation=0, options=None, hflip=False
):
    """Frame t has brightness t on its left, and noise on its right."""
    rng = np.random.default_rng(0)
    with av.open(path, "w", options=options) as container:
        stream = container.add_stream(codec, rate=25, width=64, height=32, bit_rate=10**6)
        stream.pix_fmt = "gray" if codec == "png" else "yuv420p"
        if rotation or hflip:
            stream.set_display_rotation(rotation, hflip=hflip)
        for t in range(n_frames):
            pixels = np.hstack([np.full((32, 32), t % 250), rng.integers(200, 250, (32, 32))])
            frame = av.VideoFrame.from_ndarray(pixels.astype(np.uint8), format="gray")
            frame.pts, frame.time_base = times[t] if times else t, Fraction(1, 25)
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


def test_a_variable_frame_rate_without_a_count_is_read_in_order(tmp_path):
    path = write_counting_clip(tmp_path / "a.webm", 40, "libvpx", [t * t for t in range(40)])
    frames = np.stack(
        [frame.stored.to_ndarray(format="gray") for frame in video.decode_frames(path)]
    )
    np.testing.assert_allclose(frames[:, 8:24, 4:20].mean(axis=(1, 2)), np.arange(40), atol=3)


@pytest.mark.parametrize(("rotation", "dark_corner"), [(90, (-4, 4)), (-90, (4, 4))])
def test_the_rotation_flag_is_followed(rotation, dark_corner, tmp_path):
    clip = video.read_clip(write_counting_clip(tmp_path / "a.mp4", 3, rotation=rotation))
    assert clip.segments[0].frames.shape == (3, 64, 32)
    assert clip.stills[0][dark_corner].max() < 30


@pytest.mark.parametrize("rotation", [0, 90, 180, -90])
def test_the_mirror_flag_is_followed(rotation, tmp_path):
    plain, mirrored = (
        video.read_clip(write_counting_clip(tmp_path / "a.mp4", 1, rotation=rotation, hflip=hflip))
        for hflip in (False, True)
    )
    np.testing.assert_array_equal(mirrored.stills[0], plain.stills[0][:, ::-1])


def test_a_bad_frame_costs_only_itself(tmp_path):
    path = write_counting_clip(tmp_path / "a.mp4", 30, "png")
    content = path.read_bytes().split(b"\x89PNG")
    path.write_bytes(b"\x89PNG".join(content[:10]) + b"oops" + b"\x89PNG".join(content[10:]))
    assert len(video.read_clip(path).segments[0].frames) == 29


@pytest.mark.parametrize(
    ("transfer", "white", "grey"), [(hdr.PQ, 0.58, 0.38), (hdr.HLG, 0.75, 0.38)]
)
def test_hdr_reference_levels(transfer, white, grey):
    """BT.2408 gives the signals for reference white and for an 18% grey card, at 26 nits."""
    shown = hdr.to_sdr(np.array([0, grey, white, 1])[:, None] * np.ones(3), transfer, True)
    np.testing.assert_allclose(shown[:, 1], [0, 255 * (26 / 203) ** (1 / 2.4), 249, 255], atol=3)


def test_odd_clips_look_as_in_a_player(shared):
    def still(name):
        return video.read_clip(shared / "fixtures/inputs" / name).stills[0].astype(float)

    for name in ("hlg", "pq"):
        assert np.abs(still(f"hdr-clip/{name}.mov") - still("hdr-clip/sdr.mov")).mean() < 14
    for name in ("stored_square_shown_wide.mp4", "camcorder_interlaced.MTS"):
        height, width, _ = still(f"anamorphic-clip/{name}").shape
        assert width / height == pytest.approx(16 / 9, abs=0.02)
    assert still("odd-media/joined.ts").std() > 10
    with pytest.raises(UnreadableError, match="no decoder"):
        still("odd-media/unknown_codec.avi")


def test_a_long_clip_is_sampled_evenly_in_bounded_memory(tmp_path, monkeypatch):
    monkeypatch.setattr(video, "SEGMENT_SECONDS", 0.159)
    clip = video.read_clip(write_counting_clip(tmp_path / "a.mp4", 240))
    np.testing.assert_allclose(
        [frames[0, 16, 8] for frames, _ in clip.segments], np.arange(0, 240, 32), atol=4
    )
    np.testing.assert_allclose([still[16, 8, 0] for still in clip.stills], [40, 120, 200], atol=16)


def test_one_frame(tmp_path):
    clip = video.read_clip(write_counting_clip(tmp_path / "a.mp4", 1))
    assert (len(clip.stills), len(clip.segments[0].frames)) == (1, 1)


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
        ((frames, _),) = video.read_clip(path).segments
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
