"""A landmark regressor that corrects a rough start, from a face's appearance alone.

Misplace the points of the training faces on purpose, and fit a ridge regression from the patches
under the wrong points to the corrections. A PCA model learns what a part looks like. This learns
only what shows its position, so the two make different mistakes. It is one stage of supervised
descent, applied twice.

References
----------
Xiong and De la Torre, "Supervised descent method and its applications to face alignment", 2013.
"""

from dataclasses import dataclass
from itertools import cycle, islice
from typing import Self

import numpy as np
from scipy import ndimage

from ...arrays import Array
from ...data.faces import Faces
from ...geometry import as_complex, as_xy, crop_boxes, face_pose, grid
from .cutout import Cutout

# These values were tuned by experiment. Lengths are in eye distances.
FACE_PITCH = 0.05
FACE_GRID = grid(2.8, 2.8, FACE_PITCH)  # on which a face is seen upright
PATCH_SHAPE = (10, 10)
PATCH_PITCH = 0.11
TRAINING_IMAGE_COUNT = 600
STARTS_PER_IMAGE = 8
START_ERROR = 0.028  # the standard deviation of each point's own error, and of a shared one
EYE_DISTANCES = (7, 10, 20)  # training images imitate faces with this many pixels between the eyes


@dataclass(frozen=True)
class StartRegressor:
    """The linear map from `compute_patch_features` to each point's correction, in eye distances."""

    weights: Array

    @classmethod
    def learn(cls, faces: Faces) -> Self:
        """Train on blurred, noisy and partly hidden copies of the faces."""
        rng = np.random.default_rng(0)
        chosen = np.unique(np.linspace(0, len(faces) - 1, TRAINING_IMAGE_COUNT).round().astype(int))
        examples = [
            sample_upright_face(faces.images[i], faces.require_landmarks()[i]) for i in chosen
        ]
        inputs, outputs = [], []
        for face, points in islice(cycle(examples), TRAINING_IMAGE_COUNT):
            independent = rng.normal(0, START_ERROR, (STARTS_PER_IMAGE, 4, 2))
            shared = rng.normal(0, START_ERROR, (STARTS_PER_IMAGE, 1, 2))
            errors = as_complex(independent + shared)
            inputs.append(compute_patch_features(degrade_face(face, points, rng), points + errors))
            outputs.append(-errors)
        x = np.vstack(inputs)
        y = as_xy(np.vstack(outputs)).reshape(-1, 8).astype(np.float32)
        ridge = len(x) * np.eye(x.shape[1], dtype=np.float32)
        return cls(np.linalg.solve(x.T @ x + ridge, x.T @ y))

    def predict(self, frame: Array, start: Array) -> Array:
        """Return the four complex corrections to `start`, in face coordinates, after two passes."""
        points = start
        for _ in range(2):
            face, face_points = sample_upright_face(frame, points)
            step = as_complex(
                (compute_patch_features(face, face_points[None]) @ self.weights).reshape(4, 2)
            )
            points = points + as_xy(step * face_pose(points).zoom)
        return as_complex(points - start) / face_pose(start).zoom


def sample_upright_face(image: Array, landmarks: Array) -> tuple[Array, Array]:
    """Return the face in `image` on `FACE_GRID`, and its landmarks in face coordinates."""
    pose = face_pose(landmarks)
    face = Cutout(image, pose, blur=0.4 * FACE_PITCH).sample(pose(FACE_GRID))
    return face, pose.inverse(as_complex(landmarks))


def compute_mean_face(faces: Faces) -> Array:
    """Return the symmetric mean of about sixty of `faces` on `FACE_GRID`."""
    subset = faces[:: max(1, len(faces) // 60)]
    pairs = zip(subset.images, subset.require_landmarks(), strict=True)
    mean = np.mean([sample_upright_face(image, landmarks)[0] for image, landmarks in pairs], axis=0)
    return (mean + mean[:, ::-1]) / 2


def degrade_face(face: Array, points: Array, rng: np.random.Generator) -> Array:
    """Return `face` with a small frame's blur and noise, and one time in five an occlusion."""
    pixel = 1 / (FACE_PITCH * rng.choice(EYE_DISTANCES))
    if rng.random() < 0.2:
        face = np.where(abs(FACE_GRID - rng.choice(points)) < 0.4, rng.random(), face)
    noisy = face + rng.normal(0, 0.02 * pixel, face.shape)
    return ndimage.gaussian_filter(noisy, 0.45 * pixel, output=np.float32)


def compute_patch_features(face: Array, points: Array) -> Array:
    """Return a row for each set of four `points`: their patches, edges and layout."""
    centres = as_xy(points.ravel() - FACE_GRID[0, 0]) / FACE_PITCH
    locations = np.insert(centres, 2, PATCH_PITCH / FACE_PITCH, axis=1)
    patches = crop_boxes(face, locations, PATCH_SHAPE)
    patches -= patches.mean(axis=(1, 2), keepdims=True)
    patches /= np.sqrt(np.mean(patches**2, axis=(1, 2), keepdims=True) + 0.02**2)
    edges = [np.tanh(2 * np.diff(patches, axis=axis)) for axis in (1, 2)]
    # Large features need only small weights, so the ridge penalty hardly affects these two.
    layout = 30 * as_xy(points - points.mean(axis=1)[:, None])
    constant = np.full(len(points), 10)
    rows = [x.reshape(len(points), -1) for x in (patches, *edges, layout, constant)]
    return np.hstack(rows, dtype=np.float32)
