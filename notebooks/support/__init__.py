"""The figures, explorers, diagrams and exercise checkers of the lessons, one package for each.

``facesr lab`` copies this directory with the notebooks, so you can open and change any figure's
code. It imports only documented names of ``facesr_lite``, and keeps running after an upgrade.
"""
