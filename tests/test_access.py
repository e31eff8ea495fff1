"""Every page, with every role, in every state. The API's routes have a test of their own."""

from dataclasses import dataclass

import pytest
from django.db import transaction
from django.test import Client
from django.urls import URLResolver, get_resolver, reverse

from blindpanel import sql
from blindpanel.models import AuditEntry
from blindpanel.studies import membership
from evaluation.findings import results_of
from panel.models import State
from panel.rating import answering
from panel.rounds import documents
from panel.studies import retention
from panel.studies.members import remove_member
from tests.world import World, client_of, make_user

ADMIN, CUSTODIAN, ANALYST, RATER, AUDITOR = ({role} for role in ("admin", "custodian", "analyst", "rater", "auditor"))
# An analyst limited to a tool that is not in the round.
VENDOR = {"vendor"}
OVERSEERS = ADMIN | AUDITOR
FOLLOWERS = OVERSEERS | CUSTODIAN | ANALYST
MEMBERS = FOLLOWERS | RATER | VENDOR
STRANGERS = {"outsider", "operator", "removed"}

DRAFT, FROZEN, DRAWN, OPEN, CLOSED, ABANDONED = ({state} for state in State.values)
UNDER_WAY, ENDED = DRAFT | FROZEN | DRAWN | OPEN, CLOSED | ABANDONED
LIVE = UNDER_WAY | ENDED
ALWAYS = LIVE | {"shredded"}
NEVER = set()


@dataclass
class Rule:
    roles: set
    states: set


def pages(names, roles, states):
    return dict.fromkeys(names.split(), Rule(roles, states))


# NEVER is for a page that has nothing to act on in this study; the test of its own flow shows that it opens.
IN_A_STUDY = {
    **pages("study", MEMBERS, ALWAYS),
    **pages("tokens", MEMBERS, ALWAYS),
    **pages("revoke-token", MEMBERS, NEVER),
    **pages("data", FOLLOWERS | VENDOR, LIVE),
    **pages("round", FOLLOWERS, ALWAYS),
    **pages("receipt receipt-file", FOLLOWERS, ALWAYS - DRAFT),
    **pages("members", OVERSEERS | CUSTODIAN, ALWAYS),
    **pages("audit audit-table audit-chain", OVERSEERS, ALWAYS),
    # These take both roles at once, which nobody here has.
    **pages("pilot-files pilot-raters pilot-design", set(), NEVER),
    **pages("remove-member", ADMIN, ALWAYS),
    **pages("new-version", ADMIN, LIVE),
    **pages("study-settings add-tool tool invite withdraw-invitation become-custodian start-round", ADMIN, LIVE),
    **pages("destroy-identities shred", ADMIN, ENDED),
    **pages("protocol freeze load-scenarios", ADMIN, DRAFT),
    **pages("draw", ADMIN, FROZEN),
    **pages("witness", AUDITOR, FROZEN),
    **pages("preview preview-events open", ADMIN, DRAWN),
    **pages("deadline remind seat-adjudicator replace-rater close", ADMIN, OPEN),
    **pages("abandon", ADMIN, UNDER_WAY),
    **pages("keep-field refer-ties withdraw-decode rater-links", ADMIN, NEVER),
    **pages("keys join-key change-passphrase recover-key replace-recovery-code rotate-key", CUSTODIAN, LIVE),
    **pages("replace-identity-key", CUSTODIAN, LIVE),
    **pages("check-raters terms coded-copy load-roster load-material load-outcomes", CUSTODIAN, LIVE),
    **pages("load-groups make-group-tables objection", CUSTODIAN, LIVE),
    **pages("papers papers-pdf", OVERSEERS | CUSTODIAN, LIVE),
    **pages("groups", OVERSEERS, CLOSED),
    **pages("unlock-key load-scored-roster", CUSTODIAN, LIVE),
    **pages("source remove-source convert-material material-piece", CUSTODIAN, LIVE),
    **pages("material-progress", CUSTODIAN, ALWAYS),
    **pages("lock-key", CUSTODIAN, ALWAYS),
    **pages("create-key share-key", CUSTODIAN, NEVER),
    **pages("load-scores", CUSTODIAN | ANALYST, LIVE),
    **pages("worklist", CUSTODIAN, DRAWN | OPEN),
    **pages("prepare review review-words withhold singling approve edit-case", CUSTODIAN, DRAWN),
    **pages("comments", CUSTODIAN, CLOSED),
    **pages("queue resume rate events undo practice", RATER, OPEN),
    **pages("results result-chart outcomes export", OVERSEERS | ANALYST, CLOSED),
    **pages("exports", OVERSEERS | ANALYST | VENDOR, LIVE),
    **pages("report report-pdf bundle archive", OVERSEERS, CLOSED),
    **pages("decodes", ADMIN | CUSTODIAN, LIVE),
    **pages("request-decode", ADMIN, CLOSED),
    **pages("decode", ADMIN | CUSTODIAN, NEVER),
}
PUBLIC = {"account_login", "mfa_authenticate", "health", "sso", "sso-callback"}
PUBLIC |= {"open-link", "at-link"}
BY_LINK = {"first-account", "invitation", "account-link", "demo"}
SIGNED_IN = {"home", "analyze", "analysis", "plan", "account", "change-password", "second-factor", "unsent-form"}
SIGNED_IN |= {"spare-codes", "add-passkey", "end-sessions", "sign-out", "back-to-link", "confirm", "sign-ins"}
SIGNED_IN |= {"end-sign-in"}
OPERATOR = {"accounts", "new-account", "change-account", "reset-account", "withdraw-account-link", "end-all-sessions"}


def routes(patterns=None, prefix="", parts=()):
    """Each page's name, with the names of its address's parts."""
    for pattern in patterns or get_resolver().url_patterns:
        address, named = prefix + str(pattern.pattern), (*parts, *pattern.pattern.converters)
        if isinstance(pattern, URLResolver):
            yield from routes(pattern.url_patterns, address, named)
        elif not address.lstrip("^").startswith("api/"):
            yield pattern.name, named


ROUTES = dict(routes())
ENTRIES = f"SELECT COUNT(*) FROM {AuditEntry._meta.db_table}"


def try_page(client, name, values):
    """What a GET and a POST answer, and whether either left a trace. Both are rolled back."""
    url, statuses, changed = reverse(name, kwargs={part: values[part] for part in ROUTES[name]}), {}, set()
    for method, data in [("get", {}), ("post", {"file": "ratings.csv"})]:
        with transaction.atomic():
            before = sql.value(ENTRIES)
            response = getattr(client, method)(url, data)
            if sql.value(ENTRIES) != before:
                changed.add(method)
            transaction.set_rollback(True)
        if response.status_code != 405:
            statuses[method] = response.status_code
    return statuses, changed


def test_every_page_has_a_rule():
    assert ROUTES.keys() == IN_A_STUDY.keys() | PUBLIC | BY_LINK | SIGNED_IN | OPERATOR | {
        "start-study",
        "start-pilot",
        "sample",
        "remove-passkey",
    }
    assert {name for name, parts in ROUTES.items() if "study_id" in parts} == IN_A_STUDY.keys()


@pytest.mark.parametrize("state", sorted(ALWAYS))
def test_each_role_reaches_only_its_pages(db, state):
    world = World()
    world.add_tool("Rival")
    removed = world.join("Rem", "auditor")
    remove_member(world.admin, removed.members[0].pk)
    people = {
        "admin": world.admin,
        "custodian": world.custodian,
        "analyst": world.analyst,
        "vendor": world.join("Vic", "analyst", tool="Rival"),
        "rater": world.raters[0],
        "auditor": world.auditor,
        "removed": removed,
        "outsider": membership.start_study(make_user("Oz", may_start_studies=True), name="Another study"),
        "operator": make_user("Opal", is_operator=True),
    }
    membership.invite(world.admin, email="new@example.org", role="auditor")
    round = world.round(State.OPEN if state in ("closed", "shredded") else state)
    if state in ("closed", "shredded"):
        label, answer = world.answers(round).popitem()
        answering.save_answer(world.raters[0], round.number, label, answer, comment="For the custodian to redact.")
        world.advance(round, State.CLOSED)
        # Whoever looks first has the results' digest entered in the audit trail.
        results_of(world.admin, round)
    values = dict.fromkeys(["number", "position", "finding", "seat_number", "token_id", "source_id"], 1) | {
        "study_id": world.study.pk,
        "label": "BB-100" if {state} <= DRAFT | FROZEN else documents.draw_of(round).items[0].label,
        "tool_id": world.tool.pk,
        "member_id": world.analyst.members[0].pk,
        "invitation_id": world.study.invitations.get().pk,
        "taken_at": "freeze",
        "slug": "panel-roc",
    }
    if state == "shredded":
        retention.shred(world.admin, study_name=world.study.name)

    wrong = []
    for who, person in [*people.items(), ("anonymous", None)]:
        client = client_of(person) if person else Client()
        # A session's first request starts its clock. Rolled back, that would be done again for every page.
        client.get(reverse("home"))
        for name, rule in IN_A_STUDY.items():
            statuses, changed = try_page(client, name, values)
            allowed = who in rule.roles and state in rule.states
            if who == "anonymous":
                right = set(statuses.values()) == {302}
            elif who in STRANGERS:
                right = set(statuses.values()) == {404}
            elif allowed:
                right = statuses.get("get", 200) == 200 and statuses.get("post", 200) in (200, 302, 400, 409, 423)
            else:
                right = set(statuses.values()) <= ({404, 409} if who in rule.roles else {403, 404})
            # The one GET that is audited is the admin's first look at the cases.
            may_change = {"post"} | ({"get"} if name.startswith("preview") else set()) if allowed else set()
            if not (right and statuses and changed <= may_change):
                wrong.append(f"{who} {name}: {statuses} {changed or ''}")
    assert not wrong, "\n".join(wrong)


@pytest.mark.parametrize("who", ["anonymous", "member", "operator"])
def test_the_sites_own_pages(world, who):
    values = {"token": "no-such-token", "name": "roc", "user_id": world.admin.user.pk, "link_id": 1, "passkey_id": 1}
    values["handle"] = "no-such-sign-in"
    person = {"member": world.raters[0], "operator": make_user("Opal", is_operator=True)}.get(who)

    def answers(name):
        return try_page(client_of(person) if person else Client(), name, values)[0]

    for name in BY_LINK:
        client, link = client_of(person) if person else Client(), reverse(name, args=["no-such-token"])
        assert {send(link, follow=True).status_code for send in (client.get, client.post)} == {404}, name
    for name in SIGNED_IN:
        assert set(answers(name).values()) <= ({200, 302, 400, 409} if person else {302}), name
    for name in OPERATOR:
        expected = {"anonymous": {302}, "member": {403}, "operator": {200, 302, 400, 404}}[who]
        assert set(answers(name).values()) <= expected, name
    for name in ("start-study", "start-pilot"):
        assert set(answers(name).values()) == ({403} if person else {302})
