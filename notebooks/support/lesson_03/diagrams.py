"""The diagram of lesson 3: the steps of the method for one patch."""

import numpy as np

from facesr_lite import Camera, Faces
from facesr_lite.classroom import GREEN, ORANGE, SKY, Diagram, Picture
from facesr_lite.patches import extract_patches
from facesr_lite.still import Patch

from .figures import get_example_face
from .zoom import find_most_improved_corner, make_outline


def draw_method_diagram(train: Faces, test: Faces, camera: Camera) -> Diagram:
    """Draw the four steps for one patch of a `test` face, with its three largest weights."""
    model = Patch().fit(train, camera)
    factor = camera.factor
    size = model.patch_size
    truth = get_example_face(test)
    low = camera.capture(truth)
    high = model.upscale(low)
    corner = find_most_improved_corner(high, camera.enlarge(low), truth, size * factor, factor)
    (offsets,) = model.search.find_best_offsets(low[None], corner[None], model.radius)
    matches = model.weigh(low, corner[None], offsets)
    faces = np.argsort(-matches.weights[0])[:3]
    match_corners = np.column_stack(np.divmod(offsets[0, faces], low.shape[1]))

    diagram = Diagram(920, 380)
    top, bottom = 85, 275
    source = diagram.picture(55, top, Picture(low, "LR input", [make_outline(corner, size, SKY)]))
    (lr_patch,) = extract_patches(low, corner[None], size)
    template = diagram.picture(190, top, lr_patch, "template $T$", height=54)
    searched = []
    low_matches = []
    high_matches = []
    for index, (face, match) in enumerate(zip(faces, match_corners, strict=True)):
        marked = Picture(model.pairs.low[face], marks=[make_outline(match, size)])
        searched.append(diagram.picture(335 + 76 * index, top, marked, height=84))
        low_match = extract_patches(model.pairs.low[face], match[None], size)[0]
        high_match = extract_patches(model.pairs.high[face], match[None] * factor, size * factor)[0]
        low_matches.append(diagram.picture(600 + 62 * index, top, low_match, height=54))
        high_matches.append(diagram.picture(600 + 62 * index, bottom, high_match, height=54))
    training = diagram.group(searched, "LR training faces (3 of $M$)", colour=ORANGE, margin=8)
    lows = diagram.group(low_matches, "best LR matches $T_i$", colour=ORANGE, margin=8)
    highs = diagram.group(high_matches, "their HR patches", colour=ORANGE, margin=8)
    weigh = diagram.block(858, top, "3. weigh\n$T \\approx \\sum c_i T_i$")
    mix = diagram.block(470, bottom, "mix with the\nsame weights")
    (hr_patch,) = model.mix_hr_patches(matches)
    mixed = diagram.picture(320, bottom, hr_patch, "HR patch", height=54)
    estimate = Picture(high, marks=[make_outline(corner, size, GREEN, factor)])
    result = diagram.picture(75, bottom, estimate, "HR estimate", height=140)

    diagram.arrow(source, template, "1. cut")
    diagram.arrow(template, (training.left - 4, top), "2. search")
    diagram.arrow((training.right + 4, top), (lows.left - 4, top))
    diagram.arrow((lows.right + 4, top), weigh)
    diagram.arrow(lows, highs, "patch pairs", dashed=True)
    diagram.arrow((highs.left - 4, bottom), mix)
    diagram.arrow(weigh, mix, "weights $c_i$", via=[(858, 350), (470, 350)])
    diagram.arrow(mix, mixed)
    diagram.arrow(mixed, result, "4. blend with all\nthe other patches")
    return diagram
