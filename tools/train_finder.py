"""Learn the face finder's regressor from ORL, and write its weights into the package.

python -m tools.train_finder
"""

import numpy as np
from PIL import Image
from scipy import linalg
from skimage import data

import facesr_lite as fsr
from facesr_lite.arrays import Array
from facesr_lite.data.align import eye_distance
from facesr_lite.data.images import as_grey, as_picture
from facesr_lite.geometry import Similarity, as_complex, as_xy
from facesr_lite.photos.supervised_descent import (
    UPRIGHT,
    WEIGHTS,
    SupervisedDescent,
    compute_descent_features,
    make_octaves,
)
from facesr_lite.still.learned import jpeg

# These values were checked on London's training people, and not tuned further.
COPY_COUNT = 16  # of each face and its mirror image
ERROR_SCALES = (1, 0.6, 0.3, 0.15, 0.1)  # of each stage's guesses, in units of the detector's error
RIDGE = 0.004  # for each example
NON_FACE_COUNT, MINING_ROUNDS = 12_000, 2
CLUTTER = ("text", "moon", "hubble_deep_field", "retina", "clock", "chelsea", "cell", "logo")

Example = tuple[list[Array], Array]  # a picture's octaves, and landmarks in it
rng = np.random.default_rng(0)


def degrade_portrait(image: Array, points: Array, clutter: Array) -> Example:
    """Return `image` with a random background, lighting, tone, size, noise and JPEG."""
    y, x = (np.indices(image.shape) - points.mean(axis=0)[::-1, None, None]) / eye_distance(points)
    image = image ** np.exp(rng.uniform(-0.5, 1.1))
    image = image * rng.uniform(0.3, 1.2) / np.percentile(image, 95)
    side = x * rng.choice([-1, 1]) + y * rng.normal(0, 0.4) + rng.normal(0, 0.2)
    image = image * (1 - rng.uniform(0, 0.8) * (1 + np.tanh(rng.uniform(1, 4) * side)) / 2)
    top, left = rng.integers(np.subtract(clutter.shape, image.shape) + 1)
    background = clutter[top : top + image.shape[0], left : left + image.shape[1]]
    background = background * rng.random() + rng.uniform(0, 0.7)
    outside = np.hypot(x / rng.uniform(1, 1.4), (y + 0.3) / rng.uniform(1.6, 2.1))
    image = image + (10 * (outside - 1)).clip(0, 1) * (background - image)

    zoom = np.exp(rng.uniform(np.log(10), np.log(36)) + rng.normal(0, 0.04, 2))
    size = np.rint(zoom / eye_distance(points) * image.shape[::-1]).astype(int)
    small = as_grey(as_picture(image).resize(tuple(size), Image.Resampling.BICUBIC))
    noisy = small + rng.normal(0, rng.uniform(0, 0.15) ** 2, small.shape)
    compressed = np.asarray(as_picture(jpeg(noisy.clip(0, 1), int(rng.integers(50, 100)))))
    return make_octaves(compressed), (points + 0.5) * size / image.shape[::-1] - 0.5


def perturb_landmarks(points: Array, error_scale: float) -> Array:
    """Return `points` after a random similarity of `error_scale` times the detector's error."""
    centre = as_complex(points).mean()
    zoom = np.exp(error_scale * complex(*rng.normal(0, [0.12, 0.2])))
    shift = error_scale * eye_distance(points) * rng.normal(0, 0.13, 2) @ [1, 1j]
    return Similarity(zoom, centre - zoom * centre + shift).move(points)


def solve_ridge(inputs: Array, outputs: Array) -> Array:
    """Return the ridge regression from `inputs` to `outputs`."""
    gram = inputs.T @ inputs + RIDGE * len(inputs) * np.eye(inputs.shape[1], dtype=np.float32)
    return linalg.solve(gram, inputs.T @ outputs.astype(np.float32), assume_a="pos")


def fit_stage(faces: list[Example], error_scale: float) -> Array:
    """Return the linear map from the features at perturbed landmarks to their corrections."""
    inputs, outputs = [], []
    for levels, points in faces:
        guess = perturb_landmarks(points, error_scale)
        inputs.append(compute_descent_features(levels, guess))
        outputs.append((Similarity.fit(guess, UPRIGHT).move(points) - UPRIGHT).ravel())
    return solve_ridge(np.array(inputs), np.array(outputs))


def sample_non_face(pictures: list[list[Array]]) -> Example:
    """Return landmarks at a random position, size and angle in one of `pictures`."""
    levels = pictures[rng.integers(len(pictures))]
    size = np.array(levels[0].shape[::-1])
    zoom = np.exp(rng.uniform(np.log(0.5), np.log(size.min() / 60)) + 2j * np.pi * rng.random())
    z = (UPRIGHT - UPRIGHT.mean(axis=0)) @ [1, 1j] * zoom
    return levels, as_xy(z) + rng.uniform(0.1, 0.9, 2) * size


def fit_classifier(stages: Array, faces: list[Example], non_faces: list[Example]) -> Array:
    """Fit a least-squares support vector machine to examples that `stages` have refined."""
    regressor = SupervisedDescent(stages, np.zeros(0))
    inputs = np.array(
        [
            compute_descent_features(levels, regressor.refine(levels, points))
            for levels, points in faces + non_faces
        ]
    )
    labels = np.repeat([1, -1], [len(faces), len(non_faces)])
    weights = solve_ridge(inputs, labels)
    for _ in range(MINING_ROUNDS):  # fit again to those that lie inside the margin
        hard = labels * (inputs @ weights) < 1
        weights = solve_ridge(inputs[hard], labels[hard])
    return weights


def train_finder(faces: fsr.Faces) -> SupervisedDescent:
    """Fit the stages, and then the classifier."""
    scenes = [getattr(data, name)() for name in CLUTTER] + [data.stereo_motorcycle()[0]] * 4
    clutter = [as_grey(Image.fromarray(scene)) for scene in scenes]
    faces = faces.mirrored()
    examples = [
        degrade_portrait(image, points, clutter[rng.integers(len(clutter))])
        for image, points in zip(faces.images, faces.require_landmarks(), strict=True)
        for _ in range(COPY_COUNT)
    ]
    stages = np.array([fit_stage(examples, error_scale) for error_scale in ERROR_SCALES])
    pictures = [make_octaves(np.asarray(as_picture(scene))) for scene in clutter]
    non_faces = [sample_non_face(pictures) for _ in range(NON_FACE_COUNT)]
    for levels, points in examples[::4]:  # a face on its side or on its head is no upright face
        z = (points - points.mean(axis=0)) @ [1, 1j] * rng.choice([1j, -1, -1j])
        rotated = as_xy(z) + points.mean(axis=0)
        non_faces.append((levels, perturb_landmarks(rotated, 1)))
    guesses = [(levels, perturb_landmarks(points, 0.5)) for levels, points in examples[::2]]
    return SupervisedDescent(stages, fit_classifier(stages, guesses, non_faces))


if __name__ == "__main__":
    weights = vars(train_finder(fsr.load_faces("orl")))
    np.savez_compressed(WEIGHTS, **{name: w.astype(np.float16) for name, w in weights.items()})
