"""The diagram of lesson 7: multi-frame super-resolution."""

from facesr_lite import Camera, Faces
from facesr_lite.arrays import Array
from facesr_lite.classroom import ORANGE, Diagram, Picture
from facesr_lite.video import Track
from facesr_lite.video.fusion import collect

from ..part_marks import make_part_dots


def draw_fusion_diagram(frames: Array, track: Track, train: Faces, camera: Camera) -> Diagram:
    """Draw how `frames` become samples, and how the samples and a prior give the HR face."""
    clip = collect(frames, track, train, camera)
    samples = clip.samples.grid.crop(clip.samples.values)
    high = clip.picture(clip.estimate_with_prior())
    tracked = [Picture(frames[t], marks=make_part_dots(track.landmarks[t])) for t in range(4)]

    diagram = Diagram(920, 330, "Multi-frame super-resolution")
    estimate = diagram.block(615, 108, "MAP estimate: undo the blur $A$\n(sections 3 and 5)")
    diagram.chain(
        diagram.stack(80, 108, tracked, "LR frames, tracked\n(section 4)", height=100),
        diagram.block(240, 108, "register\n(section 2)"),
        diagram.picture(400, 108, samples, "samples $y$ on the HR grid\n(black: none)", height=112),
        estimate,
        diagram.picture(845, 108, high, r"HR face $\hat h$", height=112),
    )
    faces = diagram.stack(400, 262, train.images[:3], "training faces", height=56)
    text = "prior: smooth images, or\nsimilar tiles of faces"
    prior = diagram.block(615, 262, text, colour=ORANGE)
    diagram.chain(faces, prior, estimate)
    return diagram
