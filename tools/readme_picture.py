"""Draw the README's picture from ORL's test people: `python -m tools.readme_picture`."""

from pathlib import Path

import facesr_lite as fsr
from facesr_lite.classroom import Sheet, make_comparison_row
from notebooks.support.lesson_00.figures import plot_course_overview


def main() -> None:
    """Write docs/opening.png."""
    train, test = fsr.load_faces("orl").split(0)
    camera = fsr.Camera(4)
    truth = test.one_each().images[2]
    low = camera.capture(truth)
    estimates = {
        "bicubic": camera.enlarge(low),
        "a network (lesson 9)": fsr.pretrained("network").upscale(low),
        "a sample (lesson 10)": fsr.pretrained("flow").sample(low, rng=0),
    }
    _, video_row = plot_course_overview(train, test).rows
    sheet = Sheet(make_comparison_row(low, estimates, truth), video_row)
    sheet.image.save(Path(__file__).parents[1] / "docs" / "opening.png", optimize=True)


if __name__ == "__main__":
    main()
