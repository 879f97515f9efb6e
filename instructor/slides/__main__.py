"""Build a slide deck for each lesson: one HTML file that opens without a network connection."""

import argparse
import sys
from pathlib import Path

from tools.lessons import LESSONS

from .document import render_document
from .lesson import run_lesson
from .outline import build_outline
from .section import find_stale_tags


def main(arguments: list[str] | None = None) -> None:
    """Run each notebook, and write its deck."""
    parser = argparse.ArgumentParser("python -m instructor.slides", description=__doc__)
    parser.add_argument("notebooks", nargs="*", type=Path, help="by default, every lesson")
    parser.add_argument("-o", "--output", type=Path, default=Path("slides"), help="a directory")
    options = parser.parse_args(arguments)
    for path in options.notebooks:
        if not (path.is_file() and path.suffix == ".ipynb"):
            parser.error(f"{path} is not a notebook; expected an existing .ipynb file")
    options.output.mkdir(parents=True, exist_ok=True)
    for path in options.notebooks or LESSONS:
        try:
            blocks = run_lesson(path)
            slides = build_outline(blocks)
        except Exception as error:
            error.add_note(f"No deck was made for {path}.")
            raise
        for tag in find_stale_tags(blocks):
            print(f"{path.name}: the tag {tag} matches no sentence", file=sys.stderr)
        deck_path = options.output / f"{path.stem}.html"
        deck_path.write_text(render_document(slides), encoding="utf-8")
        print(deck_path)


if __name__ == "__main__":
    main()
