"""Startup code for the kernel that runs a submission. Never handed out."""

import os
import sys
from typing import Any

import matplotlib
import matplotlib.pyplot as plt


def configure_kernel(shell: Any, secret_path: str) -> None:
    """Locate the contest's secret, and disable the calls that would lose a notebook's output."""
    os.environ["FACESR_SECRET"] = secret_path
    shell.push({"exit": sys.exit, "quit": sys.exit})  # IPython's own would end the kernel

    # Only the inline backend stores plots in the notebook, so requests for another are ignored.
    gui_and_backend = shell.enable_matplotlib("inline")
    shell.enable_matplotlib = lambda gui=None: gui_and_backend
    matplotlib.use = plt.switch_backend = lambda *args, **kwargs: None  # type: ignore[assignment]
