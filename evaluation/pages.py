"""Render every page that quotes a stored result: ``python -m evaluation.pages``."""

import re
from pathlib import Path

import jinja2

from .storage import read_result

ROOT = Path(__file__).parents[1]
README_HEADLINES = re.compile(r"<!-- Rendered from .*<!-- End of the headlines -->\n", re.DOTALL)
# The results that lesson 10 plots. It needs its own copies, since students have no clone.
LESSON_TABLES = ("orl/identity", "orl/glasses", "london/groups", "london/own-group")


def format_duration(seconds: float) -> str:
    """Return `seconds` with a unit and at most three significant digits."""
    return f"{seconds * 1000:.3g} ms" if seconds < 0.9995 else f"{seconds:.3g} s"


def render_pages() -> dict[Path, str]:
    """Return the text that each page should have, by its path."""
    loader = jinja2.FileSystemLoader(Path(__file__).with_name("templates"))
    environment = jinja2.Environment(
        loader=loader, undefined=jinja2.StrictUndefined, trim_blocks=True
    )
    environment.globals["read"] = read_result
    environment.filters["duration"] = format_duration
    environment.filters["fixed"] = lambda value, digits=2: f"{value:z.{digits}f}"
    environment.filters["signed"] = lambda value: f"{value:+z.2f}"

    def render_template(name: str) -> str:
        return environment.get_template(f"{name}.md.jinja").render().rstrip() + "\n"

    pages = {ROOT / f"docs/{name}.md": render_template(name) for name in ("results", "performance")}
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    before, after = README_HEADLINES.split(readme)
    pages[ROOT / "README.md"] = before + render_template("headlines") + after
    for name in LESSON_TABLES:
        path = ROOT / "notebooks/support/lesson_10/tables" / f"{Path(name).name}.csv"
        pages[path] = read_result(name).to_csv(index=False, float_format="%g", lineterminator="\n")
    return pages


def write_pages() -> None:
    """Bring every page up to date with the stored results."""
    for path, text in render_pages().items():
        path.write_text(text, encoding="utf-8")


if __name__ == "__main__":
    write_pages()
