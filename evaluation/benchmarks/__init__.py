"""Timings of the package beside baselines: ``python -m evaluation.benchmarks``."""
