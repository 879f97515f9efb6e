import numpy as np
import pytest

import facesr_lite as fsr
from facesr_lite.data.landmarks import COLUMNS, NoLabelsError, read_points, read_table

HEADER = ",".join(["file", *COLUMNS])
VALID_TABLE = f"{HEADER}\nzoé.png,1.5,2,9,2,5,6,5,10\n"


@pytest.mark.parametrize(
    "data",
    [
        VALID_TABLE.encode(),
        VALID_TABLE.encode("utf-8-sig"),
        VALID_TABLE.replace(",", "\t").encode("utf-16"),
        VALID_TABLE.replace(",", ";").replace("1.5", "1,5").replace("\n", "\r\n").encode("cp1252"),
        f"My faces,,\n\n{VALID_TABLE},,,\n".replace("left_eye_x", " Left Eye X").encode(),
        VALID_TABLE.replace("é", "e\u0301").encode(),
        f"note,{','.join(COLUMNS[::-1])},File\nhi,10,5,6,5,2,9,2,1.5,zoé.png".encode(),
    ],
)
def test_tables_as_spreadsheets_save_them(tmp_path, data):
    (tmp_path / "a.csv").write_bytes(data)
    points = read_table(tmp_path / "a.csv")["zoé.png"].landmarks
    assert points.tolist() == [[1.5, 2], [9, 2], [5, 6], [5, 10]]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (VALID_TABLE.replace("1.5", "n/a"), "line 2: left_eye_x is 'n/a'; expected a number"),
        (VALID_TABLE.replace("1.5", "1,5"), "10 cells; expected 9"),
        (VALID_TABLE.replace("1.5", '"1,500"'), "thousands or decimals"),
        (VALID_TABLE.replace("nose_y", "nose"), "0 columns called nose_y"),
        (VALID_TABLE.replace("1.5,2,9", "9,2,1.5"), "line 2 is a mirror image"),
        ('file,person\na.png,"Ann\nb.png,Bo\n', "line 2 opens a quotation"),
        ("file,person,Person\na.png,Ann,Bo\n", "2 columns called person"),
        (
            VALID_TABLE + VALID_TABLE.split()[1],
            "line 3: file is 'zoé.png'; expected a name that no other",
        ),
    ],
)
def test_invalid_tables_name_the_line(tmp_path, text, cause):
    (tmp_path / "a.csv").write_text(text, encoding="utf-8")
    with pytest.raises(ValueError, match=cause):
        read_table(tmp_path / "a.csv")


def test_pts_counts_from_one(tmp_path):
    points = np.full((68, 2), 9)
    points[36:42], points[42:48], points[30], points[[62, 66]] = (11, 11), (31, 11), (21, 21), 31
    body = "\n".join(f"{x} {y}" for x, y in points)
    (tmp_path / "a.PTS").write_text(f"version: 1\r\nn_points: 68\r\n{{\n{body}\n}}\n")
    assert read_points(tmp_path / "a.PTS").tolist() == [[10, 10], [30, 10], [20, 20], [30, 30]]
    (tmp_path / "b.pts").write_text("version: 1\n{\n1 2\n}")
    with pytest.raises(ValueError, match="68 points"):
        read_points(tmp_path / "b.pts")


def test_real_pts_files_point_at_dark_eyes(shared):
    for name in ("einstein.jpg", "takeo.ppm"):
        path = shared / "landmarks" / name
        x, y = np.rint(read_points(path.with_suffix(".pts"))).astype(int).T
        grey = fsr.read_image(path)[y, x]
        assert grey[:2].max() < grey[2]


@pytest.mark.parametrize("cell", ["1,028.5", "1.028,5", "1\xa0028,5"])
def test_grouped_thousands(tmp_path, cell):
    text = f'{HEADER}\na.png,"{cell}",2,1036,2,1032,6,1032,10'
    (tmp_path / "a.csv").write_text(text, encoding="utf-8")
    assert read_table(tmp_path / "a.csv")["a.png"].landmarks[0, 0] == 1028.5


@pytest.mark.parametrize(("delimiter", "y"), [(";", "2"), ("\t", "2,0")])
def test_three_decimals_after_a_comma(tmp_path, delimiter, y):
    row = ["a.png", "56,500", y, "64", "2", "60", "6", "60", "10"]
    (tmp_path / "a.csv").write_text(f"{HEADER.replace(',', delimiter)}\n{delimiter.join(row)}")
    assert read_table(tmp_path / "a.csv")["a.png"].landmarks[0, 0] == 56.5


def test_a_hash_starts_a_comment_only_if_the_row_names_no_file(tmp_path):
    (tmp_path / "a.csv").write_text("Subject ID,file\n# by Ann, v1.2, today\n#1,a.png\n#2,#b.png")
    people = {name: label.person for name, label in read_table(tmp_path / "a.csv").items()}
    assert people == {"a.png": "#1", "#b.png": "#2"}


@pytest.mark.parametrize("text", ["", "\ufeff", "\r\n \n", HEADER, f"{HEADER}\na.png,,,,,,,,\n"])
def test_an_empty_table_is_reported(tmp_path, text):
    (tmp_path / "a.csv").write_text(text, encoding="utf-8")
    with pytest.raises(NoLabelsError, match=r"a\.csv is empty"):
        read_table(tmp_path / "a.csv")
