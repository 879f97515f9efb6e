"""Answers survive the ways in which students edit a hand-out."""

from copy import deepcopy

import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell

from instructor.rebuild import rebuild_notebook


def get_sources(notebook):
    return [cell.source for cell in notebook.cells]


def find_index(notebook, name):
    return [cell.id for cell in notebook.cells].index(f"patches-{name}")


def test_tests_that_were_deleted_copied_moved_or_edited_are_restored(make_submission, handout):
    notebook = make_submission("patches")
    cells = notebook.cells
    cells[find_index(notebook, "weights-tests")].source = "12"
    cells[find_index(notebook, "build-tests")].metadata.tags = ["skip-execution"]
    cells.append(deepcopy(cells[find_index(notebook, "cut-tests")]))
    cells.insert(0, cells.pop(find_index(notebook, "dictionary-tests")))
    del cells[find_index(notebook, "paste-tests")], cells[find_index(notebook, "setup")]
    assert rebuild_notebook(cells, handout)[0].cells == make_submission("patches").cells


@pytest.mark.parametrize("offset", [0, 1])
def test_an_untouched_copy_of_a_stub_does_not_replace_the_answer(make_submission, handout, offset):
    notebook = make_submission("patches")
    for name in "cut", "argument":
        notebook.cells.insert(
            find_index(notebook, name) + offset, handout.cells[find_index(handout, name)]
        )
    assert get_sources(rebuild_notebook(notebook.cells, handout)[0]) == get_sources(
        make_submission("patches")
    )


def test_added_cells_stay_in_order_but_never_run_before_the_setup(make_submission, handout):
    notebook = make_submission("patches")
    second = deepcopy(notebook.cells[find_index(notebook, "cut")])
    second.source = "cut = faster_cut"
    notebook.cells.insert(find_index(notebook, "cut") + 1, second)
    notebook.cells.insert(0, new_code_cell("import math"))
    result = rebuild_notebook(notebook.cells, handout)[0]
    assert get_sources(result)[find_index(result, "setup") + 1] == "import math"
    assert get_sources(result)[find_index(result, "cut") + 1] == "cut = faster_cut"


def test_answers_in_new_cells_are_kept_and_not_scored_as_blank(make_submission, handout):
    notebook = make_submission("patches")
    photograph = new_markdown_cell(
        "![](attachment:a.png)", attachments={"a.png": {"image/png": ""}}
    )
    code = notebook.cells[find_index(notebook, "cut")].source
    notebook.cells[find_index(notebook, "derivation")] = photograph
    notebook.cells[find_index(notebook, "cut")] = new_code_cell(code)
    result = rebuild_notebook(notebook.cells, handout)[0]
    assert get_sources(result)[find_index(result, "cut") - 1 :][:2] == [
        code,
        "# Not answered here.",
    ]
    assert result.cells[find_index(result, "derivation") - 1].attachments == photograph.attachments
    assert get_sources(result)[find_index(result, "derivation")] == "# See the added cells."


def test_a_notebook_whose_editor_dropped_the_metadata_loses_nothing(make_submission, handout):
    constructors = {"code": new_code_cell, "markdown": new_markdown_cell}
    cells = [constructors[cell.cell_type](cell.source) for cell in make_submission("patches").cells]
    retained = [
        text
        for text in get_sources(rebuild_notebook(cells, handout)[0])
        if text in get_sources(make_submission("patches"))
    ]
    assert list(dict.fromkeys(retained)) == list(
        dict.fromkeys(get_sources(make_submission("patches")))
    )


@pytest.mark.parametrize("name", ["setup", "cut-tests", "title"])
@pytest.mark.parametrize("has_metadata", [True, False])
def test_an_edited_locked_cell_is_named(make_submission, handout, name, has_metadata):
    notebook = make_submission("patches")
    cell = notebook.cells[find_index(notebook, name)]
    cell.source += "\nimport math"
    if not has_metadata:
        cell.metadata.clear()
    _, notes = rebuild_notebook(notebook.cells, handout)
    assert notes == [f"edits to the locked cell '{name}' were discarded"]


def test_a_test_that_the_teacher_changed_is_not_reported_as_edited(make_submission, handout):
    handout.cells[find_index(handout, "cut-tests")].source += "\n# corrected"
    assert rebuild_notebook(make_submission("patches").cells, handout)[1] == []
