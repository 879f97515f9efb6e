"""The first paper's Tables 1 and 2 and figures 7 to 10, and its remark on patch size.

Its protocol is leave-one-person-out at factor 4, for 20 test faces.
"""

import numpy as np
import pandas as pd

from ..arrays import Array
from ..camera import Camera
from ..data import Faces
from ..metrics import psnr, ssim
from ..still import LEARNED, METHODS, Method, Residual, residual_database, upscaler
from ..still.pairs import Pairs
from .cases import Row
from .intervals import mean_over_people
from .study import Curves, Finding, Study
from .sweeps import score_method
from .tables import format_interval

__all__ = ["TABLE_1", "TABLE_2", "patch_size", "table_1", "table_2"]

CAMERA = Camera(factor=4)
# As printed in the paper, on its own faces: mean and standard deviation in dB.
TABLE_1 = {
    "bicubic": (31.16, 0.45),
    "global": (34.35, 0.81),
    "residual-1, one database": (38.18, 0.72),
    "residual-2, one database": (41.74, 1.18),
    "residual-3, one database": (44.17, 0.60),
}
TABLE_2 = {
    "bicubic": (30.86, 1.37),
    "global": (20.42, 1.03),
    "patch": (31.21, 1.54),
    "patch+residual-1, one database": (32.49, 1.60),
    "patch+residual-2, one database": (32.19, 1.50),
    "patch+residual-3, one database": (32.96, 1.58),
}
# The same methods on FEI, in Table III of Jiang et al. (2018).
PUBLISHED_FEI_PSNR = {"bicubic": 27.50, "eigenface": 27.57, "lcr": 32.76}
LARGE_IMAGE = 20_000  # pixels; a quick study uses fewer images of this size, to run as fast


def table_1(study: Study) -> list[Finding]:
    """Reproduce Table 1 and figures 7 and 8: whole-face methods on aligned faces.

    Parameters
    ----------
    study : Study
        The data set and the size of the experiment.

    Returns
    -------
    list of Finding
        One table of PSNR, beside the paper's values.
    """
    title = "Table 1, figures 7 and 8: aligned faces"
    return [_reproduce_table(study, study.faces(aligned=True), "global", TABLE_1, "table-1", title)]


def table_2(study: Study) -> list[Finding]:
    """Reproduce Table 2 and figures 9 and 10: patch methods on unaligned faces.

    Parameters
    ----------
    study : Study
        The data set and the size of the experiment.

    Returns
    -------
    list of Finding
        One table of PSNR, beside the paper's values.
    """
    title = "Table 2, figures 9 and 10: unaligned faces"
    return [_reproduce_table(study, study.faces(), "patch", TABLE_2, "table-2", title)]


def patch_size(study: Study) -> list[Finding]:
    """Test the paper's claim that smaller patches are better and slower.

    Parameters
    ----------
    study : Study
        The data set and the size of the experiment.

    Returns
    -------
    list of Finding
        One table of PSNR and time for each patch size, on one face per test person of fold 0.
    """
    train, test = study.faces().split()
    faces = (_sample_faces(study, train), test.one_each()[: 8 if study.quick else None])
    overlaps = {"overlap 1": lambda size: min(1, size - 1), "densest": lambda size: size - 1}
    cases = [
        _make_case(name, "patch", {"patch_size": size, "overlap": rule(size)}, {})
        for name, rule in overlaps.items()
        for size in range(1, 6 if study.quick else 8)
    ]
    rows = study.run(score_method, cases, faces, study.seed, True)
    rows["ms"] = 1000 * rows["seconds"]
    table = rows.pivot_table(["psnr", "ms"], "patch_size", "method", sort=False)
    table = pd.concat([table["psnr"].round(2), table["ms"].round()], axis=1, keys=["dB", "ms"])
    table.columns = [f"{unit}, {name}" for unit, name in table.columns]
    curves = [
        Curves("patch_size", y, "method", "patch size (LR pixels)", label)
        for y, label in (("psnr", "PSNR (dB)"), ("ms", "time for one face (ms)"))
    ]
    title = "Patch size: quality against time"
    return [Finding("patch-size", title, rows, table.reset_index(), curves=curves)]


def fold_0(study: Study) -> list[Finding]:
    """Score the classical methods at their defaults on fold 0, which is FEI's published split."""
    train, test = study.faces().split(0)
    faces = (_sample_faces(study, train), test.one_each()) if study.quick else (train, test)
    settings = {"blur": "fei" if study.dataset == "fei" else "bicubic"}
    cases = [_make_case(name, name, {}, settings) for name in METHODS if name not in LEARNED]
    rows = study.run(score_method, cases, faces, study.seed, False)
    means = rows.groupby("method", sort=False)[["psnr", "ssim"]].mean()
    table = means.set_axis(["PSNR, dB", "SSIM"], axis=1)
    table.insert(1, "over bicubic, dB", means.psnr - means.psnr["bicubic"])
    if study.dataset == "fei":
        table["published, dB"] = pd.Series(PUBLISHED_FEI_PSNR)
    table = table.round({"PSNR, dB": 2, "over bicubic, dB": 2, "SSIM": 3})
    return [Finding("fold-0", "Single-image methods on fold 0", rows, table.reset_index())]


def make_methods(base: str, train: Faces, leaky_database: Pairs) -> dict[str, Method]:
    """Return the paper's methods for `base` and our variants of them, all unfitted."""
    prefix = "" if base == "global" else f"{base}+"
    methods: dict[str, Method] = {
        name: upscaler(name) for name in ("bicubic", "back-projection", "global", base)
    }
    databases: dict[str, str | Pairs] = {
        "one database": residual_database(upscaler(base), train, CAMERA),
        "matched": "matched",
        "LEAKY": leaky_database,
    }
    for label, database in databases.items():
        for number in (1, 3) if label == "matched" else (1, 2, 3):  # method 2's is matched already
            model = Residual(base=upscaler(base), method=number, database=database)
            methods[f"{prefix}residual-{number}, {label}"] = model
    return methods


def estimate_face(faces: Faces, base: str, full_database: Pairs, index: int) -> dict[str, Array]:
    """Return each method's estimate of ``faces[index]``, after fitting it on all the other people.

    `full_database` is built from all the faces. It leaks even without this person's rows, because
    the other rows were computed from this person's face.
    """
    person = faces.people[index]
    train = faces[faces.people != person]
    low = CAMERA.capture(faces.images[index])
    methods = make_methods(base, train, full_database.drop_people(person))
    return {name: method.fit(train, CAMERA).upscale(low) for name, method in methods.items()}


def score_face(faces: Faces, base: str, full_database: Pairs, face: int, index: int) -> list[Row]:
    """Return a row of scores for each result of `estimate_face`."""
    truth = faces.images[index]
    return [
        {"method": name, "face": face, "person": faces.people[index]}
        | {"psnr": psnr(high, truth), "ssim": ssim(high, truth)}
        for name, high in estimate_face(faces, base, full_database, index).items()
    ]


def tabulate_with_published(
    rows: pd.DataFrame, published: dict[str, tuple[float, float]]
) -> pd.DataFrame:
    """Tabulate the means in `rows` beside the `published` ones, with the gain over bicubic."""
    gains = mean_over_people(rows, baseline="bicubic").apply(format_interval, axis=1, sign="+")
    return pd.DataFrame(
        {
            "method": name,
            "paper, dB": "{:.2f} ± {:.2f}".format(*published[name]) if name in published else "",
            "ours, dB": f"{scores.psnr.mean():.2f} ± {scores.psnr.std():.2f}",
            "SSIM": round(scores.ssim.mean(), 3),
            "over bicubic, dB (95% interval)": gains.get(name, ""),
        }
        for name, scores in rows.groupby("method", sort=False)
    )


def _make_case(label: str, method: str, options: Row, settings: Row) -> Row:
    """Return the keyword arguments of `score_method`."""
    labels = {"method": label} | options | settings
    return {"method": method, "options": options, "settings": settings, "labels": labels}


def _sample_faces(study: Study, faces: Faces) -> Faces:
    """Return all the `faces`, or a sample of them if `study` is quick."""
    count = 120 if faces.images[0].size < LARGE_IMAGE else 48
    return faces.sample(count, rng=study.seed) if study.quick else faces


def _reproduce_table(
    study: Study, faces: Faces, base: str, published: dict[str, tuple], name: str, title: str
) -> Finding:
    """Score `base` and its variants by leave-one-person-out, beside the `published` scores."""
    faces = _sample_faces(study, faces)
    order = np.random.default_rng(study.seed).permutation(len(faces))
    first_indices = np.sort(np.unique(faces.people[order], return_index=True)[1])  # no person twice
    test_indices = order[first_indices][: 6 if study.quick else 20].tolist()
    full_database = residual_database(upscaler(base), faces, CAMERA)
    cases = [{"face": face, "index": index} for face, index in enumerate(test_indices, start=1)]
    rows = study.run(score_face, cases, faces, base, full_database)

    truth = faces.images[test_indices[-1]]
    estimates = estimate_face(faces, base, full_database, test_indices[-1])
    shown = [*published, *(key for key in estimates if key.endswith(("3, matched", "2, LEAKY")))]
    pictures = {f"{key}\n{psnr(estimates[key], truth):.1f} dB": estimates[key] for key in shown}
    return Finding(
        name,
        title,
        rows,
        tabulate_with_published(rows, published),
        curves=[Curves("face", "psnr", "method", "test face", "PSNR (dB)", only=shown)],
        pictures={"LR input": CAMERA.capture(truth), **pictures, "ground truth": truth},
    )
