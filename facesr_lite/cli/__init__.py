"""The ``facesr`` command. Each subcommand is a module here with a ``run(options)``."""

import sys
import warnings
from collections.abc import Sequence
from importlib import import_module
from io import TextIOWrapper

from ..arrays import as_face_landmarks
from .options import build_parser
from .output import print_error


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the subcommand in `arguments`, and return its exit status.

    A ValueError or an OSError is the user's to correct, so it is printed without a traceback.
    """
    if isinstance(sys.stdout, TextIOWrapper):  # a Windows console cannot encode every file name
        sys.stdout.reconfigure(errors="backslashreplace")
    arguments = sys.argv[1:] if arguments is None else arguments
    options = build_parser(arguments[0] if arguments else "").parse_args(arguments)
    try:
        if start := getattr(options, "start", None):  # validated before any model is fitted
            as_face_landmarks(list(zip(start[::2], start[1::2], strict=True)), "--start")
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: print(message, file=sys.stderr)
            return import_module(f"{__name__}.{options.command}").run(options) or 0
    except (ValueError, OSError) as error:
        print_error(error)
        return 1
    except KeyboardInterrupt:
        print("facesr: interrupted", file=sys.stderr)
        return 130
