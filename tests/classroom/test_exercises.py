"""Common mistakes get a specific message, and unusual correct answers pass."""

import re

import pytest

from facesr_lite.classroom.checks import grade_answer
from tools.lessons import LESSONS, PRIMERS, get_code_cells, load_trials, read_lesson

parametrize_lessons = pytest.mark.parametrize("path", LESSONS + PRIMERS, ids=lambda path: path.stem)


@parametrize_lessons
def test_every_exercise_has_three_mistakes_and_two_correct_answers(path):
    code = "\n".join(cell.source for cell in get_code_cells(read_lesson(path)))
    answers = load_trials(path)["ANSWERS"]
    assert set(answers) == set(re.findall(r"^check\((\w+)\)", code, re.MULTILINE))
    for name, rows in answers.items():
        fragments = [fragment for _, fragment in rows]
        assert fragments.count("correct") >= 2, name
        assert len(set(fragments) - {"correct"}) >= 3, name


@parametrize_lessons
def test_each_answer_gets_its_verdict(path):
    for name, rows in load_trials(path)["ANSWERS"].items():
        for index, (answer, fragment) in enumerate(rows):
            answer.__name__ = name
            verdict = grade_answer(answer)
            case = f"{name}, row {index}: {verdict}"
            if fragment == "correct":
                assert verdict.startswith("correct."), case
            else:
                assert verdict.startswith("not yet.") and fragment in verdict.splitlines()[0], case
                assert all(label in verdict for label in ("Input", "Expected:", "Got:")), case
