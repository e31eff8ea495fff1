"""A seeded simulation of what the effort-saving designs save, and at what risk: `python -m benchmarks.effort`."""
