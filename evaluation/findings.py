"""A closed round's results and cases, as far as the actor may see them.

All are computed at first need, under the round's method version, and served from the store ever after. They are
stored so that a page reads little more than it shows: the results abridged, and the cases in parts.
"""

from collections.abc import Sequence
from functools import cache
from typing import Any, overload

from blindpanel.errors import NotFound
from blindpanel.studies.access import Actor, locked, require_unshredded
from evaluation.methods import EVALUATIONS
from evaluation.results import compute_results
from evaluation.results.case_rows import case_rows
from evaluation.shapes.json import Json
from evaluation.shapes.rounds import CaseRow
from panel import visibility
from panel.core.draw import Item
from panel.core.receipts import results_digest
from panel.models import Round
from panel.rating.comments import released_comments
from panel.rounds import closed, derived, documents, lifecycle

CASES_A_PART = 1000


def results_of(actor: Actor, round: Round) -> Json:
    """Every figure. An analyst who is limited to one tool gets the result of that tool alone."""
    _prepare(actor, round)
    return visibility.results(actor, _with_finding(round, _read(round, "results")))


def results_to_show(actor: Actor, round: Round) -> Json:
    """The same, with no more points of a curve than a chart can show."""
    _prepare(actor, round)
    return visibility.results(actor, _read(round, "results", "abridged"))


def committed_results(actor: Actor, round: Round) -> Json:
    """Exactly what the audit trail's digest covers, for the bundle."""
    _prepare(actor, round)
    return visibility.results(actor, _read(round, "results"))


class Cases(Sequence[CaseRow]):
    """As `cases_of`, for paging: a slice reads only the parts that it needs."""

    def __init__(self, actor: Actor, round: Round) -> None:
        _prepare(actor, round)
        self._actor, self._round = actor, round
        self._places = visibility.case_places(actor, round, _read(round, "cases", "flagged-by"))

    def __len__(self) -> int:
        return len(self._places)

    @overload
    def __getitem__(self, index: int) -> CaseRow: ...

    @overload
    def __getitem__(self, index: slice) -> list[CaseRow]: ...

    def __getitem__(self, index: int | slice) -> CaseRow | list[CaseRow]:
        return self._rows(self._places[index]) if isinstance(index, slice) else self._rows([self._places[index]])[0]

    def _rows(self, places: Sequence[int]) -> list[CaseRow]:
        parts = {part: _read(self._round, "cases", part) for part in {place // CASES_A_PART for place in places}}
        rows = [parts[place // CASES_A_PART][place % CASES_A_PART] for place in places]
        return [CaseRow(**row) for row in visibility.cases(self._actor, self._round, rows)]


def cases_of(actor: Actor, round: Round) -> list[CaseRow]:
    """By code. An analyst who is limited to one tool gets its list and the controls."""
    return Cases(actor, round)[:]


def items_of(round: Round, cases: Sequence[CaseRow]) -> list[Item]:
    """What raters answered about these cases, repeats included, in label order."""
    labels = {case.label for case in cases}
    items = (item for item in documents.draw_of(round).items if labels.issuperset(item.cases))
    return sorted(items, key=lambda item: item.label)


def comments_of(actor: Actor, round: Round) -> list[tuple[str, str, str]]:
    """The released comments on the cases that the actor may see, as label, seat and text."""
    require_results(actor, round)
    comments = sorted((label, seat, text) for (seat, label), text in released_comments(actor, round).items())
    if not comments or visibility.sees_whole_study(actor):
        return comments
    labels = {item.label for item in items_of(round, cases_of(actor, round))}
    return [comment for comment in comments if comment[0] in labels]


def require_results(actor: Actor, round: Round) -> None:
    closed.require_closed(actor, round)
    if not visibility.sees_round(actor, round):
        raise NotFound("There is no such round.")


def _name(round: Round, kind: str, *part: object) -> str:
    return "/".join(map(str, [kind, round.protocol.method_version, *part]))


def _read(round: Round, kind: str, *part: object) -> Any:
    return derived.read(round, _name(round, kind, *part))


def _with_finding(round: Round, result: Json) -> Json:
    """0.1.0 stored no finding. It is kept apart, so that what the round committed stays as it was."""
    return result if "finding" in result else {**result, "finding": _read(round, "finding")}


def _prepare(actor: Actor, round: Round) -> None:
    require_results(actor, round)
    abridged = _name(round, "results", "abridged")
    if derived.has(round, abridged):
        return
    with derived.making(round):
        if not derived.has(round, abridged):
            # It comes last, so it stands for all the rest.
            derived.keep(round, abridged, EVALUATIONS[round.protocol.method].abridge(_compute(actor, round)))


def _compute(actor: Actor, round: Round) -> Json:
    """Whatever is not stored yet. No lock of the database is held meanwhile, so no rater waits for it."""
    record = cache(lambda: closed.record_of(actor, round))
    if not derived.has(round, _name(round, "results")):
        derived.keep(round, _name(round, "results"), compute_results(record()))
    result = _read(round, "results")
    _record_once(actor, round, result)
    if "finding" not in result:
        derived.keep(round, _name(round, "finding"), compute_results(record())["finding"])

    # 0.1.0 stored the cases in one piece.
    rows = _read(round, "cases") or [vars(row) for row in case_rows(record())]
    derived.keep(round, _name(round, "cases", "flagged-by"), [list(row["ranks"]) for row in rows])
    for part, start in enumerate(range(0, len(rows), CASES_A_PART)):
        derived.keep(round, _name(round, "cases", part), rows[start : start + CASES_A_PART])
    return _with_finding(round, result)


def _record_once(actor: Actor, round: Round, result: Json) -> None:
    """Nobody sees a result before its digest is in the audit trail. That goes for one that 0.1.0 stored, too."""
    recorded = actor.study.audit_trail.filter(action="round.results_stored", data__round=round.number)
    digest = results_digest(actor.study.pk, result, documents.secret_of(round))
    with locked(actor.study):
        require_unshredded(actor.study)
        if not recorded.exists():
            version = round.protocol.method_version
            lifecycle.record(actor, round, "round.results_stored", results=digest, method_version=version)
