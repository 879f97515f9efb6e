"""The output of `check`, `observe` and `confirm`, independent of any lesson."""

import numpy as np
import pytest

import notebooks.support.primer_camera  # noqa: F401 (registers the checker of `my_psnr`)
from facesr_lite.classroom import IncorrectAnswerError, check, confirm, observe
from facesr_lite.classroom.checks import grade_answer
from facesr_lite.classroom.claims import STRICT
from notebooks.support.checking import as_indices, as_number, expect_close, show_agreement
from tools.lessons import run_source


def grade_body(body):
    namespace = {"np": np}
    run_source(f'def my_psnr(estimate, truth):\n    """In dB."""\n    {body}', namespace)
    return grade_answer(namespace["my_psnr"])


@pytest.mark.parametrize("body", ["...", "pass", "", "return ...", "raise NotImplementedError"])
def test_a_stub_is_not_attempted(body):
    assert grade_body(body) == "not attempted."


@pytest.mark.parametrize("body", ["np.mean(estimate - truth)", "db = 3", "print(1); ..."])
def test_a_missing_return_is_reported(body):
    assert "`return` missing" in grade_body(body)


def test_a_failure_shows_the_input_as_it_was_before_the_call():
    mutating, clean = grade_body("estimate *= 0; return 7.5"), grade_body("return 7.5")
    assert mutating == clean and "Input estimate = " in clean and clean.endswith("Got:      7.5")


def test_check_never_raises(capsys):
    assert "raised ZeroDivisionError" in grade_body("return 1 / 0")
    assert grade_body("return 'text'").startswith("not yet.")
    for answer in (lambda: 0, 42):
        check(answer)
    assert capsys.readouterr().out.count("no such exercise") == 2


def test_numbers_and_indices_are_converted_from_several_types():
    assert as_number(np.array([[2]])) == 2
    for form in ([0.0, 1.0], range(2), iter([0, 1]), (np.array([0]), np.array([1]))):
        assert as_indices(form).tolist() == [0, 1]
    for convert, invalid in ((as_indices, [0.5]), (as_indices, [np.nan]), (as_number, [1, 2])):
        with pytest.raises(IncorrectAnswerError):
            convert(invalid)


@pytest.mark.parametrize(
    ("claim", "fragment"),
    [
        (lambda: observe(False, "patches win"), "says that patches win"),
        (lambda: confirm([1, 2], [1, 2.5], "the weights"), "differ by up to 0.5"),
        (lambda: confirm([1, 2], [1, 2, 3], "the weights"), "shapes are"),
        (lambda: confirm([np.nan], 0, "the error"), "nan"),
    ],
)
def test_a_false_claim_raises_only_in_strict_mode(claim, fragment, monkeypatch, capsys):
    with pytest.raises(AssertionError, match=fragment):
        claim()
    monkeypatch.delenv(STRICT)
    claim()
    assert fragment in capsys.readouterr().out


def test_an_imaginary_part_is_compared_too():
    with pytest.raises(AssertionError, match="differ by up to 1"):
        confirm([1 + 2j], [1 + 3j], "the points")
    with pytest.raises(IncorrectAnswerError, match="off by up to 2"):
        expect_close(np.array([1 + 2j]), [1.0])


def test_an_agreement_is_printed_only_if_it_holds(capsys):
    show_agreement([1, 2], [1, 2.00001], "our weights equal the library's")
    assert capsys.readouterr().out.startswith("Verified: our weights equal the library's")
    for expected in ([1, 2.1], [[1, 2]]):
        with pytest.raises(AssertionError, match="our weights"):
            show_agreement([1, 2], expected, "our weights equal the library's")
    assert capsys.readouterr().out == ""
