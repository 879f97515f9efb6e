"""Synthetic clips with a known ground truth: one HR face, moved and photographed repeatedly."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Array, Seed, as_images, as_landmarks, validate_integer, validate_non_negative
from ..camera import Camera
from ..data.align import eye_distance
from ..geometry import Similarity, as_complex, as_xy, to_low, warp
from .parts import NOSE, part_mask
from .tracks import Track

PERSISTENCE = 0.9  # the fraction of a face's displacement that is kept, so it stays in view
MOUTH = 3


@dataclass(frozen=True, repr=False)
class Clip:
    """A synthetic clip with its ground truth.

    Parameters
    ----------
    frames : (T, h, w) ndarray
        The LR frames.
    landmarks : (T, 4, 2) ndarray
        The true landmarks, in LR pixels.
    sharp : (H, W) ndarray
        Frame 0 in HR.
    """

    frames: Array
    landmarks: Array
    sharp: Array

    def __repr__(self) -> str:
        count, height, width = self.frames.shape
        return f"Clip({count} frames of {width} x {height} pixels)"

    @property
    def truth(self) -> Track:
        """The track of a perfect tracker."""
        return Track(self.landmarks, np.zeros(len(self.frames), bool))

    def rough_start(self, error: float = 0.04, *, rng: Seed = None) -> Array:
        """Simulate a user's clicks on the landmarks of frame 0.

        Parameters
        ----------
        error : float
            The standard deviation of the error in each coordinate, in eye distances.
        rng : int or numpy.random.Generator, optional
            The source of randomness.

        Returns
        -------
        (4, 2) ndarray
            The perturbed landmarks.
        """
        errors = np.random.default_rng(rng).normal(0, validate_non_negative(error, "error"), (4, 2))
        return self.landmarks[0] + errors * eye_distance(self.landmarks[0])


def make_clip(
    image: ArrayLike,
    landmarks: ArrayLike,
    camera: Camera,
    *,
    frames: int = 20,
    motion: float = 1.0,
    zoom: float = 0.01,
    rotation: float = 0.0,
    brightness: float = 0.0,
    motion_noise: float = 0.0,
    occlusion: float = 0.0,
    margin: int = 6,
    rng: Seed = None,
) -> Clip:
    """Make a clip of a face that moves at random, as a first-order autoregressive process.

    The course's tracking clips use ``Camera(4, blur="box", noise=5 / 255)`` and
    ``motion_noise=3 / 255``.

    Parameters
    ----------
    image : (H, W) array_like
        One HR face.
    landmarks : (4, 2) array_like
        The eyes, the nose tip and the mouth, as ``(x, y)``.
    camera : Camera
        The camera that takes each frame.
    frames : int
        The number of frames.
    motion, zoom, rotation, brightness : float
        The standard deviation of each frame's step: in LR pixels along each axis, in log scale, in
        degrees and in log gain.
    motion_noise : float
        The noise added to the camera's for each LR pixel that the landmarks have just moved.
    occlusion : float
        The fraction of the frames, in the middle of the clip, in which a grey card covers the
        mouth. Frame 0 is never covered.
    margin : int
        The LR pixels added on every side, by repeating the image's border.
    rng : int or numpy.random.Generator, optional
        The source of randomness.

    Returns
    -------
    Clip
        The frames and their ground truth.

    Examples
    --------
    >>> import facesr_lite as fsr
    >>> faces = fsr.load_faces("orl")
    >>> make_clip(faces.images[0], faces.landmarks[0], fsr.Camera(4), frames=5, rng=0)
    Clip(5 frames of 35 x 40 pixels)
    """
    rng = np.random.default_rng(rng)
    sizes = {"motion": motion, "zoom": zoom, "rotation": rotation, "brightness": brightness}
    deviations = np.array([validate_non_negative(size, name) for name, size in sizes.items()])
    deviations = deviations[[0, 0, 1, 2, 3]]  # x and y share the first
    path = np.zeros((validate_integer(frames, "frames"), 5))
    for t in range(1, frames):
        path[t] = PERSISTENCE * path[t - 1] + deviations * rng.standard_normal(5)
    x, y, log_scale, degrees, log_gain = path.T
    return film(
        image,
        landmarks,
        camera,
        shifts=x + 1j * y,
        zooms=np.exp(log_scale + 1j * np.radians(degrees)),
        gains=np.exp(log_gain),
        motion_noise=motion_noise,
        occlusion=occlusion,
        margin=margin,
        rng=rng,
    )


def film(
    image: ArrayLike,
    landmarks: ArrayLike,
    camera: Camera,
    *,
    shifts: ArrayLike = 0,
    zooms: ArrayLike = 1,
    gains: ArrayLike = 1,
    motion_noise: float = 0.0,
    occlusion: float = 0.0,
    margin: int = 6,
    rng: Seed = None,
) -> Clip:
    """Make a clip of a face that follows a given path.

    Parameters
    ----------
    image : (H, W) array_like
        One HR face.
    landmarks : (4, 2) array_like
        The eyes, the nose tip and the mouth, as ``(x, y)``.
    camera : Camera
        The camera that takes each frame.
    shifts, zooms, gains : (T,) array_like
        For each frame: the complex shift in LR pixels, the complex zoom about the nose, and the
        factor on brightness. A scalar applies to every frame.
    motion_noise : float
        The noise added to the camera's for each LR pixel that the landmarks have just moved.
    occlusion : float
        The fraction of the frames, in the middle of the clip, in which a grey card covers the
        mouth. Frame 0 is never covered.
    margin : int
        The LR pixels added on every side, by repeating the image's border.
    rng : int or numpy.random.Generator, optional
        The source of randomness.

    Returns
    -------
    Clip
        The frames and their ground truth.

    Raises
    ------
    ValueError
        If `image` is a stack, or an option is out of range.
    """
    image = as_images(image, "image")
    points = as_complex(as_landmarks(landmarks))
    if image.ndim != 2:
        raise ValueError(f"image has shape {image.shape}; expected one image (H, W)")
    rng = np.random.default_rng(rng)
    factor = camera.factor
    shifts, zooms, gains = np.broadcast_arrays(np.atleast_1d(shifts), zooms, gains)
    padding = validate_integer(margin, "margin", minimum=0) * factor
    shape = tuple(np.add(camera.pad(image).shape, 2 * padding))
    offsets = points[NOSE] * (1 - zooms) + factor * shifts + padding * (1 + 1j)
    truth = as_xy(zooms[:, None] * points + offsets[:, None])
    steps = (
        np.linalg.norm(np.diff(truth, axis=0, prepend=truth[:1]), axis=-1).mean(axis=-1) / factor
    )
    noises = np.minimum(
        camera.noise + validate_non_negative(motion_noise, "motion_noise") * steps, 0.99
    )
    occluded = flag_occluded_frames(len(shifts), occlusion)
    frames = []
    for t, transform in enumerate(map(Similarity, zooms, offsets, strict=True)):
        scene = (warp(image, transform, shape) * np.float32(gains[t])).clip(0, 1)
        if occluded[t]:
            scene[part_mask(truth[t], shape, parts=[MOUTH], grow=1.3)] = 0.25
        if t == 0:
            sharp = scene
        frames.append(replace(camera, noise=noises[t]).capture(scene, rng=rng))
    return Clip(np.array(frames), to_low(truth, factor), sharp)


def flag_occluded_frames(count: int, occlusion: float) -> Array:
    """Return `count` flags that are True in the middle fraction `occlusion` of the frames."""
    if validate_non_negative(occlusion, "occlusion") > 1:
        raise ValueError(
            f"occlusion is {occlusion}; expected a fraction of the frames, from 0 to 1"
        )
    length = min(round(occlusion * count), count - 1)
    first = (count - length + 1) // 2
    return (first <= np.arange(count)) & (np.arange(count) < first + length)
