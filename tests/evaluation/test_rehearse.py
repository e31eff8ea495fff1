import io
import json
import random
from pathlib import Path

import pytest
from django.core.management import CommandError, call_command

from blindpanel.accounts.actions import has_accounts
from blindpanel.models import Study, User
from blindpanel.tables import write_csv, write_xlsx
from evaluation.bundle.verification import verify
from evaluation.management.commands import rehearse as command
from tests.evaluation.bundles import Forgery
from tests.world import full_name, personal_id, roster_file, scores_file

PEOPLE = 120
FILES = "--roster roster.csv --scores scores.csv --outcomes outcomes.csv"
SMALL = f"{FILES} --flagged 10 --controls 10 --raters 3"


def write(name, header, rows):
    Path(name).write_bytes(write_csv(header, rows))


def write_outcomes(of_interest, people=PEOPLE):
    write("outcomes.csv", ["id", "outcome"], [[personal_id(n), n in of_interest] for n in range(people)])


@pytest.fixture(autouse=True)
def files(db, tmp_path, monkeypatch):
    """The test database stands in for the data folder, which test_simulated_site.py tries."""
    monkeypatch.setattr(command, "prepare_site", lambda: None)
    monkeypatch.chdir(tmp_path)
    Path("roster.csv").write_bytes(roster_file(PEOPLE))
    Path("scores.csv").write_bytes(scores_file(PEOPLE))
    write_outcomes({0, 1, 2, 4, 6, 7, 30, 55, 80})


def run(line):
    out, err = io.StringIO(), io.StringIO()
    call_command("rehearse", *line.split(), stdout=out, stderr=err)
    return out.getvalue(), err.getvalue()


def results(line):
    """What `--json` prints, which is also what its bundle holds and verifies."""
    found = json.loads(run(f"{line} --json --bundle out.zip")[0])
    assert [check for check in verify(Path("out.zip").read_bytes()).checks if check.differences] == []
    assert bundled("results.json") == found
    return found


def bundled(name):
    return Forgery(Path("out.zip").read_bytes()).read(name)


def test_the_papers_example_comes_out_of_a_full_round():
    Path("roster.csv").write_bytes(roster_file(100))
    Path("scores.csv").write_bytes(scores_file(100))
    write_outcomes({*range(24), 77}, people=100)
    found = results(f"{FILES} --error-rate 0")
    counts = {"population": 100, "flagged": 50, "controls": 50, "flagged_hits": 24, "control_hits": 1}
    assert found["counts"].items() >= counts.items()
    assert [round(found["enrichment_ratio"][part], 2) for part in ("value", "low", "high")] == [24, 4.47, 468.89]
    assert found["simulated"] is True
    reasons = found["reasons"]["flagged"]
    assert 0 < reasons["with_reasons"] < reasons["yes_answers"]


def test_faultless_raters_choose_the_person_with_outcome_1():
    write_outcomes(range(6))
    found = results(f"{FILES} --method pairs --flagged 10 --raters 2 --error-rate 0")
    assert found["win_rate"]["value"] == pytest.approx((6 + 4 / 2) / 10)


def test_raters_err_at_the_stated_rate_and_their_ratings_agree_with_their_yes_or_no():
    write_outcomes(range(50))
    results(f"{FILES} --error-rate 0.2 --raters 10 --seed 1")
    rows = bundled("ratings.csv")
    wrong = sum((row["of_interest"] == "1") != (row["arm"] == "flagged") for row in rows)
    assert wrong / len(rows) == pytest.approx(0.2, abs=0.04)
    assert {(int(row["rating"]), row["of_interest"]) for row in rows} == {(n, str(int(n >= 5))) for n in range(11)}


def test_a_seed_gives_the_same_results_in_any_row_order_or_format():
    rows = [[personal_id(n), (n * 37 % 41) / 7] for n in range(PEOPLE)]
    write("scores.csv", ["id", "score"], rows)
    first = results(f"{SMALL} --seed a")

    random.Random(1).shuffle(rows)
    Path("export.xlsx").write_bytes(write_xlsx({"Sheet": (["user", "risk"], [[who.lower(), x] for who, x in rows])}))
    write("roster.csv", ["employee_id"], [row[:1] for row in rows])
    assert results(f"{SMALL} --seed a".replace("scores.csv", "export.xlsx")) == first
    assert results(f"{SMALL} --seed b") != first


def test_a_seed_alone_leads_to_no_code():
    def codes(seed):
        run(f"{SMALL} {seed} --json --bundle out.zip")
        return {person["code"] for person in bundled("population.csv")}

    first = codes("--seed a")
    assert not codes("") & codes("")
    Path("scores.csv").write_bytes(scores_file(PEOPLE, shift=1))
    assert not first & codes("--seed a")


def test_a_lone_tool_takes_no_capital_inside_a_sentence():
    printed, _ = run(f"{SMALL} --error-rate 0")
    assert "Picked by the tool" in printed
    assert "by The tool" not in printed and "for The tool" not in printed


def test_each_of_several_tools_is_named_after_its_file():
    Path("rival.csv").write_bytes(scores_file(PEOPLE, shift=5))
    found = results(f"{SMALL} --scores rival.csv --error-rate 0")
    assert {name: tool["counts"]["flagged_hits"] for name, tool in found["tools"].items()} == {"scores": 6, "rival": 2}
    assert found["cases"] == 15 + 10


def test_each_case_goes_to_the_chosen_number_of_raters():
    assert results(f"{SMALL} --raters-per-case 2 --verdict-rule any")["verdict_rule"] == "any"
    assert len(bundled("ratings.csv")) == 20 * 2


def test_stopping_at_the_majority_spares_the_third_rater_all_but_a_fifth():
    results(f"{SMALL} --stop-at-majority --error-rate 0")
    # Each rater is also handed one case at opening, when none is decided.
    assert len(bundled("ratings.csv")) - 20 - 20 in (4, 5)


def test_pairs_stop_once_the_evidence_is_enough():
    write_outcomes(range(40))
    found = results(f"{FILES} --method pairs --flagged 40 --raters 2 --stop-early --replace-rater --error-rate 0")
    # Winning every pair, the gamblers' mean wealth passes 20 at the eighth, which is in the second block of five.
    assert len(bundled("ratings.csv")) == 10 * 2
    assert found["not_reached"] == 30


def test_an_adjudicator_settles_every_tie_and_repeats_measure_consistency():
    found = results(f"{SMALL} --raters 2 --adjudicate --repeats 3 --error-rate 0.4 --seed 1")
    assert 0 < found["flow"]["flagged"]["tied"] == found["flow"]["flagged"]["adjudicated"]
    assert [row["rater"] for row in found["consistency"]] == ["R1", "R2"]


def test_a_successor_finishes_the_first_raters_queue():
    results(f"{SMALL} --replace-rater")
    seats = [row["seat"] for row in bundled("ratings.csv")]
    assert [seats.count(f"R{number}") for number in (1, 2, 3, 4)] == [10, 20, 20, 10]


def test_a_scenario_round_rates_around_the_severity():
    rows = [[f"Story {n}", n, 2 * n + 1, n * 7 % 5] for n in range(8)]
    write("written.csv", ["text", "severity", "exact", "poor"], rows)
    found = results("--method scenarios --scenarios written.csv --severity-column severity --error-rate 0")
    assert set(found["models"]) == {"exact", "poor"}
    assert found["models"]["exact"]["r_squared"] == pytest.approx(1)


def test_all_that_was_assumed_is_said():
    write("scores.csv", ["id", "score"], [*([personal_id(n), n // 8] for n in range(100)), ["SERVER1", 3]])
    write("cases.csv", ["id", "risk", "note"], [[personal_id(n), n // 8, full_name(n)] for n in range(PEOPLE)])
    write_outcomes({1}, people=20)
    line = f"{FILES} --flagged 30 --controls 30 --raters 1 --cases cases.csv --unscored exclude"
    out, err = run(f"{line} --json")
    assert json.loads(out)["counts"]["population"] == 100
    for said in ("line 102", "no score for 20", "no outcome for 100", "8 people share the score"):
        assert said in err
    assert "cases.csv: taken to be a tool's own output, and kept from raters" in err
    assert "No field is left for raters to read" in err
    readable, silence = run(line)
    assert err in readable
    assert "simulated" in readable.strip().splitlines()[0]
    assert silence == ""


def test_its_accounts_cannot_sign_in_and_serve_a_second_rehearsal():
    run(SMALL)
    run(SMALL)
    assert [study.simulated for study in Study.objects.all()] == [True, True]
    assert [(user.is_active, user.has_usable_password()) for user in User.objects.all()] == [(False, False)] * 6
    assert not has_accounts()


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("--roster roster.csv", "needs --scores, --outcomes"),
        (f"{SMALL} --scenarios scores.csv", "does not take --scenarios"),
        (f"{SMALL} --scores few.csv", "few.csv: 90 on the roster have no score.*--unscored: lowest, exclude"),
        (f"{SMALL} --scores other/scores.csv", "same name"),
        (f"{SMALL} --cases none.csv", "Cannot read none.csv"),
        (f"{SMALL} --controls 111", "population of 120 is too small"),
        (f"{SMALL} --method pairs --controls 9", "as many people"),
        (f"{SMALL} --error-rate nan", "from 0 to 1"),
        (f"{SMALL} --raters 0", "from 1 to 100"),
        (f"{SMALL} --raters-per-case 4", "more than --raters"),
        (f"{SMALL} --probabilities", "outside 0 to 1"),
        (f"{SMALL} --bundle nowhere/out.zip", "Cannot write"),
        ("--method scenarios --scenarios scores.csv --severity-column score", "not from 0 to 10"),
    ],
)
def test_bad_input_gets_a_message_and_leaves_nothing(line, message, key_folder):
    Path("few.csv").write_bytes(scores_file(30))
    with pytest.raises(CommandError, match=message):
        run(line)
    assert (Study.objects.count(), User.objects.count(), list(key_folder.iterdir())) == (0, 0, [])


def test_versions_take_the_old_scores_first_and_name_the_better_by_its_file():
    Path("later.csv").write_bytes(scores_file(PEOPLE, shift=8))
    rest = "--roster roster.csv --outcomes outcomes.csv --method versions --flagged 10 --raters 3 --error-rate 0"
    found = results(f"--scores later.csv --scores scores.csv {rest}")
    assert (found["cases"], found["old"], found["better"]) == (16, "later", "scores")
    Path("again.csv").write_bytes(scores_file(PEOPLE))
    with pytest.raises(CommandError, match="scores and again pick the same people"):
        run(f"--scores scores.csv --scores again.csv {rest}")


def test_a_column_flag_is_for_those_files_of_cases_that_have_the_column():
    write("facts.csv", ["id", "unit"], [[personal_id(n), "Sales"] for n in range(PEOPLE)])
    write(
        "doors.csv",
        ["id", "entered", "left", "door"],
        [[personal_id(n % PEOPLE), "2025-03-13", "2025-03-14", "East"] for n in range(2 * PEOPLE)],
    )
    cases = "--cases facts.csv --cases doors.csv"
    assert run(f"{SMALL} {cases} --date-column entered")[0]
    with pytest.raises(CommandError, match="No column is called “entred”"):
        run(f"{SMALL} {cases} --date-column entred")
