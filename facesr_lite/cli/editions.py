"""Updating a student's course directory without changing any file that is in it.

An *edition* is one copy of the notebooks and their ``support`` package. Each notebook is stamped
with the checksums of its cells as they were copied, and ``support`` with one checksum of its files.
The stamps distinguish an older edition from the student's own edits. A newer edition is written to
the subdirectory ``edition-N``.
"""

import re
import shutil
import warnings
from hashlib import sha256
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from ..files import write_atomically
from .answers import Answer, find_answers, insert_answer, list_exercises

type Lessons = dict[str, NotebookNode]  # by file name
type Copies = dict[Path, NotebookNode]  # the notebooks in one edition's directory

PACKAGE = Path(__file__).parents[1]
# The wheel has the notebooks inside the package, and a clone has them beside it.
SOURCE = (PACKAGE if (PACKAGE / "notebooks").is_dir() else PACKAGE.parent) / "notebooks"
CELL_STAMP = "facesr_cells"  # a key in a notebook's metadata
SUPPORT_STAMP = "support/.checksum"
STUDENT_MARKER = ".facesr-student"  # an empty file, in a directory that must get no solutions


def update_course(directory: Path, *, student: bool) -> Path:
    """Ensure that `directory` has the current edition, and return the path of its first lesson."""
    editions = {path: _read_copies(path) for path in [directory, *_list_subeditions(directory)]}
    latest = next((path for path in reversed(editions) if editions[path]), directory)
    student = (
        student or (directory / STUDENT_MARKER).exists() or _is_student(latest, editions[latest])
    )
    lessons = read_lessons(solutions=not student)
    if _has_outdated_support(latest) or _has_outdated_lessons(editions[latest], lessons):
        number = max([1, *map(_get_edition_number, _list_subeditions(directory))]) + 1
        latest = directory / f"edition-{number}"
        _add_edition(latest, lessons, list(editions.values()))
    else:
        copied_count = _copy_missing_files(latest, lessons)
        kept_count = len(lessons) - copied_count
        print(
            f"{latest}: {copied_count} notebooks copied, {kept_count} already there and unchanged"
        )
    if student:
        for marker in (directory / STUDENT_MARKER, latest / STUDENT_MARKER):
            marker.touch()
    return latest / next(iter(lessons))


def read_lessons(*, solutions: bool) -> Lessons:
    """Return the installed notebooks, stamped, with or without the cells tagged ``solution``."""
    lessons = {path.name: nbformat.read(path, 4) for path in sorted(SOURCE.glob("*.ipynb"))}
    for lesson in lessons.values():
        lesson.cells = [cell for cell in lesson.cells if solutions or not _is_solution(cell)]
        lesson.metadata[CELL_STAMP] = [_hash_cell(cell) for cell in lesson.cells]
    return lessons


def _copy_missing_files(directory: Path, lessons: Lessons) -> int:
    """Write each file of the edition that `directory` lacks, and return the notebook count."""
    if not (directory / SUPPORT_STAMP).exists():
        with write_atomically(directory / SUPPORT_STAMP) as temporary:
            temporary.write_text(_hash_support(), encoding="utf-8")
    for path in _list_support_files():
        if not (directory / path).exists():
            with write_atomically(directory / path) as temporary:
                shutil.copyfile(SOURCE / path, temporary)
    missing = [name for name in lessons if not (directory / name).exists()]
    for name in missing:
        with write_atomically(directory / name) as temporary:
            nbformat.write(lessons[name], temporary)
    return len(missing)


def _add_edition(directory: Path, lessons: Lessons, earlier_editions: list[Copies]) -> None:
    """Write a new edition to `directory`, with the answers from `earlier_editions` inserted."""
    lesson_of = {name: lesson for lesson in lessons.values() for name in list_exercises(lesson)}
    inserted: dict[str, Answer] = {}
    messages = []
    for answer in _collect_answers(earlier_editions, lessons):
        label = f"{answer.name} from {answer.path}"
        if answer.name not in lesson_of:
            messages.append(f"Not carried over: {label}. No lesson has that exercise now.")
        elif answer.name not in inserted:
            inserted[answer.name] = answer
            problems = insert_answer(answer, lesson_of[answer.name])
            messages += [f"To fix: {label} {problem}." for problem in problems]
        elif not set(answer.cells) <= set(inserted[answer.name].cells):
            messages.append(f"Not carried over: {label}. {inserted[answer.name].path} has another.")
    with write_atomically(directory) as temporary:
        _copy_missing_files(temporary, lessons)
    print(f"{directory}: a new edition, of {len(lessons)} notebooks. Work in these from now on.")
    print(f"Answers carried over: {', '.join(inserted) or 'none found'}.", *messages, sep="\n")
    print("The earlier lessons are unchanged, with your other edits and any solutions they held.")


def _collect_answers(editions: list[Copies], lessons: Lessons) -> list[Answer]:
    """Return all answers: the latest edition's first, and a lesson's before a renamed copy's."""
    answers = []
    for copies in reversed(editions):
        for path in sorted(copies, key=lambda path: path.name not in lessons):
            notebook = copies[path]
            stamp = notebook.metadata.get(CELL_STAMP, [])
            unedited = [cell.source for cell in notebook.cells if _hash_cell(cell) in stamp]
            expected = list_exercises(lessons[path.name]) if path.name in lessons else []
            answers += find_answers(notebook, path, unedited, expected)
    return answers


def _has_outdated_lessons(copies: Copies, lessons: Lessons) -> bool:
    """Return whether a copy was made from neither `lessons` nor their student edition."""
    accepted = [*lessons.values(), *read_lessons(solutions=False).values()]
    stamps = [_get_stamp(lesson) for lesson in accepted]
    same_name = [copy for path, copy in copies.items() if path.name in lessons]
    renamed = [copy for copy in copies.values() if list_exercises(copy)]
    return any(_get_stamp(copy) not in stamps for copy in same_name or renamed)


def _has_outdated_support(directory: Path) -> bool:
    """Return whether `directory` has a ``support`` that was not copied from this release."""
    stamp = directory / SUPPORT_STAMP
    if stamp.exists():
        return stamp.read_text(encoding="utf-8") != _hash_support()
    return stamp.parent.exists()


def _is_student(directory: Path, copies: Copies) -> bool:
    """Return whether the edition in `directory` was, or may have been, made without solutions."""
    if (directory / STUDENT_MARKER).exists():
        return True
    if any(_is_solution(cell) for copy in copies.values() for cell in copy.cells):
        return False
    # An edition without ``support`` predates the marker, so its deleted lessons may be either kind.
    is_stamped = any(CELL_STAMP in copy.metadata for copy in copies.values())
    predates_marker = is_stamped and not (directory / SUPPORT_STAMP).exists()
    return predates_marker or any(map(list_exercises, copies.values()))


def _is_solution(cell: NotebookNode) -> bool:
    return "solution" in cell.metadata.get("tags", [])


def _get_stamp(notebook: NotebookNode) -> list[str]:
    """Return the stored cell checksums, or the current ones if the notebook has no stamp."""
    return notebook.metadata.get(CELL_STAMP) or [_hash_cell(cell) for cell in notebook.cells]


def _hash_cell(cell: NotebookNode) -> str:
    return sha256(cell.source.encode(errors="replace")).hexdigest()[:8]


def _hash_support() -> str:
    contents = ((SOURCE / name).read_bytes() for name in _list_support_files())
    return sha256(b"".join(contents)).hexdigest()


def _list_support_files() -> list[Path]:
    """Return the paths of the installed support files, relative to `SOURCE`."""
    paths = (path.relative_to(SOURCE) for path in SOURCE.glob("support/**/*") if path.is_file())
    return sorted(
        path for path in paths if not any(part.startswith((".", "__pyc")) for part in path.parts)
    )


def _read_copies(directory: Path) -> Copies:
    copies = {}
    for path in sorted(directory.glob("[!.]*.ipynb")):
        try:
            with warnings.catch_warnings(action="ignore"):
                copies[path] = nbformat.read(path, 4)
        except ValueError, OSError, AttributeError, nbformat.ValidationError:
            print(f"{path} cannot be read as a notebook. For a fresh copy, rename it.")
    return copies


def _list_subeditions(directory: Path) -> list[Path]:
    """Return the ``edition-N`` subdirectories in order of N."""
    return sorted(filter(_get_edition_number, directory.glob("edition-*")), key=_get_edition_number)


def _get_edition_number(path: Path) -> int:
    match = re.fullmatch(r"edition-([0-9]+)", path.name)
    return int(match[1]) if match else 0
