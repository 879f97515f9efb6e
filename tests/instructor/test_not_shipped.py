"""No published artifact contains the model answers."""

import re
import runpy
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize("target", ["wheel", "sdist"])
def test_no_archive_holds_the_instructors_files(target):
    builders = pytest.importorskip(f"hatchling.builders.{target}")
    builder = getattr(builders, f"{target.title()}Builder")(str(ROOT))
    files = [Path(file.path).relative_to(ROOT) for file in builder.recurse_included_files()]
    assert Path("notebooks/01_eigenface_weights.ipynb") in files
    assert [file for file in files if {"instructor", "facesr-marking"} & set(file.parts)] == []


def test_the_site_neither_includes_nor_links_to_the_instructors_files():
    """Sphinx copies any file that a page links to, even an excluded one."""
    pytest.importorskip("myst_nb")  # the `docs` extra
    patterns = runpy.run_path(str(ROOT / "docs" / "conf.py"))["include_patterns"]
    pages = [page for pattern in patterns for page in ROOT.glob(pattern)]
    assert ROOT / "docs" / "teaching.md" in pages
    for page in pages:
        assert not {"instructor", "facesr-marking"} & set(page.relative_to(ROOT).parts)
        assert not re.search(r"\]\([^)]*instructor", page.read_text(encoding="utf-8")), page
