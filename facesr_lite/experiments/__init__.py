"""The papers' tables and figures, the experiments that lessons run, and `sweep`."""

from . import filter_ablation, first_paper, glasses, identity, second_paper
from .clip_sweeps import CLIP_SETTINGS, ClipScene, clip_scene, sweep_clips, tracker_options
from .clips import carphone, on_still_background
from .fingerprints import fingerprint
from .fusion import compare_fusions, face_mask, psnr_in_parts
from .intervals import mean_over_people, score_rows, summarise
from .options import configured, fitted, method_options
from .perception import detail, rank_among, within_range
from .study import Finding, Study
from .sweeps import Scene, sweep
from .tables import report_table
from .trials import CAMERA, Trials

__all__ = [
    "CAMERA",
    "CLIP_SETTINGS",
    "ClipScene",
    "Finding",
    "Scene",
    "Study",
    "Trials",
    "carphone",
    "clip_scene",
    "compare_fusions",
    "configured",
    "detail",
    "face_mask",
    "filter_ablation",
    "fingerprint",
    "first_paper",
    "fitted",
    "glasses",
    "identity",
    "mean_over_people",
    "method_options",
    "on_still_background",
    "psnr_in_parts",
    "rank_among",
    "report_table",
    "score_rows",
    "second_paper",
    "summarise",
    "sweep",
    "sweep_clips",
    "tracker_options",
    "within_range",
]
