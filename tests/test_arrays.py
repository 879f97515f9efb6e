from itertools import product

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import facesr_lite as fsr
from facesr_lite.arrays import as_face_landmarks
from facesr_lite.cli import main

HEAD = np.array([[-0.5, 0, 0], [0.5, 0, 0], [0, 0.55, 0.5], [0, 1.1, 0.2]])  # z is towards us


def test_turned_nodding_and_tilted_heads_are_faces():
    angles = list(product(range(-70, 71, 10), range(-40, 41, 10), range(0, 360, 45)))
    rotations = Rotation.from_euler("yxz", angles, degrees=True).as_matrix()
    points = 20 * HEAD @ rotations[:, :2].transpose(0, 2, 1)
    assert np.array_equal(as_face_landmarks(points, count=len(points)), points)


@pytest.mark.parametrize(
    ("corrupt", "cause"),
    [
        (lambda points: points[[1, 0, 2, 3]], "left and right are swapped"),
        (lambda points: points[:, ::-1], "or x and y are"),
        (lambda points: points[:, [0, 0]], "on one line"),
        (lambda points: points[[0, 1, 3, 2]], "the nose far from"),
        (lambda points: points * [[1, 1], [1, 1], [1, 1], [1, 10]], "mouth too far"),
    ],
)
def test_points_that_are_no_face_name_the_cause_and_the_image(orl, corrupt, cause):
    landmarks = orl.landmarks[:3].copy()
    landmarks[2] = corrupt(landmarks[2])
    with pytest.raises(ValueError, match=rf"landmarks\[2\].*{cause}"):
        fsr.Faces(orl.images[:3], landmarks)


@pytest.mark.parametrize("command", ["upscale", "track"])
def test_start_with_the_eyes_swapped_is_refused_at_once(tmp_path, capsys, command):
    start = ["--start", "60", "50", "30", "50", "45", "65", "45", "80"]
    assert main([command, "never-read.png", "-o", str(tmp_path), *start]) == 1
    assert "--start is a mirror image" in capsys.readouterr().err
