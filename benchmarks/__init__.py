"""Simulations and benchmarks behind the figures in the docs."""
