"""Run groups of benchmarks, store each in evaluation/results/timings/, and render the pages.

They need London and FEI, the dev extra, PyTorch, Chromium, Linux, and an otherwise idle machine.
"""

from argparse import ArgumentParser
from importlib import import_module

import pandas as pd
from threadpoolctl import threadpool_limits

from .. import pages, storage

# The modules of this package that have a `run_benchmarks` function.
GROUPS = ("images", "video", "lessons", "commands", "browser", "networks")


def main(arguments: list[str] | None = None) -> None:
    """Run the groups named in `arguments`, or all, and store each one's table as it ends."""
    parser = ArgumentParser("python -m evaluation.benchmarks", description=__doc__)
    parser.add_argument("groups", nargs="*", choices=GROUPS)
    for group in parser.parse_args(arguments).groups or GROUPS:
        module = import_module(f"evaluation.benchmarks.{group}")
        with threadpool_limits(1):
            table = pd.DataFrame(module.run_benchmarks())
        print(table.to_string(index=False), flush=True)
        command = f"{parser.prog} {group}"
        storage.save_result(f"timings/{group}", table, command, storage.describe_hardware())
    pages.write_pages()


if __name__ == "__main__":
    main()
