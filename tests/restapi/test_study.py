"""The parts of a study that the documented script does not reach."""

import csv
import io

import pytest

from blindpanel.studies import membership
from blindpanel.studies.roles import Role
from blindpanel.tables import write_csv
from evaluation.analysis.examples import EXAMPLES
from panel.core.protocol import OPTIONS
from panel.models import State
from panel.rounds import actions
from panel.studies import tools
from tests.restapi.api import Api
from tests.world import (
    PASSPHRASE,
    RUBRIC,
    TOOL,
    full_name,
    make_user,
    personal_id,
    roster_file,
    scenarios_file,
    scores_file,
)

KEY = {"passphrase": PASSPHRASE}
YES, NO = {"rating": 8, "of_interest": True}, {"rating": 1, "of_interest": False}


def test_a_question_is_answered_with_its_option_and_a_dry_run_loads_nothing(world):
    api, scores = Api(world.custodian, tool_id=world.tool.pk), KEY | {"file": scores_file(57)}
    assert api.refused(400, "load_scores", scores)["question"] == {
        "option": "unscored",
        "choices": ["lowest", "exclude"],
    }
    preview = api("load_scores", scores | {"unscored": "lowest", "dry_run": True})
    assert (preview["stored"], preview["counts"]["unscored"], preview["options"]["score_column"]) == (False, 3, "score")
    assert api("get_tool")["scored"] == 60
    api("load_scores", scores | {"unscored": "exclude"})
    assert api("get_tool")["scored"] == 57
    assert world.round(State.FROZEN).counts["unscored_excluded"] == 3


def test_columns_can_be_chosen_or_given_as_none(world):
    api, roster = Api(world.custodian), {"file": roster_file(9)}
    options = api("load_roster", roster | {"dry_run": True, "name_columns": ["name", "email"], "alias_columns": ""})
    assert (options["options"]["name_columns"], options["options"]["alias_columns"]) == (["name", "email"], [])
    assert api.refused(400, "load_roster", roster)["detail"] == "Give your passphrase."


def test_a_coded_copy_says_what_it_left_out(world):
    api, file = Api(world.custodian), KEY | {"file": scores_file(62)}
    assert api("coded_copy", file | {"dry_run": True})["left_out"] == [62, 63]
    copy = api.send("coded_copy", file)
    assert (copy["Rows-Left-Out"], len(copy.text.splitlines()), "ZQ7" in copy.text) == ("2", 61, False)


def test_an_invitation_works_and_names_only_a_tool_that_exists(world):
    admin, offer = Api(world.admin), {"email": "val@example.org", "role": "analyst"}
    admin.refused(400, "invite", offer | {"tool": "Watchtowr"})
    link = admin("invite", offer | {"tool": TOOL})["link"]
    assert membership.accept_invitation(make_user("Val"), link.rstrip("/").rpartition("/")[2]).tool == TOOL


def test_a_personal_id_is_taken_only_for_a_rater(world):
    api, known = Api(world.custodian), {"personal_id": personal_id(40)}
    api.refused(400, "check_raters", KEY | {"known": [known | {"member": world.admin.members[0].pk}]})
    assert api("check_raters", KEY | {"known": [known | {"member": world.raters[0].members[0].pk}]})["on_roster"] == 1


def test_every_choice_of_a_protocol_goes_in_and_comes_back(world):
    world.add_tool("Lookout", shift=3)
    admin = Api(world.admin)
    choices = {"tools": [TOOL, "Lookout"], "raters_per_case": 2, "stop_at_majority": True, "adjudicate": True}
    choices |= {"repeats": 2, "flagged": 6, "controls": 7, **RUBRIC}
    protocol = admin("start_round", choices)["protocol"]
    assert set(protocol) == set(OPTIONS)
    assert protocol | choices == protocol == admin("change_protocol", protocol)["protocol"]
    assert admin("get_checklist")["missing"] == []

    pairs = admin("change_protocol", {"method": "pairs", "tools": [TOOL], "flagged": 12, "stop_early": True})[
        "protocol"
    ]
    assert (pairs["controls"], pairs["stop_early"], pairs["collection_start"]) == (12, True, None)
    assert admin("change_protocol", pairs)["protocol"] == pairs
    assert admin.refused(400, "change_protocol", {"stop_early": True})["detail"] == "Only pairs can stop early."


def test_the_custodians_corrections_and_the_admins_decision_reach_the_rater(world):
    rows = [[personal_id(n), ["Payroll", "Sales"][n % 2], 90 - 1.5 * n, "Quiet"] for n in range(60)]
    custodian, admin = Api(world.custodian), Api(world.admin)
    material = write_csv(["employee_id", "team", "level", "note"], rows)
    custodian("load_material", KEY | {"file": material, "earlier": "replace"})
    world.draw(world.round(State.FROZEN))
    custodian("prepare_cases", KEY)
    label = custodian.all("list_review_cases")[0]["label"]
    (row,) = custodian("get_case_rows", label=label)["rows"]
    custodian.refused(400, "edit_case", KEY | {"rows": [row | {"note": full_name(2)}]}, label=label)
    custodian("edit_case", KEY | {"rows": [row | {"note": "Loud"}]}, label=label)
    assert custodian("withhold_fields", {"fields": ["team"]})["edits"] == 1
    custodian("approve_cases")

    assert [finding["field"] for finding in admin.all("blinding_check")] == ["level"]
    assert admin.all("preview")[0]["cases"][0]["facts"] == [{"field": "note", "text": "Loud"}]
    admin("keep_field", {"field": "level", "reason": "It is their pay grade."})
    admin("open_round")
    (case,) = Api(world.raters[0])("get_card", label=label)["cases"]
    assert [fact["field"] for fact in case["facts"]] == ["level", "note"]


def everything(rater):
    handed = rater.all("list_cards")
    cards = [rater("get_card", label=each["label"]) for each in handed]
    return handed, cards, rater("list_queues"), rater("get_study")


def test_one_raters_answers_change_nothing_that_another_can_fetch(world):
    world.usual_round(State.OPEN)
    ray, rita = map(Api, world.raters[:2])
    before = everything(rita)
    ray("save_answers", {"answers": [YES | {"label": each["label"], "comment": "Hm"} for each in before[0]]})
    assert ray("next_card") == {"card": None}
    assert everything(rita) == before


def test_answers_are_saved_all_or_none_and_a_case_can_be_passed_over(world):
    world.usual_round(State.OPEN)
    rater = Api(world.raters[0])
    first, second = (each["label"] for each in rater.all("list_cards")[:2])
    assert rater("next_card", {"after": first})["card"]["label"] == second
    rater.refused(400, "save_answers", {"answers": [YES | {"label": first}, {"label": second, "rating": 3}]})
    rater.refused(400, "save_answers", {"answers": [YES | {"label": first}, NO | {"label": first}]})
    assert rater("get_queue")["standing"]["answered"] == 0


def test_a_case_that_was_not_handed_over_looks_like_none(world):
    round = world.round(State.OPEN, stop_at_majority=True)
    rater = Api(world.raters[0])
    rater("next_card")
    (handed,) = rater.all("list_cards")
    other = next(label for label in world.persons(round) if label != handed["label"])
    assert rater.refused(404, "get_card", label=other) == rater.refused(404, "get_card", label="NONE")
    rater.refused(404, "save_answer", YES, label=other)


def test_a_replaced_rater_and_a_tie_go_to_others(world):
    world.round(State.OPEN, adjudicate=True)
    spare = world.join("Sam", Role.RATER, discipline="legal")
    admin, ray, rita, adjudicator, sam = map(Api, [world.admin, *world.raters, spare])
    Api(world.custodian)("check_raters", KEY)
    admin("replace_rater", {"member": spare.members[0].pk}, seat_number=2)
    rita.refused(404, "get_queue")
    label = ray("next_card")["card"]["label"]
    ray("save_answer", YES, label=label)
    sam("save_answer", NO, label=label)
    assert [admin("refer_ties")["referred"] for _ in range(2)] == [1, 0]
    assert adjudicator("next_card")["card"]["label"] == label
    admin("set_deadline", {"deadline": "2031-02-03"})
    assert sam("get_queue")["deadline"] == "2031-02-03"
    assert [seat["answered"] for seat in admin("get_progress")["seats"]] == [1, 0, 0, 1]


def test_a_pair_is_answered_by_side(world):
    world.round(State.OPEN, "pairs", stop_early=True)
    rater = Api(world.raters[0])
    card = rater("next_card")["card"]
    rater.refused(400, "save_answer", {}, label=card["label"])
    rater("save_answer", {"choice": "right"}, label=card["label"])
    assert (len(card["cases"]), rater("get_card", label=card["label"])["answer"]["choice"]) == (2, "right")


def test_a_scenario_round_runs(world):
    admin, rater = Api(world.admin), Api(world.raters[0])
    admin("start_round", {"method": "scenarios"})
    assert admin("load_scenarios", {"file": scenarios_file()})["counts"] == {"scenarios": 6, "models": 1}
    admin("freeze")
    admin("draw", {"unwitnessed_reason": "A trial"})
    admin("open_round")
    while card := rater("next_card")["card"]:
        rater("save_answer", {"rating": int(card["cases"][0]["facts"][0]["text"][-2])}, label=card["label"])
    admin("close_round")
    assert [(case["code"], case["mean_rating"]) for case in admin.all("list_case_results")] == [
        (f"S{n}", n) for n in range(6)
    ]


def test_a_comment_is_redacted_and_a_person_decoded_once(world):
    round = world.usual_round(State.OPEN)
    admin, custodian, rater = map(Api, [world.admin, world.custodian, world.raters[0]])
    label, person = next(iter(world.persons(round).items()))
    rater("save_answer", YES | {"comment": f"I think {personal_id(person)} did it."}, label=label)
    admin("close_round")
    assert admin.all("list_released_comments") == []
    (comment,) = custodian.all("read_comments", KEY)
    custodian.refused(400, "release_comments", KEY | {"texts": {comment["id"]: comment["typed"]}})
    custodian("release_comments", KEY | {"texts": {comment["id"]: comment["text"]}})
    assert admin.all("list_released_comments") == [{"label": label, "seat": "R1", "text": "I think [subject] did it."}]

    code = next(case["code"] for case in admin.all("list_case_results") if case["label"] == label)
    admin("request_decode", {"codes": [code], "reason": "A referral"})
    assert custodian("read_decode_reason", KEY) == {"reason": "A referral"}
    ticket = custodian("approve_decode", KEY)
    assert admin("show_decode", ticket)["people"] == [
        {"code": code, "personal_id": personal_id(person), "name": full_name(person)}
    ]
    admin.refused(409, "show_decode", ticket)


def test_a_limited_analyst_learns_nothing_of_a_rival(world):
    rival = world.add_tool("Rivalscope", shift=3)
    world.round(State.CLOSED, tools=(TOOL, "Rivalscope"))
    world.round(State.DRAFT, tools=("Rivalscope",))
    actions.abandon_round(world.admin, world.round(State.FROZEN), reason="Rivalscope was late.")
    vendor = Api(world.join("Val", Role.ANALYST, tool=TOOL))

    own = tools.describe_tool(world.admin, name=TOOL, indicators="Those of Rivalscope")
    assert vendor("get_tool", tool_id=own.pk)["indicators"] == "Those of [tool]"
    assert "Rivalscope" not in str(vendor("list_tools"))
    listed = vendor("list_rounds")
    assert (listed["count"], "Rivalscope" in str(listed), "counts" in listed["results"][0]) == (2, False, False)
    assert vendor.refused(404, "get_round", number=2) == vendor.refused(404, "get_round", number=9)
    assert vendor.refused(404, "get_tool", tool_id=rival.pk) == vendor.refused(404, "get_tool", tool_id=rival.pk + 1)
    vendor.refused(404, "load_scores", {"file": scores_file(60)}, tool_id=rival.pk)
    exported = list(csv.DictReader(io.StringIO(vendor("download_export", name="cases.csv").decode("utf-8-sig"))))
    assert vendor("list_case_results")["count"] == len(exported) == 10
    assert Api(world.analyst)("list_case_results")["count"] == 13


def test_the_planner_and_the_analyses_answer(world):
    api = Api(world.analyst)
    for kind, example in EXAMPLES.items():
        assert api(f"analyze_{kind.replace('-', '_')}", {"file": example.encode()})
    # Five of the six pairs of a positive and a negative case are in the right order.
    roc = api("analyze_roc", {"file": EXAMPLES["roc"].encode(), "threshold": 66})
    assert roc["auc"]["value"] == pytest.approx(5 / 6)
    counts = {"flagged": "24/50", "control": "1/50", "population": 5000}
    assert api("analyze_enrichment", counts)["enrichment_ratio"]["value"] == pytest.approx(24)
    plan = api("plan", {"population": 5000, "base_rate": 0.02, "ratio": 10, "method": "list"})
    assert (plan["method"], plan["reached"]) == ("list", True)
