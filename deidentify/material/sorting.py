"""Bringing each person's rows together, in bounded memory. What does not fit waits in the store, sealed."""

from collections.abc import Iterator
from itertools import accumulate, pairwise

import numpy as np
import polars as pl

from deidentify.keys.identity import IdentityKey
from deidentify.material import sections
from deidentify.material.catalogue import drop_sections

BUCKETS = 64
HELD_BYTES = 128 * 2**20
# About so many bytes of rows are worked on at once.
GROUP_BYTES = 32 * 2**20


class Sorter:
    """Takes blocks with a `person` column, an index into `codes`, and gives them back in groups, by `code`."""

    def __init__(self, key: IdentityKey, codes: list[str]) -> None:
        self._key = key
        order = np.argsort(np.array(codes))
        self._codes = pl.Series("code", codes, pl.String).gather(order)
        self._ranks = pl.Series(np.argsort(order))
        # Blocks are taken apart several at a time, and those of a small file never.
        self._waiting: list[pl.DataFrame] = []
        self._held: list[list[bytes]] = [[] for _ in range(BUCKETS)]
        self._held_bytes = 0
        self._sizes = [0.0] * BUCKETS
        # By section in the store, then by bucket, the length of each piece.
        self._stored: dict[str, list[list[int]]] = {}

    def add(self, block: pl.DataFrame) -> None:
        self._waiting.append(block.with_columns(person=self._ranks.gather(block["person"])))
        if sum(each.estimated_size() for each in self._waiting) >= GROUP_BYTES:
            self._hold()

    def groups(self) -> Iterator[pl.DataFrame]:
        """Within a person, rows keep the order in which they came."""
        if self._waiting and any(self._sizes):
            self._hold()
        elif self._waiting:
            yield self._coded(self._waiting)
        frames: list[pl.DataFrame] = []
        size = 0.0
        for bucket in range(BUCKETS):
            frames += map(sections.unpack, self._pieces(bucket))
            self._held[bucket] = []
            size += self._sizes[bucket]
            if frames and (size >= GROUP_BYTES or bucket == BUCKETS - 1):
                group = self._coded(frames)
                frames, size = [], 0
                yield group

    def close(self) -> None:
        drop_sections(self._key.study, set(self._stored))

    def _hold(self) -> None:
        block, self._waiting = pl.concat(self._waiting), []
        buckets = block.with_columns(bucket=pl.col("person") * BUCKETS // len(self._codes))
        for (bucket,), rows in buckets.partition_by("bucket", as_dict=True, include_key=False).items():
            self._held[bucket].append(sections.pack(rows))
            self._held_bytes += len(self._held[bucket][-1])
            self._sizes[bucket] += rows.estimated_size()
        if self._held_bytes > HELD_BYTES:
            name = sections.new_name()
            self._stored[name] = [list(map(len, pieces)) for pieces in self._held]
            for bucket, pieces in enumerate(self._held):
                if pieces:
                    sections.put(self._key, name, {str(bucket): b"".join(pieces)})
                    pieces.clear()
            self._held_bytes = 0

    def _pieces(self, bucket: int) -> Iterator[bytes]:
        for name, lengths in self._stored.items():
            if lengths[bucket]:
                joined = sections.get(self._key, name, str(bucket))
                for start, end in pairwise(accumulate(lengths[bucket], initial=0)):
                    yield joined[start:end]
        yield from self._held[bucket]

    def _coded(self, frames: list[pl.DataFrame]) -> pl.DataFrame:
        rows = pl.concat(frames).sort("person", maintain_order=True)
        return rows.with_columns(self._codes.gather(rows["person"])).drop("person")
