"""Run experiments, store their tables in evaluation/results/, and render the pages.

With no names it runs all of them, which takes hours and needs London and FEI. Only a full run with
seed 0, on one of the experiment's own data sets, replaces a stored table.
"""

import inspect
import shlex
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from facesr_lite.cli.reproduce import run_experiments
from facesr_lite.experiments import Study, fingerprint
from facesr_lite.experiments.catalogue import GROUPS, Experiment

from . import (
    bias,
    bystanders,
    compressed_clips,
    finder,
    fusion,
    identity,
    learned,
    pages,
    papers,
    photos,
    real_clips,
    samples,
    storage,
    tracking,
)

ORL = ("orl",)
LONDON = ("london",)
ORL_AND_LONDON = ORL + LONDON
ALL_DATASETS = (*ORL_AND_LONDON, "fei")
Entry = tuple[Experiment, tuple[str, ...]]  # an experiment, and the data sets of its stored tables
EXPERIMENTS: dict[str, dict[str, Entry]] = {
    "papers": {
        name: (experiment, ALL_DATASETS if name == "fold-0" else ORL_AND_LONDON)
        for name, experiment in GROUPS["papers"].items()
    }
    | {"oracle": (papers.evaluate_oracle_weights, ALL_DATASETS)},
    "learned": {"learned-scores": (learned.evaluate_learned_methods, ALL_DATASETS)},
    "samples": {
        "flow": (samples.evaluate_flow, ORL),
        "identity": (identity.evaluate_identification, ORL),
        "glasses": (bias.evaluate_glasses, ORL),
        "groups": (bias.evaluate_groups, LONDON),
        "own-group": (bias.evaluate_training_group, LONDON),
    },
    "tracking": {
        "tracking-accuracy": (tracking.evaluate_trackers, ORL_AND_LONDON),
        "jumps": (tracking.evaluate_jump_recovery, ORL_AND_LONDON),
        "carphone": (real_clips.evaluate_carphone_tracking, ORL),
        "bystanders": (bystanders.evaluate_bystanders, LONDON),
    },
    "fusion": {
        "fusion-accuracy": (fusion.evaluate_fusion, ORL_AND_LONDON),
        "fusion-noise": (fusion.evaluate_noise_and_length, ORL_AND_LONDON),
        "fusion-trouble": (fusion.evaluate_disturbances, ORL),
        "fusion-carphone": (real_clips.evaluate_carphone_fusion, ORL),
        "compressed-clips": (compressed_clips.evaluate_codecs, LONDON),
    },
    "photos": {
        "finder": (finder.evaluate_finder, LONDON),
        "upscale": (photos.evaluate_upscale_command, LONDON),
        "blind-cameras": (photos.evaluate_unknown_cameras, LONDON),
        "blind-damage": (photos.evaluate_degradations, LONDON),
        "blind-factors": (photos.evaluate_factors, LONDON),
    },
}


def parse_options(arguments: list[str] | None) -> Namespace:
    """Parse the command line `arguments`, and exit if they name an unknown experiment."""
    names = [name for group, members in EXPERIMENTS.items() for name in (group, *members)]
    parser = ArgumentParser("python -m evaluation", description=__doc__)
    add = parser.add_argument
    add("names", nargs="*", choices=names, metavar="NAME", help=", ".join(names))
    add("--dataset", help="a name or a directory, instead of each experiment's own data sets")
    add("--quick", action="store_true", help="use fewer faces")
    add("--seed", type=int, default=0)
    add("--jobs", type=int, default=2, help="worker processes")
    add("-o", "--out", type=Path, default="results", help="directory for all rows and figures")
    add("--clip", nargs=2, action="append", metavar=("CLIP", "LABELS"), help="score a real clip")
    add("--faceless", nargs="+", metavar="PICTURE", help="count false faces in these pictures")
    return parser.parse_args(arguments)


def iter_selected_experiments(options: Namespace) -> Iterator[tuple[str, Entry, str]]:
    """Yield the name, entry and command line arguments of each experiment in `options`."""
    names = options.names or ([] if options.clip or options.faceless else EXPERIMENTS)
    for group, members in EXPERIMENTS.items():
        for name, entry in members.items():
            if group in names or name in names:
                yield name, entry, name
    if options.clip:
        arguments = " ".join(f"--clip {shlex.join(paths)}" for paths in options.clip)
        yield "clips", (partial(real_clips.evaluate_clips, paths=options.clip), ORL), arguments
    if options.faceless:
        experiment = partial(finder.evaluate_faceless_pictures, paths=options.faceless)
        yield "faceless", (experiment, ORL), f"--faceless {shlex.join(options.faceless)}"


def set_checkpoint_versions() -> None:
    """Version this directory's code by its hash, so that a run resumes unless a file changed."""
    paths = sorted(Path(__file__).parent.rglob("*.py"))  # not results/, which a run changes
    version = fingerprint([path.read_bytes() for path in paths])
    for name in [name for name in sys.modules if name.startswith(f"{__package__}.")]:
        for member in vars(sys.modules[name]).values():
            is_code = inspect.isfunction(member) or inspect.isclass(member)
            if is_code and member.__module__ == name:
                member.checkpoint_version = version  # type: ignore[union-attr]


def main(arguments: list[str] | None = None) -> None:
    """Run the experiments that `arguments` select, and store each one's tables as it ends."""
    options = parse_options(arguments)
    set_checkpoint_versions()
    for name, (experiment, datasets), selection in iter_selected_experiments(options):
        for dataset in [options.dataset] if options.dataset else datasets:
            study = Study(dataset, quick=options.quick, seed=options.seed, jobs=options.jobs)
            findings = run_experiments({name: experiment}, study, options.out)
            if options.quick or options.seed or dataset not in datasets:
                continue
            command = f"python -m evaluation {selection} --dataset {dataset}"
            hardware = storage.describe_hardware() if name == "patch-size" else ""  # has timings
            for finding in findings:
                table = papers.get_numeric_table(finding)
                storage.save_result(f"{dataset}/{finding.name}", table, command, hardware)
            pages.write_pages()


if __name__ == "__main__":
    main()
