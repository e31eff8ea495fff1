"""Invented studies, set up through the product's own actions. All people are generated."""

import random
import secrets
from collections.abc import Sequence
from datetime import timedelta
from functools import cache
from typing import Any

from django.urls import reverse
from django.utils import timezone

from benchmarks.live.browser import Browser, Reply
from blindpanel.accounts import actions as accounts
from blindpanel.models import User
from blindpanel.studies import membership
from blindpanel.studies.access import Actor, actor_in
from blindpanel.studies.roles import Discipline, Role
from deidentify.keys import custody
from deidentify.roster import raters
from deidentify.views.unlocking import LOCKED
from panel.cases import review
from panel.core.protocol import Protocol
from panel.models import Round
from panel.rounds import actions
from panel.studies import tools
from panel.uploads.base import Upload
from panel.uploads.material import MaterialUpload
from panel.uploads.roster import RosterUpload
from panel.uploads.scores import ScoresUpload
from restapi.tokens import create_token

PASSWORD, PASSPHRASE = secrets.token_urlsafe(), secrets.token_urlsafe()
_CREDENTIAL = accounts.Credential(PASSWORD)
_RUBRIC: dict[str, Any] = {
    "organisation_size": 2_000_000,
    "selection": "Everyone",
    "collection_start": "2025-01-01",
    "collection_end": "2025-12-31",
    "instructions": "Would you open a review of this person?",
    "draw_ties": True,
}


@cache
def people_file(people: int) -> bytes:
    """About 85 bytes a person. The one file serves as roster, scores and case material."""
    chance = random.Random(people)
    rows = (
        f"E{n:08},{chance.random():.6f},Person {chance.getrandbits(40):x},Unit {n % 97},"
        f"Reviewed {chance.randrange(50)} times; reference {chance.getrandbits(64):x}\n"
        for n in range(people)
    )
    return ("id,score,name,unit,notes\n" + "".join(rows)).encode()


@cache
def _owner() -> User:
    token = accounts.first_account_token()
    return accounts.make_first_account(token, email="admin@example.org", name="Admin", credential=_CREDENTIAL)


@cache
def _session(user: User) -> Browser:
    return Browser(0)


def browser_of(actor: Actor, port: int) -> Browser:
    """Each person signs in once. Their session then works on every server of the site."""
    browser = _session(actor.user)
    browser.port = port
    return browser if browser.cookies else browser.sign_in(actor.user.email, PASSWORD)


class InventedStudy:
    """It has a key, a tool and raters, and an admin who is also custodian."""

    def __init__(self, panel: int = 1) -> None:
        self.study = membership.start_study(_owner(), name="Invented study", simulated=True).study
        membership.become_custodian(actor_in(_owner(), self.study.pk))
        self.admin = actor_in(_owner(), self.study.pk)
        self.raters = [self._join(number) for number in range(panel)]
        custody.create_key(self.admin, passphrase=PASSPHRASE)
        self.tool = tools.add_tool(self.admin, name="Invented tool", indicators="None", risk_metric="A random number")
        self.token = create_token(self.admin, name="Benchmark", expires_at=timezone.now() + timedelta(days=1))

    def _join(self, number: int) -> Actor:
        email, discipline = f"rater{number}@example.org", Discipline.values[number % len(Discipline)]
        invitation = membership.invite(self.admin, email=email, role=Role.RATER, discipline=discipline)
        if user := User.objects.filter(email=email).first():
            membership.accept_invitation(user, invitation)
        else:
            user = accounts.join_by_invitation(invitation, name=f"Rater {number}", credential=_CREDENTIAL)
        return actor_in(user, self.study.pk)

    def load(self, people: int) -> "InventedStudy":
        self._upload(RosterUpload(self.admin), people)
        self._upload(ScoresUpload(self.admin, self.tool), people)
        self._upload(MaterialUpload(self.admin), people, fields=["unit", "notes"], from_tool=False)
        self.check_raters()
        return self

    def load_roster(self, people: int) -> None:
        self._upload(RosterUpload(self.admin), people)
        self.check_raters()

    def _upload(self, upload: Upload[Any], people: int, **options: Any) -> None:
        key = custody.unlock(self.admin, PASSPHRASE, to=upload.key_use)
        known = upload.people(key)
        reading, _ = upload.read(upload.table(people_file(people)), known, options)
        upload.store(reading, known, options, key)

    def check_raters(self) -> None:
        raters.check_raters(self.admin, custody.unlock(self.admin, PASSPHRASE, to="check_raters"))

    def draft(self, drawn: int, **choices: Any) -> Round:
        half = drawn // 2
        usual: dict[str, Any] = {"tools": (self.tool.entry,), "flagged": half, "controls": half}
        protocol = Protocol(**usual | _RUBRIC | choices)
        return actions.start_round(self.admin, protocol)

    def frozen(self, drawn: int, **choices: Any) -> Round:
        round = self.draft(drawn, **choices)
        actions.freeze(self.admin, round)
        return round

    def open(self, drawn: int, **choices: Any) -> Round:
        round = self.frozen(drawn, **choices)
        actions.make_draw(self.admin, round)
        return self.open_drawn(round)

    def approve(self, round: Round) -> None:
        round.refresh_from_db()
        review.prepare_cases(self.admin, round, custody.unlock(self.admin, PASSPHRASE, to="prepare_cases"))
        review.approve_cases(self.admin, round)

    def open_drawn(self, round: Round) -> Round:
        self.approve(round)
        actions.open_round(self.admin, round)
        return round

    def api(self, port: int) -> Browser:
        return Browser(port, self.token)

    def address(self, path: str) -> str:
        return f"/api/v1/studies/{self.study.pk}/{path}"

    def send_by_api(self, port: int, what: str, file: bytes) -> Reply:
        """One request. `what` is "roster", "scores" or "scored-roster"."""
        address = "data/roster" if what == "roster" else f"tools/{self.tool.pk}/{what}"
        return self.api(port).post(self.address(f"{address}/"), {"passphrase": PASSPHRASE}, file)

    def send_by_pages(self, port: int, what: str, file: bytes) -> Reply:
        """The form, the preview, the confirmation, and the passphrase where a page asks for it.

        The reply is the last, or the first that refuses.
        """
        parts: Sequence[object] = [self.study.pk] if what == "roster" else [self.study.pk, self.tool.pk]
        browser = browser_of(self.admin, port)

        def unlocked(reply: Reply) -> Reply:
            if reply.status != LOCKED:
                return reply
            return browser.post(reply.path, {**reply.untouched_form, "passphrase": PASSPHRASE})

        preview = unlocked(browser.submit(browser.get(reverse(f"load-{what}", args=parts)), file))
        if preview.status != 200:
            return preview
        return unlocked(browser.post(preview.path, {**preview.untouched_form, "confirm": ""}))
