"""The end of a study's data: destroying the identities, or shredding all of it."""

from blindpanel import audit
from blindpanel.errors import BadInput, WrongState
from blindpanel.models import Study
from blindpanel.studies import batches
from blindpanel.studies.access import Actor, acting, require_unshredded
from blindpanel.studies.locking import tidying, turn
from blindpanel.studies.roles import Can
from deidentify.keys.datakey import DataKey
from deidentify.keys.erasing import erase_identities, erase_study
from deidentify.keys.identity import keyring
from deidentify.storage import store
from deidentify.storage.columns import COLUMNS
from deidentify.storage.work import at_commit, working
from panel.cases.prepared import drop_cases
from panel.core.option_kinds import Lines, Text
from panel.core.protocol import OPTIONS
from panel.models import Case, Round, State
from panel.rounds.lifecycle import UNDER_WAY
from panel.studies import leftovers

# As the audit trail names their downloads. The archive holds every closed round's report and bundle.
REPORT, ARCHIVE = "report.pdf", "archive.zip"
ERASED = "[erased]"


def never_kept(study: Study) -> list[Round]:
    """The closed rounds whose report or bundle nobody has downloaded."""
    taken = set()
    for entry in audit.entries_of(study, ["export.downloaded", "round.bundled"]):
        taken.add((entry.data.get("round"), entry.data.get("file", "bundle")))
    missing = []
    for round in study.rounds.filter(state=State.CLOSED):
        if (round.number, ARCHIVE) not in taken and not {(round.number, REPORT), (round.number, "bundle")} <= taken:
            missing.append(round)
    return missing


def check_destroy(actor: Actor) -> None:
    """A scenario round has no people, so it can go on."""
    actor.require(Can.MANAGE)
    keyring(actor.study)
    _refuse([round for round in actor.study.rounds.filter(state__in=UNDER_WAY) if round.protocol.draws_people])


def check_shred(actor: Actor) -> None:
    actor.require(Can.MANAGE)
    require_unshredded(actor.study)
    _refuse(list(actor.study.rounds.filter(state__in=UNDER_WAY)))


def destroy_identities(actor: Actor, *, study_name: str) -> None:
    """Nobody can turn a code into a person again. Closed rounds keep their results, by code."""
    with working(actor, Can.MANAGE):
        check_destroy(actor)
        _confirm(actor, study_name)
        people = keyring(actor.study).people
        for round in actor.study.rounds.all():
            if round.protocol.draws_people:
                _erase_cases(round)
        for tool in actor.study.tools.all():
            store.drop(actor.study, COLUMNS + tool.scores_name)
        at_commit(actor.study.rounds.update, comments_waiting=0)
        at_commit(audit.record, actor, "study.identities_destroyed", people=people)
        erase_identities(actor)


def shred(actor: Actor, *, study_name: str) -> None:
    """Everything that was sealed goes, with the data key. So does typed text, which could name someone."""
    with acting(actor, Can.MANAGE):
        check_shred(actor)
        _confirm(actor, study_name)
        for round in actor.study.rounds.all():
            _erase_text(round)
        actor.study.tools.update(indicators="", risk_metric="")
        audit.record(actor, "study.shredded", rounds=actor.study.rounds.count())
        erase_study(actor.study)
    with tidying():
        leftovers.sweep(actor.study)


def _erase_cases(round: Round) -> None:
    """Even a redacted case can single a person out. Ratings hang on the rows, so these are only emptied.

    No page shows them after close, so that need not wait for the commit.
    """
    drop_cases(round)
    store.drop(round.study, round.stored("events/"))
    key = DataKey(round.study)
    for batch in batches.of_rows(round.cases.all()):
        emptied = [key.seal_json(case, {}) for case in Case.objects.filter(pk__in=batch).defer("sealed")]
        with turn(round.study):
            Case.objects.bulk_update(emptied, ["sealed"])


def _erase_text(round: Round) -> None:
    protocol = round.protocol_json
    for name, option in OPTIONS.items():
        if protocol.get(name) and isinstance(option.kind, Text | Lines):
            protocol[name] = ERASED if isinstance(option.kind, Text) else []
    for tool in protocol.get("tools", []):
        tool.update(indicators=ERASED, risk_metric=ERASED)
    for field in ("phrase", "unwitnessed_reason", "abandon_reason"):
        if getattr(round, field):
            setattr(round, field, ERASED)
    round.comments_waiting = 0
    round.save()


def _refuse(under_way: list[Round]) -> None:
    if under_way:
        numbers = ", ".join(str(round.number) for round in under_way)
        which = f"Round {numbers} is" if len(under_way) == 1 else f"Rounds {numbers} are"
        raise WrongState(f"{which} still under way. Close or abandon every such round first.")


def _confirm(actor: Actor, study_name: str) -> None:
    if study_name.split() != actor.study.name.split():
        raise BadInput("That is not the study's name. Nothing was deleted.")
