"""Every lesson in real JupyterLab: Run All, move a slider, and check that the image changes."""

from functools import partial

import nbformat
import pytest

from facesr_lite.data.images import as_picture
from tools.browser import CHROMIUM, KERNEL, NOTEBOOK, run_lab_command, serve_jupyter_lab
from tools.lessons import (
    LESSONS,
    PAGE_HEIGHT,
    PAGE_WIDTH,
    PRIMERS,
    estimate_screen_height,
    run_cell,
)

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs a browser: put chromium on PATH")
READ_PIXELS_JS = """image => {
    if (!image.complete || !image.naturalWidth) return null;
    const canvas = document.createElement("canvas");
    [canvas.width, canvas.height] = [image.naturalWidth, image.naturalHeight];
    canvas.getContext("2d").drawImage(image, 0, 0);
    return canvas.toDataURL();
}"""

IS_STALE_JS = "explorer => getComputedStyle(explorer, '::after').visibility == 'visible'"
EVERY_CONTROL = """
import pathlib, time
import numpy as np
from facesr_lite.classroom import *

def wait_while(name):
    while pathlib.Path(name).exists():
        time.sleep(0.02)

def draw(level, **others):
    yield Sheet([Picture(np.zeros((8, 8)))])
    wait_while("slow")
    yield Sheet([Picture(np.full((8, 8), level))])

Explorer(
    draw,
    level=slider("level", -0.5, 1.0, 0.25, step=0.25),
    frame=player("frame", 5),
    size=steps("size", [5, 50], 5),
    kind=choice("kind", ["a", "b"]),
    on=switch("on"),
)
"""


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    with serve_jupyter_lab(tmp_path_factory.mktemp("lab")) as lab:
        yield lab


def assert_image_changes(page, explorer, action):
    explorer.scroll_into_view_if_needed()
    image = explorer.locator("img").element_handle()
    before = page.wait_for_function(READ_PIXELS_JS, arg=image).json_value()
    action()
    changed = f"([image, before]) => ![null, before].includes(({READ_PIXELS_JS})(image))"
    page.wait_for_function(changed, arg=[image, before], timeout=30_000)


def wait_until_stale(page, explorer, stale=True):
    predicate = f"explorer => ({IS_STALE_JS})(explorer) == {str(stale).lower()}"
    page.wait_for_function(predicate, arg=explorer.element_handle(), timeout=30_000)


def write_notebook(path, *sources):
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    cells = [nbformat.v4.new_code_cell(source) for source in sources]
    nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata=kernel), path)
    return cells


@pytest.mark.slow
@pytest.mark.parametrize("path", LESSONS + PRIMERS, ids=lambda path: path.stem)
def test_sliders_are_live(lab, path, orl, tmp_path):
    with lab.run_lesson(path.name) as page:
        errors = page.locator('[data-mime-type="application/vnd.jupyter.stderr"]')
        assert errors.all_inner_texts() == []
        explorers = page.locator(".facesr-explorer")
        explorers.nth(path.read_text(encoding="utf-8").count('"<Explorer') - 1).wait_for()
        for explorer in explorers.filter(has=page.locator(".noUi-handle")).all():
            handle = explorer.locator(".noUi-handle").first
            is_at_maximum = handle.get_attribute("aria-valuenow") == handle.get_attribute(
                "aria-valuemax"
            )
            key = "ArrowLeft" if is_at_maximum else "ArrowRight"
            assert_image_changes(page, explorer, lambda h=handle, key=key: h.press(key))
        for explorer in explorers.all():
            assert explorer.bounding_box()["height"] <= PAGE_HEIGHT
            wait_until_stale(page, explorer, False)
        assert page.locator(".facesr-still:visible").count() == 0
        if path.name.startswith("08"):
            as_picture(orl.images[0]).save(tmp_path / "me.jpg")

            def upload():
                with page.expect_file_chooser() as chooser:
                    page.locator(".widget-upload").first.click()
                chooser.value.set_files(tmp_path / "me.jpg")

            assert_image_changes(page, explorers.first, upload)
        assert page.locator(".facesr-explorer .widget-html b").all_inner_texts() == []
        assert page.locator("mjx-merror").count() == 0


def test_a_saved_notebook_reopens_with_its_static_image(lab):
    (cell,) = write_notebook(lab.directory / "saved.ipynb", EVERY_CONTROL)
    with lab.run_lesson("saved.ipynb") as page:
        explorer = page.locator(".facesr-explorer")
        page.wait_for_function(READ_PIXELS_JS, arg=explorer.locator("img").element_handle())
        # The other tests use these measurements to check, without a browser, that an explorer fits.
        viewport = page.locator(".jp-Notebook .jp-WindowedPanel-outer")
        assert viewport.bounding_box()["height"] == PAGE_HEIGHT
        assert explorer.bounding_box()["width"] == PAGE_WIDTH
        expected_height = estimate_screen_height(*run_cell(cell, {}).explorers)
        assert explorer.bounding_box()["height"] == expected_height
        page.evaluate(f"{NOTEBOOK}.context.save()")
    with lab.open_notebook("saved.ipynb") as page:
        page.get_by_text("model not found").wait_for(state="attached")
        text = page.locator(".jp-OutputArea").inner_text()
        assert "Run All Cells" in text and "widget" not in text
        static_image = page.locator(".facesr-still img:visible").element_handle()
        assert page.wait_for_function(READ_PIXELS_JS, arg=static_image)
        run_lab_command(page, "notebook:run-all-cells")
        page.locator(".facesr-explorer").wait_for()
        page.locator(".facesr-still").wait_for(state="hidden")


def test_a_stale_image_is_flagged(lab):
    write_notebook(lab.directory / "stale.ipynb", EVERY_CONTROL, 'wait_while("busy")')
    busy, slow = lab.directory / "busy", lab.directory / "slow"
    with lab.open_notebook("stale.ipynb") as page:
        busy.touch()
        page.evaluate("void jupyterapp.commands.execute('notebook:run-all-cells')")
        explorer = page.locator(".facesr-explorer")
        sliders = [explorer.locator(".noUi-handle").nth(n) for n in range(3)]
        level, menu, checkbox = sliders[0], explorer.locator("select"), explorer.locator("input")
        moves = [
            (partial(slider.press, "ArrowRight"), partial(slider.press, "ArrowLeft"))
            for slider in sliders
        ]
        moves += [(partial(menu.select_option, "b"), partial(menu.select_option, "a"))]
        moves += [(checkbox.check, checkbox.uncheck)]
        for move, move_back in moves:
            move()
            wait_until_stale(page, explorer)
            move_back()
            wait_until_stale(page, explorer, False)
        level.press("ArrowRight")
        wait_until_stale(page, explorer)
        busy.unlink()
        wait_until_stale(page, explorer, False)
        page.wait_for_function(f"{KERNEL}.status == 'idle'")

        slow.touch()
        assert_image_changes(page, explorer, lambda: level.press("ArrowRight"))
        run_lab_command(page, "notebook:interrupt-kernel")
        explorer.get_by_text("Interrupted").wait_for(timeout=30_000)
        wait_until_stale(page, explorer)
        slow.unlink()
        level.press("ArrowRight")
        explorer.get_by_text("Interrupted").wait_for(state="detached")
        wait_until_stale(page, explorer, False)


SLOW_METHOD = """
import pathlib, time
import facesr_lite as fsr

class Slow(fsr.still.Bicubic):
    def learn(self, train):
        while pathlib.Path("fitting").exists():
            time.sleep(0.02)

fsr.playground("patch", "bicubic", Slow)
"""


def test_the_playground_fits_the_window_and_its_stop_button_works(lab):
    # A fresh copy has stored outputs and no signature, so JupyterLab does not trust it.
    notebook = nbformat.read(lab.directory / "playground.ipynb", 4)
    notebook.cells[1].source = SLOW_METHOD
    notebook.cells[3].source = "pass"
    nbformat.write(notebook, lab.directory / "play.ipynb")
    (lab.directory / "fitting").touch()
    with lab.open_notebook("play.ipynb") as page:
        page.evaluate(f"({NOTEBOOK}).content.activeCellIndex = 1")
        run_lab_command(page, "notebook:run-cell")
        assert not page.evaluate(
            f"[...{NOTEBOOK}.model.cells].every(c => c.type != 'code' || c.trusted)"
        )
        play = page.locator(".facesr-playground")
        face = play.locator(".noUi-handle").first
        assert_image_changes(page, play, lambda: face.press("ArrowRight"))
        assert play.bounding_box()["height"] <= PAGE_HEIGHT
        play.get_by_label("method A").select_option("Slow")
        play.get_by_role("button", name="Run").click()
        play.get_by_text("Working: fit Slow").wait_for()
        play.get_by_role("button", name="Stop").click()
        play.get_by_text("You stopped").wait_for(timeout=30_000)
        assert page.locator(".jp-Dialog").count() == 0
        (lab.directory / "fitting").unlink()
        assert_image_changes(page, play, play.get_by_role("button", name="Run").click)
        play.get_by_text("You stopped").wait_for(state="detached")
