"""The edits and exercise answers that the tests try on the primer on validation."""

import numpy as np

EDITS = [{"factor=4": "factor=8", "neighbour_count=1": "neighbour_count=4"}]

ANSWERS = {
    "validation_split": [
        (lambda people: np.arange(len(people)) % 4 == 0, "A leak"),
        (lambda people: people % 4 > 0, "holds out 75%"),
        (lambda people: np.flatnonzero(people % 4 == 0), "True or False"),
        (lambda people: people > np.quantile(people, 0.75), "correct"),
        (lambda people: [int(person % 4 == 1) for person in people], "correct"),
    ],
}
