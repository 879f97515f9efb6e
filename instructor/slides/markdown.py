"""The Markdown parser and renderer for lessons, with tables and mathematics."""

from html import escape
from typing import Any

from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin


def render_math(tex: str, options: dict[str, Any]) -> str:
    """Return `tex` between MathJax's delimiters."""
    return rf"\[{escape(tex)}\]" if options["display_mode"] else rf"\({escape(tex)}\)"


MARKDOWN = MarkdownIt().enable("table")
MARKDOWN.use(dollarmath_plugin, allow_labels=False, renderer=render_math)
# A link to another notebook would be broken, so only its text is kept.
MARKDOWN.add_render_rule("link_open", lambda *_: "")
MARKDOWN.add_render_rule("link_close", lambda *_: "")
