"""Face super-resolution with linear algebra, from one image or from many frames."""

from .camera import Camera
from .data import Faces, read_image
from .metrics import psnr, ssim
from .photos import load_faces
from .still import upscaler
from .video import PartModel, fuse, track

__all__ = [
    "Camera",
    "Faces",
    "PartModel",
    "fuse",
    "load_faces",
    "psnr",
    "read_image",
    "ssim",
    "track",
    "upscaler",
]
