"""The commands as a user runs them, from starting Python to the finished file."""

import os
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image
from skimage import data

from facesr_lite.data import carphone_path
from facesr_lite.experiments.cases import Row

from .timing import measure_process

COMMANDS = {
    "`facesr upscale`, a small photograph": ["upscale", "small.jpg", "-o", "a.png"],
    "`facesr upscale`, 1 megapixel, all restored": ["upscale", "medium.jpg", "-o", "b.png"],
    "`facesr upscale`, 48 megapixels": ["upscale", "large.jpg", "-o", "c.png"],
    "`facesr track`, Carphone": ["track", str(carphone_path()), "-o", "clip"],
    "`facesr reproduce --quick`": ["reproduce", "--quick"],
}


def run_benchmarks() -> Iterator[Row]:
    """Yield a row for each of `COMMANDS`, starting with an empty cache and no limit on threads."""
    portrait = Image.fromarray(data.astronaut())
    environment = {name: value for name, value in os.environ.items() if "NUM_THREADS" not in name}
    with TemporaryDirectory() as directory:
        portrait.resize((186, 186)).save(Path(directory, "small.jpg"), quality=90)
        portrait.resize((1000, 1000)).save(Path(directory, "medium.jpg"), quality=90)
        large = portrait.crop((0, 0, 512, 384)).resize((8000, 6000))
        large.save(Path(directory, "large.jpg"), quality=90)
        options = {"cwd": directory, "env": environment | {"FACESR_CACHE": directory}}
        for name, arguments in COMMANDS.items():
            seconds, memory, _ = measure_process("-m", "facesr_lite", *arguments, **options)
            yield {"command": name, "time, s": seconds, "memory, MB": memory}
