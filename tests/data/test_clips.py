import struct
from fractions import Fraction

import av
import numpy as np
import pytest
from PIL import Image

from facesr_lite.data import carphone_path
from facesr_lite.data.clips import read_frames, read_pictures


def write_video(path, frames, codec="mpeg4", rate=10, **settings):
    options = {"movflags": "faststart"} if path.suffix == ".mp4" else {}
    with av.open(str(path), "w", options=options) as file:
        stream = file.add_stream(codec, rate=rate, bit_rate=4_000_000)
        stream.cctx.height, stream.cctx.width = frames[0].shape
        for name, value in settings.items():
            setattr(stream.cctx, name, value)
        for frame in frames:
            file.mux(stream.encode(av.VideoFrame.from_ndarray(frame, "gray")))
        file.mux(stream.encode())


def write_animation(path, frames, **options):
    first, *other_frames = map(Image.fromarray, frames)
    first.save(path, save_all=True, append_images=other_frames, quality=95, **options)


@pytest.fixture
def frames(orl):
    return (orl.images[:12] * 255).round().astype(np.uint8)


def read_durations(path):
    return [round(image.info["duration"]) for image in read_pictures(path)]


def is_close_to_frames(path, frames):
    return np.abs(np.array(list(read_frames(path))) - frames / 255).mean() < 0.02


@pytest.mark.parametrize("suffix", ["mp4", "mkv", "avi"])
def test_a_video_is_read_unless_truncated(tmp_path, frames, suffix):
    write_video(path := tmp_path / f"a: b.{suffix}", frames)
    assert is_close_to_frames(path, frames)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(ValueError, match="truncated"):
        list(read_frames(path))


@pytest.mark.parametrize("rotation_count", range(4))
@pytest.mark.parametrize("mirror", [1, -1])
def test_every_display_matrix(tmp_path, frames, rotation_count, mirror):
    write_video(path := tmp_path / "phone.mp4", frames)
    (a, b), (c, d) = (
        np.diag([mirror, 1]) @ np.linalg.matrix_power([[0, 1], [-1, 0]], rotation_count) << 16
    )
    data = bytearray(path.read_bytes())
    struct.pack_into(">5i", data, data.index(b"tkhd") + 44, a, b, 0, c, d)  # the track's header
    path.write_bytes(data)
    assert is_close_to_frames(path, np.rot90(frames[:, :, ::mirror], -rotation_count, axes=(1, 2)))


def test_pixels_that_are_not_square(tmp_path, frames):
    narrow = [np.array(Image.fromarray(frame).resize((46, 112))) for frame in frames]
    write_video(tmp_path / "a.mp4", narrow, sample_aspect_ratio=Fraction(2))
    assert is_close_to_frames(tmp_path / "a.mp4", frames)


def test_a_low_frame_rate_is_not_truncation(tmp_path, frames):
    write_video(tmp_path / "a.wmv", frames, "wmv2", rate=2)
    assert is_close_to_frames(tmp_path / "a.wmv", frames)


def test_hdr_reference_white_is_white(tmp_path):
    levels = np.repeat(np.array([[0, 191]] * 16, np.uint8), 16, axis=1)  # HLG's white is 75%
    hlg = {"color_trc": 18, "color_primaries": 9, "colorspace": 9}
    write_video(tmp_path / "a.mp4", [levels] * 2, "libx264", **hlg)
    assert np.allclose(next(read_frames(tmp_path / "a.mp4"))[8, [4, 28]], [0, 1], atol=0.03)


@pytest.mark.parametrize("suffix", ["gif", "png", "webp", "avif", "tif"])
def test_an_animation_is_read_unless_truncated(tmp_path, frames, suffix):
    write_animation(path := tmp_path / f"a.{suffix}", frames, duration=50)
    assert (
        is_close_to_frames(path, frames)
        and read_durations(path) == [100 if suffix == "tif" else 50] * 12
    )
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(ValueError, match="truncated"):
        list(read_frames(path))


def test_a_gif_with_no_durations_and_one_truncated_between_frames(tmp_path, frames):
    write_animation(path := tmp_path / "a.gif", frames)
    assert is_close_to_frames(path, frames)
    path.write_bytes(path.read_bytes()[:-1])
    with pytest.raises(ValueError, match="truncated"):
        list(read_frames(path))


def test_the_frame_limit_holds_for_a_directory(tmp_path):
    (tmp_path / "0.pgm").write_bytes(b"P5 7000 7000 255\n")
    with pytest.raises(ValueError, match="40 megapixels"):
        list(read_frames(tmp_path))


def test_a_directory_in_natural_order(tmp_path, frames):
    (directory := tmp_path / "frames").mkdir()
    for index, image in enumerate(map(Image.fromarray, frames)):
        image.save(directory / f"frame{index}.PNG")
    for name in ("._frame1.PNG", "notes.txt"):
        (directory / name).write_text("junk")
    assert is_close_to_frames(directory, frames)


def test_an_empty_directory_and_a_text_file_are_rejected(tmp_path):
    with pytest.raises(ValueError, match="no frames"):
        list(read_frames(tmp_path))
    for name in ("a.mp4", "a.txt"):
        (tmp_path / name).write_text("hello " * 500)
        with pytest.raises(ValueError, match="not a video"):
            list(read_frames(tmp_path / name))


def test_real_clips(shared):
    assert np.shape(list(read_frames(carphone_path()))) == (120, 144, 192)
    for path in (shared / "video").iterdir():
        assert sum(1 for _ in read_frames(path)) > 20


def encode_frames(
    frames, codec, file, container=None, *, times=None, skip_count=0, last_duration=None
):
    """Write `frames` at 10 a second, without the first `skip_count` packets."""
    with av.open(file, "w", format=container) as writer:
        stream = writer.add_stream(codec, rate=10, bit_rate=4_000_000)
        stream.cctx.height, stream.cctx.width = frames[0].shape
        stream.cctx.gop_size = 4
        packets = []
        for pixels, pts in zip(frames, times or range(len(frames)), strict=True):
            frame = av.VideoFrame.from_ndarray(pixels, "gray")
            frame.pts = pts
            packets += stream.encode(frame)
        packets += stream.encode()
        if last_duration:
            packets[-1].duration = last_duration
        writer.mux(packets[skip_count:])


@pytest.mark.parametrize(("suffix", "codec"), [("avi", "mpeg4"), ("flv", "flv"), ("wmv", "wmv2")])
def test_a_long_last_frame_is_not_truncation(tmp_path, frames, suffix, codec):
    encode_frames(frames, codec, str(path := tmp_path / f"a.{suffix}"), last_duration=50)
    assert is_close_to_frames(path, frames)


@pytest.mark.parametrize("suffix", ["flv", "ivf"])
def test_truncation_is_detected_in_other_containers(tmp_path, frames, suffix):
    codec = {"flv": "flv", "ivf": "libvpx"}[suffix]
    write_video(path := tmp_path / f"a.{suffix}", frames, codec, rate=25)
    assert is_close_to_frames(path, frames)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 3 // 4])
    with pytest.raises(ValueError, match="truncated"):
        list(read_frames(path))


def test_a_clip_that_starts_between_keyframes(tmp_path, frames):
    encode_frames([frames[0]] * 12, "libvpx", str(path := tmp_path / "a.webm"), skip_count=1)
    assert is_close_to_frames(path, np.array([frames[0]] * 8))


def test_bytes_after_a_gif_trailer_are_ignored(tmp_path, frames):
    write_animation(path := tmp_path / "a.gif", frames)
    path.write_bytes(path.read_bytes() + b"<!-- comment -->")
    assert is_close_to_frames(path, frames)


@pytest.mark.parametrize("suffix", ["mp4", "mkv", "avi"])
def test_latin_1_metadata(tmp_path, frames, suffix):
    write_video(path := tmp_path / f"a.{suffix}", frames)
    assert b"Lavf" in path.read_bytes()
    path.write_bytes(path.read_bytes().replace(b"Lavf", "Café".encode("latin-1")))
    assert is_close_to_frames(path, frames)


def test_a_codec_without_a_decoder_is_named(tmp_path, frames):
    write_video(path := tmp_path / "a.mp4", frames, "libx264")
    path.write_bytes(path.read_bytes().replace(b"avc1", b"zzzz"))
    with pytest.raises(ValueError, match=r"a\.mp4 has the video codec 'zzzz'"):
        next(read_frames(path))


def test_frames_are_scaled_to_the_first_size_without_distortion(tmp_path, frames):
    large = frames[:4].repeat(2, axis=1).repeat(2, axis=2)
    with (path := tmp_path / "a.ts").open("wb") as file:
        for part in (frames[:4], large, large[:, :112]):
            encode_frames(part, "libx264", file, "mpegts")
    actual = np.array(list(read_frames(path)))
    assert actual.shape == (12, 112, 92) and read_durations(path) == [100] * 12
    assert np.abs(actual[4:8] - frames[:4] / 255).mean() < 0.02
    assert np.abs(actual[8:, 28:84] - frames[:4, :56] / 255).mean() < 0.02


@pytest.mark.parametrize("suffix", ["mp4", "mkv", "avi", "ts"])
def test_variable_frame_rate(tmp_path, frames, suffix):
    encode_frames(frames[:5], "mpeg4", str(path := tmp_path / f"a.{suffix}"), times=[0, 1, 2, 7, 9])
    assert read_durations(path)[:4] == [100, 100, 500, 200]


@pytest.mark.parametrize("suffix", ["avi", "h264"])
def test_reordered_frames_without_timestamps_have_equal_durations(tmp_path, frames, suffix):
    write_video(path := tmp_path / f"a.{suffix}", [frames[0]] * 12, "libx264")
    assert read_durations(path) == [100] * 12


@pytest.mark.parametrize(
    ("size", "matrix", "tags", "expected"),
    [
        ((1280, 720), "itu709", {}, (201, 80, 61)),
        ((720, 1280), "itu709", {}, (201, 80, 61)),
        ((480, 640), "itu601", {}, (201, 80, 61)),
        ((1280, 720), "itu601", {"colorspace": 6}, (201, 80, 61)),
        ((64, 64), "itu709", {"colorspace": 1, "color_primaries": 12}, (217, 69, 51)),
    ],
)
def test_video_colours(tmp_path, size, matrix, tags, expected):
    frame = av.VideoFrame.from_image(Image.new("RGB", size, (201, 80, 61)))
    planes = frame.to_ndarray(format="yuv420p", dst_colorspace=matrix, dst_color_range="MPEG")
    with av.open(str(path := tmp_path / "a.mp4"), "w") as file:
        stream = file.add_stream("libx264", rate=10, width=size[0], height=size[1])
        for name, value in tags.items():
            setattr(stream.cctx, name, value)
        file.mux(stream.encode(av.VideoFrame.from_ndarray(planes, "yuv420p")) + stream.encode())
    np.testing.assert_allclose(next(read_pictures(path)).getpixel((9, 9)), expected, atol=3)
