"""The playground's image mode: two upscalers on one test face."""

from functools import partial
from typing import Any

from ...arrays import Array
from ...experiments import Scene, fitted, method_options, sweep
from ...experiments.cases import Row
from ...experiments.grids import compute_metrics
from ...experiments.sweeps import DEFAULT_METRICS, SCENE_SETTINGS, score_model
from ...still import METHODS
from ..sheet import Sheet
from .comparison import ComparisonModel, Configuration, get_view_options
from .screens import image_screen
from .script import Code, Script
from .settings import IMAGE_CAMERA, SIDES, Setting, Values
from .shipped import NETWORKS, Pretrained, can_use_shipped_weights, make_pretrained_setting
from .step_cache import Speed

# These methods fit ORL fast enough to follow a slider.
FAST_METHODS = ("bicubic", "back-projection", "global", "eigenface", "patch", "lcr")


class ImageComparison(ComparisonModel):
    """Two single-image methods, scored as `sweep` scores them."""

    BUILT_IN_METHODS = tuple(METHODS)
    SCORES = tuple(DEFAULT_METRICS)
    GRID_NAMES = SCENE_SETTINGS
    sweep_function = staticmethod(sweep)
    get_options = staticmethod(method_options)

    def list_settings(self) -> list[Setting]:
        settings = [
            Setting("face", "test face", tuple(range(self.face_count)), 0),
            *self.list_common_settings("method", [*(self.user_labels or ["patch"]), "bicubic"]),
            *IMAGE_CAMERA,
        ]
        values = {setting.key: self.get_value(setting) for setting in settings}
        for side in SIDES:
            if can_use_shipped_weights(self.methods[values[side]], values):
                pretrained = make_pretrained_setting(values, side)
                if self.get_value(pretrained):  # the options of a fit would have no effect
                    settings = [setting for setting in settings if setting.tab != side]
                settings.append(pretrained)
        return settings

    def configure_side(self, values: Values, side: str) -> Configuration:
        config = super().configure_side(values, side)
        if config.method in NETWORKS:
            is_pretrained = values.get(f"{side}/{config.label}/pretrained")
            if is_pretrained and not can_use_shipped_weights(config.method, values):  # in a sweep
                raise ValueError("the shipped weights have other settings, so untick pretrained")
            config.method = Pretrained(config.method) if is_pretrained else config.method
            config.title += ", pretrained" if is_pretrained else ", fitted here"
        return config

    def draw_screen(self, values: Values) -> tuple[Sheet, dict[str, tuple[Array, Row]]]:
        images, estimates = {}, {}
        for side in SIDES:
            config = self.configure_side(values, side)
            scene, model = self._fit_model(config)
            low, truth = scene.low[values["face"]], scene.truth[values["face"]]
            task = f"upscale with {config.label}"
            image = self.cache.call(task, (config, low), partial(model.upscale, low), "fast")
            images[config.title] = image
            estimates[side] = image, compute_metrics(DEFAULT_METRICS, image, truth)
        return image_screen(low, images, truth, **get_view_options(values)), estimates

    def score_test_faces(self, config: Configuration, score: str) -> list[Row]:
        scene, model = self._fit_model(config)
        return score_model(model, scene, metrics=None, timed=False)

    def write_screen(self, script: Script, values: Values) -> None:
        configs = {side: self.configure_side(values, side) for side in SIDES}
        settings = {"fold": values["fold"]} | configs["A"].settings
        faces = self.format_faces(script, values)
        make_scene = Code(f"{script.format_value(Scene)}.of")
        script.assign("scene", make_scene, faces, settings, rng=values["seed"])
        script.lines += [f"{name} = scene.{name}[{values['face']}]" for name in ("low", "truth")]
        images = {}
        for side, config in configs.items():
            arguments = (config.method, Code("scene.train"), Code("scene.camera"))
            model = script.assign(f"model_{side.lower()}", fitted, *arguments, **config.options)
            images[config.title] = Code(f"{model}.upscale(low)")
        view = get_view_options(values)
        script.assign("screen", image_screen, Code("low"), images, Code("truth"), **view)

    def _fit_model(self, config: Configuration) -> tuple[Scene, Any]:
        """Return the scene of `config`, and its method fitted on that scene's training faces."""
        capture = partial(Scene.of, self.split_faces(config.data), config.settings, config.seed)
        scene_inputs = (config.data, config.settings, config.seed)
        scene = self.cache.call("capture", scene_inputs, capture, "fast")
        is_pretrained = isinstance(config.method, Pretrained)
        task = f"{'load' if is_pretrained else 'fit'} {config.label}"
        inputs = (config.training_inputs, scene.camera, config.method, config.options)
        fit = partial(fitted, config.method, scene.train, scene.camera, **config.options)
        speed: Speed = "fast" if is_pretrained or config.method in FAST_METHODS else "unknown"
        return scene, self.cache.call(task, inputs, fit, speed)
