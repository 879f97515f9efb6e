"""Scripts for maintainers, and the lesson drivers that the tests and benchmarks share."""
