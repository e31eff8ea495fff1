"""The admin's actions on approved cases: the blinding check, the preview, and making them what raters get."""

from dataclasses import replace

from blindpanel import sql
from blindpanel.digests import canonical, digest
from blindpanel.errors import BadInput, NotFound, WrongState
from blindpanel.studies import batches
from blindpanel.studies.access import Actor
from blindpanel.studies.roles import Can
from deidentify.storage import store
from deidentify.storage.work import at_commit
from panel.cases.blinding import LEAK_WORDING, Leak
from panel.cases.events import NO_SUCH_PERSON, EventsPage, Wanted, events_page, records_name
from panel.cases.flat_rows import from_rows
from panel.cases.preparation import Preparation, keep_preparation, preparation_of
from panel.cases.prepared import PreparedCases, drop_cases, keep_cases
from panel.cases.records import Records, pack_records
from panel.cases.renumbering import renumbered
from panel.cases.summary.cases import summarise
from panel.cases.summary.fitting import ROOM, fitted
from panel.cases.summary.shapes import Shown, is_empty
from panel.core.draw import Draw, Item
from panel.core.evidence import BLOCK
from panel.models import Case, Round, State
from panel.rounds import documents, lifecycle
from panel.rounds.scenarios import scenario_rows


def prepare_scenarios(round: Round, drawn: Draw) -> None:
    """Scenarios name nobody and have no arms, so they need no custodian. Part of the draw."""
    rows = scenario_rows(round)
    layout, cases = from_rows({label: rows[name] for label, name in drawn.codes.items()}, None)
    keep_cases(round, layout, {label: case.packed() for label, case in cases.items()})
    keep_preparation(round, Preparation(fields=[], approved=True))


def blinding_check(actor: Actor, round: Round) -> list[tuple[Leak, str]]:
    """Each finding, with the reason for showing it to raters; empty while it is withheld."""
    actor.require(Can.PREVIEW_CASES)
    lifecycle.require_state(round, State.DRAWN)
    prepared = preparation_of(round, approved=True)
    return [(leak, prepared.kept.get(leak.field, "")) for leak in prepared.findings]


def keep_field(actor: Actor, round: Round, *, field: str, reason: str) -> None:
    """Show raters a source or field despite a finding. An empty reason withholds it again."""
    with lifecycle.changing(actor, round, Can.MANAGE, State.DRAWN):
        prepared = preparation_of(round, approved=True)
        kinds = {leak.field: leak.kind for leak in prepared.findings}
        if field not in kinds:
            raise BadInput("The blinding check found nothing in that field.")
        kept = {name: why for name, why in (prepared.kept | {field: reason.strip()}).items() if why}
        keep_preparation(round, replace(prepared, kept=kept))
        lifecycle.record(
            actor, round, "round.field_kept" if field in kept else "round.field_dropped", kind=kinds[field]
        )


def preview(actor: Actor, round: Round) -> dict[str, list[Shown]]:
    """By label, in label order, each case or pair exactly as raters will get it."""
    items, cases, hidden = _previewing(actor, round)
    return {item.label: _published(item, cases, hidden)[0] for item in items}


def preview_at(actor: Actor, round: Round, position: int) -> tuple[str, list[Shown], int]:
    """The label and cases at that place in the preview, from 1, and how many places there are."""
    items, cases, hidden = _previewing(actor, round)
    if not 1 <= position <= len(items):
        raise NotFound("There is no such case.")
    item = items[position - 1]
    return item.label, _published(item, cases, hidden)[0], len(items)


def preview_events(actor: Actor, round: Round, label: str, wanted: Wanted) -> EventsPage:
    items, cases, hidden = _previewing(actor, round)
    people = next((item.cases for item in items if item.label == label), ())
    if not 1 <= wanted.person <= len(people):
        raise NotFound(NO_SUCH_PERSON)
    return events_page(renumbered(cases.visible(people[wanted.person - 1], hidden)[0]), wanted)


def require_ready(round: Round) -> None:
    if "" in preparation_of(round, approved=True).hidden:
        raise WrongState(f"{LEAK_WORDING['no_material']} Have the missing material loaded, or record why you go on.")


def publish(round: Round) -> str:
    """Store what raters will see and nothing more, and return its digest.

    Part of opening. The cases are written at once, but nobody reaches them without a seat.
    """
    study, hidden, cases = round.study, preparation_of(round).hidden, PreparedCases(round)
    drawn, key = documents.draw_of(round), store.sealing_key(study)
    for_everyone, in_blocks = set(drawn.for_everyone), round.protocol.stop_early
    digests: dict[str, list[str]] = {}
    all_empty = True

    def case_row(index: int, item: Item, repeat_of: int | None) -> sql.Row:
        nonlocal all_empty
        shown, all_records = _published(item, cases, hidden)
        all_empty = all_empty and all(map(is_empty, shown))
        records = list(map(pack_records, all_records))
        digests[item.label] = [digest(study.pk, "material", part) for part in (canonical(shown), *records)]
        # A repeat gets a copy, so that asking for its events is no different.
        for person, packed in enumerate(records, 1):
            store.put(study, records_name(round, item.label, person), packed)
        return {
            "study_id": study.pk.hex,
            "round_id": round.pk,
            "label": item.label,
            "repeat_of_id": repeat_of,
            "block": index // BLOCK + 1 if in_blocks else None,
            "for_everyone": item.is_repeat or item.label in for_everyone,
            "decided": False,
            "sealed": key.seal_json(Case(round=round, label=item.label), shown).sealed,
        }

    items = list(enumerate(drawn.items))
    batches.insert(study, Case, (case_row(index, item, None) for index, item in items if not item.is_repeat))
    ids = dict(round.cases.values_list("label", "pk"))
    batches.insert(study, Case, (case_row(index, item, ids[item.cases[0]]) for index, item in items if item.is_repeat))
    if hidden and all_empty:
        raise WrongState("Every field is withheld, so raters would see empty cases. Have other case material loaded.")
    # They hold the withheld fields, which nobody needs any more.
    drop_cases(round)
    return digest(study.pk, "material", canonical(digests))


def _previewing(actor: Actor, round: Round) -> tuple[list[Item], PreparedCases, set[str]]:
    with lifecycle.working_on(actor, round, Can.PREVIEW_CASES, State.DRAWN):
        prepared, drawn = preparation_of(round, approved=True), documents.draw_of(round)
        if not prepared.previewed:
            keep_preparation(round, replace(prepared, previewed=True))
            at_commit(lifecycle.record, actor, round, "round.previewed")
        items = sorted((item for item in drawn.items if not item.is_repeat), key=lambda item: item.label)
        return items, PreparedCases(round), prepared.hidden


def _published(item: Item, cases: PreparedCases, hidden: set[str]) -> tuple[list[Shown], list[list[Records]]]:
    shown, all_records = [], []
    for label in item.cases:
        records, peers = cases.visible(label, hidden)
        records = renumbered(records)
        case = summarise(item.label if item.is_repeat else label, records, peers)
        shown.append(fitted(case, ROOM // len(item.cases)))
        all_records.append(records)
    return shown, all_records
