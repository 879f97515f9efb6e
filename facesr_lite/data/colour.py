"""Converting pixels to sRGB from the colour space that a file declares.

LittleCMS applies ICC profiles. The other declarations (PNG's gAMA, cHRM and cICP, and the nclx of
HEIC and AVIF) amount to a transfer function and a 3 x 3 matrix.
"""

from contextlib import suppress
from functools import partial
from io import BytesIO
from typing import Any

import numpy as np
from PIL import Image, ImageCms

from ..arrays import Array

# Chromaticities are (x, y) of white, red, green and blue. The keys are ITU-T H.273 code points.
SRGB = (0.3127, 0.329, 0.64, 0.33, 0.3, 0.6, 0.15, 0.06)
PRIMARIES = {
    9: (0.3127, 0.329, 0.708, 0.292, 0.17, 0.797, 0.131, 0.046),  # BT.2020
    11: (0.314, 0.351, 0.68, 0.32, 0.265, 0.69, 0.15, 0.06),  # DCI-P3
    12: (0.3127, 0.329, 0.68, 0.32, 0.265, 0.69, 0.15, 0.06),  # Display P3
}
EXPONENTS = {5: 2.8, 8: 1.0, 17: 2.6}  # viewers show the other SDR transfer functions as sRGB
HDR_TRANSFERS = (16, 18)  # PQ and HLG
# The matrix from XYZ to cone responses, in which one white point is adapted to another.
BRADFORD = np.array(
    [[0.8951, 0.2664, -0.1614], [-0.7502, 1.7135, 0.0367], [0.0389, -0.0685, 1.0296]]
)


def convert_to_srgb(image: Image.Image, info: dict[Any, Any]) -> Image.Image:
    """Return an L, F, RGB or CMYK `image` in sRGB, given the file's Pillow `info`.

    CMYK becomes RGB, and the other modes are kept. As in the PNG standard, ``info["cicp"]`` takes
    precedence over an ICC profile, then the sRGB chunk, then gAMA and cHRM.
    """
    chromaticities, exponent = SRGB, 2.2
    if "cicp" in info:
        primaries, transfer = info["cicp"]
        chromaticities, exponent = PRIMARIES.get(primaries, SRGB), EXPONENTS.get(transfer, 2.2)
    elif profile := info.get("icc_profile"):
        with suppress(ImageCms.PyCMSError):  # viewers ignore an invalid profile too
            return _apply_profile(image, profile)
    elif "srgb" not in info:
        chromaticities = info.get("chromaticity", SRGB)
        exponent = 1 / (info.get("gamma") or 1 / 2.2)
    if image.mode == "CMYK":
        return image.convert("RGB")
    has_srgb_curve = abs(exponent - 2.2) < 0.03  # encoders write a gamma of 1 / 2.2 to mean sRGB
    has_primaries = image.mode == "RGB" and all(chromaticities[1::2])  # y = 0 is invalid
    has_srgb_primaries = not has_primaries or np.allclose(chromaticities, SRGB, atol=0.002)
    if has_srgb_curve and has_srgb_primaries:
        return image
    values = _to_floats(image)
    linear = _decode_srgb(values) if has_srgb_curve else values**exponent
    if not has_srgb_primaries:
        matrix = np.linalg.solve(_compute_cone_matrix(SRGB), _compute_cone_matrix(chromaticities))
        linear = (linear @ matrix.T.astype(np.float32)).clip(0, 1)
    return _from_floats(_encode_srgb(linear), image.mode)


def _apply_profile(image: Image.Image, profile: bytes) -> Image.Image:
    """Apply an ICC `profile` to `image`. Raise PyCMSError if it is invalid for that mode."""
    profiles = BytesIO(profile), ImageCms.createProfile("sRGB")
    transform: Any = partial(ImageCms.profileToProfile, outputMode="RGB")
    if profile[16:20] != b"GRAY" or image.mode == "CMYK":
        return transform(image, *profiles) if image.mode in ("RGB", "CMYK") else image
    # Pillow's transform outputs 8 bits. To keep 16, interpolate the curve between the mean
    # inputs of those 256 output levels.
    ramp = np.arange(65536, dtype=np.uint16)
    curve = transform(Image.fromarray(ramp[None]), *profiles, flags=ImageCms.Flags.NOOPTIMIZE)
    outputs = np.asarray(curve)[0, :, 1]
    levels = np.unique(outputs)
    inputs = np.bincount(outputs, ramp)[levels] / np.bincount(outputs)[levels] / 65535
    inputs[[0, -1]] = 0, 1
    return _from_floats(np.interp(_to_floats(image), inputs, levels / 255), image.mode)


def _compute_cone_matrix(chromaticities: tuple[float, ...]) -> Array:
    """Return the matrix from linear RGB with these `chromaticities` to relative cone responses."""
    x, y = np.reshape(chromaticities, (4, 2)).T
    cones = BRADFORD @ np.array([x, y, 1 - x - y])
    primaries = cones[:, 1:] / cones[:, :1]
    return primaries * np.linalg.solve(primaries, np.ones(3))


def _decode_srgb(values: Array) -> Array:
    """Convert sRGB `values` to linear light."""
    return np.where(values <= 0.04045, values / 12.92, ((values + 0.055) / 1.055) ** 2.4)


def _encode_srgb(linear: Array) -> Array:
    """Convert `linear` light to sRGB values."""
    return np.where(linear <= 0.0031308, linear * 12.92, 1.055 * linear ** (1 / 2.4) - 0.055)


def _to_floats(image: Image.Image) -> Array:
    """Return the pixels of `image` as floats from 0 to 1."""
    return np.asarray(image) / np.float32(1 if image.mode == "F" else 255)


def _from_floats(values: Array, mode: str) -> Image.Image:
    """Return `values` as an image, which has 8 bits unless `mode` is F."""
    pixels = values.astype(np.float32) if mode == "F" else np.rint(values * 255).astype(np.uint8)
    return Image.fromarray(pixels)
