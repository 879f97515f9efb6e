"""Training, saving and sampling. The shipped weights' scores are in test_pretrained.py."""

import json
import pickle
from itertools import islice

import numpy as np
import pytest

import facesr_lite as fsr
from facesr_lite.still.networks import Flow, Network, integrate, network, random_camera, training

CAMERA = fsr.Camera(4)
TINY = {"width": 8, "blocks": 1, "steps": 6}
NAMES = ("network", "blind", "flow")


@pytest.fixture(scope="module")
def train(orl):
    return orl.split(0)[0]


@pytest.fixture(scope="module")
def truth(orl):
    return orl.split(0)[1].one_each().images


@pytest.fixture(scope="module")
def low(truth):
    return CAMERA.capture(truth)


@pytest.fixture
def saved(train, tmp_path):
    Network(**TINY).fit(train, CAMERA).save(tmp_path / "model.npz")
    return tmp_path / "model.npz"


@pytest.mark.parametrize(
    "camera", [CAMERA, fsr.Camera(3, noise=0.05), fsr.Camera(8, blur=0.7, jpeg=50)], ids=str
)
def test_a_short_training_beats_the_first_estimate_and_bicubic(train, truth, camera):
    model = Network(width=16, blocks=1, steps=120)
    low = camera.capture(truth, rng=0)
    steps = model.training(train, camera)
    before = [model.upscale(low), camera.enlarge(low, truth.shape)]
    assert [progress.step for progress in steps] == list(range(1, 121))
    for other in before:
        assert np.mean(fsr.psnr(model.upscale(low), truth) - fsr.psnr(other, truth)) > 0.2


@pytest.mark.parametrize("name", NAMES)
def test_equal_seeds_give_equal_models(train, low, name):
    a, b, c = (fsr.upscaler(name, **TINY, rng=n).fit(train, CAMERA).upscale(low) for n in (1, 1, 2))
    assert np.array_equal(a, b) and not np.array_equal(a, c)


def test_an_interrupted_fit_is_kept_and_resumes_to_the_same_model(train, low, monkeypatch):
    whole = Network(**TINY).fit(train, CAMERA)
    updated = training.apply_update

    def raise_after_steps(state, *rest):
        if state.step == 3:
            raise KeyboardInterrupt
        return updated(state, *rest)

    model = Network(**TINY)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(training, "apply_update", raise_after_steps)
        model.fit(train, CAMERA)
    assert model.progress.step == 3 and not np.array_equal(model.upscale(low), whole.upscale(low))
    with pytest.raises(ValueError, match="same faces"):
        model.resume(train.images[:, :40])
    assert np.array_equal(model.resume(train).upscale(low), whole.upscale(low))


def test_a_half_trained_file_trains_on(train, tmp_path):
    model = Network(**TINY)
    list(islice(model.training(train, CAMERA), 2))
    model.save(tmp_path / "half")
    assert fsr.load_model(tmp_path / "half").resume(train).progress.step == 6


def test_resume_refuses_other_faces_of_the_same_shape(train, saved):
    edited = train[:]
    edited.images[1] = edited.images[1, :, ::-1].copy()
    for other in (train[::-1], train[:100], edited):
        with pytest.raises(ValueError, match="same faces"):
            fsr.load_model(saved).resume(other)


@pytest.mark.parametrize("is_refit", [False, True])
@pytest.mark.parametrize(("name", "step"), [("network", "_make_examples"), ("global", "prepare")])
def test_an_early_interrupt_leaves_an_unfitted_model(train, low, monkeypatch, name, step, is_refit):
    def raise_interrupt(*_):
        raise KeyboardInterrupt

    model = fsr.upscaler(name, **TINY if name == "network" else {})
    if is_refit:
        model.fit(train[:20], fsr.Camera(2))
    monkeypatch.setattr(type(model), step, raise_interrupt)
    with pytest.raises(KeyboardInterrupt):
        model.fit(train[:20], CAMERA)
    with pytest.raises(ValueError, match="not fitted"):
        model.upscale(low)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"options": TINY | {"width": 16}}, "width is 16; expected 8"),
        ({"options": TINY | {"blocks": 2}}, "blocks is 2; expected 1"),
        ({"kind": "blind"}, "0.gate has shape"),
        ({"camera": {"factor": 3}}, r"last.bias has shape \(16,\); expected \(9,\)"),
        ({"step": 7}, "step is 7; expected at most 6"),
        ({"scale": -1.0}, "not a whole"),
        ({"shape": [-112, 92]}, "not a whole"),
    ],
)
def test_settings_that_contradict_the_weights_are_refused(saved, change, message):
    arrays = dict(np.load(saved))
    settings = json.loads(str(arrays["settings"])) | change
    np.savez(saved, **arrays | {"settings": json.dumps(settings)})
    with pytest.raises(ValueError, match=message):
        fsr.load_model(saved)


def test_few_faces_get_few_steps(train):
    assert (
        Network()._count_default_steps(train[:3])
        < 200
        < Network()._count_default_steps(train)
        == Network._max_default_steps
    )


@pytest.mark.parametrize("name", NAMES)
def test_a_saved_model_is_the_same_model(train, truth, tmp_path, name):
    camera = fsr.Camera(np.int64(3), blur=[1, 2, 1], noise=0.01, jpeg=80)
    model = fsr.upscaler(name, **TINY, rng=np.random.default_rng(0)).fit(train, camera)
    model.save(tmp_path / "new" / "my model")
    loaded = fsr.load_model(tmp_path / "new" / "my model")
    low = camera.capture(truth, rng=0)
    assert type(loaded) is type(model) and loaded.camera == camera
    assert np.array_equal(loaded.upscale(low), model.upscale(low))


def test_a_cut_or_foreign_file_is_named(saved, tmp_path):
    whole = saved.read_bytes()
    arrays = dict(np.load(saved))
    flipped = bytearray(whole)
    flipped[len(whole) // 2] ^= 1
    contents = [b"", b"text", whole[:-30], whole[: len(whole) // 2], bytes(flipped)]
    path = tmp_path / "other.npz"
    writers = [lambda data=data: path.write_bytes(data) for data in contents] + [
        lambda: np.savez(path, faces=np.zeros(3)),
        lambda: np.savez(path, **{k: v for k, v in arrays.items() if not k.startswith("0")}),
        lambda: np.savez(path, **arrays | {"0a.kernel": np.zeros((3, 3, 2, 8))}),
        lambda: np.savez(path, **arrays | {"last.bias": np.full(16, np.nan)}),
    ]
    for write in writers:
        write()
        with pytest.raises(ValueError, match="other.npz is not a whole facesr-lite model"):
            fsr.load_model(path)
    np.savez(path, **arrays | {"facesr_format": 2})
    with pytest.raises(ValueError, match="upgrade"):
        fsr.load_model(path)
    with pytest.raises(FileNotFoundError):
        fsr.load_model(tmp_path / "missing")


def test_a_pickle_is_never_run(tmp_path):
    class Marker:
        def __reduce__(self):
            return (tmp_path / "ran").touch, ()

    (tmp_path / "model").write_bytes(pickle.dumps(Marker()))
    with pytest.raises(ValueError, match="not a whole"):
        fsr.load_model(tmp_path / "model")
    assert not (tmp_path / "ran").exists()


def test_a_failed_save_keeps_the_earlier_file(saved, monkeypatch):
    before = saved.read_bytes()
    with pytest.raises(ValueError, match="call fit"):
        Network().save(saved)

    def raise_disk_full(path, **_):
        path.write(b"PK")
        raise OSError("no space left")

    monkeypatch.setattr(np, "savez", raise_disk_full)
    with pytest.raises(OSError, match="no space"):
        fsr.load_model(saved).save(saved)
    assert saved.read_bytes() == before and list(saved.parent.iterdir()) == [saved]


@pytest.mark.parametrize("shape", [(1, 1), (2, 97), (130, 101)])
@pytest.mark.parametrize("name", NAMES)
def test_any_size(name, shape):
    high = fsr.pretrained(name).upscale(np.full(shape, 0.5))
    assert high.shape == (4 * shape[0], 4 * shape[1]) and abs(high - 0.5).mean() < 0.02


def test_tiles_leave_no_seam(truth, monkeypatch):
    model = fsr.pretrained("network")
    low = CAMERA.capture(np.block([list(truth[:4]), list(truth[4:])]))
    whole = model.upscale(low)
    monkeypatch.setattr(network, "TILE_SIZE", 40)
    assert 0 < abs(model.upscale(low) - whole).max() < 3 / 255


@pytest.mark.parametrize("factor", [2, 3, 4, 8])
def test_a_random_camera_shifts_nothing(factor):
    ramp = np.tile(np.linspace(0, 1, 40 * factor, dtype=np.float32), (factor, 1))
    expected = fsr.Camera(factor, blur="box").reduce(ramp)[:, 12:-12]
    for seed in range(30):
        assert np.allclose(
            random_camera(factor, rng=seed).reduce(ramp)[:, 12:-12], expected, atol=1e-5
        )


@pytest.mark.parametrize("option", [{"width": 0}, {"blocks": -1}, {"steps": 0}, {"pictures": 2}])
def test_silly_options_are_refused(option):
    with pytest.raises(ValueError, match=next(iter(option))):
        fsr.upscaler("blind", **option)


def test_the_sampler_gives_a_gaussians_exact_posterior():
    rng = np.random.default_rng(0)
    prior = 2 * 0.6 ** abs(np.arange(4) - np.arange(4)[:, None])
    camera = np.kron(np.eye(2), [0.5, 0.5])
    low = np.array([1.0, -0.5])
    gain = prior @ camera.T @ np.linalg.inv(camera @ prior @ camera.T)
    mean, covariance = gain @ low, prior - gain @ camera @ prior
    first = np.linalg.pinv(camera) @ low
    null = np.eye(4) - np.linalg.pinv(camera) @ camera

    def denoise(z, t):  # the exact expectation of r = x - first, given z = t r + (1 - t) e
        of_z = np.linalg.pinv(t**2 * covariance + (1 - t) ** 2 * null, 1e-9)
        return mean - first + (z - t * (mean - first)) @ of_z @ (t * covariance)

    def samples(steps):
        *_, (_, last) = integrate(denoise, rng.standard_normal((200_000, 4)) @ null, steps)
        return first + last

    assert np.allclose(samples(1), mean)
    drawn = samples(16)
    assert np.allclose(drawn @ camera.T, low) and np.allclose(drawn.mean(axis=0), mean, atol=0.01)
    assert np.allclose(np.cov(drawn.T), covariance, atol=0.03 * covariance.max())


def test_samples_explain_their_input_even_where_it_is_white(truth):
    model = fsr.pretrained("flow")
    for high in (truth[:3], (truth[:3] * 1.6).clip(0, 1)):
        low = CAMERA.capture(high)
        assert abs(CAMERA.reduce(model.sample(low, rng=0)) - low).max() < 0.5 / 255


def test_samples_explain_their_input_when_the_factor_does_not_divide_the_size(train, truth):
    camera = fsr.Camera(8)
    low = camera.capture(truth[:2])
    samples = Flow(**TINY).fit(train, camera).sample(low, steps=2, rng=0)
    assert abs(camera.capture(samples) - low).max() < 0.5 / 255


def test_one_step_is_the_mean_and_a_seed_repeats_a_sample(low):
    model = fsr.pretrained("flow")
    assert np.allclose(model.sample(low[:2], steps=1), model.upscale(low[:2]), atol=1e-4)
    a, b, c = (model.sample(low[0], rng=seed) for seed in (0, 0, 1))
    assert np.array_equal(a, b) and fsr.psnr(a, c) < 35
    assert np.array_equal(model.trajectory(low[0], rng=0)[1][-1], a)
    with pytest.raises(ValueError, match="steps"):
        model.sample(low, steps=0)


def test_a_noisy_cameras_flow_does_not_copy_the_noise(train, truth):
    camera = fsr.Camera(4, noise=0.1)
    low = camera.capture(truth, rng=0)
    mean = Flow(width=20, blocks=1, steps=100).fit(train, camera).upscale(low)
    clean = camera.reduce(truth)
    assert np.mean(fsr.psnr(camera.reduce(mean), clean) - fsr.psnr(low, clean)) > 2
