"""Lesson 10's optional training run, which resumes from a checkpoint on disk."""

from dataclasses import asdict
from pathlib import Path

import joblib

from facesr_lite import Camera, Faces, psnr
from facesr_lite.photos import get_model_cache_directory, hash_package_source
from facesr_lite.still import Flow, networks


def get_checkpoint_path(model: Flow, train: Faces, camera: Camera) -> Path:
    """Return the file for the options of `model`, `train`, `camera` and the package's code."""
    key = joblib.hash((asdict(model), train.images, asdict(camera), hash_package_source()))
    return get_model_cache_directory() / f"flow-{key}.npz"


def fit_with_checkpoint(model: Flow, train: Faces, camera: Camera) -> Flow:
    """Return ``model.fit(train, camera)``, resuming from where any earlier call stopped."""
    path = get_checkpoint_path(model, train, camera)
    try:
        model = networks.load_model(path)
    except OSError, ValueError:  # the file is missing or corrupt
        next(model.training(train, camera))
        model.save(path)  # fail before training if the directory is not writable
    if model.progress.step < model.last_step:
        print(f"Training from step {model.progress.step} of {model.last_step}.")
        try:
            model.resume(train)
        finally:
            model.save(path)
    return model


def measure_gain(model: Flow, test: Faces) -> float:
    """Return the gain over bicubic, in dB, of the mean of `model` on `test`."""
    low = model.camera.capture(test.images)
    bicubic = model.camera.enlarge(low, test.shape)
    return (psnr(model.upscale(low), test.images) - psnr(bicubic, test.images)).mean()
