"""The arguments that `sweep` and `sweep_clips` share: methods, a grid, faces and metrics."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from numbers import Integral
from pathlib import Path
from typing import Any

import numpy as np

from ..arrays import Array, Seed, validate_choice
from ..data import Faces
from ..photos import load_faces
from .cases import Row, encode_cell, list_combinations
from .options import get_label

type LoadedData = Faces | tuple[Faces, Faces]
type Data = str | Path | LoadedData
type Grid = Mapping[str, Any]
type Metrics = Mapping[str, Callable[[Array, Array], Any]]


def label_methods(methods: Any) -> dict[str, Any]:
    """Return `methods` by label. They may be one method, a dict, or a sequence of either."""
    pairs: list[tuple[str, Any]] = []
    for item in [methods] if isinstance(methods, Mapping) else _as_list(methods):
        named = label_methods(item) if isinstance(item, list | tuple) else item
        pairs += named.items() if isinstance(named, Mapping) else [(get_label(item), item)]
    labels = _number_duplicates([label for label, _ in pairs])
    return {label: method for label, (_, method) in zip(labels, pairs, strict=True)}


def iter_cases(
    methods: Any,
    grid: Grid | None,
    get_option_names: Callable[[Any], Collection[str]],
    setting_names: Collection[str],
    result_columns: Collection[str],
) -> Iterator[Row]:
    """Yield a case for each of `methods` and each combination of the values in `grid`.

    A case holds the ``method``, its ``options``, the sweep's ``settings``, and the ``labels`` that
    begin each of its rows in the table.
    """
    methods = label_methods(methods)
    values = {name: _as_list(entry) for name, entry in (grid or {}).items()}
    option_names = {name for method in methods.values() for name in get_option_names(method)}
    for name in values:
        validate_choice(name, sorted({*setting_names, *option_names}), "grid name")
        if name in option_names and name in (*setting_names, *result_columns):
            raise ValueError(
                f"grid name {name!r} is both a method's option and a setting or column of the "
                f"sweep; expected distinct names. Rename the option, for example to 'model_{name}'"
            )
        if not values[name]:
            raise ValueError(f"grid[{name!r}] is empty; expected at least one value")
    # The column "method" is taken by the methods' labels.
    columns = {"method_option" if name == "method" else name: values[name] for name in values}
    cells = list_combinations(**{name: _number_duplicates(columns[name]) for name in columns})
    for label, method in methods.items():
        for combination, labels in zip(list_combinations(**values), cells, strict=True):
            yield {
                "method": method,
                "options": select_items(combination, get_option_names(method)),
                "settings": select_items(combination, setting_names),
                "labels": {"method": label} | labels,
            }


def select_items(values: Mapping[str, Any], names: Collection[str]) -> Row:
    """Return the items of `values` whose keys are in `names`."""
    return {name: value for name, value in values.items() if name in names}


def validate_metrics(metrics: Any, columns: Collection[str]) -> Metrics:
    """Return `metrics` as a dict of functions. Raise ValueError if a name is one of `columns`."""
    metrics = metrics or {}
    if not isinstance(metrics, Mapping) or not all(map(callable, metrics.values())):
        raise ValueError(f'metrics is {metrics!r}; expected {{"name": function(estimate, truth)}}')
    if duplicates := set(metrics) & set(columns):
        raise ValueError(f"metric {min(duplicates)!r} is already a column; expected a new name")
    return dict(metrics)


def compute_metrics(metrics: Metrics, estimate: Array, truth: Array) -> Row:
    """Return each of `metrics` for one image. Each gets copies, which it may modify."""
    scores = {}
    for name, metric in metrics.items():
        score = np.asarray(metric(estimate.copy(), truth.copy()))
        if score.size != 1 or score.dtype.kind not in "fiub":
            raise ValueError(f"metric {name!r} returned {score!r}; expected one number")
        scores[name] = float(score.item())
    return scores


def load_data(data: Data) -> LoadedData:
    """Return the faces that `data` holds or names."""
    return data if isinstance(data, Faces | tuple) else load_faces(data)


def split_faces(faces: LoadedData, settings: Grid, rng: int) -> tuple[Faces, Faces]:
    """Return ``train, test`` for the ``fold`` and the ``training_size`` in `settings`."""
    if isinstance(faces, tuple) and "fold" in settings:
        raise ValueError("data is a (train, test) pair; expected unsplit faces to sweep over fold")
    train, test = faces.split(settings.get("fold", 0)) if isinstance(faces, Faces) else faces
    if shared_people := set(train.people.tolist()) & set(test.people.tolist()):
        raise ValueError(
            f"person {min(shared_people)!r} is in both train and test; expected disjoint people. "
            "Use faces.split(), or pass distinct labels as Faces(..., people=...)"
        )
    if "training_size" in settings:
        if (size := settings["training_size"]) > len(train):
            raise ValueError(f"training_size is {size}; expected at most {len(train)}")
        train = train.sample(size, rng=rng)
    return train, test


def as_seed(rng: Seed) -> Any:
    """Return `rng` as an integer. A shared Generator would give each method different noise."""
    return rng if isinstance(rng, Integral) else int(np.random.default_rng(rng).integers(2**63))


def _number_duplicates(values: list[Any]) -> list[Any]:
    """Replace those of `values` that share a name, such as two lambdas, with numbered names."""
    names = [value if isinstance(value, str) else encode_cell(value) for value in values]
    return [
        f"{name} #{number}" if isinstance(name, str) and names.count(name) > 1 else value
        for number, (name, value) in enumerate(zip(names, values, strict=True), start=1)
    ]


def _as_list(values: Any) -> list[Any]:
    """Return `values` as a list. A string or a non-iterable is a single value."""
    is_single = isinstance(values, str) or not isinstance(values, Iterable)
    return [values] if is_single else list(values)
