import io
import re
import zipfile
from collections import Counter

import numpy as np
import pytest

from blindpanel.errors import Forbidden, WrongState
from blindpanel.studies import membership
from deidentify.roster import directory
from evaluation.exports import EXPORTS, TABLES, export
from evaluation.exports.columns import COLUMNS
from evaluation.exports.groups import GROUP_COLUMNS
from panel.core.answers import Answer, Choice, Kind
from panel.models import State
from panel.rating import answering, seats
from panel.rounds import actions, documents
from panel.studies import tools
from tests.evaluation.spreadsheets import all_text, csv_rows, sheets
from tests.world import FAMILY, GIVEN, TOOL, World, client_of

FORMULA = '=HYPERLINK("x","é")'


def table(world, round, name):
    return csv_rows(export(world.analyst, round, f"{name}.csv"))


def test_every_assigned_case_is_accounted_for(world):
    round = world.usual_round()
    ray, rita, _ = world.raters
    first, second = world.rate(round, ray, world.answers(round), most=2)
    answering.save_answer(ray, round.number, first, Answer(rating=0, of_interest=False))
    answering.save_answer(rita, round.number, first, Answer(Kind.CANNOT_JUDGE))
    answering.save_answer(rita, round.number, second, Answer(Kind.RECOGNISED))
    actions.close_round(world.admin, round)

    rows = table(world, round, "ratings")
    assert Counter(row["status"] for row in rows) == {"judged": 2, "cannot_judge": 1, "recognised": 1, "unanswered": 26}
    changed = next(row for row in rows if (row["case"], row["seat"]) == (first, "R1"))
    assert (changed["rating"], changed["of_interest"], changed["discipline"]) == ("0", "0", "hr")
    assert all(row["rating"] == row["of_interest"] == "" for row in rows if row["status"] != "judged")
    assert sum(row["verdict"] == "" for row in table(world, round, "cases")) == 8


def test_a_case_left_without_any_rater_still_has_a_row(db):
    world = World(raters=1)
    round = world.round()
    world.rate(round, world.raters[0], world.answers(round), most=4)
    seats.replace_rater(world.admin, round, seat_number=1, member_id=None)
    actions.close_round(world.admin, round)
    assert Counter(row["status"] for row in table(world, round, "ratings")) == {"judged": 4, "unassigned": 6}


def test_cases_spared_by_a_stopping_rule_are_not_called_unanswered(world):
    round = world.round(State.CLOSED, stop_at_majority=True)
    # Two faultless raters decide a case. The third gets the fifth that go to everyone, and the one handed at opening.
    statuses = Counter(row["status"] for row in table(world, round, "ratings"))
    assert statuses in ({"judged": 22, "not_shown": 8}, {"judged": 23, "not_shown": 7})


def test_pairs_say_who_was_chosen_and_where_they_stood(world):
    round = world.usual_round(State.CLOSED, "pairs")
    drawn = documents.draw_of(round)
    person = {drawn.codes[label]: number for label, number in world.persons(round).items()}
    rows = table(world, round, "ratings")
    assert Counter(row["chosen_arm"] for row in rows) == {"flagged": 9, "tie": 6}
    for row in rows:
        assert person[row[f"{row['flagged_side']}_code"]] < 5
        if row["choice"] == Choice.TIE:
            assert row["chosen_code"] == ""
        else:
            assert row["chosen_code"] == row[f"{row['choice']}_code"]
            assert person[row["chosen_code"]] < 3
    shares = {person[row["code"]]: float(row["chosen_share"]) for row in table(world, round, "cases")}
    assert [shares[number] for number in range(5)] == [1, 1, 1, 0.5, 0.5]


def test_cases_have_each_tools_arm_rank_and_own_score(world):
    people = directory.everyone(world.key)
    numbers = np.array([int(personal_id[2:]) - 70000 for personal_id in people.roster.ids], dtype=float)
    # This tool gives low numbers to risky people, and none at all to the first four.
    trust = tools.describe_tool(world.admin, name="Trust", indicators="Reviews", risk_metric="Trust")
    riskiness = np.where(numbers < 4, np.nan, -numbers)
    tools.load_scores(world.custodian, trust, people.codes, riskiness, unscored="lowest", negated=True)
    round = world.round(State.CLOSED, tools=(TOOL, "Trust"))

    persons = world.persons(round)
    rows = {(persons[row["case"]], row["tool"]): row for row in table(world, round, "cases")}
    found = {key: (row["arm"], row["rank"], row["score"], row["verdict"]) for key, row in rows.items()}
    assert len(found) == 2 * (9 + 5)
    assert found[0, TOOL] == ("flagged", "1", "60.0", "1")
    assert found[0, "Trust"] == ("other_list", "", "", "1")
    assert found[4, TOOL] == ("flagged", "5", "56.0", "0")
    assert found[4, "Trust"] == ("flagged", "1", "4.0", "0")
    assert found[max(persons.values()), "Trust"][:2] == ("control", "")


def test_figures_are_numbers_with_their_limits(world):
    round = world.usual_round(State.CLOSED)
    rows = table(world, round, "figures")
    figures = {(row["figure"], row["within"]): row for row in rows}
    assert len(figures) == len(rows)
    # Wilson's interval for 3 of 5, from statsmodels' proportion_confint.
    precision = [float(figures["precision", ""][key]) for key in ("value", "low", "high", "n")]
    assert precision == pytest.approx([0.6, 0.230724, 0.882379, 5], abs=1e-6)
    assert figures["enrichment_ratio", ""]["value"] == "inf"
    assert figures["thresholds.hits", "top=2"]["value"] == "2"
    assert {row["tool"] for row in rows} == {TOOL}

    header, *cells = sheets(export(world.analyst, round, "workbook.xlsx"))["figures"]
    ratio = dict(zip(header, next(row for row in cells if "enrichment_ratio" in row), strict=True))
    assert (ratio["value"], ratio["high"], ratio["infinite"]) == ("", "", "value high")


def test_the_workbook_holds_every_table_and_explains_every_column(world):
    used = set()
    for method in ("list", "pairs", "scenarios"):
        round = world.round(State.CLOSED, method)
        workbook = sheets(export(world.admin, round, "workbook.xlsx"))
        assert list(workbook) == ["about", "protocol", "departures", *TABLES, "dictionary"]
        explained = [(row[0], row[1]) for row in workbook["dictionary"][1:]]
        assert explained == [(name, column) for name in TABLES for column in workbook[name][0]]
        assert [len(workbook[name]) - 1 for name in TABLES] == [len(table(world, round, name)) for name in TABLES]
        used |= {column for _, column in explained}
    assert used | set(GROUP_COLUMNS.split()) == set(COLUMNS)
    assert "departures" not in sheets(export(world.analyst, round, "workbook.xlsx"))


def test_no_export_names_a_subject_or_a_member(world):
    round = world.usual_round(State.CLOSED)
    text = "".join(all_text(export(world.admin, round, offer.name)) for offer in EXPORTS)
    assert not re.search("|".join([*GIVEN, *FAMILY, "ZQ7", "Rita", "@example"]), text)


def test_users_text_stays_text_in_a_spreadsheet_and_a_header(world):
    membership.change_study(world.admin, name='=1+1"; filename="x.exe\r\nSet-Cookie: a=b ../é', retention_date=None)
    world.add_tool(FORMULA)
    round = world.round(State.CLOSED, tools=(FORMULA,), instructions="@SUM(1,2)")

    assert {row["tool"] for row in table(world, round, "cases")} == {"'" + FORMULA}
    workbook = export(world.admin, round, "workbook.xlsx")
    assert FORMULA in sheets(workbook)["cases"][1]
    archive = zipfile.ZipFile(io.BytesIO(workbook.data))
    assert not any(re.search(rb"<f[ >]|<hyperlink", archive.read(name)) for name in archive.namelist())
    response = client_of(world.admin).post(round.url("export"), {"file": "cases.csv"})
    assert re.fullmatch(r'attachment; filename="[a-z0-9-]+-round-1-cases\.csv"', response["Content-Disposition"])


def test_a_simulated_export_says_so_in_its_name_and_every_row(world):
    world.study.simulated = True
    world.study.save(update_fields=["simulated"])
    file = export(world.admin, world.round(State.CLOSED), "ratings.csv")
    assert file.filename.startswith("simulated-")
    assert {row["simulated"] for row in csv_rows(file)} == {"1"}


def test_each_download_is_audited_and_a_refused_one_is_not(world):
    round, client = world.usual_round(State.CLOSED), client_of(world.analyst)
    assert client.post(round.url("export"), {"file": "ratings.csv"}).status_code == 200
    assert client.post(round.url("export"), {"file": "ratings"}).status_code == 404
    assert client.get(round.url("export"), {"file": "ratings.csv"}).status_code == 405
    with pytest.raises(Forbidden):
        export(world.custodian, round, "ratings.csv")
    with pytest.raises(WrongState):
        export(world.admin, world.round(), "ratings.csv")
    (entry,) = world.study.audit_trail.filter(action="export.downloaded")
    assert (entry.actor, entry.data) == (world.analyst.user, {"round": 1, "file": "ratings.csv"})
