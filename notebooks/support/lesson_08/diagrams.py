"""The diagram of lesson 8: the pipeline for photographs."""

import numpy as np
from PIL import Image

from facesr_lite.arrays import Array
from facesr_lite.classroom import GREEN, ORANGE, SKY, Diagram, Dots, Node, Picture
from facesr_lite.data import as_grey
from facesr_lite.photos import Restoration

from .figures import make_photo_picture


def draw_pipeline_diagram(photo: Image.Image, faces: list[Array], result: Restoration) -> Diagram:
    """Draw the detection of `faces` in `photo`, and the colour restoration that gave `result`."""
    diagram = Diagram(900, 440)
    grey = as_grey(photo)
    height = min(70, round(110 * photo.height / photo.width))
    points = Dots(*np.vstack(faces).T, size=3, colour=SKY)
    detection = [
        diagram.picture(90, 75, grey, "photograph", height=height),
        diagram.block(255, 75, "1. detector:\nmany boxes", colour=ORANGE),
        diagram.block(435, 75, "2. supervised descent:\nlandmarks in each", colour=ORANGE),
        diagram.block(625, 75, "3. classifier:\nis it a face?", colour=ORANGE),
        diagram.picture(810, 75, Picture(grey, "faces, landmarks", [points]), height=height),
    ]
    diagram.chain(*detection)
    diagram.group([*detection, Node(25, 75), Node(875, 75)], "Find the faces (section 1)")

    _, *chroma = result.low.convert("YCbCr").split()
    mid_grey = Image.new("L", result.low.size, 128)
    colours = Image.merge("YCbCr", [mid_grey, *chroma]).convert("RGB")
    low = diagram.picture(90, 310, make_photo_picture(result.low), "LR picture", height=84)
    luminance = diagram.picture(255, 245, as_grey(result.low), "luminance", height=70)
    network = diagram.block(435, 245, "blind network", colour=ORANGE)
    guide = diagram.picture(625, 245, as_grey(result.restored), height=70)
    diagram.label(guide.right + 8, 238, "HR luminance", ha="left", size=12)
    colour = diagram.picture(255, 360, make_photo_picture(colours), "chroma", height=70)
    guided = diagram.block(625, 360, "guided filter", colour=GREEN)
    high = diagram.picture(810, 360, make_photo_picture(result.restored), "HR estimate", height=70)
    diagram.chain(low, luminance, network, guide, guided, high)
    diagram.chain(low, colour, guided)
    members = [luminance, colour, Node(25, 300), Node(875, 300)]
    diagram.group(members, "Restore in colour (section 3)")
    return diagram
