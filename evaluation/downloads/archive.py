"""One download of all that outlives a study: each closed round's report, bundle, tables and receipts."""

from collections.abc import Iterator

from blindpanel import audit
from blindpanel.errors import WrongState
from blindpanel.studies.access import Actor, acting, require_unshredded
from blindpanel.studies.roles import Can
from evaluation.bundle import build_bundle, bundle_name
from evaluation.bundle.archive import Pieces, pack
from evaluation.bundle.auditing import audit_entries, receipt_of
from evaluation.bundle.writing import chain_file, json_file
from evaluation.downloads.files import File, named_file
from evaluation.exports import every_table
from evaluation.report import report_of
from evaluation.report.pdf import typeset
from panel.models import Round, State
from panel.rounds import lifecycle
from panel.studies.retention import ARCHIVE, REPORT

README = """\
Blind Panel: the records of one study. Confidential: whoever holds a tool's scores can link the codes to people.

Each closed round has a folder with its report, its tables, its bundle and the site's copies of its receipts.
To check a round, run:  blindpanel verify BUNDLE --receipt RECEIPT
Use the receipts that the auditor kept at the time, if there are any: those here prove less.
audit.jsonl is the study's audit trail, up to this download.
"""


def study_archive(actor: Actor) -> File:
    actor.require(Can.SEE_REPORT)
    require_unshredded(actor.study)
    rounds = list(actor.study.rounds.filter(state=State.CLOSED))
    if not rounds:
        raise WrongState("There is nothing to keep until a round has closed.")
    return named_file(actor.study, "", ARCHIVE, pack(_files(actor, rounds)))


def _files(actor: Actor, rounds: list[Round]) -> Iterator[Pieces]:
    yield "README.txt", [README.encode()]
    for round in rounds:
        for name, data in _files_of(actor, round):
            yield f"round-{round.number}/{name}", [data]
    # Only now, so that a failure above leaves no round marked as kept.
    with acting(actor, Can.SEE_REPORT):
        for round in rounds:
            lifecycle.record(actor, round, "export.downloaded", file=ARCHIVE)
    yield "audit.jsonl", chain_file(audit.each_as_json(audit_entries(actor)))


def _files_of(actor: Actor, round: Round) -> Iterator[tuple[str, bytes]]:
    yield REPORT, typeset(report_of(actor, round))
    yield from every_table(actor, round)
    for taken_at in ("freeze", "close"):
        yield f"{taken_at}-receipt.json", json_file(receipt_of(actor, round, taken_at))
    yield bundle_name(round), build_bundle(actor, round)
