"""Rounds: the protocol, the draw, cases, queues and ratings."""
