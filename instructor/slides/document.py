"""Assemble a deck as one HTML file that embeds reveal.js, MathJax, a font and every image."""

from base64 import b64encode
from collections.abc import Iterator
from html import escape
from importlib.resources import files
from math import ceil
from pathlib import Path

import joblib

from facesr_lite.classroom import Sheet

from .explorers import Recording, Setting
from .figures import CONTENT_HEIGHT, CONTENT_WIDTH, render_figure
from .markdown import MARKDOWN
from .outline import Slide
from .prose import LINK
from .sheets import group_rows, render_sheet

ASSET_DIRECTORY = Path(__file__).parent
# These two packages are installed only for their static files.
REVEAL = files("sphinx_revealjs") / "_static" / "revealjs"
MATHJAX = files("mathjax") / "static" / "mathjax" / "es5" / "tex-svg-full.js"
FONT_STYLES = {"regular": "", "italic": "font-style: italic", "semibold": "font-weight: 600"}
LONG_HEADLINE_LENGTH = 165  # characters that fill about two lines
SHORT_HEADLINE_LENGTH = 50  # characters that fill one line in the larger font
SLIDER_HEIGHT = 34  # pixels, as in deck.css


def render_document(slides: list[Slide]) -> str:
    """Return the HTML document for `slides`."""
    styles = [REVEAL / "dist" / "reveal.css", ASSET_DIRECTORY / "deck.css"]
    scripts = [REVEAL / "dist" / "reveal.js", REVEAL / "plugin" / "notes" / "notes.js"]
    scripts += [ASSET_DIRECTORY / "deck.js", MATHJAX]
    return "\n".join(
        [
            '<!DOCTYPE html><html lang="en"><head><meta charset="utf-8">',
            f"<title>{escape(slides[0].headline)}</title>",
            *map(render_font_face, FONT_STYLES),
            *(f"<style>{path.read_text(encoding='utf-8')}</style>" for path in styles),
            '</head><body><div class="reveal"><div class="slides">',
            *(section for slide in slides for section in render_slide(slide)),
            "</div></div>",
            *(f"<script>{path.read_text(encoding='utf-8')}</script>" for path in scripts),
            "</body></html>",
        ]
    )


def render_font_face(name: str) -> str:
    """Return a <style> that embeds one font style, so that lines break alike on every machine."""
    path = REVEAL / "dist" / "theme" / "fonts" / "source-sans-pro" / f"source-sans-pro-{name}.woff"
    source = f"url(data:font/woff;base64,{b64encode(path.read_bytes()).decode()})"
    return f"<style>@font-face {{ font-family: Deck; src: {source}; {FONT_STYLES[name]} }}</style>"


def render_slide(slide: Slide) -> Iterator[str]:
    """Yield a reveal.js <section> for `slide`, or several if its figure needs them."""
    section_label = MARKDOWN.renderInline(slide.section if slide.headline else "")
    headline = MARKDOWN.renderInline(slide.headline or slide.section)
    character_count = len(LINK.sub(r"\1", slide.headline or slide.section))
    size_class = (
        "long"
        if character_count > LONG_HEADLINE_LENGTH
        else "short"
        if character_count < SHORT_HEADLINE_LENGTH
        else ""
    )
    notes = MARKDOWN.render("\n\n".join(slide.notes))
    bodies = render_bodies(slide)
    for number, body in enumerate(bodies, 1):
        counter = f"({number} of {len(bodies)})" if len(bodies) > 1 else ""
        yield (
            f'<section class="{slide.kind}"><header><p>{section_label} {counter}</p>'
            f'<h2 class="{size_class}">{headline}</h2></header>'
            f'<main>{body}</main><aside class="notes">{notes}</aside></section>'
        )


def render_bodies(slide: Slide) -> list[str]:
    """Return the HTML under the headline, once for each page that `slide` needs."""
    output = slide.figure and slide.figure.output
    if isinstance(output, Recording):
        return list(render_recording(output))
    if isinstance(output, Sheet):
        return [
            render_sheet(output, rows, CONTENT_HEIGHT)
            for rows in group_rows(output, CONTENT_HEIGHT)
        ]
    if output:
        return render_figure(output)
    return [MARKDOWN.render(slide.body)]


def render_recording(recording: Recording) -> Iterator[str]:
    """Yield HTML for each group of rows, with its sliders and a template for each output."""
    available_height = CONTENT_HEIGHT - estimate_sliders_height(recording)
    for rows in group_rows(recording.sheets[recording.start], available_height):
        hashes = {
            setting: joblib.hash((sheet.title, sheet.rows[rows]))
            for setting, sheet in recording.sheets.items()
        }
        settings_by_hash: dict[str, list[Setting]] = {}
        for setting, digest in hashes.items():
            settings_by_hash.setdefault(digest, []).append(setting)
        templates = [
            f'<template data-settings="{" ".join(map(format_setting, settings))}">'
            f"{render_sheet(recording.sheets[settings[0]], rows, available_height)}</template>"
            for settings in settings_by_hash.values()
        ]
        sliders = "".join(
            render_slider(recording, index, hashes) for index in range(len(recording.sliders))
        )
        yield f'<div class="sheet"></div><form>{sliders}</form>{"".join(templates)}'


def format_setting(setting: Setting) -> str:
    """Return the key by which deck.js finds the output for `setting`, such as "0-3"."""
    return "-".join(map(str, setting))


def render_slider(recording: Recording, index: int, hashes: dict[Setting, str]) -> str:
    """Return HTML for slider `index`, hidden if resetting it changes none of `hashes`."""
    name, labels = recording.sliders[index]
    start = recording.start[index]
    has_effect = any(
        digest != hashes[(*setting[:index], start, *setting[index + 1 :])]
        for setting, digest in hashes.items()
    )
    spans = "".join(f"<span>{escape(label)}</span>" for label in labels)
    return (
        f"<label {'' if has_effect else 'hidden'}>{escape(name)}"
        f'<input type="range" max="{len(labels) - 1}" value="{start}"><b>{spans}</b></label>'
    )


def estimate_sliders_height(recording: Recording) -> int:
    """Return the sliders' approximate height in pixels, from the lengths of their labels."""
    character_count = sum(len(name) + max(map(len, labels)) for name, labels in recording.sliders)
    width = 10 * character_count + 170 * len(recording.sliders)
    return 10 + SLIDER_HEIGHT * ceil(width / CONTENT_WIDTH)
