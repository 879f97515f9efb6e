import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from scipy import ndimage
from skimage.transform import SimilarityTransform, warp

from facesr_lite import geometry
from facesr_lite.video import Track
from facesr_lite.video.noise import estimate_noise
from facesr_lite.video.tracks import landmark_error, motion_error

sides = st.integers(2, 17)


@given(sides, sides, sides, sides, st.integers(0, 99))
def test_boxes_equal_scikit_images_warp_also_across_the_border(height, width, rows, columns, seed):
    rng = np.random.default_rng(seed)
    image = rng.random((height, width), np.float32)
    locations = rng.uniform([-9, -9, 0.1], [25, 25, 2], (5, 3))
    boxes = geometry.crop_boxes(image, locations, (rows, columns))
    for box, (x, y, pitch) in zip(boxes, locations, strict=True):
        corner = (x - pitch * (columns - 1) / 2, y - pitch * (rows - 1) / 2)
        to_image = SimilarityTransform(scale=pitch, translation=corner)
        expected = warp(image, to_image, output_shape=(rows, columns), order=1, mode="edge")
        assert np.allclose(box, expected, atol=1e-4)


def test_pose_recovers_a_known_scale_turn_and_shift():
    move = SimilarityTransform(scale=12, rotation=0.4, translation=(30, 20))
    assert np.allclose(geometry.face_pose(move(geometry.UNIT_FACE)), [12 * np.exp(0.4j), 30 + 20j])


def test_similarities_compose_and_invert_as_their_matrices_do():
    a, b = geometry.Similarity(2 - 1j, 3 + 4j), geometry.Similarity(0.3 + 0.5j, -7 + 1j)
    assert np.allclose((a @ b).matrix, a.matrix @ b.matrix)
    assert np.allclose(a.inverse.matrix, np.linalg.inv(a.matrix))
    assert np.allclose(
        a.move(geometry.UNIT_FACE), SimilarityTransform(matrix=a.matrix)(geometry.UNIT_FACE)
    )


def test_warp_equals_scipys_also_across_the_border():
    image = np.random.default_rng(0).random((20, 30), np.float32)
    transform = geometry.Similarity(0.6 + 0.2j, 9 + 4j)
    sources = transform.inverse(geometry.pixel_positions((30, 40)))
    expected = ndimage.map_coordinates(image, [sources.imag, sources.real], mode="nearest")
    assert np.allclose(geometry.warp(image, transform, (30, 40)), expected, atol=1e-5)


def test_all_resamplers_use_the_same_pixel_coordinates():
    ramp = (geometry.as_xy(geometry.pixel_positions((40, 50))) @ [1, 2]).astype(np.float32)
    transform = geometry.Similarity(0.9 + 0.2j, 15 + 12j).inverse
    sources = transform.inverse(geometry.pixel_positions((8, 9)))
    results = [
        geometry.sample(ramp, sources),
        geometry.warp(ramp, transform, (8, 9)),
        (geometry.sampling_matrix(sources, ramp.shape) @ ramp.ravel()).reshape(8, 9),
        geometry.warp_picture(Image.fromarray(ramp), transform, (8, 9)),
    ]
    for result in results:  # Pillow's kernel is off by up to a tenth of a pixel on a ramp
        assert np.allclose(result, geometry.as_xy(sources) @ [1, 2], atol=0.3)


def test_spline_follows_a_smooth_image_between_its_pixels():
    y, x = np.mgrid[:30, :30]
    points = geometry.grid(10, 10, 0.37) + 15 + 14j
    actual = geometry.Spline(np.sin(0.6 * x + 0.3 * y)).at(points)
    assert np.allclose(actual, np.sin(0.6 * points.real + 0.3 * points.imag), atol=2e-3)


def test_a_steady_offset_is_landmark_error_but_no_motion_error():
    truth = np.random.default_rng(0).random((5, 4, 2))
    assert np.allclose(landmark_error(truth + [3, 4], truth), 5)
    assert np.allclose(motion_error(truth + [3, 4], truth), 0)


def test_motions_carry_frame_0_to_each_frame():
    first = 10 * geometry.UNIT_FACE + 20
    second = SimilarityTransform(scale=1.2, rotation=-0.2, translation=(3, 1))(first)
    motions = Track(np.array([first, second]), np.zeros(2, bool)).motions
    assert np.allclose(motions[0], np.eye(3))
    assert np.allclose(SimilarityTransform(matrix=motions[1])(first), second)


def test_noise_estimate_ignores_shading_and_edges():
    y, x = np.mgrid[:80, :80]
    scene = x / 200 + 0.4 * (y > 30)
    noisy = scene + np.random.default_rng(0).normal(0, 0.03, scene.shape)
    assert estimate_noise(scene) < 1e-9
    assert abs(estimate_noise(noisy) - 0.03) < 0.002
