"""What the camera primer says about its results. This runs among its variables, at its end."""

import numpy as np
from scipy.ndimage import gaussian_gradient_magnitude

from facesr_lite.classroom import observe

if DATASET == "orl":
    shapes = high.shape, vertical.shape, horizontal.shape, low.shape
    observe(shapes == ((112, 92), (28, 112), (23, 92), (28, 23)), "the shapes are as listed")
observe(fsr.psnr(swapped, high) < 30, "the two HR images are visibly different")

degraded = figures.degrade_to_psnr(people.images[2])
psnr_values = [fsr.psnr(image, people.images[2]) for image in degraded.values()]
brighter, *others = (fsr.ssim(image, people.images[2]) for image in degraded.values())
observe(np.ptp(psnr_values) < 0.05, "the three damaged images have the same PSNR")
observe(brighter > 0.95 and max(others) < 0.9, "only the brighter image is nearly perfect by SSIM")

bicubic_explorer = figures.make_bicubic_explorer(people.images)
_, _, truth_panel, clean_panel = bicubic_explorer.sheet.rows[0]
*_, noisy_panel = bicubic_explorer.draw(**bicubic_explorer.values | {"noise": 40}).rows[0]
gradient = gaussian_gradient_magnitude(truth_panel.image, 1)
is_edge = gradient > np.quantile(gradient, 0.8)
clean_ratio, noisy_ratio = (
    np.abs(panel.image[is_edge]).mean() / np.abs(panel.image[~is_edge]).mean()
    for panel in (clean_panel, noisy_panel)
)
observe(clean_ratio > 1.8, "bicubic's error lies at the edges")
observe(noisy_ratio < 1.3, "strong noise spreads the error over the whole image")
