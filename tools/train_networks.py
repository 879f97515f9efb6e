"""Retrain the shipped networks, with their default options, on ORL's training people of fold 0.

    python -m tools.train_networks network blind flow

An interrupted run leaves the shipped file alone.
"""

from argparse import ArgumentParser

import numpy as np

import facesr_lite as fsr
from facesr_lite.still import Best
from facesr_lite.still.networks.storage import KINDS, SHIPPED


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="+", choices=list(KINDS))
    names = parser.parse_args().names
    train, _ = fsr.load_faces("orl").split(0)
    for name in names:
        if name == "network":  # the one inside `best`, which the results page scores
            model = Best().fit(train, fsr.Camera(4)).network
        else:
            model = KINDS[name]().fit(train, fsr.Camera(4))
        model.save(SHIPPED / f"{name}.npz", dtype=np.float16)


if __name__ == "__main__":
    main()
