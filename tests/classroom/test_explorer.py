import numpy as np

from facesr_lite.classroom import Chart, Explorer, Line, Picture, Sheet, box, slider


def draw_grey(level):
    if level == 3:
        raise ValueError("<b>three</b>")
    return Sheet([Picture(np.full((8, 8), level / 4), "grey")])


def test_an_error_is_shown_as_text_and_clears():
    explorer = Explorer(draw_grey, level=slider("level", 0, 4, 0))
    first = explorer.picture.value
    explorer.controls["level"].value = 3
    assert "&lt;b&gt;three" in explorer.message.value and explorer.picture.value == first
    explorer.controls["level"].value = 4
    assert explorer.error is None and "three" not in explorer.message.value
    assert explorer.picture.value != first and "facesr-busy" not in explorer._dom_classes


def test_pictures_are_enlarged_without_smoothing_on_one_grey_scale():
    pixels = np.asarray(Picture(np.array([[0.2, 0.6]])).render(10))
    assert (pixels[:, :10] == 51).all() and (pixels[:, 10:] == 153).all()


def test_a_box_is_drawn_at_its_pixel_coordinates():
    marked = Picture(np.zeros((10, 10)), "", [box(1.5, 3.5, 4.5, 7.5)]).render(100)
    assert np.allclose(marked.getbbox(), (20, 40, 50, 80), atol=2)  # the line is 2 wide


def test_rendering_a_chart_does_not_modify_the_cached_axes():
    def render_chart(y):
        return Chart([Line([0, 1], [0, y], "a")], ylim=(0, 1)).render(150).tobytes()

    first = render_chart(1)
    assert render_chart(0.5) != first and render_chart(1) == first


def test_a_slider_accepts_a_float_value():
    assert slider("level", 0, 1, 0.5, step=0.1).value == 0.5


def test_each_yielded_sheet_is_displayed_before_the_next_is_computed():
    events = []

    def draw(level):
        for step in (1, 2):
            events.append("work")
            yield draw_grey(level + step / 4)

    explorer = Explorer(draw, level=slider("level", 0, 2, 0))
    explorer.picture.observe(lambda _: events.append("shown"), "value")
    events.clear()
    explorer.controls["level"].value = 1
    assert events == ["work", "shown", "work", "shown"]
