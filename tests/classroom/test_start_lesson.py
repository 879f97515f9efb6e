"""Lesson 0's advice on saving an explorer, followed in a real kernel."""

import pytest
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell, new_notebook
from PIL import Image

EXPLORER = """import numpy as np
from facesr_lite.classroom import Explorer, Picture, Sheet, slider
control = slider("level", 0, 255, 0)
Explorer(lambda level: Sheet([Picture(np.full((8, 8), level / 255))]), level=control)"""


@pytest.mark.slow
def test_an_unnamed_explorer_is_saved_with_its_current_settings(tmp_path):
    sources = [EXPLORER, "control.value = 100", 'Out[1].savefig("figure.png")']
    notebook = new_notebook(cells=[new_code_cell(source) for source in sources])
    NotebookClient(notebook, kernel_name="python3").execute(cwd=tmp_path)
    with Image.open(tmp_path / "figure.png") as image:
        assert image.convert("L").getpixel((image.width // 2, image.height // 2)) == 100
