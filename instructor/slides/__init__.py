"""Build a slide deck for each lesson from the lesson's notebook.

`lesson` runs a notebook and parses it into blocks, and `explorers` records its sliders. `outline`
selects the text of each slide, using `section` and `prose`. `figures` and `sheets` render the
images at slide size, and `document` assembles one HTML file.
"""
