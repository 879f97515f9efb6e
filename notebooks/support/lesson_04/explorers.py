"""The explorers of lesson 4."""

from copy import copy
from dataclasses import replace

import numpy as np

from facesr_lite import Camera, Faces, psnr
from facesr_lite.classroom import (
    GREY,
    Bars,
    Chart,
    Explorer,
    Picture,
    Sheet,
    choice,
    slider,
    steps,
    switch,
)
from facesr_lite.data import eye_distance
from facesr_lite.video import (
    LEAVES,
    NOSE,
    PART_NAMES,
    PartModel,
    locations_of,
    part_mask,
    paste_parts,
)

from ..part_marks import PART_COLOURS, compute_average_face, make_part_dots, make_tree_edges
from .figures import CROP_HEIGHT, AppearanceEstimator, crop_face, select_people

# The stops of the component slider. They grow geometrically, so each step changes the picture.
COMPONENT_COUNTS = (0, 1, 2, 3, 5, 10, 20, 40, 80, 150)


def make_components_explorer(train: Faces, test: Faces) -> Explorer:
    """Show the parts of four `test` people from a growing number of eigen-images of `train`."""
    counts = [count for count in COMPONENT_COUNTS if count < 2 * len(train)]
    full_model = PartModel(counts[-1]).fit(train)
    background, mean_landmarks = compute_average_face(train)
    people = select_people(test)[:8]
    pairs = list(zip(people.images, people.require_landmarks(), strict=True))
    crops = [crop_face(image, landmarks) for image, landmarks in pairs]
    appearances = [full_model.describe(image, locations_of(points)) for image, points in pairs]
    total_variance = sum(part.truncate(0).training_error for part in full_model.parts)

    def draw(components: int, first_person: int) -> Sheet:
        model = copy(full_model)
        model.parts = [part.truncate(components) for part in full_model.parts]
        truths, redrawn = [], []
        for index in np.arange(first_person - 1, first_person + 3) % len(people):
            appearance = appearances[index][:, :components]
            locations = locations_of(mean_landmarks)
            face = paste_parts(background, model, locations, appearance, blend=False)
            truths.append(Picture(crops[index], f"test person {index + 1}"))
            redrawn.append(
                Picture(crop_face(face, mean_landmarks), f"from 4 × {components} numbers")
            )
        explained = 1 - sum(part.training_error for part in model.parts) / total_variance
        title = f"k = {components} explains {explained:.0%} of the training parts' variance"
        return Sheet(truths, redrawn, title=title, height=CROP_HEIGHT)

    return Explorer(
        draw,
        components=steps("components k", counts, min(10, counts[-1])),
        first_person=slider("first test person", 1, len(people), 1),
    )


def make_potentials_explorer(model: PartModel, train: Faces) -> Explorer:
    """Show the location potentials of `model` when one part of the mean of `train` is moved."""
    background, landmarks = compute_average_face(train)
    mean_locations = locations_of(landmarks)
    scale = np.exp(mean_locations[NOSE, 2])
    mean_locations[:, :2] = mean_locations[NOSE, :2] + scale * model.offsets
    mean_appearance = np.zeros((4, model.components))
    ticks = dict(enumerate([*(f"nose and\n{PART_NAMES[leaf]}" for leaf in LEAVES), "product"]))
    colours = [*(PART_COLOURS[leaf] for leaf in LEAVES), GREY]

    def draw(part: int, right: int, down: int) -> Sheet:
        locations = mean_locations.copy()
        locations[part, :2] += scale * np.array([right, down]) / 100
        potentials = np.exp(
            [
                model.log_location_potential(leaf, locations[NOSE], locations[leaf])
                for leaf in LEAVES
            ]
        )
        heights = [*potentials, potentials.prod()]
        bars = [Bars([index], [heights[index]], colour=colours[index]) for index in ticks]
        title = "{:.2f} × {:.2f} × {:.2f} = {:.3f}".format(*heights)
        chart = Chart(bars, title, "", "potential", xlim=(-0.6, 3.6), ylim=(0, 1.05), xticks=ticks)
        face = paste_parts(background, model, locations, mean_appearance)
        marks = make_tree_edges(locations[:, :2]) + make_part_dots(locations[:, :2])
        title = f"The {PART_NAMES[part]} is moved. Across: {right}% of d. Down: {down}% of d."
        return Sheet([Picture(face, "the tree", marks), chart], title=title, height=300)

    # The initial shift is about 1.5 standard deviations, however little these faces vary.
    shift = min(30, round(150 / np.sqrt(np.linalg.inv(model.spreads[0])[0, 0])))
    return Explorer(
        draw,
        part=choice("part to move", [(name, index) for index, name in enumerate(PART_NAMES)], 0),
        right=slider("move right (% of d)", -30, 30, -shift),
        down=slider("move down (% of d)", -30, 30, 0),
    )


def make_samples_explorer(model: PartModel, train: Faces) -> Explorer:
    """Show faces sampled from `model`, over the average face of `train`."""
    background, landmarks = compute_average_face(train)

    def sample_face(rng: np.random.Generator, deviation: float, blend: bool) -> Picture:
        offsets, appearance = model.sample(rng=rng)
        offsets = model.offsets + deviation * (offsets - model.offsets)
        locations = locations_of(landmarks)
        locations[:, :2] = landmarks.mean(0) + eye_distance(landmarks) * (offsets - offsets.mean(0))
        return Picture(
            paste_parts(background, model, locations, deviation * appearance, blend=blend)
        )

    def draw(seed: int, deviation: int, blend: bool) -> Sheet:
        rng = np.random.default_rng(seed)
        row = [sample_face(rng, deviation / 100, blend) for _ in range(4)]
        return Sheet(row, title=f"Four samples: deviation {deviation}%, seed {seed}")

    return Explorer(
        draw,
        seed=slider("random seed", 1, 50, 1),
        deviation=slider("deviation from mean (%)", 0, 150, 60, step=10),
        blend=switch("blend the seams", True),
    )


def make_seams_explorer(
    model: PartModel, test: Faces, camera: Camera, estimate_appearance: AppearanceEstimator
) -> Explorer:
    """Show the parts that `estimate_appearance` finds in a `test` face, pasted and blended."""
    people = select_people(test)

    def draw(noise: int, person: int) -> Sheet:
        truth = people.images[person - 1]
        landmarks = people.require_landmarks()[person - 1]
        locations = locations_of(landmarks)
        low = replace(camera, noise=noise / 255).capture(truth, rng=0)
        bicubic = camera.enlarge(low, truth.shape)
        appearance = estimate_appearance(bicubic, locations, noise / 255)
        estimates = {
            "bicubic": bicubic,
            "pasted": paste_parts(bicubic, model, locations, appearance, blend=False),
            "blended": paste_parts(bicubic, model, locations, appearance),
        }
        mask = part_mask(landmarks, truth.shape)
        row = [
            Picture(crop_face(face, landmarks), f"{name}\n{psnr(face, truth, mask=mask):.1f} dB")
            for name, face in estimates.items()
        ]
        row.append(Picture(crop_face(truth, landmarks), "ground truth"))
        title = f"Test person {person}, noise {noise} grey levels. PSNR is measured in the boxes."
        return Sheet(row, title=title, height=CROP_HEIGHT)

    return Explorer(
        draw,
        noise=slider("noise (grey levels)", 0, 60, 20, step=5),
        person=slider("test person", 1, len(people), min(3, len(people))),
    )
