"""The playground's video mode: two trackers on one clip, each followed by a fusion."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from ...arrays import Array
from ...data import Faces
from ...experiments import CLIP_SETTINGS, clip_scene, clip_sweeps
from ...experiments.cases import Row
from ...experiments.grids import select_items, split_faces
from ...experiments.options import get_label
from ...video import PartModel
from ...video.tracking import TRACKERS
from ..sheet import Sheet
from .comparison import ComparisonModel, Configuration, get_view_options
from .screens import clip_screen, crop_margin
from .script import Code, Script
from .settings import CLIP, SIDES, VIDEO_CAMERA, OptionValues, Setting, Values
from .sweeps import Sweep

COMPONENTS = (1, 2, 5, 10, 20, 40)  # the sizes of part model to offer


class VideoComparison(ComparisonModel):
    """Two pairs of a tracker and a fusion, scored as `sweep_clips` scores them."""

    BUILT_IN_METHODS = (*TRACKERS, clip_sweeps.TRUE_TRACK)
    SCORES = ("landmark_error", "motion_error", "lost", "psnr")
    GRID_NAMES = clip_sweeps.CLIP_GRID_NAMES
    sweep_function = staticmethod(clip_sweeps.sweep_clips)
    get_options = staticmethod(clip_sweeps.tracker_options)

    def __init__(
        self, trackers: Mapping, fusions: Mapping, data: Any, options: OptionValues
    ) -> None:
        super().__init__(trackers, data, options)
        self.fusions = {name: name for name in clip_sweeps.FUSIONS} | dict(fusions)
        # A and B start with one difference: the user's fusion if there is one, or the tracker.
        self.default_trackers = [*(trackers or ["tempered"]), "tempered" if fusions else "parts"]
        self.default_fusions = {"A": next(iter(fusions), "least-squares"), "B": "least-squares"}

    def list_settings(self) -> list[Setting]:
        frames = tuple(range((CLIP_SETTINGS | self.selected)["frames"]))
        settings = [
            Setting("face", "test person", tuple(range(self.face_count)), 0),
            Setting("frame", "frame", frames, 0),
            *VIDEO_CAMERA,
            *CLIP,
        ]
        fusions = tuple(self.fusions)
        for side, default in self.default_fusions.items():
            tooltip = "How the tracked frames become one HR face"
            settings.append(Setting(f"{side}/fusion", "fusion", fusions, default, side, tooltip))
            tooltip = "Eigen-images for each part. The paper's filters use them"
            settings.append(
                Setting(f"{side}/components", "components", COMPONENTS, 10, side, tooltip)
            )
        return settings + self.list_common_settings("tracker", self.default_trackers)

    def configure_side(self, values: Values, side: str) -> Configuration:
        config = super().configure_side(values, side)
        config.title += f"\n+ {config.settings['fusion']}"
        config.settings["fusion"] = self.fusions[config.settings["fusion"]]
        return config

    def count_test_faces(self, test: Faces) -> int:
        return len(test.one_each())

    def draw_screen(self, values: Values) -> tuple[Sheet, dict[str, tuple[Array, Row]]]:
        results, estimates = {}, {}
        for side in SIDES:
            config = self.configure_side(values, side)
            scene, track, face = self._track_and_fuse(config, values["face"])
            results[config.title] = track, face
            estimates[side] = crop_margin(face, values["factor"]), scene.scores(track, face)
        view = get_view_options(values)
        return clip_screen(scene, results, frame=values["frame"], **view), estimates

    def score_test_faces(self, config: Configuration, score: str) -> list[Row]:
        settings = dict(config.settings)
        if score != "psnr":  # only this score needs the fusion, which is the slow step
            del settings["fusion"]
        faces = self.split_faces(config.data)
        arguments = (config.method, config.options, settings)
        return clip_sweeps.score_tracker(faces, config.seed, {}, *arguments, labels={})

    def make_grid(self, config: Configuration, sweep: Sweep, side: str) -> dict[str, list]:
        grid = super().make_grid(config, sweep, side)
        if sweep.score != "psnr":
            del grid["fusion"]
        elif sweep.setting.key == f"{side}/fusion":
            grid["fusion"] = [self.fusions[label] for label in sweep.finished]
        return grid

    def write_screen(self, script: Script, values: Values) -> None:
        configs = {side.lower(): self.configure_side(values, side) for side in SIDES}
        seed, settings = values["seed"], select_items(values, CLIP_SETTINGS)
        faces = self.format_faces(script, values)
        script.lines.append(f"train, test = {faces}.split({values['fold']})")
        if size := configs["a"].settings.get("training_size"):
            script.lines.append(f"train = train.sample({size}, rng={seed})")
        test = Code("test.one_each()")
        scene = script.assign("scene", clip_scene, test, values["face"], rng=seed, **settings)
        results = {}
        for side, config in configs.items():
            model = script.format_call(PartModel, config.settings["components"])
            parts = script.assign("parts", Code(f"{model}.fit"), train := Code("train"))
            arguments = (Code("scene.track"), config.method, parts)
            track = script.assign(f"track_{side}", *arguments, **config.options)
            fusion = config.settings["fusion"]
            face = script.assign(f"face_{side}", Code("scene.fuse"), track, train, fusion)
            results[config.title] = track, face
        view = get_view_options(values)
        script.assign("screen", clip_screen, scene, results, frame=values["frame"], **view)

    def _track_and_fuse(self, config: Configuration, index: int) -> tuple:
        """Return the clip of test person `index`, its track and its fused frame for `config`."""
        train, test = split_faces(self.split_faces(config.data), config.settings, config.seed)
        settings = select_items(config.settings, CLIP_SETTINGS)
        make_clip = partial(clip_scene, test.one_each(), index, rng=config.seed, **settings)
        clip_inputs = (config.data, index, config.seed, settings)
        scene = self.cache.call("make the clip", clip_inputs, make_clip, "slow")

        model = PartModel(config.settings["components"])
        model_inputs = (config.training_inputs, model.components)
        fit = partial(model.fit, train)
        parts = self.cache.call("fit the part model", model_inputs, fit, "slow")

        run_tracker = partial(scene.track, config.method, parts, **config.options)
        track_inputs = (clip_inputs, model_inputs, config.method, config.options)
        track = self.cache.call(f"track with {config.label}", track_inputs, run_tracker, "slow")

        fusion = config.settings["fusion"]
        fuse = partial(scene.fuse, track, train, fusion)
        task = f"fuse with {get_label(fusion)}"
        return scene, track, self.cache.call(task, (track_inputs, fusion), fuse, "slow")
