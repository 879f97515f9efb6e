"""The default tracker: an annealed particle filter, then a Lucas-Kanade refinement.

The four parts share one similarity, so a particle has four numbers and not twelve. The search only
has to end near enough for the refinement to converge. It looks nearby first, and then further if
the correlation with the template is lower than usual. The face is lost if no match is of the same
person. A lost face is sought in the whole frame, by normalised cross-correlation.

References
----------
Deutscher, Blake and Reid, "Articulated body motion capture by annealed particle filtering", 2000.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

import numpy as np
from scipy import ndimage
from skimage.feature import match_template, peak_local_max
from skimage.transform import downscale_local_mean

from ...arrays import Array
from ...geometry import Similarity, as_complex, as_xy, centred, face_pose, grid, sample, to_high
from ..lucas_kanade import HEIGHT, WIDTH, as_similarity, make_taper
from .cutout import Cutout
from .identity import Identity
from .tempering import temper
from .template import BLOCKS, Match, Template, split_blocks

# These values were tuned by experiment. A particle is a change of pose: log scale, angle in
# radians, and x and y in eye distances. A prior lists the standard deviations of these four.
LOCAL_PRIOR = np.array([0.04, 0.06, 0.2, 0.2])
PEAK_PRIOR = np.array([0.15, 0.12, 0.2, 0.2])
WIDE_PRIORS = np.array(
    [[0.1, 0.12, 1.1, 1.1], [0.45, 0.15, 0.35, 0.35], [0.45, 0.2, 1.2, 1.2], [0.2, 0.4, 1.4, 1.4]]
)
WIDE_PARTICLE_FACTOR = 10  # on the number of particles, in a wide search
CONVERGED_STD = 0.1  # from particles with this standard deviation, the refinement converges
HOLD_CORRELATION = 0.45  # the correlation needed to keep the face
JUMP_CORRELATION = 0.65  # the correlation needed to accept a jump
MAX_CORRELATION_DROP = 0.15  # a larger drop starts a wider search
MIN_FACE_SEPARATION = 0.75  # eye distances between the centres of two faces that are both visible
SCAN_EYE_DISTANCE = 5  # pixels, in the scan of a whole frame
PEAK_COUNT = 3  # positions that are searched after such a scan

# The search reads the face at 12 x 12 probes, from a blurred canvas too fine to need interpolating.
PROBE_BLUR = 0.06
CANVAS_PITCH = 0.05
_STEPS = centred(3 * BLOCKS) * 0.82 / (3 * BLOCKS)
PROBES = split_blocks(WIDTH * _STEPS + 1j * HEIGHT * _STEPS[:, None]).T  # (probes in each, blocks)
BLOCK_WEIGHTS = (4 * make_taper(PROBES).mean(axis=0) / make_taper(PROBES).mean()).astype(np.float32)


def score_robustly(error: Array) -> Array:
    """Return a log likelihood for each particle's `error`. The logarithm bounds a block's cost."""
    return -BLOCK_WEIGHTS @ np.log(0.05 + np.einsum("pbn,pbn->bn", error, error) / len(error))


def pose_likelihood(
    template: Template, frame: Array, pose: Similarity, reach: float
) -> Callable[[Array], Array]:
    """Return the log likelihood function for small changes of a pose.

    Parameters
    ----------
    template : Template
        The appearance of the face.
    frame : (H, W) ndarray
        The current frame.
    pose : Similarity
        The pose that the particles change.
    reach : float
        The radius of the region that is read, in eye distances.

    Returns
    -------
    callable
        A function from ``(N, 4)`` particles to ``(N,)`` log likelihoods. A particle holds the
        changes in log scale, angle, x and y.
    """
    blurred = ndimage.gaussian_filter(template.face, PROBE_BLUR / template.pitch, mode="nearest")
    adjusted = template.gain * template.sample(blurred, PROBES) + template.offset
    face = adjusted.astype(np.float32)[..., None]
    cutout = Cutout(frame, pose, np.hypot(PROBE_BLUR, template.blur), reach)
    canvas = sample(cutout.blurred, pose(grid(2 * reach, 2 * reach, CANVAS_PITCH)) - cutout.corner)
    canvas, face = ((x - face.mean()) / (face.std() + 1e-3) for x in (canvas, face))

    def compute_log_likelihood(particles: Array) -> Array:
        observed = sample_probes(canvas, particles)
        unnormalised_score = score_robustly(observed - face)
        observed -= observed.mean(axis=(0, 1))
        observed /= np.sqrt(np.einsum("pbn,pbn->n", observed, observed) / PROBES.size) + 1e-3
        return np.maximum(unnormalised_score, score_robustly(observed - face))

    return compute_log_likelihood


def sample_probes(canvas: Array, particles: Array) -> Array:
    """Return the `canvas` values under every particle's probes, as ``(*PROBES.shape, N)``."""
    side = len(canvas)
    zoom = np.exp(as_complex(particles[:, :2])) / CANVAS_PITCH
    shift = as_complex(particles[:, 2:]) / CANVAS_PITCH + side / 2 * (1 + 1j)
    # This is zoom * probe + shift, as real matrix products: the tracker's innermost loop.
    probes = np.column_stack([as_xy(PROBES.ravel()), np.ones(PROBES.size)]).astype(np.float32)
    x = probes @ np.array([zoom.real, -zoom.imag, shift.real], np.float32)
    y = probes @ np.array([zoom.imag, zoom.real, shift.imag], np.float32)
    index = y.clip(0, side - 1).astype(np.int32) * side + x.clip(0, side - 1).astype(np.int32)
    return canvas.take(index).reshape(*PROBES.shape, -1)


def find_correlation_peaks(template: Template, frame: Array, zoom: complex) -> Iterator[Similarity]:
    """Yield the poses with this `zoom` that correlate best with `template` in all of `frame`."""
    reduction = max(1, int(abs(zoom) / SCAN_EYE_DISTANCE))
    reduced = downscale_local_mean(frame, reduction)
    pixels = grid(1.8, 2.2, reduction / abs(zoom)) * abs(zoom) / zoom
    face = template.sample(template.face, pixels)
    if np.less(reduced.shape, face.shape).any():
        return
    scores = match_template(reduced, face.astype(np.float32))
    peaks = peak_local_max(scores, len(face) // 3, num_peaks=PEAK_COUNT, exclude_border=False)
    for peak in peaks:
        centre = peak + (np.array(face.shape) - 1) / 2
        yield Similarity(zoom, complex(*to_high(centre[::-1], reduction)))


class TemperedTracker:
    """The state of the tracker for the face at `pose` in the `first` frame."""

    def __init__(
        self,
        first: Array,
        pose: Similarity,
        mean_face: Array,
        particles: int,
        rng: np.random.Generator,
    ) -> None:
        self.pose = pose
        self.template = Template(first, pose)
        self.identity = Identity(self.template, mean_face)
        self.last_found_frame = first.copy()  # a reader may reuse its buffer
        self.particles = particles
        self.rng = rng
        self.typical_correlation = 1.0
        self.lost = False

    def step(self, frame: Array) -> None:
        """Find the face in the next frame. If it is lost, ``pose`` stays where it was last seen."""
        best = None
        for match, threshold in self.iterate_searches(frame):
            is_better = match.correlation > max(threshold, best.correlation + 0.05 if best else 0)
            if is_better and self.is_same_person(frame, match):
                best = match
            if best and best.correlation > self.typical_correlation - MAX_CORRELATION_DROP:
                break
        self.lost = best is None
        if best:
            self.pose = best.pose
            self.last_found_frame = frame.copy()
            self.typical_correlation += 0.7 * (best.correlation - self.typical_correlation)
            self.template.learn(best)
            self.identity.add_view(best.view)

    def is_same_person(self, frame: Array, match: Match) -> bool:
        """Return whether `match` is recognised, and is not a similar face that stood nearby."""
        if not self.identity.is_same_person(frame, match, lost=self.lost):
            return False
        if self.measure_distance(match) < MIN_FACE_SEPARATION:
            return True
        earlier = Template(frame, match.pose).refine(self.last_found_frame, match.pose)
        is_neighbour = self.measure_distance(earlier) > MIN_FACE_SEPARATION
        return not (is_neighbour and earlier.correlation > match.correlation - 0.03)

    def measure_distance(self, match: Match) -> float:
        """Return the distance from the last found pose to `match`, in eye distances."""
        return abs(match.pose.shift - self.pose.shift) / self.pose.scale

    def iterate_searches(self, frame: Array) -> Iterator[tuple[Match, float]]:
        """Yield the matches of increasingly wide searches, each with its correlation threshold."""
        threshold = JUMP_CORRELATION if self.lost else HOLD_CORRELATION
        yield self.search(frame, self.pose, LOCAL_PRIOR, self.particles), threshold
        yield self.template.refine(frame, self.pose), threshold
        zoom = self.pose.zoom
        if self.lost:  # it may return at any scale and angle: guess them anew in each frame
            zoom *= np.exp(complex(*self.rng.laplace(0, [0.2, 0.1])))
        else:
            wide_count = WIDE_PARTICLE_FACTOR * self.particles
            for prior_std in WIDE_PRIORS:
                yield self.search(frame, self.pose, prior_std, wide_count), JUMP_CORRELATION
        for pose in find_correlation_peaks(self.template, frame, zoom):
            yield self.search(frame, pose, PEAK_PRIOR, self.particles), JUMP_CORRELATION

    def search(self, frame: Array, pose: Similarity, prior_std: Array, count: int) -> Match:
        """Anneal particles around ``pose`` until they settle, and refine the best one."""
        reach = 1.5 * np.exp(prior_std[0]) + 3 * prior_std[2]
        log_likelihood = pose_likelihood(self.template, frame, pose, reach)
        for layer in temper(log_likelihood, prior_std, count, self.rng, stride=0.12):
            if layer.particles.std(axis=0).max() < CONVERGED_STD:
                break
        best = layer.particles[layer.log_likelihoods.argmax()]
        match = self.template.refine(frame, pose @ as_similarity(best))
        # Shrunk and turned far enough, some patch of any scene resembles a face.
        change = np.log(match.pose.zoom / pose.zoom)
        penalty = np.hypot(min(change.real, 0), change.imag) / 4
        return replace(match, correlation=match.correlation - penalty)


def track_tempered(
    frames: Iterable[Array],
    start: Array,
    mean_face: Array,
    particles: int,
    rng: np.random.Generator,
) -> Iterator[tuple[Array, bool]]:
    """Yield ``landmarks, lost`` for each of `frames`."""
    stream = iter(frames)
    first = next(stream)
    pose = face_pose(start)
    tracker = TemperedTracker(first, pose, mean_face, particles, rng)
    yield (
        start,
        tracker.template.refine(first, pose).correlation < HOLD_CORRELATION,
    )  # a blank is no face
    for frame in stream:
        tracker.step(frame)
        yield (tracker.pose @ pose.inverse).move(start), tracker.lost
