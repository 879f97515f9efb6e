"""Released names keep working, and the code that users copy relies on public names only."""

import ast
import inspect
import re
from pathlib import Path
from pkgutil import resolve_name

import nbformat
import pytest

from tools.lessons import get_code_cells
from tools.public_api import list_public_modules, list_public_names

ROOT = Path(__file__).parents[1]
COPIED_CODE = sorted(
    [
        *ROOT.glob("notebooks/*.ipynb"),
        *ROOT.glob("notebooks/support/**/*.py"),
        *ROOT.glob("docs/*.md"),
    ]
)


def parse_code(path):
    text = path.read_text(encoding="utf-8")
    if path.suffix == ".ipynb":
        text = "\n".join(cell.source for cell in get_code_cells(nbformat.reads(text, 4)))
    elif path.suffix == ".md":
        text = "\n".join(re.findall(r"```python\n(.*?)```", text, flags=re.DOTALL))
    return ast.parse(text)


def list_used_names(tree):
    """Return the package's names that `tree` imports, or reads as attributes of its modules."""
    imported = {}
    for node in ast.walk(tree):
        if isinstance(node, ast.Import | ast.ImportFrom):
            prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            imported |= {alias.asname or alias.name: prefix + alias.name for alias in node.names}
    imported = {key: name for key, name in imported.items() if name.startswith("facesr_lite")}
    modules = {key: name for key, name in imported.items() if inspect.ismodule(resolve_name(name))}
    attributes = {
        f"{modules[node.value.id]}.{node.attr}"
        for node in ast.walk(tree)
        if isinstance(node, ast.Attribute) and getattr(node.value, "id", None) in modules
    }
    return {*imported.values(), *attributes}


def test_lessons_their_support_and_the_manual_use_only_public_names():
    public = {*list_public_modules(), *list_public_names()}
    used = {str(path.relative_to(ROOT)): list_used_names(parse_code(path)) for path in COPIED_CODE}
    assert "facesr_lite.load_faces" in used["notebooks/00_start_here.ipynb"]
    assert {path: names - public for path, names in used.items() if names - public} == {}


def test_lessons_and_their_support_use_no_private_attribute_of_the_package():
    def list_private_attributes(paths):
        nodes = (node for path in paths for node in ast.walk(parse_code(path)))
        return {
            node.attr
            for node in nodes
            if isinstance(node, ast.Attribute) and re.fullmatch(r"_[a-z]\w*[^_]", node.attr)
            if ast.unparse(node.value) != "self"
        }

    assert list_private_attributes(COPIED_CODE) == set()


def iter_released_signatures(page):
    """Yield ``(qualified name, parameter names)`` for each row of a release's API page."""
    for module, table in re.findall(r"<!-- table: (\S+) -->(.*?)<!-- end -->", page, re.DOTALL):
        for name, parameters in re.findall(r"^\| `([\w.]+)(\(.*?\))?` \|", table, re.MULTILINE):
            function = ast.parse(f"def f{parameters or '()'}: ...").body[0]
            names = [node.arg for node in ast.walk(function) if isinstance(node, ast.arg)]
            yield f"{module}.{name}", names
        for line in re.findall(r"^(?:Constants|Also here): (.*)", table, re.MULTILINE):
            yield from ((f"{module}.{name}", []) for name in re.findall(r"`(\w+)`", line))


@pytest.mark.parametrize("commit", ["f1d1d68"])
def test_released_names_keep_their_parameters_unless_the_changelog_lists_them(
    export_release, commit
):
    page = (export_release(commit) / "docs" / "api.md").read_text(encoding="utf-8")
    latest_changes = (ROOT / "CHANGELOG.md").read_text(encoding="utf-8").split("\n## ")[1]
    signatures = dict(iter_released_signatures(page))
    assert len(signatures) > 250
    broken = []
    for name, parameters in signatures.items():
        try:
            value = resolve_name(name)
        except AttributeError:
            if f"`{'.'.join(name.split('.')[-2:])}`" not in latest_changes:
                broken.append(name)
        else:
            if parameters and not {*parameters} <= {*inspect.signature(value).parameters}:
                broken.append(f"{name}{parameters}")
    assert broken == []
