"""Seeded simulations of how often each default interval covers the truth: `python -m benchmarks.coverage`."""
