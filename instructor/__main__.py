"""Hand out and grade the assignments. docs/teaching.md is the manual."""

import argparse
import sys
from pathlib import Path

from nbgrader.converters import NbGraderException

from .course import ASSIGNMENTS, DEFAULT_TIMEOUT, Course
from .reports import write_feedback, write_marks
from .secret import update_secret


def build_parser() -> argparse.ArgumentParser:
    """Return the parser for the four commands."""
    parser = argparse.ArgumentParser(prog="python -m instructor", description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    handouts = commands.add_parser("handouts", help="write the students' copies")
    grade = commands.add_parser("grade", help="run submissions, and write a table of marks")
    marks = commands.add_parser("marks", help="write the table again, after marking by hand")
    feedback = commands.add_parser("feedback", help="write a page of marks for each student")
    for command in (grade, marks, feedback):
        command.add_argument("assignment", choices=ASSIGNMENTS)
    grade.add_argument("submissions", type=Path, help="the class's directory or archive")
    grade.add_argument(
        "--timeout", type=int, default=DEFAULT_TIMEOUT, help="seconds for a cell (%(default)s)"
    )
    grade.add_argument("--seed", type=int, help="the contest's secret seed (random)")
    grade.add_argument("--faces", help="a directory of secret faces for the contest (8 ORL people)")
    for command in (handouts, grade, marks, feedback):
        command.add_argument(
            "--course",
            type=Path,
            default="facesr-marking",
            help="the directory for hand-outs, secrets and marks (%(default)s)",
        )
    return parser


def main(arguments: list[str] | None = None) -> None:
    """Run one command, and exit with a one-line message if its input is invalid."""
    options = build_parser().parse_args(arguments)
    course = Course(options.course.resolve())
    try:
        if options.command == "handouts":
            for assignment in ASSIGNMENTS:
                print(course.generate_handout(assignment).parent)
            return
        if options.command == "grade":
            if options.assignment == "contest":
                print(update_secret(course.secret_path, seed=options.seed, source=options.faces))
            elif options.seed is not None or options.faces:
                raise ValueError(
                    f"--seed and --faces are for the contest only, not for {options.assignment}"
                )
            course.grade(options.assignment, options.submissions, timeout=options.timeout)
        write_report = write_feedback if options.command == "feedback" else write_marks
        print(write_report(course, options.assignment))
    except (ValueError, OSError, NbGraderException) as error:
        sys.exit(f"instructor: {error}")


if __name__ == "__main__":
    main()
