import shutil

import numpy as np
import pytest

import facesr_lite as fsr
from facesr_lite.data.align import eye_distance
from facesr_lite.data.images import as_picture
from facesr_lite.data.landmarks import COLUMNS
from facesr_lite.photos import collection


def save_image(directory, name, image, zoom=1):
    picture = as_picture(image)
    (directory / name).parent.mkdir(exist_ok=True, parents=True)
    picture.resize((picture.width * zoom, picture.height * zoom)).save(directory / name)


def test_cropped_faces_with_a_table_are_loaded_unchanged(tmp_path, orl):
    faces = orl[[0, 1, 10, 11, 90]]
    names = [f"{person}/{index}.png" for index, person in enumerate(faces.people)]
    lines = [",".join(["file", *COLUMNS])]
    for name, image, points in zip(names, faces.images, faces.landmarks, strict=True):
        save_image(tmp_path, name, image)
        lines.append(",".join([name.replace("/", "\\"), *map(str, points.ravel())]))
    (tmp_path / "Points.CSV").write_text("\n".join(lines))
    loaded = fsr.load_faces(tmp_path)
    assert np.array_equal(loaded.images, faces.images) and not loaded.left_out
    assert np.array_equal(loaded.landmarks, faces.landmarks)
    assert loaded.people.tolist() == faces.people.tolist()


def test_each_unusable_file_is_reported(tmp_path, orl):
    save_image(tmp_path, "Zoë O'Neil.JPG", np.pad(orl.images[0], 30, mode="edge"), zoom=3)
    save_image(tmp_path, "b.png", orl.images[20])
    save_image(tmp_path, "c.webp", np.pad(orl.images[40], 10, mode="edge"), zoom=2)
    shutil.copy(tmp_path / "b.png", tmp_path / "b copy.png")
    save_image(tmp_path, "wall.png", np.full((90, 90), 0.5))
    save_image(tmp_path, ".hidden/d.png", orl.images[50])
    for name in ("._b.png", ".DS_Store", "notes.txt", "lonely.pts", "budget.csv"):
        (tmp_path / name).write_text("junk")
    (tmp_path / "cut.png").write_bytes((tmp_path / "b.png").read_bytes()[:900])
    with pytest.warns(UserWarning, match="wall.png: no face"):
        faces = fsr.load_faces(str(tmp_path), aligned=True)
    assert len(faces) == 4 and len(set(faces.people)) == 3 and "Zoë O'Neil" in faces.people
    assert np.ptp(eye_distance(faces.landmarks)) < 0.15 * eye_distance(faces.landmarks[0])
    causes = {"wall.png": "no face", "notes.txt": "not an image", "cut.png": "truncated"}
    causes |= {"lonely.pts": "no photo", "budget.csv": "no header"}
    assert faces.left_out.keys() == causes.keys()
    assert all(cause in faces.left_out[name] for name, cause in causes.items())


def test_too_few_people_or_no_directory_is_an_error(tmp_path, orl):
    with pytest.raises(ValueError, match="is empty"):
        fsr.load_faces(tmp_path)
    for index in range(2):
        save_image(tmp_path, f"me/{index}.png", orl.images[index])
    with pytest.raises(ValueError, match="single person"):
        fsr.load_faces(tmp_path)
    with pytest.raises(FileNotFoundError, match="orl, london, fei"):
        fsr.load_faces("londn")


def test_landmark_files_beside_large_photographs(shared, tmp_path):
    for path in [*sorted((shared / "london").iterdir())[:6], *(shared / "landmarks").glob("[et]*")]:
        shutil.copyfile(path, tmp_path / path.name)
    faces, london = fsr.load_faces(tmp_path, aligned=True), fsr.load_faces("london", aligned=True)
    assert len(faces) == 5 and not faces.left_out
    assert fsr.psnr(faces.images[:3], london.images[:3]).min() > 33


@pytest.mark.parametrize("aligned", [False, True])
def test_duplicate_photos_merge_people_transitively(tmp_path, orl, aligned):
    lines = [",".join(["file", *COLUMNS])]
    for row_index, (person, index) in enumerate(
        [("a", 0), ("b", 10), ("c", 0), ("c", 10), ("d", 20)]
    ):
        save_image(tmp_path, f"{person}/{index}.png", orl.images[index])
        lines.append(
            ",".join(
                [f"{person}/{index}.png", *map(str, orl.landmarks[index].ravel() + row_index / 4)]
            )
        )
    (tmp_path / "points.csv").write_text("\n".join(lines))
    assert fsr.load_faces(tmp_path, aligned=aligned).person_numbers.tolist() == [0, 0, 0, 0, 1]


def test_tables_with_spaces_before_quotes_and_an_unrelated_table_with_a_long_cell(tmp_path, orl):
    lines = [", ".join([*COLUMNS, "file"])]
    for index in (0, 10):
        save_image(tmp_path, f"Doe, {index}.png", orl.images[index])
        lines.append(", ".join([*map(str, orl.landmarks[index].ravel()), f'"Doe, {index}.png"']))
    (tmp_path / "points.csv").write_text("\n".join(lines))
    (tmp_path / "log.csv").write_text("x" * 200_000)
    with pytest.warns(UserWarning, match="log.csv"):
        assert np.array_equal(fsr.load_faces(tmp_path).landmarks, orl.landmarks[[0, 10]])


def save_labelled_faces(directory, orl, names):
    """Save a different face under each name, with a table of their landmarks."""
    lines = [",".join(["file", *COLUMNS])]
    for name, image, points in zip(names, orl.images, orl.landmarks, strict=False):
        save_image(directory, name, image)
        lines.append(",".join([name, *map(str, points.ravel())]))
    (directory / "points.csv").write_text("\n".join(lines))


@pytest.mark.parametrize("table", ["a.csv", "z.tsv"])
def test_tables_are_merged_and_spelling_makes_no_new_person(tmp_path, orl, table):
    save_labelled_faces(tmp_path, orl, ["0.png", "1.png", "2.png"])
    (tmp_path / table).write_text("person\tfile\n#P 1\t0.png\n#p  1\t1.png\nBo\t2.png")
    faces = fsr.load_faces(tmp_path)
    assert faces.people.tolist() == ["#P 1", "#P 1", "Bo"]
    assert np.array_equal(faces.landmarks, orl.landmarks[:3])


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ("file,person\n0.png,Ann\n0.PNG,Bo", "shows Bo, but Ann"),
        (f"file,{','.join(COLUMNS)}\n0.png,30,50,60,50,45,65,45,80", "other landmarks"),
    ],
)
def test_labels_that_disagree_are_refused(tmp_path, orl, table, cause):
    save_labelled_faces(tmp_path, orl, ["0.png", "1.png"])
    (tmp_path / "more.csv").write_text(table)
    with pytest.raises(ValueError, match=cause):
        fsr.load_faces(tmp_path)


def test_a_photograph_with_no_person_follows_its_subdirectory_or_is_named(tmp_path, orl):
    save_labelled_faces(tmp_path, orl, ["loose.png", "p1/0.png", "p1/old/1.png"])
    (tmp_path / "person.csv").write_text("file,person\np1/0.png,Ann")
    with pytest.warns(UserWarning, match="names the person in loose.png"):
        assert fsr.load_faces(tmp_path).people.tolist() == ["loose", "Ann", "Ann"]


def test_nested_directories_need_a_table(tmp_path, orl):
    names = ["a/p1/0.png", "a/p2/0.png", "b/p3/0.png"]
    save_labelled_faces(tmp_path, orl, names)
    with pytest.raises(ValueError, match=r"nested directories \(p1, p2\)"):
        fsr.load_faces(tmp_path)
    (tmp_path / "person.csv").write_text(
        "file,person\n" + "\n".join(f"{index},{index[2:4]}" for index in names)
    )
    assert fsr.load_faces(tmp_path).people.tolist() == ["p1", "p2", "p3"]


def test_an_unknown_point_scheme_goes_to_the_finder_which_runs_once_for_each_picture(
    tmp_path, orl, monkeypatch
):
    monkeypatch.setenv("FACESR_CACHE", str(tmp_path / ".cache"))
    searched = []
    monkeypatch.setattr(
        collection, "find_faces", lambda photo: searched.append(photo) or [orl.landmarks[0]]
    )
    for index in range(2):
        save_image(tmp_path, f"{index}.png", orl.images[index])
    (tmp_path / "0.tem").write_text("2\n1 2\n3 4\n")
    for image_index, search_count in [(1, 2), (1, 2), (5, 3)]:
        save_image(tmp_path, "1.png", orl.images[image_index])
        with pytest.warns(UserWarning, match="0.tem: lists 2 points"):
            assert len(fsr.load_faces(tmp_path)) == 2 and len(searched) == search_count
