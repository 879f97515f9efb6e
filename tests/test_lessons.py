"""What nbval cannot test: moving controls, rerunning or editing cells, and stored outputs."""

import ast
import configparser
import re
import symtable
import textwrap
from collections import Counter
from contextlib import chdir
from dataclasses import dataclass
from pathlib import Path

import ipywidgets as widgets
import nbformat
import pytest

from facesr_lite.classroom import subplots
from facesr_lite.classroom.checks import grade_answer
from facesr_lite.classroom.claims import STRICT
from facesr_lite.classroom.explorer_html import HOW_TO_RUN
from tools.lessons import (
    LESSONS,
    PAGE_HEIGHT,
    PRIMERS,
    ROOT,
    estimate_screen_height,
    get_code_cells,
    list_control_values,
    load_trials,
    read_claims,
    read_lesson,
    run_cell,
    run_source,
)

parametrize_lessons = pytest.mark.parametrize("path", LESSONS + PRIMERS, ids=lambda path: path.stem)
# How a cell's output starts when it ends with a plotting call instead of the figure.
ARTIST_REPRS = ("<matplotlib", "[<matplotlib", "<Axes", "Text(", "[Text(", "<Errorbar")


@dataclass
class LessonRun:
    path: Path
    namespace: dict
    outputs: list

    @property
    def explorers(self):
        return [explorer for output in self.outputs for explorer in output.explorers]


@pytest.fixture(scope="module", params=LESSONS + PRIMERS, ids=lambda path: path.stem)
def completed_run(request, tmp_path_factory):
    """Run each lesson once, for all the tests to share."""
    with chdir(tmp_path_factory.mktemp("lesson")):
        namespace = {"__name__": "__main__"}
        outputs = [run_cell(cell, namespace) for cell in get_code_cells(read_lesson(request.param))]
        yield LessonRun(request.param, namespace, outputs)


@pytest.fixture
def run(completed_run):
    """Yield the completed run, and restore its variables afterwards."""
    variables = dict(completed_run.namespace)
    yield completed_run
    completed_run.namespace.clear()
    completed_run.namespace.update(variables)


def test_the_claims_of_the_text_hold(run):
    claims = read_claims(run.path)
    assert "observe(" in claims + "".join(cell.source for cell in read_lesson(run.path).cells)
    run_source(claims or "pass", run.namespace)


def render_panels(sheet):
    """Return the pixels of the panels of `sheet`, without their titles."""
    return b"".join(panel.render(224).tobytes() for row in sheet.rows for panel in row)


def move_every_control(explorer):
    for name, control in explorer.controls.items():
        trait, values = list_control_values(control)
        if not values:  # the browser test uploads a file
            continue
        if not isinstance(control, widgets.Dropdown):
            values = [values[0], values[-1]]
        start, renderings = getattr(control, trait), set()
        for value in values:
            setattr(control, trait, value)
            assert explorer.error is None, f"{name} = {control.value}: {explorer.error!r}"
            assert estimate_screen_height(explorer) <= PAGE_HEIGHT, f"too tall at {explorer.values}"
            renderings.add(render_panels(explorer.sheet))
        assert len(renderings) > 1, f"{name} changes nothing but captions"
        setattr(control, trait, start)


def check_solutions(lesson, namespace):
    solved = 0
    for stub, solution in zip(lesson, lesson[1:], strict=False):
        if "solution" in solution.metadata.get("tags", []):
            (name,) = re.findall(r"^check\((\w+)\)", stub.source, re.MULTILINE)
            assert grade_answer(namespace[name]) == "not attempted."
            (code,) = re.findall(r"```python\n(.*?)```", solution.source, re.DOTALL)
            exec(code, namespace)
            verdict = grade_answer(namespace[name])
            assert verdict.startswith("correct"), verdict
            solved += 1
    assert solved == sum("\ncheck(" in cell.source for cell in lesson if cell.cell_type == "code")
    return solved


def strip_timings(text):
    sanitiser = configparser.ConfigParser()
    sanitiser.read(ROOT / "tests" / "timings.cfg")
    return re.sub(sanitiser["timings"]["regex"], "", text)


class GlobalsVisitor(ast.NodeVisitor):
    """Collects the globals that a cell writes, and those it may read from another cell."""

    def __init__(self):
        self.written, self.read = set(), set()

    def visit_Name(self, node):
        if isinstance(node.ctx, ast.Store):
            self.written.add(node.id)
        elif node.id not in self.written:
            self.read.add(node.id)

    def visit_alias(self, node):
        self.written.add(node.asname or node.name.partition(".")[0])

    def visit_Assign(self, node):
        for child in (node.value, *node.targets):  # the value is evaluated first
            self.visit(child)

    def visit_AugAssign(self, node):
        self.read |= find_global_reads(node.target) - self.written
        self.generic_visit(node)

    def visit_For(self, node):
        for child in (node.iter, node.target, *node.body, *node.orelse):
            self.visit(child)

    def visit_FunctionDef(self, node):
        self.read |= find_global_reads(node)  # it may be called after another cell has run
        self.written.add(node.name)

    def visit_scope(self, node):
        self.read |= find_global_reads(node) - self.written

    visit_ClassDef = visit_FunctionDef
    visit_ListComp = visit_SetComp = visit_DictComp = visit_GeneratorExp = visit_scope
    visit_Lambda = visit_scope


def find_global_reads(node):
    """Return the globals that the AST `node` reads, in any scope nested in it."""
    source = f"def outer():\n{textwrap.indent(ast.unparse(node), '    ')}"
    names, tables = set(), symtable.symtable(source, "<cell>", "exec").get_children()
    while tables:
        table = tables.pop()
        names |= {symbol.get_name() for symbol in table.get_symbols() if symbol.is_global()}
        tables += table.get_children()
    return names


def find_ambiguous_globals(sources):
    """Return the names that several cells in `sources` write, and some cell reads from another."""
    writer_counts, read = Counter(), set()
    for source in sources:
        visitor = GlobalsVisitor()
        visitor.visit(ast.parse(source))
        writer_counts.update(visitor.written)
        read |= visitor.read
    return sorted(name for name in read if writer_counts[name] > 1)


@pytest.mark.slow
def test_rerunning_any_cell_gives_the_same_output(run):
    changed = []
    cells = get_code_cells(read_lesson(run.path))
    for cell, first in reversed(list(zip(cells, run.outputs, strict=True))):
        second = run_cell(cell, run.namespace)
        if strip_timings(second.text) != strip_timings(first.text):
            changed.append(f"{cell.id} printed {first.text!r}, then {second.text!r}")
        if second.pictures != first.pictures:
            changed.append(f"{cell.id} drew another picture")
    assert not changed


def test_a_changed_matplotlib_figure_is_detected():
    cell = nbformat.v4.new_code_cell("figure, ax = subplots()\nax.plot(values)\nfigure")
    first, second, changed = (
        run_cell(cell, {"subplots": subplots, "values": values})
        for values in ([1, 2], [1, 2], [2, 1])
    )
    assert first == second != changed


def test_explorers_fit_the_window_and_every_control_works(run):
    assert run.explorers
    heights = {tuple(widget.controls): estimate_screen_height(widget) for widget in run.explorers}
    assert max(heights.values()) <= PAGE_HEIGHT, heights
    for explorer in run.explorers:
        move_every_control(explorer)


def test_the_solutions_pass(run):
    solved = check_solutions(read_lesson(run.path).cells, run.namespace)
    assert solved >= (3 if run.path in LESSONS[1:] else 0)


@pytest.mark.slow
def test_the_lesson_runs_after_a_students_edits(run, monkeypatch):
    monkeypatch.delenv(STRICT)
    assert load_trials(run.path)["EDITS"]
    for edits in load_trials(run.path)["EDITS"]:
        cells, variables = get_code_cells(read_lesson(run.path)), dict(run.namespace)
        edited = []
        for old, new in edits.items():
            assert sum(cell.source.count(old) for cell in cells) == 1, f"{old!r} must occur once"
            edited += [index for index, cell in enumerate(cells) if old in cell.source]
            cells[edited[-1]].source = cells[edited[-1]].source.replace(old, new)
        for cell in cells[min(edited) :]:
            run_cell(cell, run.namespace)
        run.namespace.update(variables)


@parametrize_lessons
def test_each_shared_global_is_assigned_in_one_cell(path):
    """This lets a student rerun cells in any order."""
    assert find_ambiguous_globals(cell.source for cell in get_code_cells(read_lesson(path))) == []


@pytest.mark.parametrize(
    ("second_cell", "expected"),
    [
        ("x = 2; print(x)", []),
        ("x = x + 1", ["x"]),
        ("x += 1", ["x"]),
        ("for x in x: pass", ["x"]),
        ("x = 2; y = [x for _ in 'ab']", []),
        ("y = [x for _ in 'ab']; x = 2", ["x"]),
        ("y = [x for x in 'ab']; x = 2", []),
        ("x = 2\ndef f(): return x", ["x"]),
        ("x = 2\ndef f(x): return x", []),
    ],
)
def test_an_ambiguous_global_is_detected(second_cell, expected):
    assert find_ambiguous_globals(["x = 1", second_cell]) == expected


@parametrize_lessons
def test_no_cell_contains_an_assert_statement(path):
    for cell in get_code_cells(read_lesson(path)):
        nodes = ast.walk(ast.parse(cell.source))
        assert not any(isinstance(node, ast.Assert) for node in nodes), f"{cell.id}: use `confirm`"


@parametrize_lessons
def test_stored_outputs_display_without_a_kernel(path):
    text = path.read_text(encoding="utf-8")
    assert "vnd.jupyter.widget" not in text
    assert len(text) <= 1_500_000
    for cell in read_lesson(path).cells:
        if cell.cell_type == "code":
            assert cell.execution_count is not None
            for index, output in enumerate(cell.outputs):
                assert output.get("name") != "stderr"
                data = output.get("data", {})
                if data.get("text/plain", "").startswith(("<Explorer", "<Figure")):
                    assert "image/png" in data
                if data.get("text/plain", "").startswith("<Figure"):
                    assert data["text/plain"] == "<Figure>", "use `subplots`, not pyplot"
                assert not data.get("text/plain", "").startswith(ARTIST_REPRS), cell.id
                if data.get("text/plain", "").startswith("<Explorer"):
                    assert cell.outputs[index + 1].data["text/html"] == HOW_TO_RUN
