"""What the text of lesson 2 says about its results. This runs among the lesson's variables."""

import numpy as np

from facesr_lite.classroom import observe

visible_fraction = np.std(low_residual) / np.std(truth - estimate)
observe(visible_fraction < 1, "the LR residual is weaker than the HR residual")
observe(DATASET != "orl" or visible_fraction < 1 / 3, "on ORL, most of the error is not visible")

observe(abs(results[2] - estimate).max() < 1 / 255, "method 2 adds nothing")
observe(abs(results[3] - results[1]).max() < 1 / 255, "round 2 of method 3 adds nothing")
observe(
    fsr.psnr(estimate, truth) < fsr.psnr(bicubic, truth), "method 2 starts from the worst estimate"
)
observe(abs(results[1] - bicubic).max() > 1 / 255, "method 1 adds something")
correlation = np.corrcoef((results[1] - bicubic).ravel(), (truth - bicubic).ravel())[0, 1]
observe(correlation < 0.4, "its correction is not much like the one that is needed")
method_1_gain = fsr.psnr(results[1].clip(0, 1), truth) - fsr.psnr(bicubic, truth)
observe(abs(method_1_gain) < 1, "method 1 hardly changes the score")

to_stored, to_test_faces = figures.compute_residual_angles(models[2], low_residuals, test, person)
observe(abs(to_stored - 90).max() < 0.5, "every stored residual is at a right angle to r")
observe(abs(to_test_faces - 90).max() > 5, "the residuals of other test faces are not")

valid_database, leaky_database = databases.values()
observe(np.array_equal(valid_database.people, leaky_database.people), "both have the same rows")
valid_score, leaky_score = scores.values()
observe(leaky_score > valid_score + 5, "experiment B looks like a great success")

watermark = figures.make_watermark(truth.shape, camera)
observe(abs(camera.reduce(watermark)).max() < 1e-5, "the word does not change the LR input")
leak_explorer = figures.make_leak_explorer(faces, person, camera)
word_effects = {
    leak: np.subtract(
        *(leak_explorer.draw(leak, is_marked, 0).rows[0][2].image for is_marked in (True, False))
    )
    for leak in (False, True)
}
observe(
    np.corrcoef(word_effects[True].ravel(), watermark.ravel())[0, 1] > 0.9,
    "B's output has the word",
)
observe(np.std(word_effects[True]) > 0.3 * np.std(watermark), "the word is visible there")
observe(abs(word_effects[False]).max() < 0.5 / 255, "without the leak, it changes no pixel")

smooth_score, corrected_score, bicubic_score = (fsr.psnr(image, truth) for image in stages.values())
observe(corrected_score > smooth_score + 5, "the correction by patches works")
observe(abs(corrected_score - bicubic_score) < 1, "it comes to about the score of bicubic")

means = finding.rows.groupby("method")["psnr"].mean()
best_leak_free = means.filter(regex="one database|matched").max()
observe(best_leak_free < means["bicubic"] + 0.5, "no leak-free method gains half a decibel")
observe(
    abs(means["residual-2, one database"] - means["global"]) < 0.05, "method 2 equals its start"
)
observe(means["residual-2, LEAKY"] > means["global"] + 5, "the leak raises method 2")
observe(
    means["residual-1, matched"] < means["residual-1, one database"],
    "with whole faces, a matched database scores lower",
)
