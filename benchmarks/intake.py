"""Times reading a roster and scores and matching them, beside pandas. All people are generated.

python -m benchmarks.intake [PEOPLE]
"""

import io
import random
import sys
import time
from collections.abc import Callable

import numpy as np
import pandas  # type: ignore[import-untyped]
from numpy.typing import NDArray

from blindpanel.tables import read_table
from deidentify.intake import read_roster, read_scores

REPEATS = 3


def generate(people: int) -> tuple[bytes, bytes]:
    chance = random.Random(1)
    roster = "".join(f"E{n:07},Zoë{n % 977} Name{n},p{n}@example.com,Unit {n % 40}\n" for n in range(people))
    scores = "".join(f"e{n:07},{chance.random():.6f}\n" for n in chance.sample(range(people), people))
    return f"id,name,email,unit\n{roster}".encode(), f"user,score\n{scores}".encode()


def ours(roster: bytes, scores: bytes) -> NDArray[np.float64]:
    return read_scores(read_table(scores), read_roster(read_table(roster)).roster).values


def peer(roster: bytes, scores: bytes) -> NDArray[np.float64]:
    """Is told the encoding, separator, header and columns, and checks nothing."""
    people = pandas.read_csv(io.BytesIO(roster), dtype=str)
    scored = pandas.read_csv(io.BytesIO(scores), dtype={"user": str})
    return scored.set_index(scored["user"].str.lower())["score"].reindex(people["id"].str.lower()).to_numpy()


def timed(read: Callable[[bytes, bytes], NDArray[np.float64]], files: tuple[bytes, bytes]) -> float:
    start = time.process_time()
    read(*files)
    return time.process_time() - start


def main() -> None:
    people = int(sys.argv[1]) if sys.argv[1:] else 100_000
    files = generate(people)
    np.testing.assert_allclose(ours(*files), peer(*files))
    for name, read in (("Blind Panel", ours), ("pandas", peer)):
        print(f"{name}: {min(timed(read, files) for _ in range(REPEATS)):.2f} s of CPU for {people:,} people")


if __name__ == "__main__":
    main()
