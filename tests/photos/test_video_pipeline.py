import sys

import pytest
from tqdm import tqdm

from facesr_lite.photos import video_pipeline


@pytest.mark.parametrize("first", [0, 1, 5, 6, 137, 2990, 2999, None])
def test_the_first_frame_with_a_face_is_found_with_few_searches(first, monkeypatch):
    searched = []

    def find_faces(index):
        searched.append(index)
        return ["face"] if first is not None and index >= first else []

    monkeypatch.setattr(video_pipeline, "find_faces", find_faces)
    assert video_pipeline.find_first_face(iter(range(3000))) == first
    assert len(searched) < 150


@pytest.mark.parametrize("is_terminal", [True, False])
def test_progress_is_drawn_only_on_a_terminal(monkeypatch, is_terminal):
    bars = []

    def record_bar(*arguments, **options):
        bars.append(tqdm(*arguments, **options))
        return bars[-1]

    monkeypatch.setattr(sys.stderr, "isatty", lambda: is_terminal)
    monkeypatch.setattr(video_pipeline, "tqdm", record_bar)
    video_pipeline.iterate_frames("clip.mp4", "tracking", progress=True)
    assert bars[0].disable is not is_terminal
