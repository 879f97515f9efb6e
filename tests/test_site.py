"""The static site in Chromium, with no network: no script errors, and menus that open."""

import inspect
import re
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path
from pkgutil import resolve_name

import pytest

from tools.browser import CHROMIUM, launch_chromium
from tools.public_api import list_public_names

pytestmark = pytest.mark.skipif(
    not (CHROMIUM and find_spec("myst_nb")), reason="needs chromium and the docs extra"
)
LESSON = "notebooks/01_eigenface_weights.html"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    directory = tmp_path_factory.mktemp("site")
    command = [sys.executable, "-m", "sphinx", "-Wq", "-c", "docs", ".", directory / "html"]
    subprocess.run(command, cwd=Path(__file__).parents[1], check=True)
    return directory / "html"


@pytest.fixture
def page():
    with launch_chromium() as browser:
        page = browser.new_page()
        page.route(lambda url: not url.startswith("file:"), lambda route: route.abort())
        yield page


def test_no_page_has_a_script_error(site, page):
    errors = []
    page.on("pageerror", lambda error: errors.append(f"{page.url}: {error}"))
    for path in [site / "README.html", *site.glob("notebooks/*.html"), *site.glob("docs/*.html")]:
        page.goto(path.as_uri())
        assert "need a network" in page.locator(".bd-footer-content").inner_text()
    assert errors == []


@pytest.mark.parametrize("width", [375, 900])
@pytest.mark.parametrize("menu", ["primary", "secondary"])
def test_the_menus_open_on_a_narrow_screen(site, page, width, menu):
    from playwright.sync_api import expect

    page.set_viewport_size({"width": width, "height": 700})
    page.goto((site / LESSON).as_uri())
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    link = page.locator(f".bd-sidebar-{menu} a.reference").first
    expect(link).not_to_be_in_viewport()
    page.locator(f".{menu}-toggle:visible").click()
    expect(link).to_be_in_viewport(ratio=0.9)
    link.click()
    assert not page.url.endswith(LESSON)


def test_the_menu_collapses_on_a_wide_screen(site, page):
    from playwright.sync_api import expect

    page.goto((site / LESSON).as_uri())
    link = page.locator(".bd-sidebar-primary a.reference").first
    expect(link).to_be_in_viewport()
    page.locator(".primary-toggle:visible").click()
    expect(link).not_to_be_in_viewport()


def test_the_site_holds_no_answer_to_an_assignment(site):
    files = [file for file in site.rglob("*.*") if file.is_file()]
    assert files and not any(b"BEGIN SOLUTION" in file.read_bytes() for file in files)


def test_the_api_reference_describes_every_public_function_and_class(site):
    page = (site / "docs" / "api.html").read_text(encoding="utf-8")
    described = {
        resolve_name(name)
        for name in re.findall(r'py" id="(facesr[\w.]+)"', page)
        if callable(resolve_name(name))
    }
    public = [resolve_name(name) for name in list_public_names()]
    assert [
        value
        for value in public
        if inspect.isfunction(value) or inspect.isclass(value)
        if value not in described
    ] == []
