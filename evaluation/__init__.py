"""Every published score and timing, with the code that measures it. See README.md."""
