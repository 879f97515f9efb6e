"""Freely licensed images that come with scikit-image. None of them shows a person."""

from PIL import Image
from skimage import data

from ..arrays import Array
from .images import as_grey

# Each is CC0 or in the public domain, as its docstring in `skimage.data` says.
NAMES = ("brick", "chelsea", "coffee", "coins", "grass", "gravel", "rocket", "text")


def load_natural_pictures() -> list[Array]:
    """Return grey images of objects and textures, whose edges are sharper than those of ORL."""
    return [as_grey(Image.fromarray(getattr(data, name)())) for name in NAMES]
