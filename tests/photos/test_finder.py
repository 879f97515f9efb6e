import numpy as np
import pytest
from PIL import Image
from skimage import data

from evaluation.groups import compose_group_photos
from facesr_lite.data.align import eye_distance
from facesr_lite.data.images import as_picture, read_photo
from facesr_lite.data.landmarks import read_points
from facesr_lite.photos import find_faces
from facesr_lite.photos.finder import select_face


def compute_error(actual, truth):
    return np.linalg.norm(actual - truth, axis=1).mean() / eye_distance(truth)


def test_two_faces_are_found_the_larger_first(orl):
    canvas = Image.new("L", (400, 260), 60)
    canvas.paste(as_picture(orl.images[0]), (20, 70))
    canvas.paste(as_picture(orl.images[100]).resize((184, 224)), (180, 10))
    large, small = find_faces(canvas)
    assert compute_error(large, orl.landmarks[100] * 2 + [180.5, 10.5]) < 0.1
    assert compute_error(small, orl.landmarks[0] + [20, 70]) < 0.1


@pytest.mark.parametrize("degrees", [-90, -35, 35, 90])
def test_a_tilted_head_is_found(orl, degrees):
    photo = as_picture(np.pad(orl.images[0], 80, constant_values=0.2)).rotate(
        degrees, Image.BICUBIC
    )
    (actual,) = find_faces(photo)
    x, y = actual[1] - actual[0]
    assert np.degrees(np.arctan2(-y, x)) == pytest.approx(degrees, abs=6)


def test_dark_faces_against_a_bright_wall_are_found(orl):
    for image in orl.one_each().images[:10]:
        assert len(find_faces(np.pad(0.1 * image, 20, constant_values=0.9))) == 1


def test_everyone_in_a_cluttered_group_is_found(orl):
    faces = orl.one_each()[:6]
    portraits = list(zip(map(as_picture, faces.images), faces.landmarks, strict=True))
    ((picture, truth),) = compose_group_photos(portraits, seed=0)
    actual = find_faces(picture)
    assert len(actual) == 6
    assert all(
        min(compute_error(face, points) for face in actual) < 0.1 for points in truth.values()
    )


@pytest.mark.parametrize(
    ("name", "count"), [("group.jpg", 6), ("tilted_beside_upright.png", 2), ("sideways.png", 1)]
)
def test_faces_that_are_easily_missed(shared, name, count):
    path = shared.parent / "faults" / "photos" / name
    if not path.exists():
        pytest.skip("needs the directory of failing inputs")
    assert len(find_faces(read_photo(path))) == count


def test_there_are_no_false_positives():
    noise = np.random.default_rng(0).random((120, 120))
    for image in (noise, np.ones((64, 64)), np.ones((1, 1)), data.coins() / 255):
        assert find_faces(image) == []


def test_london_with_sixteen_pixels_between_the_eyes(shared):
    errors, photos = [], sorted((shared / "london").glob("*.jpg"))[::5]
    for path in photos:
        truth = read_points(path.with_suffix(".tem"))
        side = round(1350 * 16 / eye_distance(truth))
        actual = find_faces(read_photo(path).resize((side, side)))
        errors += [compute_error(face, (truth + 0.5) * side / 1350 - 0.5) for face in actual[:1]]
    assert len(errors) >= 0.98 * len(photos) and np.mean(errors) <= 0.06


def test_given_points_must_be_shaped_like_a_face(orl):
    picture, points = Image.new("L", (92, 112)), orl.landmarks[0]
    assert np.array_equal(select_face(picture, points.ravel()), points)
    with pytest.raises(ValueError, match="left and right"):
        select_face(picture, points[[1, 0, 2, 3]])
