"""Decide which student sent each file, from the names that learning platforms give to files."""

import re
from collections import defaultdict

from .archives import Parts

# Each pattern matches the start of a name in a "download all" archive. Its groups identify the
# student, and are the same for all of that student's files and attempts.
MOODLE_PATTERN = r"(.+_\d+)_assignsubmission_"
BLACKBOARD_PATTERN = r"(.+)_attempt_\d{4}(?:-\d\d){5}"
CANVAS_PATTERN = r"(?:([^_A-Z]+)_)??(?:LATE_|late_)?(\d{3,})_(?:\d{3,}_|(?:text|link)\.html$)"


def find_senders(paths: list[Parts], depth: int) -> dict[Parts, str]:
    """Map each path to the student who sent it.

    Each distinct component at index `depth` is one student, unless it contains a whole class.
    """
    senders: dict[Parts, str] = {}
    entries = _group_by_component(paths, depth)
    for name, members in entries.items():
        sender = parse_sender(name)
        # An archive that was made from the class's directory has that directory as its only entry.
        is_wrapper = (
            depth and len(entries) == 1 and len(_group_by_component(members, depth + 1)) > 1
        )
        if sender == name and (is_wrapper or _contains_class(members, depth + 1)):
            senders |= dict.fromkeys(members, name) | find_senders(members, depth + 1)
        else:
            senders |= dict.fromkeys(members, sender)
    return senders


def parse_sender(name: str) -> str:
    """Return the student in a name that a platform made, and any other name unchanged."""
    for pattern in (MOODLE_PATTERN, BLACKBOARD_PATTERN, CANVAS_PATTERN):
        if match := re.match(pattern, name):
            return "_".join(filter(None, match.groups()))
    return name


def _contains_class(paths: list[Parts], depth: int) -> bool:
    """Return whether a platform named most of the entries in some directory of `paths`."""
    entries = _group_by_component(paths, depth)
    names = [name for name in entries if parse_sender(name) != name]
    # A student's own name for a file, such as "plot_2027_001_a.png", can match Canvas's pattern.
    is_ambiguous = len(set(map(parse_sender, names))) == 1 and re.match(CANVAS_PATTERN, names[0])
    if len(names) > len(entries) / 2 and not is_ambiguous:
        return True
    return any(_contains_class(members, depth + 1) for members in entries.values())


def _group_by_component(paths: list[Parts], depth: int) -> dict[str, list[Parts]]:
    groups = defaultdict(list)
    for parts in paths:
        if len(parts) > depth:
            groups[parts[depth]].append(parts)
    return groups
