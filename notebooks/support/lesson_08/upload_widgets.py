"""The two explorers of lesson 8 that take the student's own photograph or clip."""

from collections.abc import Callable
from functools import lru_cache
from html import escape
from io import BytesIO
from itertools import count, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import ipywidgets as widgets
import numpy as np
from PIL import Image

from facesr_lite import Faces
from facesr_lite.arrays import Array
from facesr_lite.classroom import ORANGE, SKY, Dots, Explorer, Line, Picture, Sheet, choice, slider
from facesr_lite.data import as_photo, carphone_path, eye_distance, read_photo, read_pictures
from facesr_lite.geometry import TYPICAL_FACE, Similarity, to_high
from facesr_lite.photos import (
    MAX_RESULT_PIXELS,
    align_box_to_jpeg_blocks,
    compute_head_box,
    enlarge_photo,
    find_faces,
    fuse_clip,
    is_overlapping,
    reduce_and_restore,
    restore_transparency,
)
from facesr_lite.still import Upscaler

from .figures import make_photo_picture

# The two entries of the mode menu.
ENLARGE = "enlarge it as it is"
TRIAL = "trial: reduce, then restore"
PANEL_HEIGHT = 230  # screen pixels; the panels then fit in a laptop's window below the controls
PREVIEW_SIZE = 64  # the side in pixels of the region that is restored, small enough for a slider
MIN_EYE_DISTANCE = 32  # pixels; a smaller face has too little detail to be its own ground truth
MAX_FRAMES = 100  # the frames of a clip that are kept for display, which bounds the memory


class UploadExplorer(Explorer):
    """An explorer with a button that uploads a file, and one that saves full-size results."""

    def __init__(self, kind: str, **controls: Any) -> None:
        self.upload = widgets.FileUpload(description=f"Upload a {kind}", layout={"width": "410px"})
        self.upload.observe(lambda _: self.run_action(self.open_upload), "value")
        super().__init__(self.render, **controls)
        self.buttons = widgets.HBox([self.upload])
        self.children = [self.buttons, *self.children]
        self.add_button("Save at full size", self.save)

    def render(self, **values: Any) -> Sheet:
        """Return the figure for these `values` of the controls."""
        raise NotImplementedError

    def load(self, name: str, content: bytes) -> None:
        """Open the uploaded file with this `name` and `content`."""
        raise NotImplementedError

    def compute_results(self) -> dict[str, Image.Image]:
        """Return the full-size images to save, by file name."""
        raise NotImplementedError

    def add_button(self, label: str, action: Callable[[], str]) -> None:
        """Add a button with this `label` that runs `action`."""
        button = widgets.Button(description=label, layout={"width": "200px"})
        button.on_click(lambda _: self.run_action(action))
        self.buttons.children += (button,)

    def run_action(self, action: Callable[[], str]) -> None:
        """Run the slow `action`, and show its message or its exception below the figure."""
        self.message.value = "Working..."
        try:
            self.message.value = escape(action())
        except (Exception, KeyboardInterrupt) as error:
            text = escape(str(error) or "Interrupted")
            self.message.value = f'<b style="color:#d55e00">{text}. The picture is unchanged.</b>'

    def open_upload(self) -> str:
        """Load and draw the latest upload, and return a status message."""
        file = self.upload.value[-1]
        self.load(file["name"], bytes(file["content"]))
        self.redraw()
        return f"It could not be drawn: {self.error}" if self.error else f"Opened {file['name']}."

    def save(self) -> str:
        """Write the results into a new directory, and return a status message."""
        results = self.compute_results()
        candidates = (Path("my-results", str(number)) for number in count(1))
        directory = next(path for path in candidates if not path.exists())
        directory.mkdir(parents=True)
        for name, image in results.items():
            image.save(directory / f"{name}.png", compress_level=3)
        return f"Saved in {directory}, beside this notebook: {', '.join(results)}."


class PhotoExplorer(UploadExplorer):
    """Select or add a face in `photo`, and compare bicubic with the result of `model`."""

    def __init__(self, photo: Image.Image, model: Upscaler) -> None:
        self.model = model
        self.compare_cached = lru_cache(maxsize=1)(self.compare)
        self.menu = choice("face", [0])
        self.pose = {
            "x": slider("right (% of width)", 0.0, 100.0, 50.0, step=0.25),
            "y": slider("down (% of height)", 0.0, 100.0, 50.0, step=0.25),
            "eyes": slider("eye distance (pixels)", 6, 100, 20),
            "tilt": slider("tilt (degrees)", -90, 90, 0),
        }
        self.is_syncing = False
        self.set_source(photo)
        self.menu.observe(self.sync_sliders, "value")
        mode = choice("mode", [ENLARGE, TRIAL])
        wipe = slider("wipe (%)", 0, 100, 50)
        super().__init__("photo", face=self.menu, mode=mode, **self.pose, wipe=wipe)
        self.add_button("Add this face", self.add_face)

    def load(self, name: str, content: bytes) -> None:
        file = BytesIO(content)
        file.name = name
        self.set_source(read_photo(file, keep_alpha=True))

    def set_source(self, photo: Image.Image) -> None:
        """Detect the faces in `photo`, and select the first."""
        opaque = as_photo(photo)
        self.detected = find_faces(opaque)
        self.original = photo
        self.photo = opaque
        self.faces = list(self.detected)
        self.overview = make_thumbnail(opaque)
        self.compare_cached.cache_clear()
        self.update_menu(0)

    def update_menu(self, index: int) -> None:
        """List the faces in the menu, and select the one at `index`."""
        names = [f"{number} of {len(self.faces)}" for number in range(1, len(self.faces) + 1)]
        self.menu.options = list(zip(names or ["none found"], count()))
        self.menu.value = index
        self.sync_sliders()

    def sync_sliders(self, change: Any = None) -> None:
        """Set the four pose sliders to the selected face, without a redraw for each slider."""
        self.is_syncing = True
        self.pose["eyes"].max = max(12, max(self.photo.size) // 2)
        pose = [50, 50, min(self.photo.size) / 5, 0]
        if self.faces:
            points = self.faces[self.menu.value or 0]
            dx, dy = points[1] - points[0]
            middle = 100 * points[:2].mean(axis=0) / self.photo.size
            pose = [*middle, round(np.hypot(dx, dy)), np.degrees(np.arctan2(dy, dx))]
        for control, value in zip(self.pose.values(), pose, strict=True):
            control.value = value
        self.is_syncing = False

    def redraw(self, change: Any = None) -> None:
        if not self.is_syncing:
            super().redraw(change)

    def compute_landmarks(self) -> Array:
        """Return the landmarks of a typical face at the sliders' position, size and tilt."""
        x, y, eyes, tilt = (control.value for control in self.pose.values())
        midpoint = complex(x * self.photo.width, y * self.photo.height) / 100
        return Similarity(eyes * np.exp(1j * np.radians(tilt)), midpoint).move(TYPICAL_FACE)

    def add_face(self) -> str:
        """Add the face at the sliders, replacing any that it overlaps."""
        points = self.compute_landmarks()
        self.faces = [face for face in self.faces if not is_overlapping(face, points)] + [points]
        self.update_menu(len(self.faces) - 1)
        self.redraw()
        return f"This is now face {len(self.faces)}, and saving will restore it too."

    def compare(self, mode: str, pose: tuple) -> tuple[Image.Image, Image.Image, str]:
        """Return bicubic, the restored image and a title for `mode`. `pose` is the cache key."""
        points = self.compute_landmarks()
        if mode == TRIAL:
            result = reduce_and_restore(self.photo, points, self.model)
            before, after = result.psnr(result.bicubic), result.psnr(result.restored)
            title = f"bicubic {before:.1f} dB | ours {after:.1f} dB"
            if not any(is_overlapping(points, face) for face in self.detected):
                title = "no face was found here, so no score"
            elif eye_distance(points) < MIN_EYE_DISTANCE:
                title = "too small to be a ground truth, so no score"
            return result.bicubic, result.restored, title
        side = min(PREVIEW_SIZE, round(3 * float(eye_distance(points))), *self.photo.size)
        # Between the eyes of a large face there is only skin, so show one eye instead.
        centre = points[0] if eye_distance(points) > 0.8 * PREVIEW_SIZE else points[:3].mean(axis=0)
        corner = (centre - side / 2).clip(0, np.subtract(self.photo.size, side))
        left, top = corner.astype(int).tolist()
        region = self.photo.crop((left, top, left + side, top + side))
        restored = enlarge_photo(region, [points - [left, top]], self.model)
        return region.resize(restored.size, Image.Resampling.BICUBIC), restored, "bicubic | ours"

    def render(self, **values: Any) -> Sheet:
        pose = tuple(values[name] for name in self.pose)
        before, after, title = self.compare_cached(values["mode"], pose)
        zoom = self.overview.width / self.photo.width
        marks = [make_dots(face, zoom, SKY) for face in self.faces]
        marks.append(make_dots(self.compute_landmarks(), zoom, ORANGE))
        caption = "faces (blue) and your choice (orange)"
        if not self.faces:
            caption = "no face was found: move the orange points"
        overview = make_photo_picture(self.overview, caption, marks)
        comparison = make_split_picture(before, after, values["wipe"], title)
        return Sheet([overview, comparison], height=PANEL_HEIGHT)

    def compute_results(self) -> dict[str, Image.Image]:
        results = {}
        max_pixels = MAX_RESULT_PIXELS / self.model.camera.factor**2
        if self.controls["mode"].value == TRIAL:
            result = reduce_and_restore(self.photo, self.compute_landmarks(), self.model)
            return {"trial": result.strip()}
        if self.photo.width * self.photo.height <= max_pixels:
            large = enlarge_photo(self.photo, self.faces, self.model)
            results["whole-photo"] = restore_transparency(large, self.original)
        for number, points in enumerate(self.faces, start=1):
            box = align_box_to_jpeg_blocks(compute_head_box(points, self.photo.size))
            head = self.photo.crop(box)
            if head.width * head.height <= max_pixels:
                results[f"face-{number}"] = enlarge_photo(head, [points - box[:2]], self.model)
        if not results:
            raise ValueError(f"Every result would exceed {MAX_RESULT_PIXELS // 10**6} megapixels")
        return results


class ClipExplorer(UploadExplorer):
    """Step through the track of `clip`, and compare one enlarged frame with the fused face."""

    def __init__(self, clip: str | Path | None, train: Faces) -> None:
        self.train = train
        with TemporaryDirectory() as directory:
            self.set_source(clip or write_example_clip(Path(directory)))
        time = slider("time (% of clip)", 0, 100, 0, step=4)
        wipe = slider("wipe (%)", 0, 100, 50)
        super().__init__("clip", time=time, wipe=wipe)

    def load(self, name: str, content: bytes) -> None:
        with TemporaryDirectory() as directory:
            path = Path(directory, Path(name).name)
            path.write_bytes(content)
            self.set_source(path)

    def set_source(self, clip: str | Path) -> None:
        """Track and fuse `clip`, and keep some of its frames for display."""
        fused = fuse_clip(clip, self.train)
        stride = 1 + len(fused.track) // MAX_FRAMES
        kept = islice(enumerate(read_pictures(clip)), 0, None, stride)
        self.frames = [(number, make_thumbnail(image), image.width) for number, image in kept]
        self.fused = fused

    def render(self, **values: Any) -> Sheet:
        number, image, width = self.frames[round(values["time"] / 100 * (len(self.frames) - 1))]
        track = self.fused.track
        lost = track.lost[number]
        marks = [] if lost else [make_dots(track.landmarks[number], image.width / width, SKY)]
        frame = make_photo_picture(image, f"frame {number}: {'lost' if lost else 'tracked'}", marks)
        title = f"frame {self.fused.first}, bicubic | fused"
        face = make_split_picture(self.fused.bicubic, self.fused.face, values["wipe"], title)
        return Sheet([frame, face], height=PANEL_HEIGHT)

    def compute_results(self) -> dict[str, Image.Image]:
        return {"fused-face": self.fused.face, "one-frame": self.fused.bicubic}


def write_example_clip(directory: Path) -> Path:
    """Write the first second of Carphone into `directory` as PNG files, and return it."""
    for number, image in enumerate(islice(read_pictures(carphone_path()), 30)):
        image.save(directory / f"{number}.png")
    return directory


def make_thumbnail(image: Image.Image) -> Image.Image:
    """Return a copy of `image` that is no larger than its panel."""
    copy = image.copy()
    copy.thumbnail((2 * PANEL_HEIGHT, PANEL_HEIGHT))
    return copy


def make_dots(points: Array, zoom: float, colour: Any) -> Dots:
    """Return dots at `points`, on an image that was resized by `zoom`."""
    return Dots(*to_high(points, zoom).T, colour=colour, size=4)


def make_split_picture(
    before: Image.Image, after: Image.Image, percent: int, title: str
) -> Picture:
    """Return a panel with `before` in its left `percent` per cent, and `after` in the rest."""
    edge = round(before.width * percent / 100)
    joined = after.copy()
    joined.paste(before.crop((0, 0, edge, before.height)))
    line = Line([edge - 0.5] * 2, [-0.5, before.height], colour=ORANGE, width=1)
    return make_photo_picture(joined, title, [line])
