"""Figures, explorers and exercise checks. No other subpackage imports Matplotlib."""

from .charts import Figure, mosaic, plot_curves, plot_intervals, subplots
from .checks import IncorrectAnswerError, check, register_checker
from .claims import confirm, observe
from .comparisons import compare, make_comparison_row, make_psnr_picture, make_size_picture
from .diagram import Diagram, Node
from .explorer import Explorer, choice, player, slider, steps, switch
from .findings import TRACKER_COLOURS, draw_curves, plot_finding
from .marks import BLUE, GREEN, GREY, INK, ORANGE, PURPLE, RED, SKY, Band, Bars, Dots, Line, box
from .panels import Chart, Picture
from .playground.screens import clip_screen, image_screen
from .playground.shipped import Pretrained
from .reports import plot_samples, plot_sweep
from .sheet import Sheet

__all__ = [
    "BLUE",
    "GREEN",
    "GREY",
    "INK",
    "ORANGE",
    "PURPLE",
    "RED",
    "SKY",
    "TRACKER_COLOURS",
    "Band",
    "Bars",
    "Chart",
    "Diagram",
    "Dots",
    "Explorer",
    "Figure",
    "IncorrectAnswerError",
    "Line",
    "Node",
    "Picture",
    "Pretrained",
    "Sheet",
    "box",
    "check",
    "choice",
    "clip_screen",
    "compare",
    "confirm",
    "draw_curves",
    "image_screen",
    "make_comparison_row",
    "make_psnr_picture",
    "make_size_picture",
    "mosaic",
    "observe",
    "player",
    "plot_curves",
    "plot_finding",
    "plot_intervals",
    "plot_samples",
    "plot_sweep",
    "register_checker",
    "slider",
    "steps",
    "subplots",
    "switch",
]
