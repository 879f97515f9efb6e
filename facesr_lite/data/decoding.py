"""Opening image files with Pillow, and handling what it ignores: EXIF, HDR and TIFF levels."""

import re
import struct
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

from PIL import ExifTags, Image, ImageOps, PngImagePlugin, UnidentifiedImageError

from .colour import HDR_TRANSFERS

type Source = str | Path | IO[bytes]
MAX_PIXELS = 100_000_000  # in one image: bounds memory, at 400 MB of decoded colour
SIZE_ERROR = "{} is over the limit of {:g} megapixels: crop or reduce it"


@contextmanager
def handle_decoder_errors(name: object) -> Iterator[None]:
    """Configure Pillow's decoders, and convert their errors to a ValueError that cites `name`."""
    from pillow_heif import register_heif_opener

    register_heif_opener()
    # Photoshop's XMP can exceed the default of 1 MB for one chunk. The total stays limited.
    PngImagePlugin.MAX_TEXT_CHUNK = PngImagePlugin.MAX_TEXT_MEMORY
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except FileNotFoundError, PermissionError, IsADirectoryError, MemoryError:
        raise
    except Image.DecompressionBombError:
        raise ValueError(SIZE_ERROR.format(name, MAX_PIXELS / 1e6)) from None
    except UnidentifiedImageError:  # also raised for camera raw and floating-point colour
        raise ValueError(f"{name} is not an image that Pillow reads, or is damaged") from None
    except Exception as error:  # damaged bytes can cause an error of any type
        raise ValueError(f"{name} is truncated or damaged ({str(error).strip()})") from None


@contextmanager
def open_image(source: Source, max_pixels: int) -> Iterator[Image.Image]:
    """Open `source` without decoding it. Raise ValueError if it is HDR or exceeds `max_pixels`."""
    name = get_source_name(source)
    with handle_decoder_errors(name):
        image = Image.open(source)
    with image:
        validate_size(image.size, max_pixels, name)
        if code_points := _read_code_points(image):
            if code_points[1] in HDR_TRANSFERS:
                raise ValueError(f"{name} is HDR (PQ or HLG); expected SDR: export it as JPEG")
            if image.format == "PNG" or not image.info.get("icc_profile"):
                image.info["cicp"] = code_points
        yield image


def validate_size(size: tuple[int, int], max_pixels: int, name: object) -> None:
    """Raise ValueError if the image `name`, of this `size`, has more than `max_pixels` pixels."""
    if size[0] * size[1] > max_pixels:
        raise ValueError(SIZE_ERROR.format(f"{name} ({size[0]} x {size[1]})", max_pixels / 1e6))


def decode_frame(file: Image.Image) -> Image.Image:
    """Decode the current frame of the open image `file`, and apply its EXIF orientation."""
    image = file.copy()
    if file.format != "TIFF":  # Pillow orients a TIFF as it decodes it
        with suppress(SyntaxError, ValueError, struct.error):  # viewers ignore invalid EXIF too
            exif = image.getexif()
            # Pillow serialises the other tags again, and fails if one has an unexpected type.
            for tag in set(exif) - {ExifTags.Base.Orientation}:
                del exif[tag]
            ImageOps.exif_transpose(image, in_place=True)
    elif image.mode[0] in "IF":
        image.info["levels"] = _get_tiff_levels(file)
    return image


def read_first_frame(source: Source, max_pixels: int) -> Image.Image:
    """Return the first image in `source`, upright and in its own mode, up to `max_pixels`."""
    name = get_source_name(source)
    with open_image(source, max_pixels) as file, handle_decoder_errors(name):
        image = decode_frame(file)
        # A phone's JPEG is often an MPO, whose other frames are previews.
        is_animated = file.format != "MPO" and getattr(file, "is_animated", False)
    if is_animated:
        warnings.warn(f"{name} has several frames, and only the first is used", stacklevel=3)
    return image


def get_source_name(source: Source) -> object:
    """Return the name by which messages refer to `source`."""
    return source if isinstance(source, str | Path) else getattr(source, "name", "the file")


def _read_code_points(file: Any) -> tuple[int, int] | None:
    """Return the H.273 primaries and transfer function of `file`, which Pillow omits."""
    if nclx := file.info.get("nclx_profile"):  # pillow-heif does report them
        return nclx["color_primaries"], nclx["transfer_characteristics"]
    if file.format not in ("AVIF", "PNG"):
        return None
    file.fp.seek(0)
    header = file.fp.read(file.tile[0].offset if file.format == "PNG" and file.tile else 65536)
    pattern = rb"\0\0\0\x04cICP(.)(.)" if file.format == "PNG" else rb"colrnclx\0(.)\0(.)"
    match = re.search(pattern, header, re.DOTALL)
    return (ord(match[1]), ord(match[2])) if match else None


def _get_tiff_levels(tiff: Any) -> tuple[int, int]:
    """Return the values of black and white in a grey `tiff` with more than 8 bits."""
    bit_count = tiff.tag_v2[ExifTags.Base.BitsPerSample][0]
    is_signed = tiff.tag_v2.get(ExifTags.Base.SampleFormat) == (2,)
    is_inverted = tiff.tag_v2.get(ExifTags.Base.PhotometricInterpretation) == 0
    maximum = 1 if tiff.mode == "F" else min(2 ** (bit_count - is_signed) - 1, 65535)
    return (maximum, 0) if is_inverted else (0, maximum)
