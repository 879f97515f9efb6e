"""Figures of lesson 10's sampler that uses training patches instead of a network."""

from collections.abc import Callable

from scipy.ndimage import uniform_filter

from facesr_lite import Camera, Faces
from facesr_lite.arrays import Array
from facesr_lite.classroom import Explorer, Picture, Sheet, make_size_picture, steps
from facesr_lite.experiments import glasses

from ..panels import LABEL_COLOURS

type Sampler = Callable[[Array, Array, int, int], Array]  # (low, faces, patch size, seed)
INVENTED = "sample (invented)"  # the title of a sample, so that it is not taken for a photograph


def plot_memorisation(low: Array, mean: Array, sample: Array, copied: Array, truth: Array) -> Sheet:
    """Plot a whole-face `sample` for `low`, beside the training face that it `copied`."""
    row = [
        make_size_picture(low),
        Picture(mean, "one step:\nthe mean"),
        Picture(sample, "16 steps:\na sample"),
        Picture(copied, "a training\nface"),
        make_size_picture(truth, "ground truth"),
    ]
    return Sheet(row, height=168)


def make_sources_picture(sample: Array, faces: Array, size: int) -> Picture:
    """Return a panel that colours each patch of `sample` by the nearest of `faces`."""
    nearest = uniform_filter((faces - sample) ** 2, (1, size, size)).argmin(axis=0)
    colours = LABEL_COLOURS[nearest % len(LABEL_COLOURS)]
    return Picture(colours, "nearest training face\n(colours repeat)")


def make_patch_size_explorer(sampler: Sampler, low: Array, faces: Array, truth: Array) -> Explorer:
    """Show three samples for `low` at each patch size, above the `faces` that they copy from."""
    sizes = [len(truth) // parts | 1 for parts in (9, 5, 3, 2, 1)]
    rows = {}
    for size in sizes:
        samples = [sampler(low, faces, size, seed) for seed in range(3)]
        pictures = [Picture(sample, INVENTED) for sample in samples]
        top = [make_size_picture(low), *pictures, make_size_picture(truth, "ground truth")]
        rows[size] = top, [make_sources_picture(sample, faces, size) for sample in samples]
    return Explorer(
        lambda size: Sheet(*rows[size], height=168), size=steps("patch size", sizes, sizes[2])
    )


def make_glasses_explorer(sampler: Sampler, train: Faces, test: Faces) -> Explorer:
    """Show samples for two people of `test`, as more people of `train` wear glasses."""
    side = test.shape[0]
    camera = Camera(side // 8)
    wearing = glasses.wears_glasses(test)
    truths = test.images[wearing][0], test.images[~wearing][0]
    rows: dict[int, list[list[Picture]]] = {}
    for wearers in range(0, glasses.PEOPLE + 1, 3):
        faces = glasses.training_set(train, wearers).images
        rows[wearers] = []
        for truth in truths:
            low = camera.capture(truth)
            samples = [Picture(sampler(low, faces, side // 3, n), INVENTED) for n in range(3)]
            row = [Picture(low, "LR input"), *samples, Picture(truth, "ground truth")]
            rows[wearers].append(row)
    return Explorer(
        lambda wearers: Sheet(*rows[wearers], height=168),
        wearers=steps(f"wearers among {glasses.PEOPLE} people", list(rows), 0),
    )
