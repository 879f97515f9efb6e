"""Enlarging a colour photo: all of a small one, or the heads in a large one.

The eye sees detail in brightness (luminance) and very little in colour (chroma). So only the
luminance goes through a model, and the chroma is derived from it.
"""

from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageFilter
from tqdm import tqdm

from ..arrays import Array
from ..data import align_face, as_grey, as_photo, as_picture, eye_distance, target_landmarks
from ..geometry import Similarity, to_high, warp
from ..still import Upscaler
from ..tiles import iterate_tiles
from .chroma import restore_colour
from .models import is_blind

type Box = tuple[int, int, int, int]  # left, top, right, bottom
MAX_RESULT_PIXELS = 64_000_000  # bounds memory: such an image takes 256 MB
MAX_WHOLE_PHOTO_PIXELS = 1_250_000  # bounds time: restoring so many input pixels takes about 20 s
JPEG_BLOCK_SIDE = 8  # pixels: `Blind` scores best on a crop that starts at the corner of a block
TILE_SIDE = 256  # input pixels: bounds the model's memory
TILE_OVERLAP = 16  # input pixels: the border of a tile has no effect beyond this distance
HEAD_CROP_SCALE = 1.4  # the restored crop, relative to the head: the margin is used for blending


def enlarge_photo(
    photo: Image.Image, faces: Sequence[Array], model: Upscaler, *, progress: bool = False
) -> Image.Image:
    """Enlarge a whole photo by the model's factor, and restore its faces.

    A blind model restores every pixel of a photo of up to 1.25 megapixels, whatever `faces` is.
    Otherwise each head is restored, and blended into a bicubic enlargement.

    Parameters
    ----------
    photo : PIL.Image.Image
        A photo in any mode. Transparent pixels become white.
    faces : sequence of (4, 2) ndarray
        The landmarks of each face, as `find_faces` returns them.
    model : Upscaler
        A fitted model, such as `photo_model` returns.
    progress : bool
        Whether to show a progress bar on a terminal.

    Returns
    -------
    PIL.Image.Image
        The enlargement, in mode RGB or L.

    Examples
    --------
    >>> from facesr_lite.photos import photo_model
    >>> enlarge_photo(Image.new("RGB", (20, 10)), [], photo_model(factor=3)).size
    (60, 30)
    """
    photo = as_photo(photo)
    if should_restore_whole(photo.size, faces, model):
        return restore_image(photo, np.empty((0, 2)), model, progress=progress)
    factor = model.camera.factor
    result = enlarge_bicubic(photo, factor)
    for landmarks in faces:
        box = align_box_to_jpeg_blocks(
            compute_head_box(landmarks, photo.size, grow=HEAD_CROP_SCALE)
        )
        head, head_landmarks = photo.crop(box), landmarks - box[:2]
        restored = restore_image(head, head_landmarks, model, progress=progress)
        mask = as_picture(make_head_mask(head_landmarks, head.size)).resize(restored.size)
        result.paste(restored, (factor * box[0], factor * box[1]), mask)
    return result


def should_restore_whole(size: tuple[int, int], faces: Sequence[Array], model: Upscaler) -> bool:
    """Return whether `model` can restore a photo of `size` quickly, or as fast as its `faces`."""
    boxes = [compute_head_box(landmarks, size, grow=HEAD_CROP_SCALE) for landmarks in faces]
    head_area = sum((right - left) * (bottom - top) for left, top, right, bottom in boxes)
    return is_blind(model) and size[0] * size[1] <= max(MAX_WHOLE_PHOTO_PIXELS, head_area)


def restore_image(
    photo: Image.Image, landmarks: Array, model: Upscaler, *, progress: bool = False
) -> Image.Image:
    """Restore every pixel of `photo` in tiles. Only a fixed-size `model` uses the `landmarks`."""
    factor = model.camera.factor
    result = Image.new(photo.mode, (factor * photo.width, factor * photo.height))
    tiles = list(iterate_tiles(photo.size[::-1], TILE_SIDE, TILE_OVERLAP, align=JPEG_BLOCK_SIDE))
    disable = None if progress else True  # with None, tqdm draws only on a terminal
    for rows, columns, opacity in tqdm(tiles, "restoring", leave=False, delay=1, disable=disable):
        tile = photo.crop((columns.start, rows.start, columns.stop, rows.stop))
        high = _upscale_luminance(as_grey(tile), landmarks - [columns.start, rows.start], model)
        if is_blind(model):
            restored = restore_colour(high, tile)
        else:
            bicubic = enlarge_bicubic(tile, factor)
            restored = add_luminance(bicubic, high - as_grey(bicubic))
        mask = as_picture(opacity).resize(restored.size, Image.Resampling.BILINEAR)
        result.paste(restored, (factor * columns.start, factor * rows.start), mask)
    return result


def make_head_mask(landmarks: Array, size: tuple[int, int]) -> Array:
    """Return an elliptical mask of `size` that is 1 on the head at `landmarks`.

    It falls to 0 slowly enough that no edge shows between denoised and noisy background.
    """
    eye_span = eye_distance(landmarks)
    centre_x, centre_y = landmarks.mean(axis=0)
    x = (np.arange(size[0]) - centre_x) / (1.7 * eye_span)  # the ellipse fills `compute_head_box`
    y = (np.arange(size[1]) - centre_y + 0.2 * eye_span) / (2.1 * eye_span)
    return np.interp(np.hypot(x, y[:, None]), [0.8, HEAD_CROP_SCALE - 0.05], [1, 0])


def restore_transparency(enlargement: Image.Image, photo: Image.Image) -> Image.Image:
    """Give an opaque enlargement the alpha channel of its photo.

    Parameters
    ----------
    enlargement : PIL.Image.Image
        The result of `enlarge_photo`.
    photo : PIL.Image.Image
        The photo, as ``read_photo(..., keep_alpha=True)`` returns it.

    Returns
    -------
    PIL.Image.Image
        An image in the mode of `photo`, or `enlargement` itself if `photo` has no alpha channel.
    """
    if photo.mode not in ("RGBA", "LA"):
        return enlargement
    result = enlarge_bicubic(photo, enlargement.width // photo.width)
    # Near transparent pixels the enlargement is mixed with white, which would show as a fringe.
    opaque_mask = photo.getchannel("A").point(lambda alpha: 255 * (alpha == 255))
    eroded_mask = opaque_mask.filter(ImageFilter.MinFilter(5))
    result.paste(enlargement, mask=eroded_mask.resize(result.size, Image.Resampling.BILINEAR))
    return result


def compute_head_box(landmarks: Array, size: tuple[int, int], *, grow: float = 1) -> Box:
    """Return the bounding box of a head, including the hair and the chin.

    Parameters
    ----------
    landmarks : (4, 2) ndarray
        The landmarks of the face.
    size : tuple of int
        The width and height of the image, to which the box is clipped.
    grow : float
        A scale factor for the box, about the centre of the landmarks.

    Returns
    -------
    tuple of int
        Left, top, right and bottom, as ``Image.crop`` takes them.
    """
    centre = landmarks.mean(axis=0)
    offsets = grow * eye_distance(landmarks) * np.array([[1.7, 2.3], [1.7, 1.9]])
    left, top = np.floor(centre - offsets[0]).clip(0).astype(int).tolist()
    right, bottom = np.minimum(np.ceil(centre + offsets[1]), size).astype(int).tolist()
    return left, top, right, bottom


def align_box_to_jpeg_blocks(box: Box) -> Box:
    """Extend a box upwards and to the left, to the corner of an 8 x 8 JPEG block.

    Parameters
    ----------
    box : tuple of int
        Left, top, right and bottom.

    Returns
    -------
    tuple of int
        The extended box.
    """
    left, top, right, bottom = box
    return left - left % JPEG_BLOCK_SIDE, top - top % JPEG_BLOCK_SIDE, right, bottom


def enlarge_bicubic(photo: Image.Image, factor: int) -> Image.Image:
    """Enlarge a photo by bicubic interpolation.

    Parameters
    ----------
    photo : PIL.Image.Image
        The photo.
    factor : int
        The ratio of the output size to the input size.

    Returns
    -------
    PIL.Image.Image
        The enlargement, in the same mode.
    """
    return photo.resize((photo.width * factor, photo.height * factor), Image.Resampling.BICUBIC)


def add_luminance(photo: Image.Image, difference: Array) -> Image.Image:
    """Add `difference` to every channel of `photo`, which leaves the chroma unchanged."""
    pixels = np.asarray(photo) / np.float32(255)
    return as_picture(pixels + (difference[..., None] if pixels.ndim == 3 else difference))


def _upscale_luminance(low: Array, landmarks: Array, model: Upscaler) -> Array:
    """Enlarge the LR grey image `low`, which has a face at `landmarks`, with any `model`."""
    camera = model.camera
    if model.any_size or low.shape == camera.low_shape(model.shape):
        return model.estimate(low[None])[0]
    # The papers' methods accept one size and pose only. Align the face to it, warp the detail that
    # they add back to the photo, and project away whatever contradicts the observed pixels.
    bicubic = camera.enlarge(low)
    high_landmarks = to_high(landmarks, camera.factor)
    aligned = camera.reduce(align_face(bicubic, high_landmarks, model.shape)[0])
    detail = np.pad(model.upscale(aligned) - camera.enlarge(aligned, model.shape), 1)
    to_photo = Similarity.fit(target_landmarks(model.shape) + 1, high_landmarks)
    return camera.project(
        bicubic + warp(detail, to_photo, bicubic.shape), low, regularisation=0.003
    )
