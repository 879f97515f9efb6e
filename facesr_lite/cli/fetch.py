"""``facesr fetch``, which ``data_fetch.py`` runs too."""

from argparse import Namespace

from ..data import fetch


def run(options: Namespace) -> None:
    """Download or copy each data set in ``options.names``."""
    for name in options.names:
        print(f"{name} is ready in {fetch(name, local_copy=options.local_copy)}")
