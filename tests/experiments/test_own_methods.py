"""A student's own method, metric and notebook cell in `sweep`."""

from dataclasses import dataclass
from functools import partial, wraps

import numpy as np
import pandas as pd
import pytest

import facesr_lite as fsr
from facesr_lite.experiments import configured, fingerprint, method_options, sweep
from facesr_lite.still import METHODS, Residual, Upscaler


class Scaled:
    def __init__(self, stops=0.0, offset=0.0):
        self.stops = stops
        self.offset = offset
        self.gain = 2**stops

    def fit(self, train, camera):
        self.camera = camera

    def upscale(self, low):
        return self.gain * self.camera.enlarge(low) + self.offset


class UnstoredArgument(Scaled):
    def __init__(self, stops=0.0, offset=0.0):
        self.gain = 2**stops
        self.offset = offset


class MeanDetail:
    """Adds the mean error of interpolation, and handles only multiples of the factor."""

    def fit(self, train, camera):
        self.camera = camera
        self.detail = np.mean(train.images - camera.enlarge(camera.reduce(train.images)), axis=0)

    def upscale(self, low):
        return self.camera.enlarge(low) + self.detail


class InPlace(MeanDetail):
    def fit(self, train, camera):
        super().fit(train, camera)
        train.images[:] = train.landmarks[:] = 0
        train.people[:] = train.people[0]

    def upscale(self, low):
        high = super().upscale(low)
        low[:] = 0
        return high


@pytest.fixture
def faces(orl):
    return orl[:100:10]


def compute_scores(*arguments, **options):
    return sweep(*arguments, **options).psnr.tolist()


@pytest.mark.parametrize("cls", [Scaled, UnstoredArgument])
def test_options_on_an_object_go_thin_place_init(faces, cls):
    model = cls(stops=1, offset=0.1)
    model.fit(faces, fsr.Camera())
    grid = {"stops": [0, -1]}
    by_class = compute_scores(cls, grid | {"offset": 0.1}, faces)
    assert (
        compute_scores(model, grid, faces)
        == compute_scores(partial(cls, offset=0.1), grid, faces)
        == by_class
    )
    assert model.gain == 2


def test_a_residual_passes_options_to_its_base(faces):
    swept = compute_scores(Residual(base=Scaled(), method=2), {"stops": -1}, faces)
    assert swept == compute_scores(Residual(base=Scaled(-1), method=2), None, faces)
    assert swept != compute_scores(Residual(base=Scaled(), method=2), None, faces)


def test_a_none_that_init_replaced_is_derived_again():
    @dataclass
    class Window(Scaled):
        sigma: float = 1
        size: int | None = None

        def __post_init__(self):
            self.size = self.size or 4 * self.sigma

    assert configured(Window(), sigma=2).size == 8
    assert configured(Window(size=5), sigma=2).size == 5


def test_an_object_that_cannot_be_rebuilt_is_refused():
    edited = Scaled()
    edited.gain = 3
    patched = Scaled()
    patched.upscale = np.negative
    for model in (UnstoredArgument(stops=1), edited, patched):
        with pytest.raises(ValueError, match="partial"):
            configured(model, offset=0.1)


@pytest.mark.parametrize("name", METHODS)
def test_the_listed_options_are_the_defaults(name):
    assert fingerprint(configured(name, **method_options(name))) == fingerprint(configured(name))


def test_methods_and_metrics_get_copies(faces):
    def clear_arguments(estimate, truth):
        estimate[:] = truth[:] = 0
        return 0

    data = faces.split(0)
    before = fingerprint(data)
    metrics = {"overwrite": clear_arguments, "again": fsr.psnr}
    table = sweep([InPlace, "global"], None, data, metrics=metrics, timed=True)
    assert fingerprint(data) == before
    assert (
        table.psnr.tolist()
        == table.again.tolist()
        == compute_scores([MeanDetail, "global"], None, data)
    )


@pytest.mark.parametrize("factor", [3, 5])
def test_any_factor_works_alone_and_in_residual(faces, factor):
    (train, test), camera = faces.split(0), fsr.Camera(factor)
    bicubic, custom = np.reshape(
        compute_scores(["bicubic", MeanDetail], {"factor": factor}, faces), (2, -1)
    )
    assert np.allclose(custom, bicubic, atol=1)
    low = camera.capture(test.images)
    pure, mutating = (
        Residual(base=cls(), method=2).fit(train, camera) for cls in (MeanDetail, InPlace)
    )
    assert np.array_equal(mutating.upscale(low), pure.upscale(camera.capture(test.images)))
    assert np.array_equal(low, camera.capture(test.images))
    assert pure.upscale(low).shape == test.images.shape


def test_a_result_of_the_wrong_size_is_named(faces):
    class Identity(Upscaler):
        def estimate(self, low):
            return low

    with pytest.raises(ValueError, match=r"Identity.upscale has shape \(2, 28, 23\)"):
        sweep(Identity, data=faces)


def test_the_test_camera_alone_changes(faces):
    train, test = faces.split(0)
    grid = {"jpeg": 80, "noise": 0.01, "test_jpeg": [None, 30], "test_noise": 0.05}
    table = sweep("lcr", grid | {"test_blur": [np.array([1, 3, 3, 1])]}, faces)
    model = fsr.upscaler("lcr").fit(train, fsr.Camera(noise=0.01, jpeg=80))
    for quality, rows in ((None, table[table.test_jpeg.isna()]), (30, table.dropna())):
        low = fsr.Camera(blur=[1, 3, 3, 1], noise=0.05, jpeg=quality).capture(test.images, rng=0)
        assert np.allclose(rows.psnr, fsr.psnr(model.upscale(low), test.images))
    assert set(table.test_blur) == {(1, 3, 3, 1)}


def test_jpeg_compresses_the_test_images(faces):
    raw, saved = np.reshape(compute_scores("bicubic", {"jpeg": [None, 30]}, faces), (2, -1))
    assert (saved < raw - 1).all()


@pytest.mark.parametrize(
    ("metrics", "message"),
    [
        ({"noise": fsr.psnr}, "already a column"),
        ({"map": np.subtract}, "one number"),
        ([fsr.psnr], "name"),
    ],
)
def test_a_wrong_metric_is_refused(faces, metrics, message):
    with pytest.raises(ValueError, match=message):
        sweep("bicubic", {"noise": 0}, faces, metrics=metrics)


CELL = """
GAIN = 1.0
class Base:
    checkpoint_version = 1
    def fit(self, train, camera):
        fits.append(camera)
        self.camera = camera
class Mine(Base):
    checkpoint_version = 2
    def upscale(self, low):
        return GAIN * self.camera.enlarge(low)
def error(estimate, truth):
    return abs(estimate - truth).mean()
error.checkpoint_version = 3
"""


def run_cell(text, faces, checkpoint):
    """Return the table and the number of fits, as in a new kernel."""
    cell = {"__name__": "__main__", "fits": []}
    exec(text, cell)
    options = {"metrics": {"error": cell["error"]}, "checkpoint": checkpoint}
    return sweep(cell["Mine"], None, faces, **options), len(cell["fits"])


@pytest.mark.parametrize("version", [1, 2, 3])
def test_rows_are_reused_until_a_version_changes(faces, tmp_path, version):
    file = tmp_path / "rows.jsonl"
    first, _ = run_cell(CELL, faces, file)
    again, fit_count = run_cell(CELL, faces, file)
    assert fit_count == 0 and again.equals(first)
    assert run_cell(CELL.replace(f"version = {version}", "version = 4"), faces, file)[1] == 1


@pytest.mark.parametrize(("version", "name"), [(2, "Mine"), (3, "error")])
def test_unversioned_code_is_recomputed(faces, tmp_path, version, name):
    text = CELL.replace(f"checkpoint_version = {version}", "unrelated = 0")
    for gain in ("1.0", "0.5"):
        edited = text.replace("1.0", gain)
        with pytest.warns(UserWarning, match=f"depend on {name};"):
            actual, _ = run_cell(edited, faces, tmp_path / "rows.jsonl")
        pd.testing.assert_frame_equal(actual, run_cell(edited, faces, None)[0])


@pytest.mark.filterwarnings("ignore:the checkpoint reuses no rows")
def test_a_local_class_or_a_wrapped_function_is_recomputed(faces, tmp_path):
    def make_arguments(gain):
        class Local(Scaled):
            checkpoint_version = 1

            def upscale(self, low):
                return gain * super().upscale(low)

        scaled_psnr = wraps(fsr.psnr)(lambda estimate, truth: gain * fsr.psnr(estimate, truth))
        return [(Local, None), ("bicubic", {"scaled": scaled_psnr})]

    for method, metrics in [*make_arguments(1), *make_arguments(0.5)]:
        actual = sweep(method, None, faces, metrics=metrics, checkpoint=tmp_path / "rows")
        pd.testing.assert_frame_equal(actual, sweep(method, None, faces, metrics=metrics))


def test_a_function_that_init_defines_is_compared_by_its_closure():
    class Closure(Scaled):
        def __init__(self, gain=1, offset=0):
            self.offset = offset
            self.transform = lambda image: gain * image + self.offset

    assert configured(Closure(), offset=2).transform(1) == 3
    with pytest.raises(ValueError, match="partial"):
        configured(Closure(gain=5), offset=2)
