"""Which rater gets which items, and in what order. Pure, like the draw."""

from collections import Counter
from collections.abc import Mapping, Sequence

from panel.core.draw import Item
from panel.core.protocol import Protocol
from panel.core.randomness import RandomStream


def allocate(
    protocol: Protocol, items: Sequence[Item], disciplines: Mapping[str, str], seed: bytes
) -> dict[str, list[str]]:
    """Each seat's queue of item labels. `disciplines` is by seat label, in seat order."""
    shares = deal(protocol, items, disciplines, seed)
    return {seat: queue_order(protocol, share, seat, seed) for seat, share in shares.items()}


def deal(
    protocol: Protocol, items: Sequence[Item], disciplines: Mapping[str, str], seed: bytes
) -> dict[str, list[Item]]:
    """Each seat's items, in the drawn order."""
    originals = [item for item in items if not item.is_repeat]
    shares = _split(originals, disciplines, protocol.raters_per_case or len(disciplines), RandomStream(seed, "split"))
    repeats = [item for item in items if item.is_repeat]
    for share in shares.values():
        own = {item.label for item in share}
        share += [item for item in repeats if item.cases[0] in own]
    return shares


def queue_order(protocol: Protocol, items: Sequence[Item], seat: str, seed: bytes) -> list[str]:
    """A rater's own random order. Pairs that may stop early keep the drawn order, which all raters share."""
    originals = [item.label for item in items if not item.is_repeat]
    if protocol.stop_early:
        return originals
    stream = RandomStream(seed, f"order/{seat}")
    queue = stream.shuffled(originals)
    # A case only ever moves back, so the search for it starts where it was dealt.
    dealt = {label: place for place, label in enumerate(queue)}
    for item in items:
        if item.is_repeat and (first := item.cases[0]) in dealt:
            # In the later half of what follows the first showing, so that the answer is no longer fresh.
            earliest = (queue.index(first, dealt[first]) + len(queue) + 2) // 2
            queue.insert(earliest + stream.below(len(queue) + 1 - earliest), item.label)
    return queue


def _split(items: list[Item], disciplines: Mapping[str, str], each: int, stream: RandomStream) -> dict[str, list[Item]]:
    """Give each item to `each` seats, so that every item's raters mirror the panel and all carry a like load."""
    if each >= len(disciplines):
        return {seat: list(items) for seat in disciplines}
    shares: dict[str, list[Item]] = {seat: [] for seat in disciplines}
    members = Counter(disciplines.values())
    # How far each discipline is behind its share of the work, in units of one over the panel's size.
    owed = dict.fromkeys(members, 0)
    for item in items:
        for discipline, size in members.items():
            owed[discipline] += each * size
        free = stream.shuffled(list(disciplines))
        for _ in range(each):
            seat = min(free, key=lambda seat: (-owed[disciplines[seat]], len(shares[seat])))
            free.remove(seat)
            shares[seat].append(item)
            owed[disciplines[seat]] -= len(disciplines)
    return shares
