"""The person in each photo of a collection, and the landmarks that its tables give.

One person under two names could be in both training and test, so no label is dropped silently.
"""

import warnings
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from scipy.cluster.hierarchy import DisjointSet

from ..data.landmarks import Label, NoLabelsError, normalise_name, read_table


def read_labels(
    tables: list[Path], photos: list[Path]
) -> tuple[dict[Path, Label], dict[Path, str]]:
    """Return the merged labels of `photos` in `tables`, and the reason for each unused row."""
    labels: dict[Path, Label] = {}
    reasons = {}
    for table in tables:
        try:
            rows = read_table(table)
        except NoLabelsError as error:
            reasons[table] = str(error)
            continue
        photos_by_name = _group_by_name(photos, table.parent)
        for name, label in rows.items():
            match photos_by_name[name.casefold()]:
                case []:
                    reasons[table.with_name(f"{table.name}: {Path(name).name}")] = "no such photo"
                case [path]:
                    labels[path] = _merge_labels(labels.get(path, label), label, f"{table}: {name}")
                case _:
                    raise ValueError(f"{table}: {name} matches several files: add its subdirectory")
    return labels, reasons


def assign_people(photos: list[Path], labels: dict[Path, Label], root: Path) -> dict[Path, str]:
    """Return each photo's person: from `labels`, or its subdirectory of `root`, or its own name."""
    labelled = {path: label.person for path, label in labels.items() if label.person}
    groups = defaultdict(list)
    for path in photos:
        groups[root / path.relative_to(root).parts[0]].append(path)
    people = {}
    spellings: dict[str, str] = {}
    for group, paths in groups.items():
        default_person = _infer_person(group, paths, labelled)
        for path in paths:
            name = labelled.get(path, default_person)
            people[path] = spellings.setdefault(_normalise_person(name), name)
    unlabelled = ", ".join(path.name for path in photos if path in groups and path not in labelled)
    if labelled and unlabelled:
        message = f"no table in {root} names the person in {unlabelled}: each is a separate person"
        warnings.warn(message, stacklevel=2)
    return people


def merge_duplicate_people(people: Sequence[str], image_hashes: Sequence[int]) -> list[str]:
    """Give one name to all `people` who share an image, so that no test face is trained on."""
    groups = DisjointSet(people)
    first_people: dict[int, str] = {}
    for person, image_hash in zip(people, image_hashes, strict=True):
        groups.merge(first_people.setdefault(image_hash, person), person)
    return [groups[person] for person in people]


def _infer_person(group: Path, paths: list[Path], labelled: dict[Path, str]) -> str:
    """Return the person in the unlabelled `paths` of `group`, a subdirectory or a single photo."""
    if paths == [group]:
        return normalise_name(group.stem)
    unlabelled = [path for path in paths if path not in labelled]
    names = {
        _normalise_person(labelled[path]): labelled[path] for path in paths if path in labelled
    }
    nested = sorted({path.relative_to(group).parts[0] for path in paths if path.parent != group})
    if unlabelled and len(nested) > 1:
        raise ValueError(
            f"{group} has nested directories ({nested[0]}, {nested[1]}); expected one subdirectory "
            "for each person, or a table with the columns file, person"
        )
    if unlabelled and len(names) > 1:
        raise ValueError(f"{group} has {len(names)} people, so a table must label {unlabelled[0]}")
    return next(iter(names.values()), normalise_name(group.name))


def _normalise_person(name: str) -> str:
    """Return a person's `name` in a form that ignores case and spacing."""
    return " ".join(normalise_name(name).casefold().split())


def _group_by_name(photos: list[Path], directory: Path) -> dict[str, list[Path]]:
    """Group the `photos` under `directory` by their relative path, and by their file name."""
    index = defaultdict(list)
    for path in (path for path in photos if path.is_relative_to(directory)):
        for name in {path.relative_to(directory).as_posix(), path.name}:
            index[normalise_name(name).casefold()].append(path)
    return index


def _merge_labels(old: Label, new: Label, location: str) -> Label:
    """Fill the blanks of `old` from `new`. Raise ValueError, citing `location`, on a conflict."""
    if old.person and new.person and _normalise_person(old.person) != _normalise_person(new.person):
        raise ValueError(f"{location} shows {new.person}, but {old.person} in another table or row")
    points = [label.landmarks for label in (old, new) if label.landmarks is not None]
    if points and not np.allclose(points[0], points[-1], atol=0.5):  # allows rounding to pixels
        raise ValueError(f"{location} has other landmarks in another table or row: keep only one")
    return Label(points[0] if points else None, old.person or new.person)
