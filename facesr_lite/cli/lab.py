"""``facesr lab``: a working copy of the lessons, opened in JupyterLab."""

import os
import sysconfig
from argparse import Namespace
from pathlib import Path

from .editions import update_course


def run(options: Namespace) -> None:
    """Update the lessons in ``options.directory``, then start JupyterLab on the first lesson."""
    first_lesson = update_course(options.directory, student=options.student)
    print(f"Open {first_lesson}", flush=True)
    if options.no_open:
        return
    from jupyterlab.labapp import LabApp

    prepare_environment()
    os.chdir(options.directory)
    url = f"/lab/tree/{first_lesson.relative_to(options.directory).as_posix()}"
    limits = {"websocket_max_message_size": 100 * 2**20}  # bytes: lesson 8's uploads exceed 10 MB
    settings = [f"--LabApp.default_url={url}", f"--ServerApp.tornado_settings={limits}"]
    if os.name == "posix":  # Jupyter may choose a login shell, which resets PATH
        shell = {"shell_command": [os.environ.get("SHELL") or "sh"]}
        settings.append(f"--ServerApp.terminado_settings={shell}")
    LabApp.launch_instance([*settings, *options.jupyter])


def prepare_environment() -> None:
    """Set the environment variables that the kernels and JupyterLab's terminals inherit."""
    # So that `facesr`, `python` and `pip` are the course's, even if its environment is not active.
    os.environ["PATH"] = os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()])
    for name in ("FACESR_DATA", "FACESR_CACHE"):  # kernels have another working directory
        if os.environ.get(name):
            os.environ[name] = str(Path(os.environ[name]).expanduser().resolve())
    # Two busy kernels that each use every core are over ten times slower than with one.
    for name in ("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
        os.environ.setdefault(name, os.environ.get("OMP_NUM_THREADS", "1"))
