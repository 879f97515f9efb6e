import struct

import numpy as np
import pillow_heif
import pytest
from PIL import Image
from PIL.PngImagePlugin import PngInfo

from facesr_lite.data import as_grey, read_frames, read_image, read_photo
from facesr_lite.data.images import as_photo

P3_COLOUR, P3_IN_SRGB = (201, 80, 61), (217, 69, 51)
P3_CHUNK = struct.pack(">8I", 31270, 32900, 68000, 32000, 26500, 69000, 15000, 6000)
LINEAR_CHUNK = struct.pack(">I", 100_000)


def make_profile(space, gamma):
    """Return a minimal ICC profile with sRGB's primaries and a power-law curve."""

    def pack_xyz(*xyz):
        return b"XYZ \0\0\0\0" + struct.pack(">3i", *(round(65536 * value) for value in xyz))

    curve = b"curv\0\0\0\0" + struct.pack(">IHxx", 1, round(256 * gamma))
    tags = {b"wtpt": pack_xyz(0.9642, 1, 0.8249), b"kTRC": curve}
    if space == b"RGB ":
        tags |= {
            b"rXYZ": pack_xyz(0.4361, 0.2225, 0.0139),
            b"gXYZ": pack_xyz(0.3851, 0.7169, 0.0971),
            b"bXYZ": pack_xyz(0.1431, 0.0606, 0.7141),
        } | dict.fromkeys([b"rTRC", b"gTRC", b"bTRC"], curve)
    table, body, start = struct.pack(">I", len(tags)), b"", 132 + 12 * len(tags)
    for name, data in tags.items():
        table += struct.pack(">4sII", name, start + len(body), len(data))
        body += data
    fields = start + len(body), 0x02100000, b"mntr", space, b"XYZ ", b"acsp", tags[b"wtpt"][8:]
    return struct.pack(">I4xI4s4s4s12x4s28x12s48x", *fields) + table + body


def make_chunks(**chunks):
    info = PngInfo()
    for name, data in chunks.items():
        info.add(name.encode(), data)
    return info


def assert_colour(path, expected, tolerance=1):
    photo = read_photo(path)
    np.testing.assert_allclose(photo.getpixel((1, 1)), expected, atol=tolerance)
    np.testing.assert_allclose(read_image(path), as_grey(photo), atol=1e-6)
    assert as_photo(photo).tobytes() == photo.tobytes()


@pytest.mark.parametrize(
    ("mode", "suffix"),
    [("RGB", "jpg"), ("RGB", "tif"), ("RGBA", "png"), ("L", "png"), ("L", "jpg"), ("LA", "png")],
)
def test_icc_profile_is_applied(tmp_path, mode, suffix):
    profile = make_profile(b"GRAY" if mode[0] == "L" else b"RGB ", 1.8)
    image = Image.new("L", (8, 8), 100).convert(mode)
    image.save(path := tmp_path / f"a.{suffix}", icc_profile=profile)
    assert_colour(path, 119)


@pytest.mark.parametrize("profile", [b"nonsense", make_profile(b"GRAY", 1.8)[:140]], ids=len)
def test_invalid_profile_is_ignored(tmp_path, profile):
    Image.new("L", (8, 8), 100).save(path := tmp_path / "a.png", icc_profile=profile)
    assert_colour(path, 100, tolerance=0)


def test_a_grey_profile_in_a_cmyk_file_is_ignored(tmp_path):
    image = Image.new("CMYK", (8, 8), (155, 155, 155, 0))
    image.save(path := tmp_path / "a.tif", icc_profile=make_profile(b"GRAY", 1.8))
    assert read_photo(path).mode == "RGB"
    assert_colour(path, 100)


@pytest.mark.parametrize(
    ("chunks", "colour", "expected"),
    [
        ({"gAMA": LINEAR_CHUNK}, (100, 100, 100), 168),
        ({"gAMA": struct.pack(">I", 45455)}, (20, 20, 20), 20),
        ({"gAMA": LINEAR_CHUNK, "sRGB": b"\0"}, (100, 100, 100), 100),
        ({"cHRM": P3_CHUNK}, P3_COLOUR, P3_IN_SRGB),
        ({"cHRM": bytes(32)}, P3_COLOUR, P3_COLOUR),
        ({"cICP": bytes([12, 13, 0, 1]), "gAMA": LINEAR_CHUNK}, P3_COLOUR, P3_IN_SRGB),
        ({"cICP": bytes([1, 8, 0, 1])}, (100, 100, 100), 168),
        ({"cICP": bytes([11, 13, 0, 1])}, (200, 200, 200), 200),  # another white point
    ],
)
def test_png_colour_chunks_are_applied(tmp_path, chunks, colour, expected):
    image = Image.new("RGB", (8, 8), colour)
    image.save(path := tmp_path / "a.png", pnginfo=make_chunks(**chunks))
    assert_colour(path, expected)


def test_nclx_primaries_are_applied(tmp_path):
    image = Image.new("RGB", (64, 64), P3_COLOUR)
    image.save(avif := tmp_path / "a.avif", quality=100)
    avif.write_bytes(avif.read_bytes().replace(b"nclx\0\x01", b"nclx\0\x0c"))
    heic = tmp_path / "a.heic"
    pillow_heif.from_pillow(image).save(heic, quality=100, color_primaries=12)
    for path in (avif, heic):
        assert_colour(path, P3_IN_SRGB, tolerance=2)


@pytest.mark.parametrize(
    "options",
    [{"icc_profile": make_profile(b"GRAY", 1)}, {"pnginfo": make_chunks(gAMA=LINEAR_CHUNK)}],
)
def test_conversion_keeps_sixteen_bits(tmp_path, options):
    levels = np.arange(300, 65000, 16, dtype=np.uint16)[None]
    Image.fromarray(levels).save(tmp_path / "a.png", **options)
    actual = read_image(tmp_path / "a.png")
    np.testing.assert_allclose(actual, 1.055 * (levels / 65535) ** (1 / 2.4) - 0.055, atol=5e-4)
    assert (np.diff(actual) > 0).all()


def test_every_frame_of_an_animation_is_converted(tmp_path):
    first, second = (Image.new("L", (8, 8), level) for level in (100, 50))
    chunks = make_chunks(cICP=bytes([1, 8, 0, 1]))
    first.save(tmp_path / "a.png", save_all=True, append_images=[second], pnginfo=chunks)
    assert [round(255 * frame[0, 0]) for frame in read_frames(tmp_path / "a.png")] == [168, 122]
