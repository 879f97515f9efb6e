import numpy as np
import pytest
from PIL import Image
from skimage import data

from facesr_lite.cli import main, upscale
from facesr_lite.data.images import as_picture
from facesr_lite.photos import enlarge, models
from facesr_lite.photos.cache import call_cached
from facesr_lite.photos.models import photo_model


@pytest.fixture(autouse=True)
def use_temporary_directory(tmp_path, monkeypatch):
    monkeypatch.setenv("FACESR_CACHE", str(tmp_path / "cache"))
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def photo(tmp_path):
    """A small colour portrait, stored sideways, with a location and a comment."""
    exif = Image.Exif()
    exif[274], exif[271] = 6, "SecretCam"
    exif.get_ifd(0x8825)[2] = (51.0, 30.0, 0.0)
    upright = Image.fromarray(data.astronaut()[:256, 96:384]).reduce(3)
    upright.rotate(90, expand=True).save("me.jpg", exif=exif, comment="Secret", quality=95)
    return upright


@pytest.mark.parametrize("output", ["out.png", "out.jpg", "out.webp", "out.tif"])
def test_upright_in_colour_and_without_metadata(photo, tmp_path, output):
    assert main(["upscale", "me.jpg", "-o", output]) == 0
    with Image.open(output) as result:
        assert result.size == (4 * photo.width, 4 * photo.height)
        assert np.abs(np.asarray(result.reduce(4), float) - np.asarray(photo)).mean() < 6
        assert not result.getexif().get_ifd(0x8825)
    assert b"Secret" not in (tmp_path / output).read_bytes()


def test_nothing_is_replaced_without_overwrite_and_an_input_never_is(photo, tmp_path, capsys):
    before = (tmp_path / "me.jpg").read_bytes()
    (tmp_path / "out.png").write_text("mine")
    assert main(["upscale", "me.jpg", "-o", "out.png"]) == 1
    assert main(["upscale", "me.jpg", "-o", "./me.jpg", "--overwrite"]) == 1
    assert (tmp_path / "out.png").read_text() == "mine" and (
        tmp_path / "me.jpg"
    ).read_bytes() == before
    assert len(capsys.readouterr().err.splitlines()) == 2
    assert main(["upscale", "me.jpg", "-o", "out.png", "--overwrite"]) == 0


def test_a_batch_continues_after_invalid_files(photo, tmp_path, capsys):
    photo.save("me.png")
    (tmp_path / "text.jpg").write_text("hello")
    Image.new("L", (80, 80)).save("black.png")
    names = ["text.jpg", "me.jpg", "black.png", "gone.jpg", "me.png"]
    assert main(["upscale", *names, "-o", "out"]) == 1
    assert sorted(path.name for path in (tmp_path / "out").iterdir()) == [
        "black.png",
        "me-2.png",
        "me.png",
    ]
    captured = capsys.readouterr()
    assert "text.jpg is not an image" in captured.err and "gone.jpg" in captured.err
    assert "me.png -> out/me-2.png" in captured.out


def test_wildcards_and_an_unexpected_exception(photo, tmp_path, monkeypatch):
    Image.new("L", (80, 80)).save("a.jpg")
    monkeypatch.setattr(
        enlarge, "restore_transparency", lambda image, _: {"RGB": image}[image.mode]
    )
    assert main(["upscale", "*.jpg", "-o", "out"]) == 1
    assert [path.name for path in (tmp_path / "out").iterdir()] == ["me.png"]


def test_transparency_is_kept(photo):
    photo.putalpha(
        Image.linear_gradient("L").resize(photo.size).point(lambda level: 255 * (level < 220))
    )
    photo.save("cut.png")
    assert main(["upscale", "cut.png", "-o", "out.png"]) == 0
    with Image.open("out.png") as result:
        assert result.getpixel((9, 9))[3] == 255 and result.getpixel((9, result.height - 1))[3] == 0


def test_a_dark_cut_out_gets_no_light_fringe(photo):
    dark = photo.point(lambda level: level // 3)
    dark.putalpha(
        Image.linear_gradient("L").resize(photo.size).point(lambda level: 255 * (level < 220))
    )
    dark.save("cut.png")
    assert main(["upscale", "cut.png", "-o", "out.png"]) == 0
    with Image.open("out.png") as result:
        pixels = np.asarray(result)
    assert pixels[pixels[..., 3] > 64][:, :3].max() < 110


def test_every_face_of_a_large_photo_is_restored(photo, monkeypatch, capsys):
    monkeypatch.setattr(enlarge, "MAX_WHOLE_PHOTO_PIXELS", 0)
    pair = Image.fromarray(np.hstack([photo, photo]))
    pair.save("two.png")
    assert main(["upscale", "two.png", "-o", "out.png"]) == 0
    with Image.open("out.png") as result:
        change = np.abs(np.asarray(result, float) - np.asarray(pair.resize(result.size)))
    assert all(half.mean() > 0.3 for half in np.hsplit(change, 2))
    Image.new("L", (80, 80)).save("black.png")
    assert main(["upscale", "black.png", "-o", "out"]) == 0
    first, second = capsys.readouterr().out.splitlines()
    assert "with 2 faces restored" in first and "only interpolated" in second


def test_past_the_limit_every_face_is_written_alone(photo, tmp_path, capsys):
    wide = Image.new("RGB", (2600, 1600), "white")
    for left in (100, 2000):
        wide.paste(photo.resize((192, 172)), (left, 500))
    wide.save("wide.jpg")
    assert main(["upscale", "wide.jpg", "-o", "out"]) == 0
    assert sorted(path.stem for path in tmp_path.glob("out/*")) == ["wide-face-1", "wide-face-2"]
    assert "64 megapixels" in capsys.readouterr().out


def test_start_points_a_fixed_size_method_and_a_sharp_face(capsys):
    Image.fromarray(data.astronaut()[:256, 96:384]).resize((576, 512)).save("sharp.png")
    start = ["--start", *["214", "203", "302", "207", "256", "252", "254", "292"]]
    command = ["upscale", "sharp.png", "--method", "patch", "--factor", "3", *start]
    assert main([*command, "-o", "whole.png"]) == 0
    with Image.open("whole.png") as result:
        assert result.size == (3 * 576, 3 * 512)
    assert main([*command, "-o", "trial.png", "--trial"]) == 0
    assert "reduced and restored" in capsys.readouterr().out


def test_the_default_fits_nothing_and_looks_for_no_face(photo, tmp_path, monkeypatch, capsys):
    for module, name in ((upscale, "find_faces"), (upscale, "load_faces"), (models, "load_faces")):
        monkeypatch.delattr(module, name)
    assert main(["upscale", "me.jpg", "-o", "out.png", "--factor", "7"]) == 0
    assert capsys.readouterr() == ("me.jpg -> out.png: 7 times larger, all of it restored\n", "")
    assert not (tmp_path / "cache").exists()


def test_train_fine_tunes_the_default_once_and_prints_a_note(
    photo, orl, tmp_path, monkeypatch, capsys
):
    monkeypatch.setattr(models, "FINE_TUNING_STEPS", 2)
    (tmp_path / "faces").mkdir()
    for index in (0, 10, 20):
        as_picture(orl.images[index]).save(f"faces/{index}.png")
    assert main(["upscale", "me.jpg", "-o", "shipped.png"]) == 0
    for name in ("first.png", "second.png"):
        assert main(["upscale", "me.jpg", "-o", name, "--train", "faces"]) == 0
    assert capsys.readouterr().err.count("blind learns from faces") == 1
    shipped, first, second = (Image.open(f"{name}.png") for name in ("shipped", "first", "second"))
    assert first.tobytes() == second.tobytes()
    assert 0 < np.abs(np.asarray(first, float) - np.asarray(shipped)).mean() < 2


def test_the_cache_is_keyed_on_data_and_settings(orl):
    misses = []
    first = ("global", 9, 4)
    for method, count, factor in [
        first,
        first,
        ("patch", 9, 4),
        ("global", 8, 4),
        ("global", 9, 2),
    ]:
        call_cached(photo_model, method, factor, orl[:count], on_miss=lambda: misses.append(1))
    assert len(misses) == 4


@pytest.mark.parametrize(
    ("mode", "width", "output", "message"),
    [
        ("L", 4096, "out.webp", "side of 16384; expected at most 16383"),
        ("L", 16_376, "out.JPG", "side of 65504; expected at most 65500"),
        ("L", 8, "out.gif", "-o is '.gif'; expected one of"),
        ("L", 8, "out.avif", "-o is '.avif'; expected one of"),
        ("L", 8, "in.png/out.png", "in.png is a file"),
        pytest.param("L", 8, "é" * 126 + ".png", "256 bytes; expected at most 255", id="long"),
    ],
)
def test_an_unwritable_output_is_refused_before_the_work(
    monkeypatch, capsys, mode, width, output, message
):
    Image.new(mode, (width, 8)).save("in.png")
    monkeypatch.setattr(upscale, "prepare_model", lambda *_: pytest.fail("the work has started"))
    assert main(["upscale", "in.png", "-o", output]) == 1
    assert message in capsys.readouterr().err


@pytest.mark.parametrize(("mode", "output"), [("LA", "out.jpg"), ("RGBA", "out.bmp")])
def test_a_format_without_alpha_gets_a_white_background(capsys, mode, output):
    Image.new(mode, (8, 8)).save("in.png")
    assert main(["upscale", "in.png", "-o", output]) == 0
    assert "on white" in capsys.readouterr().out
    with Image.open(output) as actual:
        assert np.min(actual) == 255


def test_overwrite_with_a_250_byte_name(tmp_path):
    Image.new("L", (16, 16)).save("in.png")
    (output := tmp_path / ("a" * 246 + ".png")).write_text("old")
    assert main(["upscale", "in.png", "-o", str(output), "--overwrite"]) == 0
    assert output.read_bytes().startswith(b"\x89PNG")
