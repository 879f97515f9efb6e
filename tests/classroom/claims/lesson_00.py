"""What the text of lesson 0 says about its results. This runs among the lesson's variables."""

import numpy as np

from facesr_lite.classroom import observe

observe(scores[METHOD] > scores["bicubic"], "learning from other faces helps")

_, bicubic, patches, ground_truth = (
    panel.image for panel in explorer.draw(**explorer.values).rows[0]
)
clean_bicubic = explorer.draw(**explorer.values | {"noise": 0}).rows[0][1].image
noise_image = (bicubic - clean_bicubic).ravel()
remaining_fraction = (patches - ground_truth).ravel() @ noise_image / (noise_image @ noise_image)
observe(remaining_fraction < 0.7, "the patch method removes part of the noise")
observe(
    fsr.psnr(patches, ground_truth) > fsr.psnr(bicubic.clip(0, 1), ground_truth), "it scores higher"
)

worst_settings = explorer.values | {"factor": 10, "noise": 40, "method": "eigenface"}
drawn_face = explorer.draw(**worst_settings).rows[0][2].image
training_mean = faces.split(fold=4)[0].images.mean(axis=0)
observe(np.corrcoef(drawn_face.ravel(), training_mean.ravel())[0, 1] > 0.5, "it still draws a face")
