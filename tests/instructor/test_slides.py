"""Every deck fits the screen, is legible, needs no network, and puts questions before answers."""

import re
from contextlib import contextmanager
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from facesr_lite.classroom import Diagram
from tools.browser import CHROMIUM
from tools.lessons import LESSONS

if not all(map(find_spec, ["sphinx_revealjs", "mathjax", "mdit_py_plugins"])):
    pytest.skip("needs the slides extra", allow_module_level=True)

from instructor.slides import figures
from instructor.slides.__main__ import main
from instructor.slides.lesson import Block, drop_exercises, parse_markdown_cell, run_lesson
from instructor.slides.outline import build_outline
from instructor.slides.prose import split_sentences
from instructor.slides.section import find_stale_tags

parametrize_lessons = pytest.mark.parametrize("path", LESSONS, ids=lambda path: path.stem)
FIND_FAULTS_SCRIPT = Path(__file__).with_name("slide_faults.js").read_text(encoding="utf-8")
MIN_FONT_SIZE = 20  # pixels
TEXT = r"""# Lesson 99. Grey

**How bright is it?**

## 1. Levels

A *level* is a number. Nobody needs this remark. It is the mean of the pixels:

$$g = \frac1n \sum_i h_i.$$

**Predict, then slide.** What does level 37 look like?"""
EXPLORER = """import numpy as np
from facesr_lite.classroom import Diagram, Explorer, Picture, Sheet, slider, subplots
def draw(level, side):
    return Sheet([Picture(np.full((side, side), level / 100), f"<b>{level} by {side}")])
Explorer(draw, level=slider("level", 0, 100, 50), side=slider("side", 4, 20, 8))"""
CHART = "figure, ax = subplots(size=(900, 260))\nax.plot([1, 2])\nfigure"
DIAGRAM = """tall = Diagram(920, 600)
for y in (30, 570):
    tall.arrow(tall.block(50, y, "a"), tall.block(870, y, "b"))
tall"""


@pytest.fixture(scope="module")
def notebook(tmp_path_factory):
    """The path of a minimal lesson."""
    cells = [
        new_markdown_cell(TEXT),
        new_code_cell(EXPLORER),
        new_markdown_cell("<details><summary>Answer</summary>\n\nDark grey.\n\n</details>"),
        new_code_cell(CHART),
        new_code_cell(DIAGRAM),
        new_markdown_cell("A secret solution.", metadata={"tags": ["solution"]}),
        new_markdown_cell("## 2. Exercises\n\nA secret task.\n\n## Summary\n\n- Grey is a level."),
    ]
    path = tmp_path_factory.mktemp("lesson") / "grey.ipynb"
    nbformat.write(new_notebook(cells=cells), path)
    return path


@pytest.fixture(scope="module")
def deck(notebook):
    return build_deck(notebook, notebook.parent)


@pytest.fixture(scope="module")
def browser():
    if not CHROMIUM:
        pytest.skip("needs chromium")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        flags = ["--disable-background-networking", "--disable-gpu"]
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=flags)


def build_deck(notebook, directory):
    main([str(notebook), "-o", str(directory)])
    return directory / f"{notebook.stem}.html"


@contextmanager
def open_deck(browser, deck):
    """Yield the page, and a list of its script errors and network requests, which are aborted."""
    faults = []

    def abort_request(route):
        faults.append(f"request: {route.request.url}")
        route.abort()

    with browser.new_context(viewport={"width": 1280, "height": 720}) as context:
        context.route(lambda url: not url.startswith(deck.as_uri()), abort_request)
        context.on("weberror", lambda error: faults.append(f"script error: {error.error}"))
        page = context.new_page()
        page.goto(deck.as_uri())
        page.evaluate("MathJax.startup.promise.then(() => document.fonts.ready).then(() => {})")
        yield page, faults


def find_faults(browser, deck):
    with open_deck(browser, deck) as (page, faults):
        for index in range(page.evaluate("Reveal.getTotalSlides()")):
            page.evaluate("number => Reveal.slide(number)", index)
            faults += [
                f"slide {index + 1}: {fault}"
                for fault in page.evaluate(FIND_FAULTS_SCRIPT, MIN_FONT_SIZE)
            ]
        return faults


def read_stored_blocks(path):
    """Return a lesson's blocks without running it, with a figure for each stored image."""
    blocks = []
    for cell in nbformat.read(path, as_version=4).cells:
        tags = tuple(cell.metadata.get("tags", ()))
        if cell.cell_type == "markdown":
            blocks += [replace(block, tags=tags) for block in parse_markdown_cell(cell.source)]
        for output in cell.get("outputs", ()):
            if "image/png" in output.get("data", ()):
                blocks.append(Block("figure", tags=tags))
    return list(drop_exercises(blocks))


def check_order(blocks, slides):
    """Assert that each answer follows its own question and figure, and appears nowhere earlier."""
    folds = [block.text for block in blocks if block.kind == "answer"]
    kinds = "".join(
        {"predict": "P", "figure": "F", "answer": "A"}.get(slide.kind, "-") for slide in slides
    )
    matches = list(re.finditer("P[^PA]*F[^PA]*A+", kinds))
    assert len(matches) == len(folds) == len(re.findall("A+", kinds)), "an answer is out of order"
    for fold, match in zip(folds, matches, strict=True):
        assert "?" in slides[match.start()].body
        start = " ".join(split_sentences(fold.removeprefix("1. ").split("\n\n")[0])[:2])[:30]
        revealing_indices = [
            index for index, slide in enumerate(slides) if start in slide.headline + slide.body
        ]
        assert all(index >= kinds.index("A", match.start()) for index in revealing_indices), start


@parametrize_lessons
def test_every_prediction_comes_before_its_answer(path):
    blocks = read_stored_blocks(path)
    check_order(blocks, build_outline(blocks))


def test_an_answer_that_comes_too_early_is_detected(notebook):
    blocks = run_lesson(notebook)
    slides = build_outline(blocks)
    check_order(blocks, slides)
    with pytest.raises(AssertionError, match="out of order"):
        check_order(blocks, sorted(slides, key=lambda slide: slide.kind != "answer"))
    slides[0].body += "Dark grey."
    with pytest.raises(AssertionError, match="Dark grey"):
        check_order(blocks, slides)


@parametrize_lessons
def test_the_notes_contain_all_the_prose_and_the_slides_no_code(path):
    blocks = read_stored_blocks(path)
    slides = build_outline(blocks)
    notes = {note for slide in slides for note in slide.notes}
    assert {block.text for block in blocks[2:] if block.kind != "heading"} - {""} <= notes
    assert not any("```python" in slide.body for slide in slides)
    assert find_stale_tags(blocks) == []


def test_tags_override_the_sentence_selection():
    def build_texts(text_tags=(), figure_tags=()):
        text = "# T\n\nWhy?\n\n## 1. S\n\nOne is a *term*. Two is plain.\n\nThree is near."
        blocks = [replace(block, tags=text_tags) for block in parse_markdown_cell(text)]
        slides = build_outline([*blocks, Block("figure", tags=figure_tags)])
        return [slide.headline + slide.body for slide in slides[1:]], find_stale_tags(blocks)

    assert build_texts() == (["One is a *term*.", "Three is near."], [])
    assert build_texts(["slide:Two-is", "notes:one"])[0] == ["Two is plain.", "Three is near."]
    assert build_texts([], ["headline:Two"])[0] == ["One is a *term*.", "Two is plain."]
    assert build_texts([], ["no-slide"])[0] == ["One is a *term*."]
    assert build_texts(["slide:Four"])[1] == ["slide:Four"]


def test_sentences_are_not_split_inside_markup():
    parts = ["See [Li et al. (2004)](a.b).", "**No. Never.**", "$x. Y$ is 0.5.", "(Why?)", "`a. B`"]
    assert split_sentences("\n".join(parts)) == parts


def test_exercises_and_solutions_are_omitted(deck):
    html = deck.read_text(encoding="utf-8")
    assert "Grey is a level" in html
    assert "A secret" not in html


def test_a_file_that_is_not_a_lesson_is_rejected(tmp_path, capsys):
    with pytest.raises(SystemExit):
        build_deck(tmp_path / "missing.ipynb", tmp_path)
    assert "missing.ipynb is not a notebook" in capsys.readouterr().err
    nbformat.write(new_notebook(), tmp_path / "empty.ipynb")
    with pytest.raises(ValueError, match="expected a heading"):
        build_deck(tmp_path / "empty.ipynb", tmp_path)
    assert not list(tmp_path.glob("*.html"))


def test_a_small_deck_has_no_faults(browser, deck):
    assert find_faults(browser, deck) == []


def render_crowded_diagram():
    diagram = Diagram(100, 50)
    diagram.label(80, 25, "runs over the edge")
    diagram.label(60, 25, "collides")
    return figures.render_svg(diagram, diagram.bbox_inches, 2)


@pytest.mark.parametrize(
    "old, new, fault",
    [
        ("Grey is a level.", "Grey is a level. " * 100, "overflow"),
        ("&lt;b&gt;100 by 8", "a long caption " * 100, "overflow"),  # at one setting only
        ("Grey is a level.", "<i style='font-size: 16px'>Grey</i>", "small text"),
        ("Grey is a level.", "<img src='missing.png'>", "request"),
        (r"\frac1n", r"\fraction", "bad formula"),
        ("Grey is a level.", render_crowded_diagram(), "cut label"),
        ("Grey is a level.", render_crowded_diagram(), "overlapping label"),
    ],
    ids=["overflow", "after sliding", "small", "request", "formula", "cut", "overlapping"],
)
def test_a_planted_fault_is_detected(browser, deck, tmp_path, old, new, fault):
    faulty = tmp_path / "faulty.html"
    faulty.write_text(deck.read_text(encoding="utf-8").replace(old, new), encoding="utf-8")
    assert any(fault in message for message in find_faults(browser, faulty))


def test_a_chart_that_is_only_enlarged_has_too_small_labels(
    browser, notebook, tmp_path, monkeypatch
):
    monkeypatch.setattr(figures, "resize_chart", lambda figure: None)
    assert any(
        "small label" in message for message in find_faults(browser, build_deck(notebook, tmp_path))
    )


def test_sliders_answers_and_notes_work_for_a_speaker(browser, deck):
    from playwright.sync_api import expect

    with open_deck(browser, deck) as (page, faults):
        with page.expect_popup() as popup:
            page.keyboard.press("s")
        notes = popup.value.locator(".speaker-controls-notes .value")
        page.evaluate("Reveal.slide(1)")
        expect(notes).to_contain_text("Nobody needs this remark", timeout=30_000)
        expect(notes.locator("svg")).to_be_visible()

        page.evaluate("Reveal.slide(3)")
        caption = page.locator(".present figcaption")
        expect(caption).to_have_text("<b>50 by 8")
        page.get_by_label("level").fill("2")  # the stop that the question names
        expect(caption).to_have_text("<b>37 by 8")
        page.get_by_label("side").click(position={"x": 2, "y": 8})  # resets the other slider
        expect(caption).to_have_text("<b>50 by 4")

        page.keyboard.press("ArrowRight")
        answer = page.locator(".present main p")
        expect(answer).to_have_text("Dark grey.")
        expect(answer).to_be_hidden()
        page.keyboard.press("ArrowRight")
        expect(answer).to_be_visible()
        assert faults == []


@pytest.mark.slow
@parametrize_lessons
def test_a_lessons_deck_has_every_figure_and_no_faults(browser, path, tmp_path):
    deck = build_deck(path, tmp_path)
    stored = [slide for slide in build_outline(read_stored_blocks(path)) if slide.kind == "figure"]
    labels = re.findall('class="figure"><header><p>(.*?)</p>', deck.read_text(encoding="utf-8"))
    first_pages = [label for label in labels if not re.search(r"\([2-9] of \d\)$", label)]
    assert len(first_pages) == len(stored), "a picture of the lesson is missing"
    assert find_faults(browser, deck) == []
