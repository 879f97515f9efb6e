import struct

import numpy as np
import pytest
from PIL import Image

import facesr_lite as fsr
from facesr_lite.data.images import read_photo

GREYS = np.arange(0, 240, 10, dtype=np.uint8).reshape(4, 6)


@pytest.mark.parametrize(
    ("mode", "suffix"),
    [("L", "png"), ("P", "gif"), ("RGB", "bmp"), ("RGBA", "png"), ("LA", "png"), ("CMYK", "tif")],
)
def test_every_mode_gives_the_same_greys(tmp_path, mode, suffix):
    Image.fromarray(GREYS).convert(mode).save(path := tmp_path / f"é a.{suffix}")
    image = fsr.read_image(path)
    assert image.dtype == np.float32 and np.allclose(image, GREYS / 255)


@pytest.mark.parametrize("suffix", ["png", "tif", "pgm"])
def test_sixteen_bits_are_not_clipped(tmp_path, suffix):
    levels = GREYS.astype(np.uint16) * 257 + 3
    Image.fromarray(levels).save(path := tmp_path / f"levels.{suffix}")
    assert np.allclose(fsr.read_image(path), levels / 65535)
    assert np.array_equal(read_photo(path), GREYS)


def test_transparent_pixels_are_white_whatever_they_hide(tmp_path):
    Image.new("RGBA", (4, 4), (9, 9, 9, 0)).save(tmp_path / "clear.png")
    assert (fsr.read_image(tmp_path / "clear.png") == 1).all()


def test_the_transparent_level_of_a_sixteen_bit_png_is_white(tmp_path):
    Image.fromarray(np.array([[9000, 30000]], np.uint16)).save(
        tmp_path / "a.png", transparency=9000
    )
    np.testing.assert_allclose(fsr.read_image(tmp_path / "a.png"), [[1, 30000 / 65535]], atol=1e-6)


def test_exif_rotation_is_applied(tmp_path):
    exif = Image.Exif()
    exif[274] = 6
    Image.fromarray(np.rot90(GREYS)).save(tmp_path / "turned.png", exif=exif)
    assert np.allclose(fsr.read_image(tmp_path / "turned.png"), GREYS / 255)


@pytest.mark.parametrize("suffix", ["png", "jpg", "gif", "bmp", "webp", "heic"])
def test_a_truncated_file_names_the_cause(tmp_path, orl, suffix):
    import pillow_heif

    pillow_heif.register_heif_opener()
    Image.fromarray((orl.images[0] * 255).astype(np.uint8)).save(path := tmp_path / f"a.{suffix}")
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 2 // 3])
    with pytest.raises(ValueError, match="damaged"):
        fsr.read_image(path)


def test_text_and_oversized_images_are_refused(tmp_path):
    (tmp_path / "a.jpg").write_text("hello")
    with pytest.raises(ValueError, match="not an image"):
        fsr.read_image(tmp_path / "a.jpg")
    for side in (10_001, 20_000):  # either side of Pillow's own limit
        (tmp_path / "large.pgm").write_bytes(b"P5 %d %d 255\n" % (side, side))
        with pytest.raises(ValueError, match="100 megapixels"):
            fsr.read_image(tmp_path / "large.pgm")


@pytest.mark.filterwarnings("ignore:.*nearly black")
def test_real_files_of_every_format(shared):
    directory = shared / "formats"
    paths = [path for path in directory.glob("*/*") if "LICENSE" not in path.name]
    images = {path.name: fsr.read_image(path) for path in paths}
    assert all(image.ndim == 2 and 0 <= image.min() < image.max() <= 1 for image in images.values())
    equivalent_pairs = [("Portrait_1.jpg", f"Portrait_{n}.jpg") for n in range(9)] + [
        ("hopper.gif", "hopper.webp"),
        ("hopper.avif", "hopper.webp"),
        ("pil123p.png", "pil123rgba.png"),
        ("pil_sample_cmyk.jpg", "pil_sample_rgb.jpg"),
    ]
    for first, second in equivalent_pairs:
        assert np.abs(images[first] - images[second]).mean() < 0.04, second
    assert images["arrow.heic"].shape == (4032, 3024)
    assert 0.3 < images["L_16__128x128.png"].mean() < 0.7


@pytest.mark.parametrize(("mode", "expected_mode"), [("RGBA", "RGBA"), ("LA", "LA"), ("P", "RGBA")])
def test_alpha_is_kept_on_request_with_the_colours_under_it(tmp_path, mode, expected_mode):
    image = Image.fromarray(np.dstack([GREYS, GREYS[::-1]])).convert("RGBA")
    (image.quantize() if mode == "P" else image.convert(mode)).save(path := tmp_path / "a.png")
    photo = read_photo(path, keep_alpha=True)
    assert photo.mode == expected_mode and read_photo(path).mode == expected_mode[:-1]
    assert np.allclose(np.array(photo)[..., [0, -1]], np.dstack([GREYS, GREYS[::-1]]), atol=12)
    Image.fromarray(GREYS).convert(mode).save(path)
    assert read_photo(path, keep_alpha=True).mode == expected_mode[:-1]


@pytest.mark.parametrize("suffix", ["jpg", "png", "webp", "tif", "avif", "heic"])
def test_exif_orientation_is_applied_once(tmp_path, orl, suffix):
    import pillow_heif

    pillow_heif.register_heif_opener()
    exif = Image.Exif()
    exif[274] = 6
    image = Image.fromarray(np.rot90(orl.images[0] * 255).astype(np.uint8))
    image.save(path := tmp_path / f"a.{suffix}", exif=exif.tobytes())
    assert np.abs(fsr.read_image(path) - orl.images[0]).mean() < 0.03


def test_a_mistyped_tag_and_invalid_exif_are_ignored(tmp_path):
    tags = struct.pack("<HHHIIHHI4sI", 2, 274, 3, 1, 6, 282, 2, 3, b"72", 0)  # a number as text
    for exif, shape in [(b"II*\0\x08\0\0\0" + tags, (6, 4)), (b"nonsense", (4, 6))]:
        Image.fromarray(GREYS).save(tmp_path / "a.jpg", exif=b"Exif\0\0" + exif, dpi=(72, 72))
        assert fsr.read_image(tmp_path / "a.jpg").shape == shape


def test_the_black_and_white_levels_of_a_tiff_are_applied(tmp_path):
    import tifffile

    path, levels = tmp_path / "a.tif", GREYS.astype(np.uint16)
    tifffile.imwrite(path, 65535 - levels * 257, photometric="miniswhite")
    assert np.array_equal(read_photo(path), GREYS)
    tifffile.imwrite(path, levels * 16)
    with pytest.warns(UserWarning, match="claims 16 bits"):
        read_photo(path)
    even, odd = np.rint(GREYS / 255 * 4095).astype(int).reshape(-1, 2).T
    packed = np.column_stack([even >> 4, (even & 15) << 4 | odd >> 8, odd & 255]).astype(np.uint8)
    tifffile.imwrite(path, packed.reshape(4, 9))
    with tifffile.TiffFile(path, mode="r+b") as file:
        file.pages[0].tags["BitsPerSample"].overwrite(12)
        file.pages[0].tags["ImageWidth"].overwrite(6)
    assert np.array_equal(read_photo(path), GREYS)


def test_hdr_photos_are_refused(tmp_path):
    import pillow_heif
    from PIL.PngImagePlugin import PngInfo

    image, chunks = Image.new("RGB", (64, 64), "grey"), PngInfo()
    chunks.add(b"cICP", bytes([9, 16, 0, 1]))
    image.save(tmp_path / "a.png", pnginfo=chunks)
    image.save(avif := tmp_path / "a.avif")
    avif.write_bytes(avif.read_bytes().replace(b"nclx\0\x01\0\x0d", b"nclx\0\x09\0\x10"))
    pillow_heif.from_pillow(image).save(tmp_path / "a.heic", transfer_characteristics=18)
    for path in tmp_path.iterdir():
        with pytest.raises(ValueError, match="HDR"):
            read_photo(path)


def test_an_animation_as_a_photo_warns(tmp_path):
    first, second = Image.fromarray(GREYS), Image.fromarray(255 - GREYS)
    first.save(tmp_path / "a.gif", save_all=True, append_images=[second])
    with pytest.warns(UserWarning, match="only the first"):
        assert np.allclose(fsr.read_image(tmp_path / "a.gif"), GREYS / 255)


def test_large_png_metadata_is_not_damage(tmp_path):
    from PIL.PngImagePlugin import PngInfo

    chunks = PngInfo()
    chunks.add_itxt("XML:com.adobe.xmp", " " * 3_000_000, zip=True)
    Image.fromarray(GREYS).save(tmp_path / "a.png", pnginfo=chunks)
    assert np.array_equal(read_photo(tmp_path / "a.png"), GREYS)
