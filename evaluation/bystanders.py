"""Clips with two people: does the tracker stay on its target, and report when that one is gone?"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from scipy import ndimage

from facesr_lite import Camera, geometry
from facesr_lite.arrays import Array
from facesr_lite.data import eye_distance
from facesr_lite.experiments import Finding, Study, Trials
from facesr_lite.experiments.cases import Row, list_combinations
from facesr_lite.geometry import as_complex, warp
from facesr_lite.video import Track, compress, track
from facesr_lite.video.tracks import landmark_error

FRAME_COUNT = 24
GONE, BACK = 5, 15  # the frame indices at which the target leaves and returns
SCENE_WIDTH, SCENE_HEIGHT = 11, 6  # eye distances
LEFT, MIDDLE, RIGHT = 2.2 + 3j, 5.5 + 3j, 8.8 + 3j  # positions as x + yj, in eye distances
AWAY = complex(np.nan, np.nan)
OVERSAMPLING = 2  # the scene is drawn at this multiple of the frames' resolution
# Eye distance in pixels, noise in grey levels, and H.264's crf. The pairs cycle through these.
CAMERAS = [(7, 5, None), (10, 10, None), (10, 2, 28), (16, 5, None), (16, 2, 23), (28, 3, 28)]

# The positions in frame t of the target and of the other person, who is in front.
SCENES: dict[str, Callable[[int], tuple[complex, complex]]] = {
    "bystander": lambda t: (AWAY if GONE <= t < BACK else LEFT, MIDDLE),
    "newcomer": lambda t: (AWAY if GONE <= t < BACK else LEFT, MIDDLE if t > GONE + 2 else AWAY),
    "returns elsewhere": lambda t: (LEFT if t < GONE else AWAY if t < BACK else RIGHT, MIDDLE),
    "cut": lambda t: (AWAY, LEFT) if GONE <= t < BACK else (LEFT, AWAY),
    "passer-by": lambda t: (MIDDLE, RIGHT - 0.33 * t),
}


@dataclass(frozen=True)
class Scene:
    """Frames, and the target's ``(T, 4, 2)`` landmarks, which are NaN while it is away."""

    frames: Array
    own: Array


def make_scene(trials: Trials, pair: int, scene: str, eyes: float, noise: float) -> Scene:
    """Draw two swaying heads on a plain background, with `eyes` pixels between their eyes."""
    rng = trials.make_rng(pair, 3)
    size = OVERSAMPLING * eyes
    person_count = len(set(trials.test.person_numbers))
    other_trial = pair + 1 + (pair // person_count) % (person_count - 1)  # never the same person
    heads = [extract_head(*trials.face(trial), size) for trial in (pair, other_trial)]
    shape = (OVERSAMPLING * round(SCENE_HEIGHT * eyes), OVERSAMPLING * round(SCENE_WIDTH * eyes))
    background = np.full(shape, heads[0][0][2, 2], np.float32)
    sway = as_complex(rng.normal(0, 0.02, (FRAME_COUNT, 2, 2, 2)).cumsum(axis=0))
    pictures = []
    landmarks = []
    for t in range(FRAME_COUNT):
        picture = background.copy()
        people = zip(heads, SCENES[scene](t), sway[t], strict=True)
        for (image, mask, points), position, (log_zoom, shift) in people:
            zoom = np.exp(log_zoom / 2)
            offset = size * (position + 2 * shift) - zoom * points.mean()
            landmarks.append(geometry.as_xy(zoom * points + offset))
            if not np.isnan(position):
                pose = geometry.Similarity(zoom, offset)
                picture += warp(mask, pose, shape) * (warp(image, pose, shape) - picture)
        pictures.append(picture.clip(0, 1))
    frames = Camera(OVERSAMPLING, blur="box", noise=noise).capture(np.array(pictures), rng=rng)
    return Scene(frames, geometry.to_low(np.array(landmarks[::2]), OVERSAMPLING))


def extract_head(image: Array, landmarks: Array, size: float) -> tuple[Array, Array, Array]:
    """Return an upright head of eye distance `size`, its elliptical mask and complex landmarks."""
    pose = geometry.face_pose(landmarks)
    points = geometry.grid(3.6, 4.8, 1 / size) - 0.4j
    blurred = ndimage.gaussian_filter(image, 0.3 * pose.scale / size)
    radius = np.hypot(points.real / 1.6, (points.imag + 0.4) / 2.2)
    mask = np.clip(10 * (1 - radius), 0, 1).astype(np.float32)
    head_landmarks = (pose.inverse(as_complex(landmarks)) - points[0, 0]) * size
    return geometry.Spline(blurred).at(pose(points)), mask, head_landmarks


def score_scene(result: Track, scene: Scene) -> Row:
    """Return whether `result` is ever off its target and not lost, and whether it ends on it."""
    is_on_target = landmark_error(result.landmarks, scene.own) < 0.5 * eye_distance(scene.own[0])
    is_wrong = ~is_on_target & ~result.lost
    is_correct = is_on_target & ~result.lost
    return {"held wrongly": bool(is_wrong.any()), "back": bool(is_correct[-3:].all())}


def compress_scene(scene: Scene, crf: int) -> Scene:
    """Return `scene` after H.264 compression at `crf`."""
    return replace(scene, frames=compress(scene.frames.clip(0, 1), crf=crf))


def evaluate_bystanders(study: Study) -> list[Finding]:
    """Track pairs of test people in every scene, with ORL's part model as in `facesr track`."""
    trials = Trials(Trials.of(Study("orl")).parts, study.faces().split(0)[1], study.seed)
    cases = list_combinations(pair=range(1 if study.quick else 40), name=SCENES)
    rows = study.run(track_scene, cases, trials)
    scenes = rows.groupby("scene", sort=False)
    table = scenes[["held wrongly", "back"]].sum().assign(clips=scenes.size()).reset_index()
    return [Finding("bystanders", "Clips with a second person", rows, table)]


def track_scene(trials: Trials, pair: int, name: str) -> list[Row]:
    """Score the default tracker on the scene `name` with the people of `pair`."""
    eyes, noise, crf = CAMERAS[(pair + list(SCENES).index(name)) % len(CAMERAS)]
    scene = make_scene(trials, pair, name, eyes, noise / 255)
    scene = compress_scene(scene, crf) if crf else scene
    result = track(scene.frames, scene.own[0], trials.parts, Camera(), rng=pair)
    case = {"scene": name, "pair": pair, "eyes": eyes, "noise": noise, "crf": crf}
    return [case | score_scene(result, scene)]
