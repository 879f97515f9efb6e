"""The networks' training steps in CPU time, and their inference, beside PyTorch."""

from collections.abc import Iterator
from functools import partial
from time import process_time

import numpy as np
import torch

import facesr_lite as fsr
from facesr_lite.experiments.cases import Row
from facesr_lite.still import Network

from . import torch_baseline
from .timing import time_call

STEP_COUNT = 20  # timed training steps, after one to warm up


def run_benchmarks() -> Iterator[Row]:
    """Yield a row for each network. The time of `flow` is for one sample of 16 steps."""
    camera = fsr.Camera(4)
    train, test = fsr.load_faces("orl").split(0)
    london = fsr.load_faces("london").images
    images = {"orl": test.images[0], "london": london[0], "ten faces": np.hstack(list(london[:10]))}
    for name in ("network", "blind", "flow"):
        model = type(fsr.pretrained(name))(steps=STEP_COUNT + 1)
        steps = model.training(train, camera)
        next(steps)
        start_time = process_time()
        list(steps)
        row = {"model": name, "training step, s": (process_time() - start_time) / STEP_COUNT}
        upscale = fsr.pretrained(name).sample if name == "flow" else model.upscale
        for label, image in images.items():
            row[f"{label}, s"] = time_call(partial(upscale, camera.capture(image)), 3)
        yield row
        if name == "network":
            yield {"model": "PyTorch", "training step, s": time_torch_step(model, train)}


def time_torch_step(model: Network, train: fsr.Faces) -> float:
    """Return the time of an AdamW step of `model` in PyTorch, on one thread and a ready batch."""
    torch.set_num_threads(1)
    rng = np.random.default_rng(0)
    shards = zip(model._make_examples(train, rng), model._make_examples(train, rng), strict=True)
    inputs, targets = (torch_baseline.as_tensor(np.concatenate(arrays)) for arrays in shards)
    parameters = torch_baseline.as_parameters(model.progress.weights)
    optimiser = torch.optim.AdamW(parameters.values())

    def run_step() -> None:
        optimiser.zero_grad()
        torch_baseline.compute_loss(parameters, inputs, targets).backward()
        optimiser.step()

    return time_call(run_step, STEP_COUNT)
