"""What the text of lesson 3 says about its results. This runs among the lesson's variables."""

import numpy as np

from facesr_lite.classroom import observe


def read_scores(explorer, **values):
    """Return the PSNRs that `explorer` displays, with `values` for some controls."""
    titles = [panel.title for panel in explorer.draw(**explorer.values | values).rows[0]]
    return np.array([float(title.split()[-2]) for title in titles if title.endswith(" dB")])


def read_gain(explorer, **values):
    """Return the gain of the last estimate of `explorer` over the first, which is bicubic."""
    scores = read_scores(explorer, **values)
    return scores[-1] - scores[0]


def compute_steepest_step(image):
    """Return the largest difference between neighbouring pixels of `image`."""
    return max(abs(np.diff(image, axis=axis)).max() for axis in (0, 1))


def compute_roughness(image):
    """Return the mean absolute second difference of `image`, which measures fine detail."""
    return sum(abs(np.diff(image, 2, axis=axis)).mean() for axis in (0, 1))


*_, bicubic_crop, patch_crop, _ = figures.plot_preview(train, test, camera).rows[1]
observe(
    compute_steepest_step(patch_crop.image) > 1.5 * compute_steepest_step(bicubic_crop.image),
    "the patches give a sharp edge where bicubic gives a blur",
)

size_explorer = figures.make_size_explorer(train, test, camera)
by_size = {side: read_gain(size_explorer, size=side) for side in figures.PATCH_SIZES}
observe(1 < max(by_size, key=by_size.get) <= 6, "the best size is small, but larger than 1")
observe(max(by_size[1], by_size[16]) < by_size[3] - 1, "sizes 1 and 16 score lower")

observe(match_corners.std(axis=0).max() > 0.5, "a patch finds its own position in every face")
bicubic_patch = get_patch(camera.enlarge(low), corner * factor, size * factor)
observe(
    compute_steepest_step(high_patch) > 1.5 * compute_steepest_step(bicubic_patch),
    "the mix has a sharper edge than bicubic",
)

eye_column, eye_row = (test.landmarks[figures.EXAMPLE_INDEX, 0] // factor - 1).astype(int)
patch_explorer = figures.make_patch_explorer(train, truth, camera, corner)
_, eye_mix, *eye_matches = patch_explorer.draw(eye_row, eye_column, radius).rows[2]
observe(
    compute_roughness(eye_mix.image)
    < 0.7 * np.mean([compute_roughness(match.image) for match in eye_matches]),
    "on an eye, the mix is much smoother than its matches",
)

by_overlap = [panel.image for panel in figures.plot_overlaps(model, truth).rows[0][:-1]]
observe(
    (np.diff(fsr.psnr(np.array(by_overlap), np.array([truth] * 3))) > 0).all(),
    "overlap raises the score",
)
border_steps = [
    abs(np.diff(image))[:, size * factor - 1 :: size * factor].mean() for image in by_overlap
]
observe(border_steps[0] > 1.2 * border_steps[2], "overlap hides the seams")

shift_explorer = figures.make_shift_explorer(train, test, camera)
_, without_search, with_search = read_scores(shift_explorer)
observe(without_search < with_search, "the shifted face needs the search")
by_shift = [read_gain(shift_explorer, shift=shift) for shift in (0, 16, 32)]
observe(by_shift[0] > by_shift[1] > max(0, by_shift[2]), "the gain lasts to 16 pixels, then fades")
curves = shift_gains.loc["patch"]["mean"].unstack()
observe((curves.loc[4] > curves.loc[0]).all(), "searching helps at every shift, even with none")
observe(curves[16].is_monotonic_increasing, "a wider search keeps its gain over a larger shift")
observe(curves.loc[0, 16] < 0 < curves.loc[4, 16], "only the search keeps patches ahead")
observe((curves[24] < curves[0]).all(), "every curve falls")

whole_gain, patch_gain, paper_gain, matched_gain = gains["mean"][list(methods)]
observe(whole_gain < 0 < patch_gain, "whole faces fail, and patches beat bicubic")
observe(paper_gain < patch_gain, "the paper's database does not improve on the patches")
observe(patch_gain < matched_gain < patch_gain + 1, "the matched database adds a little")
