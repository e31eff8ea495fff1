"""Upgrade the site in BLINDPANEL_HOME, finish its rounds and verify their bundles. Print what was found, as JSON.

Usage: python -m tests.released.upgrade FIXTURE_FOLDER [--backed-up] [--changed]
"""

import json
import sys
from functools import cache
from pathlib import Path

import django

from blindpanel.ops import memory
from tests.released import changes
from tests.released.team import carry_on, team_of


def main(folder, *flags):
    memory.collect_seldom()
    if "--changed" in flags:
        changes.make_all()
    django.setup()
    from blindpanel import crypto
    from evaluation.bundle.verification import verify
    from panel import startup
    from tests.evaluation import second_verifier
    from tests.evaluation.bundles import Forgery

    def faults(bundle, receipts):
        return [fault for check in verify(bundle, receipts).checks for fault in check.differences]

    # The real Argon2id, paid for once.
    crypto.stretch = cache(crypto.stretch)
    startup.prepare()
    fixture = json.loads(Path(folder, "fixture.json").read_text())
    if "--backed-up" in flags:
        fixture["rounds"] = {name: fixture["rounds"][name] for name in fixture["backed_up"]}

    found = carry_on(fixture)
    for name, round in fixture["rounds"].items():
        team, own = team_of(fixture, name), found[name]
        own["chain_fault"] = team.auditor("GET", "audit/chain/")["fault"] if round["number"] == 1 else ""
        if round["left"] == "abandoned":
            continue
        bundle, receipts = team.bundle(round["number"]), team.receipts(round["number"]).values()
        second_verifier.replay(bundle)
        own["bundle_faults"] = faults(bundle, receipts)
        own["bundle"] = {file: Forgery(bundle).read(file) for file in ("protocol.json", "results.json", "ratings.csv")}
        own["recorded"] = team.auditor("GET", f"audit/?action=round.results_stored&round={round['number']}")["count"]
        kept = Path(folder, "bundles", f"{name}.zip")
        if "--changed" in flags and kept.exists():
            own["kept_bundle_faults"] = faults(kept.read_bytes(), receipts)
        if "--backed-up" in flags:
            own["headline"] = team.admin("GET", f"rounds/{round['number']}/report/")["headline"]
    print(json.dumps(found))


if __name__ == "__main__":
    main(*sys.argv[1:])
