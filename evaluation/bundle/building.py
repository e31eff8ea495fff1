"""Making a closed round's bundle."""

from collections.abc import Iterator
from functools import partial

from blindpanel import audit
from blindpanel.studies.access import Actor, acting
from blindpanel.studies.roles import Can
from evaluation.bundle.archive import pack
from evaluation.bundle.contents import Contents, Entry, Version
from evaluation.bundle.writing import files_of
from evaluation.findings import committed_results
from panel.models import Round
from panel.rating.ratings import comment_digest, each_version
from panel.rounds import documents, lifecycle
from panel.rounds.closed import panel_of, require_closed


def build_bundle(actor: Actor, round: Round) -> bytes:
    require_closed(actor, round, Can.SEE_REPORT)
    contents = Contents(
        study=str(actor.study.pk),
        round=round.number,
        simulated=actor.study.simulated,
        stored_protocol=documents.stored_protocol(round),
        population=documents.frozen_population(round),
        secret=documents.secret_of(round),
        phrase=round.phrase,
        stored_draw=documents.stored_draw(round),
        panel=panel_of(round),
        ratings=partial(_versions, round),
        receipts={"freeze": round.freeze_receipt or {}, "close": round.close_receipt or {}},
        results=committed_results(actor, round),
    )
    return pack(files_of(contents, _chain(actor, round)))


def _versions(round: Round) -> Iterator[Version]:
    for saved in each_version(round):
        comment = comment_digest(round.study_id, saved.sealed_comment)
        yield Version(
            saved.entry, saved.seat, saved.item, saved.version, saved.stored_answer, saved.answer, comment, saved.salt
        )


def _chain(actor: Actor, round: Round) -> Iterator[Entry]:
    """It ends with the entry for this very download, so that a trail cut short shows."""
    with acting(actor, Can.SEE_REPORT):
        last = lifecycle.record(actor, round, "round.bundled")
    yield from audit.each_as_json(actor.study.audit_trail.filter(number__lte=last.number))


def bundle_name(round: Round) -> str:
    return f"round-{round.number}-bundle-{'simulated' if round.study.simulated else 'confidential'}.zip"
