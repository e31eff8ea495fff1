"""The digests that a round commits to. Pure, so that `verify` recomputes them with the same code.

Each takes a document as it was stored, never one of today's classes: a class that gains a field would be spelled
differently, and every earlier round would fail its own receipt.
"""

from typing import Any

from blindpanel import large_json
from blindpanel.digests import CANONICAL, canonical, digest
from panel.core.draw import Population

Stored = dict[str, Any]


def freeze_digests(study: object, protocol: Stored, population: Population, secret: bytes) -> dict[str, str]:
    """What freezing fixes. The scores' digest covers each tool's name and doubles, in the order of the names."""
    tools = sorted(population.scores)
    scores = canonical(tools) + b"".join(population.scores[tool].astype("<f8").tobytes() for tool in tools)
    digests = {
        "protocol": digest(study, "protocol", canonical(protocol)),
        "population": digest(study, "population", canonical(population.codes)),
        # Salted with the secret, or a digest of few levels over few people could be guessed before close.
        "scores": digest(study, "scores", secret + scores),
        "seed": digest(study, "seed", secret),
    }
    if population.left_out:
        digests["left_out"] = digest(study, "left_out", canonical(population.left_out))
    return digests


def phrase_digest(study: object, phrase: str) -> str:
    return digest(study, "phrase", phrase.encode())


def draw_digest(study: object, draw: Stored, seed: bytes) -> str:
    return digest(study, "draw", seed + canonical(draw))


def rating_digest(
    study: object, *, round_number: int, seat: str, item: str, version: int, answer: Stored, comment: str, salt: str
) -> str:
    """`comment` is the sealed comment's digest, or empty. The salt keeps the few possible answers from being tried."""
    rating = {"round": round_number, "seat": seat, "item": item, "version": version, "comment": comment, "salt": salt}
    return digest(study, "rating", canonical(answer | rating))


def results_digest(study: object, results: Stored, secret: bytes) -> str:
    """Salted with the secret, since the audit trail outlives shredding and a small round's results could be tried."""
    return digest(study, "results", secret + large_json.dumps(results, **CANONICAL))
