from argparse import ArgumentParser
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError

from blindpanel.ops.command import ProductCommand
from evaluation.bundle.archive import MAX_RECEIPT, MAX_ZIP, read_within
from evaluation.bundle.reading import read_receipt
from evaluation.bundle.verification import Verification, verify
from evaluation.methods import EVALUATIONS
from evaluation.presentation.rounds import headline
from evaluation.presentation.terminal import show_lines


class Command(ProductCommand):
    help = "Replays a round's draw, audit trail and every figure from its bundle. Needs no database and no network."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("bundle", metavar="BUNDLE", help="the zip")
        about = "a receipt that you kept, to prove that nothing changed since (repeat it for both)"
        parser.add_argument("--receipt", metavar="FILE", action="append", default=[], help=about)
        parser.add_argument("--json", action="store_true", help="print one JSON object")

    def handle(self, *args: Any, **options: Any) -> None:
        receipts = [read_receipt(Path(path).name, read_within(path, MAX_RECEIPT)) for path in options["receipt"]]
        found = verify(read_within(options["bundle"], MAX_ZIP), receipts)
        if options["json"]:
            self.print_json(found.as_json())
        else:
            show_lines(list(_lines(found)), self.stdout)
        if not found.verified:
            failed = ", ".join(check.name for check in found.checks if check.differences)
            raise CommandError(f"The bundle does not verify. What differs: {failed}.")


def _lines(found: Verification) -> Iterator[str]:
    bundle = found.bundle
    yield f"Round {bundle.round} of study {bundle.study}{' (simulated)' if bundle.simulated else ''}"
    yield ""
    for check in found.checks:
        yield f"{'DIFFERS' if check.differences else 'agrees':<9}{check.name:<16}Checked that {check.checked}."
        yield from (f"{'':<25}- {difference}" for difference in check.differences)
    yield ""
    if not found.verified:
        return
    abridged = EVALUATIONS[bundle.protocol.method].abridge(bundle.results_with_finding())
    yield f"The bundle verifies. {headline(abridged)}"
    yield f"The auditor's phrase was “{bundle.phrase}”." if bundle.phrase else "The draw was not witnessed."
    if not found.receipts:
        yield "That shows it to be consistent. Only a --receipt that you kept shows that it was not rewritten whole."
    elif "close" not in found.receipts:
        yield "A freeze receipt covers nothing after the freeze. Add the close receipt to cover the answers too."
