"""``facesr reproduce``: run experiments, and write each finding as CSV, Markdown and PNG."""

from argparse import Namespace
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import joblib
from tqdm import tqdm

from ..classroom.findings import plot_finding
from ..data.datasets import NAMES
from ..experiments import Finding, Study
from ..experiments.catalogue import GROUPS, Experiment, select_experiments
from ..experiments.tables import as_text, format_markdown


def run(options: Namespace) -> None:
    """List or run the experiments that the command line `options` select."""
    if options.list:
        for group, members in GROUPS.items():
            print(f"{group}: {', '.join(members)}")
        return
    experiments = select_experiments(options.only or ["papers"])
    study = Study(options.dataset, quick=options.quick, seed=options.seed, jobs=options.jobs)
    if study.faces().landmarks is None:
        for name in GROUPS["second-paper"]:
            if experiments.pop(name, None):
                print(f"{name} is skipped: it needs landmarks, and {study.dataset} has none")
    run_experiments(experiments, study, options.out)


def run_experiments(
    experiments: Mapping[str, Experiment], study: Study, output_directory: Path
) -> list[Finding]:
    """Run `experiments` on `study`, save their findings under `output_directory`, and return them.

    An interrupted run leaves its finished rows in a checkpoint, from which the next run resumes.
    """
    source = study.dataset if study.dataset in NAMES else Path(study.dataset).resolve()
    label = f"own-{source.name}" if isinstance(source, Path) else source
    directory = output_directory / (f"{label}-quick" if study.quick else label)
    # Only a run with the same settings writes to this file, or deletes it.
    run_id = joblib.hash((str(source), study.seed, sorted(experiments)))[:8]
    checkpoint = directory / f"unfinished-{run_id}.jsonl"
    study = replace(study, checkpoint=checkpoint, progress=True)
    findings = []
    for experiment in tqdm(experiments.values(), "experiments"):
        for finding in experiment(study):
            tqdm.write(save_finding(finding, directory))
            findings.append(finding)
    checkpoint.unlink(missing_ok=True)
    print(f"Tables and figures are in {directory}")
    return findings


def save_finding(finding: Finding, directory: Path) -> str:
    """Save the rows, table and figure of `finding` in `directory`, and return the table as text."""
    directory.mkdir(parents=True, exist_ok=True)
    text = f"## {finding.title}\n\n{format_markdown(finding.table)}\n"
    (directory / f"{finding.name}.md").write_text(text, encoding="utf-8")
    finding.rows.map(as_text).to_csv(directory / f"{finding.name}.csv", index=False)
    if finding.curves or finding.pictures:
        plot_finding(finding).savefig(directory / f"{finding.name}.png")
    return text
