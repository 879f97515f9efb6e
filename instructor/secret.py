"""The contest's seed and faces. They are stored, so that a regrade uses the same test data."""

import secrets
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

import facesr_lite as fsr
from facesr_lite.arrays import Array
from facesr_lite.files import write_atomically

FACE_SIZE = (92, 112)  # ORL's width and height in pixels, which the hand-out promises
MIN_FACE_COUNT, MAX_FACE_COUNT = 32, 96  # 8 to 24 photographs for each of the four cameras


def update_secret(path: Path, *, seed: int | None, source: str | None) -> str:
    """Store `seed` and the faces from `source` in `path`, and return a description.

    An argument that is None keeps its stored value. The first call draws a random seed, and uses
    ORL, for such arguments.
    """
    if seed is not None and seed < 0:
        raise ValueError(f"--seed is {seed}; expected 0 or more")
    secret = dict(np.load(path)) if path.exists() else {}
    if seed is not None or not secret:
        secret["seed"] = str(secrets.randbits(64) if seed is None else seed)
    if source or "faces" not in secret:
        secret["source"] = source or "orl"
        secret["faces"] = load_contest_faces(secret["source"])
    with write_atomically(path) as temporary_path:
        np.savez(temporary_path, **secret)
    return f"The contest uses {len(secret['faces'])} faces from {secret['source']}, kept in {path}"


def load_contest_faces(source: str) -> Array:
    """Return faces resized to FACE_SIZE. From ORL, return only people whom no hand-out uses."""
    faces = fsr.load_faces(source)
    if source == "orl":
        _, faces = faces.split(fold=0)
    if len(faces) < MIN_FACE_COUNT or faces.shape[1] < FACE_SIZE[0]:
        raise ValueError(
            f"--faces {source} has {len(faces)} faces, {faces.shape[1]} pixels wide; "
            f"expected at least {MIN_FACE_COUNT} faces, at least {FACE_SIZE[0]} pixels wide"
        )
    images = map(Image.fromarray, faces.sample(MAX_FACE_COUNT).images)
    resized = [ImageOps.fit(image, FACE_SIZE, Image.Resampling.LANCZOS) for image in images]
    return np.clip(np.array(resized), 0, 1)
