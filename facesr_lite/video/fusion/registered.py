"""A tracked clip, read once and registered, and the estimates that follow from it."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import chain, islice

import numpy as np
from numpy.typing import ArrayLike

from ...arrays import Array, Shape, as_landmarks
from ...camera import Camera, validate_camera
from ...data.align import eye_distance
from ...data.faces import Faces, as_faces
from ...geometry import Similarity, pixel_positions
from ...tiles import make_fade_ramp
from ..frames import iterate_tracked_frames
from ..noise import estimate_noise
from ..tracks import Track
from .calibration import CALIBRATION_FRAMES, Crop, Target
from .classical import (
    compute_roughness,
    estimate_power_spectrum,
    solve_total_variation,
    solve_wiener,
)
from .errors import ErrorModel
from .grid import Grid
from .library import select_evenly_spaced
from .prior import apply_face_prior
from .register import Reference, RegisteredFrame
from .samples import SampleAccumulator

REGION_RADIUS = 1.9  # eye distances from the centre of the face, which covers a head
FADE_WIDTH = 3  # LR pixels over which that region fades into the enlarged frame

type Region = tuple[slice, slice]


@dataclass(frozen=True)
class RegisteredClip:
    """A clip that `collect` has registered, from which several estimates can be made.

    Parameters
    ----------
    first : (H, W) ndarray
        Frame 0.
    region : tuple of slice
        The rows and columns of frame 0 that are fused.
    target : Target
        The face in that region, and the power spectrum of the training faces.
    reference : Reference
        The blurred face to which the frames were registered.
    errors : ErrorModel
        The estimated ``noise`` and ``compression``.
    samples : SampleAccumulator
        The ``values`` and ``weights`` of all frames, binned on the HR ``grid``.
    train : Faces
        HR faces of other people, with landmarks.
    """

    first: Array
    region: Region
    target: Target
    reference: Reference
    errors: ErrorModel
    samples: SampleAccumulator
    train: Faces

    @property
    def landmarks(self) -> Array:
        """Frame 0's landmarks on the HR grid."""
        return self.samples.grid.to_grid_landmarks(self.target.landmarks)

    @property
    def typical_gradient(self) -> float:
        """The root mean square gradient of the training faces: the natural unit of a penalty."""
        roughness = compute_roughness(self.samples.grid.shape)
        return float(np.sqrt(np.mean(self.target.spectrum * roughness)))

    def register(self, frame: Array, landmarks: Array) -> RegisteredFrame:
        """Register one frame as `collect` did, for inspection.

        Parameters
        ----------
        frame : (H, W) ndarray
            Any frame of the clip.
        landmarks : (4, 2) ndarray
            Its tracked landmarks.

        Returns
        -------
        RegisteredFrame
            The ``positions``, ``values`` and ``residuals`` of its pixels.
        """
        crop = crop_face(frame, landmarks, self.target.landmarks)
        return self.target.register(crop, self.reference, self.errors.noise)

    def estimate_linear(self) -> Array:
        """Return the Wiener estimate.

        Its prior has twice the mean spectrum, because facial features have about that much power.

        Returns
        -------
        ndarray
            The estimate on ``samples.grid``. Pass it to `picture`.
        """
        return solve_wiener(self.samples, 2 * self.target.spectrum)

    def estimate_least_squares(self) -> Array:
        """Return the mean of the Wiener and total-variation estimates, whose errors partly cancel.

        Returns
        -------
        ndarray
            The estimate on ``samples.grid``. Pass it to `picture`.
        """
        linear = self.estimate_linear()
        edge_preserving = solve_total_variation(self.samples, linear, 0.3 / self.typical_gradient)
        return (linear + edge_preserving) / 2

    def estimate_with_prior(self) -> Array:
        """Return the estimate under a prior learned from similar patches of the training faces.

        Returns
        -------
        ndarray
            The estimate on ``samples.grid``. Pass it to `picture`.
        """
        spectrum = self.target.spectrum
        tiled = apply_face_prior(
            self.samples, self.estimate_linear(), spectrum, self.train, self.landmarks
        )
        # Each tile saw only its own samples. With little noise, all of them together say more.
        remaining = np.minimum(spectrum / 2, 0.15 * self.typical_gradient**2)
        return solve_wiener(self.samples, remaining, tiled, steps=20)

    def picture(self, estimate: Array) -> Array:
        """Blend an estimate into the bicubic enlargement of frame 0.

        Parameters
        ----------
        estimate : ndarray
            An image on ``samples.grid``.

        Returns
        -------
        (H * factor, W * factor) ndarray
            The whole frame, clipped to [0, 1].
        """
        camera = self.samples.grid.camera
        picture = camera.enlarge(self.first)
        rows, columns = (
            slice(s.start * camera.factor, s.stop * camera.factor) for s in self.region
        )
        row_weights = make_fade_ramp(rows, picture.shape[0], FADE_WIDTH * camera.factor)
        column_weights = make_fade_ramp(columns, picture.shape[1], FADE_WIDTH * camera.factor)
        change = self.samples.grid.crop(estimate) - picture[rows, columns]
        picture[rows, columns] += np.outer(row_weights, column_weights) * change
        return picture.clip(0, 1)


def collect(
    frames: Iterable[ArrayLike], track: Track, train: Faces, camera: Camera
) -> RegisteredClip:
    """Read a clip once, register its frames, and accumulate their samples.

    Parameters
    ----------
    frames : iterable of (H, W) ndarray
        The frames, as a stack or any iterable. They are read once, one at a time.
    track : Track
        The position of the face in each frame. Lost frames are skipped.
    train : Faces
        HR faces of other people, with landmarks.
    camera : Camera
        The factor and the blur. A noise of 0 means that it is estimated. Compression is detected
        from the frames.

    Returns
    -------
    RegisteredClip
        What the fusion methods need, in memory that does not grow with the clip.

    Raises
    ------
    ValueError
        If the face is lost or outside frame 0, or `frames` and `track` differ in length.
    """
    validate_track(track, camera)
    train = as_faces(train)
    stream = iterate_tracked_frames(frames, len(track))
    first = next(stream).copy()  # a reader may reuse its buffer
    region = compute_face_region(track.landmarks[0], first.shape)
    if min(first[region].shape) < 4:
        raise ValueError("the track puts the face outside frame 0: give points in frame pixels")
    landmarks = track.landmarks[0] - [region[1].start, region[0].start]
    examples = select_evenly_spaced(train, 32).images
    # `calibrate` measures JPEG's error along with the noise, unless that is stated or cannot be.
    if camera.jpeg and (camera.noise or len(track) == 1):
        noise = np.hypot(camera.noise or estimate_noise(first), camera.jpeg_error(examples).std())
        camera = replace(camera, noise=float(noise))
    grid = Grid(first[region].shape, camera)
    spectrum = estimate_power_spectrum(examples, grid.shape)
    target = Target(first[region], landmarks, grid, spectrum)

    later = zip(stream, track.landmarks[1:], track.lost[1:], strict=True)
    crops = (crop_face(frame, points, landmarks) for frame, points, lost in later if not lost)
    crops = (crop for crop in crops if min(crop.pixels.shape) >= 4)
    early = list(islice(crops, CALIBRATION_FRAMES - 1))
    reference, errors = target.calibrate(early)
    registered = (target.register(crop, reference, errors.noise) for crop in chain(early, crops))
    samples = target.accumulate(registered, errors)
    return RegisteredClip(first, region, target, reference, errors, samples, train)


def compute_face_region(landmarks: Array, shape: Shape) -> Region:
    """Return the rows and columns, in a frame of `shape`, within `REGION_RADIUS` of a face."""
    centre = landmarks.mean(axis=0)[::-1]
    reach = REGION_RADIUS * eye_distance(landmarks) + 1
    (top, left), (bottom, right) = np.clip([centre - reach, centre + reach + 1], 0, shape).round()
    return slice(int(top), int(bottom)), slice(int(left), int(right))


def crop_face(frame: Array, landmarks: Array, target: Array) -> Crop:
    """Return the pixels around a face, with the positions that map `landmarks` to `target`."""
    rows, columns = compute_face_region(landmarks, frame.shape)
    pixels = frame[rows, columns].copy()
    in_frame = pixel_positions(pixels.shape) + complex(columns.start, rows.start)
    return Crop(pixels, Similarity.fit(landmarks, target)(in_frame))


def validate_track(track: Track, camera: Camera) -> None:
    """Raise ValueError unless `camera` is a Camera and `track` has a face in frame 0."""
    if not isinstance(track, Track):
        raise ValueError(f"track is of type {type(track).__name__}; expected a Track")
    validate_camera(camera)
    if not len(track) or track.lost[0]:
        raise ValueError("the track has no face in frame 0: start the clip where the face is seen")
    found = track.landmarks[~np.asarray(track.lost, bool)]
    as_landmarks(found, "track.landmarks", count=len(found))
