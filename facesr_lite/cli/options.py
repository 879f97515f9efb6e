"""The options and the help text of the ``facesr`` command."""

from argparse import ArgumentParser, RawDescriptionHelpFormatter
from collections.abc import Callable, Sequence
from pathlib import Path

FACES_HELP = "orl, london, fei or a directory of faces (default: orl)"
START_HELP = "the image-left eye, image-right eye, nose tip and mouth, in pixels (default: detect)"


def build_parser(selected_command: str) -> ArgumentParser:
    """Return the parser for ``facesr``, with the options of `selected_command` only.

    The other subcommands get none, because listing their methods would import every algorithm.
    """
    parser = ArgumentParser("facesr", description="Face super-resolution: a course and its tools.")
    subparsers = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, (add_options, summary, example) in COMMANDS.items():
        subparser = subparsers.add_parser(
            name,
            help=summary,
            description=f"{summary[0].upper()}{summary[1:]}.",
            epilog=f"example:\n  facesr {name} {example}",
            formatter_class=RawDescriptionHelpFormatter,
        )
        if name == selected_command:
            add_options(subparser.add_argument)
    return parser


def _add_lab_options(add: Callable) -> None:
    """Declare the options of ``facesr lab`` through `add`, a parser's ``add_argument``."""
    add("directory", nargs="?", type=Path, default="facesr-lessons", help="(default: %(default)s)")
    add("--student", action="store_true", help="leave out the exercises' solutions")
    add("--no-open", action="store_true", help="only copy the lessons; your work is never replaced")
    add("--jupyter", nargs="...", default=[], help="pass all that follows to JupyterLab")


def _add_fetch_options(add: Callable) -> None:
    """Declare the options of ``facesr fetch`` through `add`."""
    from ..data.download import SOURCES

    add("names", nargs="+", choices=SOURCES, help="stored in FACESR_DATA, or your cache directory")
    add("--from", dest="local_copy", metavar="DIR", help="copy from this directory instead")


def _add_reproduce_options(add: Callable) -> None:
    """Declare the options of ``facesr reproduce`` through `add`."""
    add("--dataset", default="orl", help=FACES_HELP)
    add("--quick", action="store_true", help="fewer faces and seeds: under a minute on ORL")
    add("-o", "--out", type=Path, default="results", help="output directory (default: results)")
    add("--only", nargs="+", metavar="NAME", help="experiments or groups to run (default: papers)")
    add("--list", action="store_true", help="name the experiments and groups, and stop")
    add("--jobs", type=int, default=2, help="worker processes (default: 2)")
    add("--seed", type=int, default=0, help="(default: 0)")


def _add_upscale_options(add: Callable) -> None:
    """Declare the options of ``facesr upscale`` through `add`."""
    from ..still import METHODS

    add("photos", nargs="+", type=Path, metavar="PHOTO", help="JPEG, PNG, HEIC, WebP, TIFF...")
    _add_shared_options(add, "a directory, or for one photo a file such as out.png")
    _add_choice(add, "--method", METHODS, default="blind")
    add("--trial", action="store_true", help="reduce the largest face, restore it and score it")


def _add_track_options(add: Callable) -> None:
    """Declare the options of ``facesr track`` through `add`."""
    from ..video.fusion import METHODS as FUSIONS
    from ..video.tracking import TRACKERS

    add("clip", type=Path, metavar="CLIP", help="MP4, MKV, GIF... or a directory of frames")
    _add_shared_options(add, "a directory for face.png, track.csv and overlay.gif")
    _add_choice(add, "--method", TRACKERS, default="tempered")
    _add_choice(add, "--fusion", FUSIONS, default="prior")
    add("--seed", type=int, default=0, help="(default: 0)")


def _add_shared_options(add: Callable, output_help: str) -> None:
    """Declare the options that ``upscale`` and ``track`` share. `output_help` describes ``-o``."""
    add("-o", "--out", type=Path, required=True, help=output_help)
    add("--overwrite", action="store_true", help="replace earlier outputs (never an input)")
    add("--factor", type=int, choices=range(2, 9), default=4, metavar="2..8", help="(default: 4)")
    add("--train", default="orl", metavar="FACES", help=f"learn from {FACES_HELP}")
    add("--start", nargs=8, type=float, metavar=("X", "Y") * 4, help=START_HELP)


def _add_choice(add: Callable, flag: str, names: Sequence[str], default: str) -> None:
    """Declare the option `flag`, whose value is one of `names`."""
    help_text = f"{', '.join(names)} (default: {default})"
    add(flag, choices=names, default=default, metavar="NAME", help=help_text)


# For each subcommand: the function that declares its options, its summary, and example arguments.
COMMANDS = {
    "lab": (_add_lab_options, "copy the lessons and open JupyterLab", "my-course --student"),
    "fetch": (_add_fetch_options, "download the larger face sets", "london fei"),
    "reproduce": (_add_reproduce_options, "repeat both papers' experiments", "--quick"),
    "upscale": (_add_upscale_options, "enlarge and restore photos", "me.jpg -o large"),
    "track": (_add_track_options, "track a face in a clip and fuse its frames", "me.mp4 -o fused"),
}
