"""The playground: two methods side by side, with a control for every setting.

Only `widget`, `controls` and `page` depend on the notebook's display. The rest runs without it:

1. `settings` lists what can be set, and the values that each control offers.
2. `comparison` holds the state. `image_comparison` and `video_comparison` compute the results
   with the functions of `facesr_lite.experiments`, and `step_cache` caches each step.
3. `screens` and `sweeps` draw the results, `script` writes code, and `export` writes files.
"""
