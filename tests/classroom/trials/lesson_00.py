"""The edits and exercise answers that the tests try on lesson 0."""

EDITS = [{"factor=4": "factor=3, noise=0.05", 'METHOD = "patch"': 'METHOD = "eigenface"'}]
ANSWERS = {}
