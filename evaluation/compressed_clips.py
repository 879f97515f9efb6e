"""Fusion of compressed clips: the gain over bicubic in the face, in dB.

Each of ten London test people moves for 30 frames of 80 x 80 pixels, behind a box sensor with one
grey level of noise that fusion is not told. The prior is ORL's, as in the command. The method
"file" is `facesr track` on the saved clip, which must detect the face itself.
"""

from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image

import facesr_lite as fsr
from facesr_lite.arrays import Array
from facesr_lite.data.download import list_fetched_files
from facesr_lite.data.images import as_grey
from facesr_lite.data.landmarks import read_points
from facesr_lite.experiments import Finding, Study, compare_fusions, face_mask
from facesr_lite.experiments.cases import Row
from facesr_lite.geometry import to_high, to_low
from facesr_lite.photos.enlarge import compute_head_box
from facesr_lite.photos.video_pipeline import fuse_clip
from facesr_lite.video import Clip, compress, make_clip, tracking_model
from facesr_lite.video.compression import encode

ENCODINGS = ["h264:18", "h264:23", "h264:28", "hevc:28", "vp9:32", "mjpeg:6", "gif:0"]  # codec:crf
CAMERA = fsr.Camera(4, blur="box")


def make_london_clip(path: Path, seed: int) -> Clip:
    """Return a clip of the central 1200 x 1200 pixels of the photograph at `path`."""
    photo = Image.open(path).crop((75, 75, 1275, 1275)).resize((320, 320), Image.Resampling.LANCZOS)
    landmarks = to_low(read_points(path.with_suffix(".tem")) - 75, 1200 / 320)
    camera = fsr.Camera(4, blur="box", noise=1 / 255)
    return make_clip(as_grey(photo), landmarks, camera, frames=30, margin=0, rng=seed)


def fuse_video_file(video: bytes, train: fsr.Faces, background: Array) -> Array:
    """Fuse `video` as `facesr track` does, and paste the resulting head into `background`."""
    with TemporaryDirectory() as directory:
        Path(directory, "clip").write_bytes(video)
        fused = fuse_clip(Path(directory, "clip"), train)
    left, top, right, bottom = (4 * n for n in compute_head_box(fused.track.landmarks[0], (80, 80)))
    picture = background.copy()
    picture[top:bottom, left:right] = as_grey(fused.face)
    return picture


def evaluate_codecs(study: Study) -> list[Finding]:
    """Measure each method's mean gain, and the minimum over clips and methods, by encoding."""
    train = fsr.load_faces("orl")
    paths = [path for path in list_fetched_files("london") if path.suffix == ".jpg"][::5]
    cases = [
        {"path": path, "seed": study.seed + index, "encoding": encoding}
        for index, path in enumerate(paths[: 1 if study.quick else 10])
        for encoding in ENCODINGS
    ]
    rows = study.run(fuse_compressed_clip, cases, train, tracking_model(train))
    table = rows.pivot_table("gain", "codec:crf", "method", sort=False)
    table["minimum"] = rows.groupby("codec:crf")["gain"].min()
    table = table.round(2).rename_axis(columns=None).reset_index()
    return [Finding("compressed-clips", "Compressed clips: dB over bicubic", rows, table)]


def fuse_compressed_clip(
    train: fsr.Faces, parts: fsr.PartModel, path: Path, seed: int, encoding: str
) -> list[Row]:
    """Return each method's gain on a clip of the photograph at `path`, saved with `encoding`."""
    clip = make_london_clip(path, seed)
    codec, crf = encoding.split(":")
    frames = compress(clip.frames, codec, crf=int(crf))
    track = fsr.track(frames, clip.rough_start(rng=seed), parts, CAMERA, rng=seed)
    faces = compare_fusions(frames, track, train, CAMERA)
    if codec == "h264":
        video = encode(clip.frames, codec, int(crf))
        faces["file"] = fuse_video_file(video, train, faces["bicubic"])
    mask = face_mask(to_high(clip.landmarks[0], 4), clip.sharp.shape)
    scores = {name: fsr.psnr(face, clip.sharp, mask=mask) for name, face in faces.items()}
    bicubic_psnr = scores.pop("bicubic")
    case = {"person": path.stem, "codec:crf": encoding}
    return [case | {"method": name, "gain": score - bicubic_psnr} for name, score in scores.items()]
