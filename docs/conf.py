"""Sphinx's configuration for the static site: ``sphinx-build -c docs . _build/html``."""

from pathlib import Path
from typing import Any

from myst_parser.mdit_to_docutils.base import default_slugify
from sphinx.addnodes import pending_xref

project = html_title = "facesr-lite"
author = "the facesr-lite maintainers"
copyright = "2027"

extensions = ["myst_nb", "numpydoc", "sphinx.ext.autodoc"]
root_doc = "README"
include_patterns = ["README.md", "CHANGELOG.md", "CONTRIBUTING.md", "docs/*.md"]
include_patterns += ["evaluation/README.md", "notebooks/*.ipynb"]
nb_execution_mode = "off"
myst_enable_extensions = ["dollarmath"]
myst_heading_anchors = 3

default_role = "literal"
autodoc_default_options = {"members": True}
autodoc_member_order = "bysource"
autodoc_typehints = "none"
numpydoc_show_class_members = False

html_theme = "sphinx_book_theme"
html_theme_options = {"extra_footer": "The equations need a network connection, to load MathJax."}
html_static_path = ["_static"]
html_js_files = ["menus.js"]


def append_contents(app: Any, name: str, source: list[str]) -> None:
    """Append the site's menu to the README, where GitHub would show it as code."""
    if name == root_doc:
        source[0] += Path(app.confdir, "contents.txt").read_text(encoding="utf-8")


def translate_anchors(app: Any, doctree: Any) -> None:
    """Rewrite JupyterLab's anchors, such as ``#2.-The-weights``, as ``#2-the-weights``."""
    for link in doctree.findall(pending_xref):
        if link.get("reftargetid"):
            link["reftargetid"] = default_slugify(link["reftargetid"])


def skip_repeated_members(app: Any, kind: str, name: str, value: Any, *_: Any) -> bool | None:
    """Skip what an earlier module also exports, and the method that Matplotlib adds to figures."""
    if name == "set":
        return True
    if kind != "module" or not callable(value):
        return None
    documented = app.env.current_document.setdefault("facesr_documented", set())
    is_repeated = id(value) in documented
    documented.add(id(value))
    return is_repeated or None


def convert_references(app: Any, kind: str, name: str, value: Any, _: Any, lines: list) -> None:
    """Turn a module's References heading into a rubric, because the page has several."""
    if kind == "module":
        text = "\n".join(lines).replace("References\n----------", ".. rubric:: References\n")
        lines[:] = text.split("\n")


def setup(app: Any) -> None:
    """Connect the handlers above to Sphinx's events."""
    app.connect("source-read", append_contents)
    app.connect("doctree-read", translate_anchors)
    app.connect("autodoc-process-docstring", convert_references)
    app.connect("autodoc-skip-member", skip_repeated_members)
