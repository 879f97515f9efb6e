"""`load_faces`: the one entry point for the named data sets and for your own directories."""

import warnings
from pathlib import Path

from ..data.datasets import NAMES, load_dataset
from ..data.faces import Faces


def load_faces(source: str | Path = "orl", *, aligned: bool = False) -> Faces:
    """Load a named data set, or a directory of your own photos.

    Parameters
    ----------
    source : {"orl", "london", "fei"}, str or Path
        ORL is built in, and the other two need `fetch`. Any other value is a directory, whose
        layout docs/your-own-faces.md describes.
    aligned : bool
        Whether to shift, scale and rotate each face so that its landmarks lie near a common target.

    Returns
    -------
    Faces
        For a directory, ``left_out`` and a warning give the reason for each skipped file.

    Raises
    ------
    FileNotFoundError
        If the directory does not exist, or the data set has not been fetched.
    ValueError
        If the directory has fewer than two people, or its labels conflict.

    Examples
    --------
    >>> load_faces("orl")
    Faces(398 images of 40 people, 92 x 112 pixels)
    """
    if isinstance(source, str) and source in NAMES:
        return load_dataset(source, aligned=aligned)
    directory = Path(source).expanduser()
    if not source or not directory.is_dir():
        raise FileNotFoundError(f"source is '{source}'; expected {', '.join(NAMES)} or a directory")
    from .collection import format_reasons, load_directory  # imports the face finder

    faces = load_directory(directory, aligned)
    if faces.left_out:
        warnings.warn(f"skipped in {directory}:{format_reasons(faces.left_out)}", stacklevel=2)
    return faces
