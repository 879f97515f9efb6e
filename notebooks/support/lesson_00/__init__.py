"""The figure and the explorer of lesson 0."""
