# /// script
# requires-python = "==3.12.*"
# dependencies = ["mediapipe==0.10.14", "pillow"]
# ///
"""Write a table of model-labelled landmarks with MediaPipe's face mesh.

MediaPipe is not a dependency of the course, and needs an older Python. First save the images in
the course's environment, as ``np.savez("images.npz", **read_orl_images())`` for ORL or as
``np.savez("images.npz", list(read_frames(clip)))`` for a clip. Then run::

    uv run --no-project tools/label_faces.py images.npz TABLE.csv

Each image is labelled independently, so no tracker affects a clip's labels. An image in which no
face is found gets NaN.
"""

import csv
import sys
from pathlib import Path

import mediapipe
import numpy as np
from PIL import Image

# The detector needs a border around the face, and more pixels than ORL has.
MARGIN, ZOOM = 30, 3
POINTS = ("left_eye", "right_eye", "nose", "mouth")


def detect_landmarks(image: np.ndarray) -> np.ndarray | None:
    """Return the iris centres, the nose tip and the point between the lips, or None."""
    padded = np.pad((image * 255).round().astype(np.uint8), MARGIN, mode="edge")
    size = np.array(padded.shape[::-1])
    photo = Image.fromarray(padded).resize(tuple(size * ZOOM), Image.Resampling.BICUBIC)
    with mediapipe.solutions.face_mesh.FaceMesh(True, refine_landmarks=True) as mesh:
        faces = mesh.process(np.asarray(photo.convert("RGB"))).multi_face_landmarks
    if not faces:
        return None
    points = np.array([[point.x, point.y] for point in faces[0].landmark]) * size - 0.5 - MARGIN
    return np.array([points[468], points[473], points[4], points[[13, 14]].mean(axis=0)])


def search_landmarks(image: np.ndarray) -> np.ndarray:
    """Try the whole `image`, and then windows of half its size, in which a small face is found."""
    height, width = image.shape
    windows = [(width * i // 4, height * j // 4, 2) for j in range(3) for i in (1, 0, 2)]
    for left, top, divisor in [(0, 0, 1), *windows]:
        landmarks = detect_landmarks(image[top:, left:][: height // divisor, : width // divisor])
        if landmarks is not None:
            return landmarks + [left, top]
    return np.full((4, 2), np.nan)


if __name__ == "__main__":
    archive = np.load(sys.argv[1])
    is_clip = "arr_0" in archive
    images = dict(enumerate(archive["arr_0"])) if is_clip else archive
    with Path(sys.argv[2]).open("w", newline="", encoding="utf-8") as file:
        table = csv.writer(file, lineterminator="\n")
        columns = [f"{point}_{axis}" for point in POINTS for axis in "xy"]
        table.writerow(["frame" if is_clip else "file", *columns])
        for name, image in images.items():
            table.writerow([name, *search_landmarks(image).ravel().round(2)])
