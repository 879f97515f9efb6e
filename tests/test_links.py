"""Every link in the notebooks and the manual leads to a file, and to a heading in it."""

import re
from functools import cache
from pathlib import Path
from urllib.parse import unquote

import nbformat
import pytest

ROOT = Path(__file__).parents[1]
PAGES = sorted(
    [
        *ROOT.glob("notebooks/*.ipynb"),
        *ROOT.glob("docs/*.md"),
        *ROOT.glob("*.md"),
        *ROOT.glob("evaluation/*.md"),
    ]
)


@cache
def read_prose(page):
    """The page's Markdown, without its code blocks."""
    text = page.read_text(encoding="utf-8")
    if page.suffix == ".ipynb":
        cells = nbformat.reads(text, 4).cells
        text = "\n\n".join(cell.source for cell in cells if cell.cell_type == "markdown")
    return re.sub(r"^```.*?^```", "", text, flags=re.M | re.S)


def list_anchors(page):
    """JupyterLab keeps a heading's capitals and punctuation. GitHub and the site drop them."""
    headings = re.findall(r"^#{1,3} (.+)", read_prose(page), flags=re.M)
    matches = [re.sub(r"[`*]", "", heading).replace(" ", "-") for heading in headings]
    if page.suffix == ".ipynb":
        return matches
    return [re.sub(r"[^\w-]", "", anchor.lower()) for anchor in matches]


def list_links(page):
    text = re.sub(r"`[^`]*`|\$\$.*?\$\$|\$[^$\n]*\$", "", read_prose(page), flags=re.S)
    matches = re.findall(r"\]\(((?:[^()\s]|\([^()\s]*\))+)\)", text)
    return [unquote(link) for link in matches if not link.startswith("http")]


def is_valid_link(link, page):
    name, _, anchor = link.partition("#")
    target = (page.parent / name).resolve() if name else page
    if page.suffix == ".ipynb" and (not name or target.parent != page.parent):
        return False  # `facesr lab` copies only the notebooks, and the site needs the file's name
    return target.exists() and (not anchor or anchor in list_anchors(target))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_resolves(page):
    assert [link for link in list_links(page) if not is_valid_link(link, page)] == []


def test_no_two_entries_of_the_bibliography_share_a_key():
    keys = list_anchors(ROOT / "notebooks" / "bibliography.ipynb")
    assert len(set(keys)) == len(keys)
