"""`facesr lab` with no environment active: it opens the right lesson, and its commands work."""

import os

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_notebook

from tools.browser import CHROMIUM, serve_jupyter_lab

pytestmark = pytest.mark.skipif(
    not CHROMIUM or os.name != "posix", reason="needs chromium on PATH, and a POSIX shell"
)
WIDGET = "window.jupyterapp?.shell.currentWidget"


@pytest.fixture
def page(tmp_path):
    """The server's default page, for a directory that has an older edition."""
    nbformat.write(new_notebook(cells=[new_code_cell("1")]), tmp_path / "00_start_here.ipynb")
    with serve_jupyter_lab(tmp_path, PATH=os.defpath, SHELL="/bin/bash", HOME=str(tmp_path)) as lab:
        page = lab.browser.new_page()
        page.route(lambda url: "//127.0.0.1:" not in url, lambda route: route.abort())
        page.set_default_timeout(120_000)
        page.goto(f"{lab.address}/?token={lab.token}")
        yield page


def test_the_new_edition_opens_and_commands_work_as_typed(page, tmp_path):
    page.wait_for_function(f"{WIDGET}?.sessionContext?.session?.kernel?.status == 'idle'")
    assert page.evaluate(f"{WIDGET}.context.path") == "edition-2/00_start_here.ipynb"
    kernel = f"{WIDGET}.sessionContext.session.kernel"
    page.evaluate(f"{kernel}.requestExecute({{code: '!facesr --help > ../cell.txt'}}).done")
    assert "Face super-resolution" in (tmp_path / "cell.txt").read_text()

    page.evaluate("jupyterapp.commands.execute('terminal:create-new', {cwd: ''}).then(() => 0)")
    page.wait_for_function(f"{WIDGET}.content.session?.connectionStatus == 'connected'")
    page.locator(".jp-Terminal").click()
    page.keyboard.type("facesr --help > terminal.txt 2>&1; touch finished\n")
    for _ in range(600):
        if not (tmp_path / "finished").exists():
            page.wait_for_timeout(100)
    assert "Face super-resolution" in (tmp_path / "terminal.txt").read_text()
