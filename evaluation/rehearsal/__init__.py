"""Rounds with simulated raters, and the invented data to try them on."""
