"""The diagram of lesson 4: the tree of parts, and the state of one node."""

from facesr_lite import Faces
from facesr_lite.classroom import GREY, ORANGE, Diagram, Picture
from facesr_lite.video import LEAVES, NOSE, PART_NAMES, PartModel, locations_of

from ..part_marks import (
    PART_COLOURS,
    make_eigen_image,
    make_part_dots,
    make_part_outlines,
    make_tree_edges,
)
from .figures import select_people

NODES = ((250, 90), (420, 90), (335, 190), (335, 290))  # each part's centre, in screen pixels


def draw_model_diagram(model: PartModel, faces: Faces) -> Diagram:
    """Draw one of `faces`, the graph of `model`, and the mouth's location and appearance."""
    people = select_people(faces)
    image = people.images[0]
    landmarks = people.require_landmarks()[0]
    coefficients = model.describe(image, locations_of(landmarks))
    diagram = Diagram(920, 350)
    marks = make_part_outlines(landmarks) + make_tree_edges(landmarks) + make_part_dots(landmarks)
    diagram.picture(85, 175, Picture(image, "", marks), "a face and its four parts", height=190)

    nodes = [diagram.circle(*NODES[i], f"$X_{i + 1}$", colour=PART_COLOURS[i]) for i in range(4)]
    for leaf in LEAVES:
        diagram.arrow(nodes[NOSE], nodes[leaf], r"$\psi$", head=False, side=1 if leaf else -1)
    names = [diagram.label(nodes[i].x, nodes[i].top - 12, PART_NAMES[i]) for i in range(2)]
    names.append(diagram.label(nodes[NOSE].x - 66, nodes[NOSE].y + 4, "nose (root)"))
    names.append(diagram.label(nodes[3].x - 52, nodes[3].y, "mouth"))
    diagram.group(nodes + names, "The tree (sections 4 and 6)")
    diagram.label(410, 235, r"a score $\psi$" "\nfor each pair", colour=GREY, size=12)

    text = r"location $\ell$: position $(t_x, t_y)$ and scale $s$"
    location = diagram.block(715, 92, text, width=340)
    appearance = diagram.block(
        715, 142, f"appearance $a$: {model.components} coefficients", width=340
    )
    mouth = model.parts[3]
    result = diagram.picture(715, 285, mouth.draw(coefficients[3]), height=54)
    diagram.label(result.left - 14, 285, "$=$", size=16)
    diagram.label(result.right + 10, 285, "the patch $T$", ha="left")
    terms = [diagram.picture(565, 205, mouth.mean, r"mean $\bar{T}$", height=36)]
    for j, x in enumerate((685, 805)[: model.components]):
        diagram.label(x - 60, 205, f"$+\\, a_{j + 1}$", size=14)
        eigen_image = make_eigen_image(mouth, j)
        terms.append(diagram.picture(x, 205, eigen_image, f"$\\phi_{j + 1}$", height=36))
    terms.append(diagram.label(870, 205, r"$+ \cdots$", size=14))
    state = [location, appearance, result, *terms]
    node = diagram.group(state, "One part, the mouth (sections 2 and 3)", colour=ORANGE)
    diagram.arrow(nodes[3], (node.left, nodes[3].y), dashed=True, colour=GREY)
    return diagram
