"""Every operation, tried by every kind of caller in every state of a round, against a table."""

import io
import zipfile
from typing import NamedTuple

import pytest
from django.db import transaction

from blindpanel.studies import membership
from blindpanel.studies.roles import Role
from deidentify.keys import custody
from evaluation.findings import cases_of, results_of
from evaluation.outcomes.stored import known_outcomes
from evaluation.presentation.rounds import sections
from panel.models import State
from panel.rating import queue
from panel.rounds import documents
from panel.studies import retention
from panel.studies.decoding import request_decode
from restapi import tokens
from tests.restapi.api import Api, check_shape, operations
from tests.world import (
    FAMILY,
    PASSPHRASE,
    RUBRIC,
    TOOL,
    World,
    make_user,
    material_file,
    roster_file,
    scenarios_file,
    scores_file,
)

RIVAL = "Rivalscope"
DRAFT, FROZEN, DRAWN, OPEN, CLOSED, ABANDONED, SHREDDED = ({state} for state in [*State.values, "shredded"])
UNDER_WAY = DRAFT | FROZEN | DRAWN | OPEN
ENDED = CLOSED | ABANDONED
LIVE = UNDER_WAY | ENDED
EVER = LIVE | SHREDDED
BEFORE_OPEN = DRAFT | FROZEN | DRAWN

# The vendor is an analyst who is limited to one of the round's two tools.
ADMIN, CUSTODIAN, ANALYST, VENDOR, RATER, AUDITOR = (
    {who} for who in ("admin", "custodian", "analyst", "vendor", "rater", "auditor")
)
OVERSEERS = ADMIN | AUDITOR
READERS = OVERSEERS | ANALYST | VENDOR
FOLLOWERS = READERS | CUSTODIAN
EVERYONE = FOLLOWERS | RATER


class Rule(NamedTuple):
    """These callers get `status` in these states, 404 in the `unknown` ones and else 409. Other members get 403."""

    who: set
    when: set
    status: int = 200
    unknown: set = frozenset()


NO_DECODE = LIVE - CLOSED
TABLE = {
    "list_studies": Rule(EVERYONE, EVER),
    "start_study": Rule(ADMIN, EVER, 201),
    "get_study": Rule(EVERYONE, EVER),
    "change_study": Rule(ADMIN, LIVE),
    "list_steps": Rule(FOLLOWERS, EVER),
    "list_tokens": Rule(EVERYONE, EVER),
    "revoke_token": Rule(EVERYONE, EVER, 204),
    "list_members": Rule(OVERSEERS | CUSTODIAN, EVER),
    "remove_member": Rule(ADMIN, EVER, 204),
    "become_custodian": Rule(ADMIN, LIVE, 204),
    "list_invitations": Rule(OVERSEERS | CUSTODIAN, EVER),
    "invite": Rule(ADMIN, LIVE, 201),
    "withdraw_invitation": Rule(ADMIN, LIVE, 204),
    "get_keys": Rule(CUSTODIAN, LIVE),
    "create_key": Rule(CUSTODIAN, set()),
    "share_key": Rule(CUSTODIAN, LIVE),
    "join_key": Rule(CUSTODIAN, LIVE, 204),
    "change_passphrase": Rule(CUSTODIAN, LIVE, 204),
    "recover_key": Rule(CUSTODIAN, LIVE),
    "replace_recovery_code": Rule(CUSTODIAN, LIVE),
    "replace_identity_key": Rule(CUSTODIAN, LIVE),
    "rotate_key": Rule(CUSTODIAN, LIVE, 204),
    "check_raters": Rule(CUSTODIAN, LIVE),
    "read_terms": Rule(CUSTODIAN, LIVE),
    "change_terms": Rule(CUSTODIAN, LIVE, 204),
    "get_loaded": Rule(FOLLOWERS, LIVE),
    "load_roster": Rule(CUSTODIAN, LIVE),
    "load_material": Rule(CUSTODIAN, LIVE),
    "send_piece": Rule(CUSTODIAN, LIVE),
    "list_sources": Rule(CUSTODIAN, LIVE),
    "describe_source": Rule(CUSTODIAN, LIVE),
    "remove_source": Rule(CUSTODIAN, LIVE, 204),
    "load_outcomes": Rule(CUSTODIAN, LIVE),
    "load_groups": Rule(CUSTODIAN, LIVE),
    "make_group_tables": Rule(CUSTODIAN, LIVE),
    "get_group_tables": Rule(OVERSEERS, CLOSED),
    "download_papers": Rule(OVERSEERS | CUSTODIAN, LIVE),
    "download_papers_with_fields": Rule(CUSTODIAN, LIVE),
    "record_objection": Rule(CUSTODIAN, LIVE),
    # Nobody has objected.
    "withdraw_objection": Rule(CUSTODIAN, LIVE, 400),
    "load_scored_roster": Rule(CUSTODIAN, LIVE),
    "load_scores": Rule(CUSTODIAN | ANALYST | VENDOR, LIVE),
    "coded_copy": Rule(CUSTODIAN, LIVE),
    "list_tools": Rule(FOLLOWERS, LIVE),
    "add_tool": Rule(ADMIN, LIVE, 201),
    "get_tool": Rule(FOLLOWERS, LIVE),
    "describe_tool": Rule(ADMIN, LIVE),
    "list_versions": Rule(FOLLOWERS, LIVE),
    "add_version": Rule(ADMIN, LIVE, 201),
    "list_rounds": Rule(FOLLOWERS, EVER),
    "start_round": Rule(ADMIN, LIVE, 201),
    "get_round": Rule(FOLLOWERS, EVER),
    "change_protocol": Rule(ADMIN, DRAFT),
    # This round draws people.
    "load_scenarios": Rule(ADMIN, set()),
    "list_round_steps": Rule(FOLLOWERS, EVER),
    "get_checklist": Rule(ADMIN, DRAFT),
    "freeze": Rule(ADMIN, DRAFT),
    "get_receipt": Rule(FOLLOWERS - VENDOR, EVER - DRAFT),
    "witness": Rule(AUDITOR, FROZEN, 204),
    "draw": Rule(ADMIN, FROZEN),
    "worklist": Rule(CUSTODIAN, DRAWN | OPEN),
    "prepare_cases": Rule(CUSTODIAN, DRAWN),
    "get_review": Rule(CUSTODIAN, DRAWN),
    "list_review_cases": Rule(CUSTODIAN, DRAWN),
    "get_case_rows": Rule(CUSTODIAN, DRAWN),
    # Its body has no rows.
    "edit_case": Rule(CUSTODIAN, DRAWN, 400),
    "list_review_texts": Rule(CUSTODIAN, DRAWN),
    "mark_texts_read": Rule(CUSTODIAN, DRAWN),
    "correct_texts": Rule(CUSTODIAN, DRAWN),
    "read_words": Rule(CUSTODIAN, DRAWN),
    "change_words": Rule(CUSTODIAN, DRAWN),
    "withhold_fields": Rule(CUSTODIAN, DRAWN),
    "check_singling": Rule(CUSTODIAN, DRAWN),
    "approve_cases": Rule(CUSTODIAN, DRAWN, 204),
    "blinding_check": Rule(ADMIN, DRAWN),
    # The check found nothing.
    "keep_field": Rule(ADMIN, DRAWN, 400),
    "preview": Rule(ADMIN, DRAWN),
    "preview_events": Rule(ADMIN, DRAWN),
    "open_round": Rule(ADMIN, DRAWN),
    "get_progress": Rule(OVERSEERS, EVER),
    "set_deadline": Rule(ADMIN, DRAWN | OPEN, 204),
    "remind": Rule(ADMIN, OPEN),
    "replace_rater": Rule(ADMIN, OPEN, 204),
    "refer_ties": Rule(ADMIN, OPEN),
    # The round has its adjudicator, so the test of its own flow shows that this works.
    "seat_adjudicator": Rule(ADMIN, OPEN, 409),
    "close_round": Rule(ADMIN, OPEN),
    "abandon_round": Rule(ADMIN, UNDER_WAY),
    "list_queues": Rule(RATER, EVER),
    "get_queue": Rule(RATER, OPEN, unknown=BEFORE_OPEN),
    "next_card": Rule(RATER, OPEN, unknown=BEFORE_OPEN),
    "list_cards": Rule(RATER, OPEN, unknown=BEFORE_OPEN),
    "get_card": Rule(RATER, OPEN, unknown=BEFORE_OPEN),
    "get_events": Rule(RATER, OPEN, unknown=BEFORE_OPEN),
    "save_answer": Rule(RATER, OPEN, 204, unknown=BEFORE_OPEN),
    "save_answers": Rule(RATER, OPEN, 204, unknown=BEFORE_OPEN),
    "undo_save": Rule(RATER, OPEN, 204, unknown=BEFORE_OPEN),
    "undertake": Rule(RATER, OPEN, 204, unknown=BEFORE_OPEN),
    "list_comment_states": Rule(CUSTODIAN, CLOSED),
    "read_comments": Rule(CUSTODIAN, CLOSED),
    "release_comments": Rule(CUSTODIAN, CLOSED, 204),
    "get_results": Rule(READERS, CLOSED),
    "explain_results": Rule(READERS, CLOSED),
    "list_case_results": Rule(READERS, CLOSED),
    "list_released_comments": Rule(READERS, CLOSED),
    "download_chart": Rule(READERS, CLOSED),
    "get_known_outcomes": Rule(READERS, CLOSED),
    "get_report": Rule(OVERSEERS, CLOSED),
    "download_report": Rule(OVERSEERS, CLOSED),
    "list_exports": Rule(READERS, LIVE),
    "download_export": Rule(READERS, CLOSED),
    "download_bundle": Rule(OVERSEERS, CLOSED),
    "list_decodes": Rule(ADMIN | CUSTODIAN, LIVE),
    "request_decode": Rule(ADMIN, CLOSED, 201),
    "get_decode": Rule(ADMIN | CUSTODIAN, CLOSED, unknown=NO_DECODE),
    "read_decode_reason": Rule(CUSTODIAN, CLOSED, unknown=NO_DECODE),
    "approve_decode": Rule(CUSTODIAN, CLOSED, unknown=NO_DECODE),
    "decline_decode": Rule(CUSTODIAN, CLOSED, 204, unknown=NO_DECODE),
    "withdraw_decode": Rule(ADMIN, CLOSED, 204, unknown=NO_DECODE),
    # The request still waits.
    "show_decode": Rule(ADMIN, set(), unknown=NO_DECODE),
    "destroy_identities": Rule(ADMIN, ENDED, 204),
    "shred": Rule(ADMIN, ENDED, 204),
    "list_audit_entries": Rule(OVERSEERS, EVER),
    "check_chain": Rule(OVERSEERS, EVER),
    "download_chain": Rule(OVERSEERS, EVER),
    "plan": Rule(EVERYONE, EVER),
    # They are sent nothing to analyse, which is quicker.
    "analyze_enrichment": Rule(EVERYONE, EVER, 400),
    "analyze_pairs": Rule(EVERYONE, EVER, 400),
    "analyze_agreement": Rule(EVERYONE, EVER, 400),
    "analyze_fit": Rule(EVERYONE, EVER, 400),
    "analyze_roc": Rule(EVERYONE, EVER, 400),
    "analyze_compare": Rule(EVERYONE, EVER, 400),
    "analyze_injection": Rule(EVERYONE, EVER, 400),
    "analyze_risk_profile": Rule(EVERYONE, EVER, 400),
}


def expected(operation, who, state):
    rule = TABLE[operation]
    if who == "nobody":
        return 401
    if who == "outsider":
        # Admin of another study.
        return 404 if "{study_id}" in operations()[operation][1] else rule.status
    if who not in rule.who:
        return 403
    return rule.status if state in rule.when else 404 if state in rule.unknown else 409


class Scene:
    """A round of two tools in one state, with a request for each operation that succeeds where it is allowed."""

    def __init__(self, state):
        self.world = world = World()
        world.add_tool(RIVAL, shift=3)
        vendor = world.join("Val", Role.ANALYST, tool=TOOL)
        outsider = membership.start_study(make_user("Otto", may_start_studies=True), name="Another study")
        invitation = membership.find_invitation(
            membership.invite(world.admin, email="new@example.org", role=Role.AUDITOR)
        )
        holder = world.custodian.members[0].pk
        self.join_code = custody.issue_join_code(world.custodian, passphrase=PASSPHRASE, member_id=holder)
        self.coded = Api(world.custodian)("coded_copy", {"file": scores_file(world.people), "passphrase": PASSPHRASE})
        round = world.round(State.CLOSED if state in SHREDDED else state, tools=(TOOL, RIVAL), adjudicate=True)

        drawn = {} if state in DRAFT | FROZEN else documents.draw_of(round).codes
        self.codes, self.label, charts = list(drawn.values()), next(iter(drawn), "A"), {}
        if state in CLOSED:
            request_decode(world.admin, codes=self.codes[:1], reason="An invented reason")
            # Computed once, outside the requests that are rolled back.
            for actor in (world.admin, vendor):
                charts[actor.only_tool] = next(
                    c.slug for part in sections(results_of(actor, round)) for c in part.charts
                )
                cases_of(actor, round), known_outcomes(actor, round)
        if state in OPEN:
            self.label = queue.overview(queue.own_seat(world.raters[0], 1))[0][1]
        if state in SHREDDED:
            retention.shred(world.admin, study_name=world.study.name)

        parts = {"study_id": world.study.pk, "tool_id": world.tool.pk, "label": self.label, "seat_number": 1}
        parts |= {"member_id": world.analyst.members[0].pk, "invitation_id": invitation.pk, "taken_at": "freeze"}
        parts |= {"name": "cases.csv", "slug": "none", "token_id": 0, "source_id": 1}
        actors = {who: getattr(world, who) for who in ("admin", "custodian", "analyst", "auditor")}
        actors |= {"vendor": vendor, "rater": world.raters[0], "outsider": outsider}
        self.callers = {"nobody": Api(**parts)} | {who: Api(actor, **parts) for who, actor in actors.items()}
        for who, actor in actors.items():
            own = {"token_id": tokens.own_tokens(actor)[-1].pk, "slug": charts.get(actor.only_tool, "none")}
            self.callers[who].parts |= own

    def bodies(self, who):
        world, key, new = self.world, {"passphrase": PASSPHRASE}, {"new_passphrase": "six other words for a change"}
        tool, answer = {"indicators": "USB use", "risk_metric": "A sum"}, {"rating": 3, "of_interest": False}
        protocol = {"tools": [TOOL], "flagged": 5, "controls": 5, **RUBRIC}
        with_key = "replace_recovery_code check_raters read_terms worklist prepare_cases read_comments"
        with_key += " read_words change_words read_decode_reason approve_decode decline_decode"
        return {
            **dict.fromkeys(with_key.split(), key),
            "start_study": {"name": "A new name"},
            "change_study": {"name": "A new name"},
            **dict.fromkeys(["start_round", "change_protocol"], protocol),
            "destroy_identities": {"study_name": world.study.name},
            "shred": {"study_name": world.study.name},
            "plan": {"population": 5000, "win_rate": 0.9},
            "invite": {"email": "more@example.org", "role": "analyst"},
            "create_key": new,
            "share_key": key | {"member": world.custodian.members[0].pk},
            "join_key": new | {"code": self.join_code},
            **dict.fromkeys(["change_passphrase", "replace_identity_key"], key | new),
            "recover_key": new | {"code": world.recovery_code},
            "change_terms": key | {"terms": ["Bluebird"]},
            "load_roster": key | {"file": roster_file(world.people)},
            "load_material": key | {"file": material_file(4), "earlier": "keep"},
            "send_piece": {"file": material_file(4), "piece": 0},
            "describe_source": key | {"name": "Incidents"},
            "remove_source": key,
            "load_outcomes": key | {"file": b"employee_id,outcome\nZQ70001,1\nZQ70002,0\n", "unlisted": "negative"},
            "load_scores": key | {"file": scores_file(world.people)} if who == "custodian" else {"file": self.coded},
            "load_groups": key | {"file": b"employee_id,site\nZQ70001,North\nZQ70002,North\n"},
            **dict.fromkeys(["make_group_tables", "download_papers_with_fields"], key),
            **dict.fromkeys(["record_objection", "withdraw_objection"], key | {"person": "ZQ70001"}),
            "load_scenarios": {"file": scenarios_file()},
            "load_scored_roster": key | {"file": scores_file(world.people)},
            "coded_copy": key | {"file": scores_file(world.people)},
            "add_tool": tool | {"name": "Lookout"},
            "describe_tool": tool,
            "add_version": tool | {"name": "Second edition"},
            "witness": {"phrase": "unforeseen words"},
            "draw": {"unwitnessed_reason": "The auditor is away."},
            "edit_case": key | {"rows": []},
            "mark_texts_read": {"ids": []},
            "correct_texts": key | {"changes": []},
            "withhold_fields": {"fields": ["team"]},
            "check_singling": key | {"fields": ["team"]},
            "keep_field": {"field": "team", "reason": "It is needed."},
            "open_round": {"adjudicator": world.raters[-1].members[0].pk},
            "set_deadline": {"deadline": "2130-01-01"},
            "replace_rater": {"member": None},
            "abandon_round": {"reason": "The panel was needed elsewhere."},
            "seat_adjudicator": {"member": world.raters[0].members[0].pk},
            "undo_save": {"version": 1},
            "save_answer": answer,
            "save_answers": {"answers": [answer | {"label": self.label}]},
            "release_comments": key | {"texts": {}},
            "request_decode": {"codes": self.codes[:1], "reason": "An invented reason"},
            "show_decode": {"ticket": "none"},
        }

    def secrets_from(self, who, state):
        """What no answer to this caller may hold."""
        names = [] if who == "custodian" else ["ZQ7", *FAMILY]
        codes = self.codes if who in ("rater", "outsider") or (state not in CLOSED and who != "custodian") else []
        tools = {"rater": [TOOL, RIVAL], "outsider": [TOOL, RIVAL], "vendor": [RIVAL]}.get(who, [])
        return [*names, *codes, *tools]


def readable(response):
    if response.content.startswith(b"PK"):
        archive = zipfile.ZipFile(io.BytesIO(response.content))
        return b"".join(map(archive.read, archive.namelist())).decode()
    return "" if response.content.startswith(b"%PDF") else response.content.decode()


def test_the_table_knows_every_operation():
    assert sorted(operations()) == sorted(TABLE)


@pytest.mark.parametrize("state", sorted(EVER))
def test_each_caller_gets_what_the_table_says_and_nothing_hidden(db, state):
    scene, wrong = Scene(state), []
    for who, api in scene.callers.items():
        bodies, hidden = scene.bodies(who), scene.secrets_from(who, state)
        for operation in operations():
            with transaction.atomic():
                response = api.send(operation, bodies.get(operation))
                transaction.set_rollback(True)
            if response.status_code != expected(operation, who, state):
                wrong.append((operation, who, response.status_code, response.content[:200]))
            check_shape(operation, response)
            text = readable(response)
            wrong += [(operation, who, "shows", secret) for secret in hidden if secret in text]
    assert wrong == []


def test_an_address_takes_no_method_but_its_own(world):
    api = Api(world.admin, **dict.fromkeys(["tool_id", "member_id", "invitation_id", "token_id", "seat_number"], 1))
    api.parts["source_id"] = 1
    api.parts |= dict.fromkeys(["label", "taken_at", "name", "slug"], "x")
    known = {(method, api.address(operation)) for operation, (method, _) in operations().items()}
    for address in {address for _, address in known}:
        for method in ("get", "head", "options", "post", "put", "patch", "delete"):
            if (method, address) not in known:
                assert api.client.generic(method.upper(), address).status_code == 405
