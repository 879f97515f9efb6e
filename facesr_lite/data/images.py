"""Reading image files as a viewer shows them: upright, in sRGB, and on a white background."""

import warnings

import numpy as np
from PIL import Image

from ..arrays import Array
from .colour import convert_to_srgb
from .decoding import MAX_PIXELS, Source, get_source_name, read_first_frame


def read_image(source: Source) -> Array:
    """Return the image in a file as grey floats, upright and in sRGB.

    Parameters
    ----------
    source : str, Path or binary file
        An image in a format that Pillow reads, or HEIC.

    Returns
    -------
    (H, W) ndarray
        The luminance of `read_photo`'s result, from 0 to 1. Grey files keep up to 16 bits.

    Raises
    ------
    ValueError
        If the file is not an image, is damaged, is HDR, or has over 100 megapixels.

    Examples
    --------
    >>> from importlib.resources import files
    >>> read_image(files("skimage") / "data" / "coins.png").shape
    (303, 384)
    """
    image, alpha = _split_alpha(read_first_frame(source, MAX_PIXELS), get_source_name(source))
    image = _blend_with_white(image, alpha)
    return np.array(image) if image.mode == "F" else as_grey(image)


def read_photo(
    source: Source, *, keep_alpha: bool = False, most_pixels: int = MAX_PIXELS
) -> Image.Image:
    """Return the image in a file as 8-bit sRGB, upright and without metadata.

    Parameters
    ----------
    source : str, Path or binary file
        An image in a format that Pillow reads, or HEIC.
    keep_alpha : bool
        Whether to keep transparency. By default, transparent pixels become white.
    most_pixels : int
        The largest pixel count to accept.

    Returns
    -------
    PIL.Image.Image
        Mode RGB, or L for a grey file. With `keep_alpha`, RGBA or LA if any pixel is transparent.

    Raises
    ------
    ValueError
        If the file is not an image, is damaged, is HDR, or has over `most_pixels` pixels.
    """
    image = read_first_frame(source, most_pixels)
    return as_photo(image, get_source_name(source), keep_alpha=keep_alpha)


def as_photo(
    image: Image.Image, name: object = "the photo", *, keep_alpha: bool = False
) -> Image.Image:
    """Convert a Pillow image of any mode to 8-bit sRGB or grey, without metadata.

    Parameters
    ----------
    image : PIL.Image.Image
        The image. Any colour profile in its ``info`` is applied.
    name : str or Path
        The name of the image, for error messages.
    keep_alpha : bool
        Whether to keep transparency. By default, transparent pixels become white.

    Returns
    -------
    PIL.Image.Image
        Mode RGB or L. With `keep_alpha`, RGBA or LA if any pixel is transparent.
    """
    if image.mode in ("L", "RGB") and not image.info:  # a copy could take hundreds of megabytes
        return image
    photo, alpha = _split_alpha(image, name)
    if photo.mode == "F":
        photo = as_picture(np.asarray(photo))
    if keep_alpha and alpha is not None:
        photo.putalpha(alpha)
    else:
        photo = _blend_with_white(photo, alpha)
    photo.info = {}  # without its profile, a second conversion changes nothing
    return photo


def as_grey(picture: Image.Image) -> Array:
    """Convert an 8-bit Pillow image to an array of luminance.

    Parameters
    ----------
    picture : PIL.Image.Image
        A grey or colour image.

    Returns
    -------
    (H, W) ndarray
        Floats from 0 to 1.
    """
    return np.asarray(picture.convert("L")) / np.float32(255)


def as_picture(image: Array) -> Image.Image:
    """Convert an array to an 8-bit Pillow image.

    Parameters
    ----------
    image : (H, W) or (H, W, 3) ndarray
        Floats, which are clipped to [0, 1].

    Returns
    -------
    PIL.Image.Image
        Mode L or RGB.
    """
    return Image.fromarray(np.rint(image.clip(0, 1) * 255).astype(np.uint8))


def _split_alpha(image: Image.Image, name: object) -> tuple[Image.Image, Image.Image | None]:
    """Return the sRGB pixels of `image` in mode L, F or RGB, and its alpha unless it is opaque."""
    mode = "CMYK" if image.mode == "CMYK" else "L" if image.mode in ("1", "L", "LA") else "RGB"
    alpha = None
    if image.mode[0] in "IF":
        pixels = _normalise_levels(image, name)
        if image.has_transparency_data:  # one grey level is declared transparent
            alpha = as_picture(np.asarray(image) != image.info["transparency"])
    elif image.has_transparency_data:
        rgba = image.convert("RGBA")
        pixels, alpha = rgba.convert(mode), rgba.getchannel("A")
    else:
        pixels = image.convert(mode)
    is_opaque = alpha is None or alpha.getextrema() == (255, 255)
    return convert_to_srgb(pixels, image.info), None if is_opaque else alpha


def _blend_with_white(image: Image.Image, alpha: Image.Image | None) -> Image.Image:
    """Return `image` composited on white with the opacity `alpha`, which None makes opaque."""
    if alpha is None:
        return image
    background = Image.new(image.mode, image.size, 1 if image.mode == "F" else "white")
    return Image.composite(image, background, alpha)


def _normalise_levels(image: Image.Image, name: object) -> Image.Image:
    """Scale a grey `image` of over 8 bits to [0, 1], in mode F. Pillow's conversion would clip."""
    black, white = image.info.get("levels", (0, 1 if image.mode == "F" else 65535))
    values = np.array(image, np.float32)
    grey = (values - black) / np.float32(white - black)
    low, high = values.min(), values.max()
    if not -0.1 <= grey.min() <= grey.max() <= 1.1:
        raise ValueError(f"{name} has values {low:g} to {high:g}; expected {black} to {white}")
    if white == 65535 and 0 < high < 4096:
        warnings.warn(
            f"{name} is nearly black: it claims 16 bits but peaks at {high:g}", stacklevel=2
        )
    return Image.fromarray(grey.clip(0, 1))
