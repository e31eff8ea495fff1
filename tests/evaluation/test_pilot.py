"""The guided pilot with awkward files, interruptions and the ordinary pages mixed in."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from blindpanel.accounts import second_factor
from blindpanel.models import Parcel, Study
from blindpanel.studies import membership
from blindpanel.studies.access import actor_in
from blindpanel.tables import read_table, write_csv
from deidentify.keys import custody
from deidentify.keys.identity import keyring
from deidentify.material import catalogue
from evaluation.pilot.samples import sample_files
from panel.uploads.outcomes import OutcomesUpload
from panel.uploads.scenario_file import read_scenarios
from panel.uploads.scores import ScoredRosterUpload
from tests.blindpanel.signing import pair_app
from tests.forms import hidden_fields
from tests.world import (
    PASSPHRASE,
    client_of,
    full_name,
    make_user,
    material_file,
    personal_id,
    roster_file,
    scores_file,
)

START = {"name": "Invented pilot", "new_passphrase": PASSPHRASE, "again": PASSPHRASE}
ORDINARY = {"tool": "Watchtower", "file2-source": "Notes", "file2-from_tool": "no"}
STATED = {
    "indicators": "USB use",
    "risk_metric": "A sum",
    "selection": "All staff",
    "organisation_size": 40,
    "collection_start": "2025-01-01",
    "collection_end": "2025-12-31",
}


class Pilot:
    def __init__(self):
        user = make_user("Ada", may_start_studies=True)
        self.client = client_of(user)
        self.client.post(reverse("start-pilot"), START)
        self.study = Study.objects.get()
        self.actor = actor_in(user, self.study.pk)

    def url(self, stage):
        return reverse(f"pilot-{stage}", args=[self.study.pk])

    def send(self, **instead):
        files = {"roster": roster_file(40), "scores": scores_file(40), "material": material_file(40)} | instead
        chosen = {name: SimpleUploadedFile(f"{name}.csv", data) for name, data in files.items() if data}
        return self.client.post(self.url("files"), chosen)

    def answer(self, page, values):
        # Without the page's token, so that no answer is taken for a double click.
        carried = {name: value for name, value in hidden_fields(page).items() if name != "csrfmiddlewaretoken"}
        carried = {name: value for name, value in carried.items() if not name.endswith("-offered")}
        return self.client.post(page.request["PATH_INFO"], carried | values)

    def load(self, **instead):
        return self.answer(self.send(**instead), ORDINARY | {"confirm": ""})

    def name_rater(self, name="Rita Outside"):
        rater = {"name_1": name, "email_1": "rita@example.org", "discipline_1": "hr"}
        return self.answer(self.client.post(self.url("raters"), rater), {})

    def design(self, **stated):
        return self.answer(self.client.get(self.url("design")), STATED | stated)

    def lock(self):
        self.client.post(reverse("lock-key", args=[self.study.pk]))


@pytest.fixture
def pilot(db):
    return Pilot()


def test_a_refused_passphrase_leaves_no_study(db):
    client = client_of(make_user("Ada", may_start_studies=True))
    assert client.post(reverse("start-pilot"), START | {"new_passphrase": "short", "again": "short"}).status_code == 400
    assert not Study.objects.exists()


def test_the_sheet_repeats_spare_codes_once_and_only_to_the_sign_in_that_just_made_them(db):
    user = make_user("Ada", may_start_studies=True)
    client, other = client_of(user), client_of(user)
    code = pair_app(client, client.get(reverse("second-factor")))[1][0]
    other.cookies[second_factor.SHEET_COOKIE] = client.cookies[second_factor.SHEET_COOKIE].value
    for who, is_on_sheet in [(other, False), (client, True), (client, False)]:
        sheet = who.post(reverse("start-pilot"), START).text
        assert (code in sheet, "They have not changed" in sheet) == (is_on_sheet, not is_on_sheet)


def test_a_question_and_a_wrong_file_are_settled_on_the_page_and_nothing_is_sent_twice(pilot):
    page = pilot.send(scores=scores_file(30), material=b"id,note\nnobody,Nothing\nno-one,Else\n")
    assert "10 on the roster have no score" in page.text
    assert not keyring(pilot.study).people

    answers = {"file1-offered": "unscored", "file1-unscored": "exclude", "tool": "Watchtower"}
    page = pilot.answer(page, answers | {"file2-instead": SimpleUploadedFile("notes.csv", material_file(40))})
    assert 'value="Watchtower"' in page.text
    answers |= {"file3-source": "Notes", "confirm": ""}
    page = pilot.answer(page, answers)
    # Whether the tool chose the rows is never assumed.
    assert not keyring(pilot.study).people

    assert pilot.answer(page, answers | {"file3-from_tool": "no"}).url == pilot.url("raters")
    assert (keyring(pilot.study).people, pilot.study.tools.get().scored) == (40, 30)
    assert [(source.name, source.rows) for source in catalogue.listed(pilot.study)] == [("Notes", 80)]
    assert not Parcel.objects.exists()
    pilot.name_rater()
    assert pilot.design().url == pilot.study.rounds.get().url("review")
    assert pilot.study.rounds.get().counts["population"] == 30


def test_a_roster_and_scores_in_each_others_place_are_pointed_out(pilot):
    doubts = ["No column is read as names", "has the same score"]
    roster = write_csv(["id", "name", "unit"], [[personal_id(n), full_name(n), 1] for n in range(40)])
    swapped, right = pilot.send(roster=scores_file(40), scores=roster).text, pilot.send(roster=roster).text
    assert [(doubt in swapped, doubt in right) for doubt in doubts] == [(True, False), (True, False)]


def test_a_changed_option_shows_its_counts_before_anything_is_loaded(pilot):
    changed = {"file1-offered": "riskier", "file1-riskier": "lower", "confirm": ""}
    page = pilot.answer(pilot.send(), ORDINARY | changed)
    assert "Check the new counts" in page.text
    assert pilot.answer(page, ORDINARY | changed).status_code == 302
    assert not pilot.study.tools.get().higher_is_riskier


def test_a_second_tab_cannot_replace_the_roster(pilot):
    other_tab = pilot.send(roster=roster_file(45), scores=scores_file(45))
    pilot.load()
    assert "has its roster by now" in pilot.answer(other_tab, ORDINARY | {"confirm": ""}).text
    assert keyring(pilot.study).people == 40


def test_it_resumes_where_the_study_stands_and_a_locked_key_loses_nothing(pilot):
    assert pilot.client.get(pilot.url("design")).url == pilot.url("files")
    assert pilot.load(material=None).url == pilot.url("files")
    page = pilot.client.get(pilot.url("files")).text
    assert reverse("load-material", args=[pilot.study.pk]) in page
    assert 'name="roster"' not in page

    pilot.lock()
    page = pilot.answer(pilot.send(roster=None, scores=None), {"passphrase": PASSPHRASE})
    pilot.answer(page, {"file0-source": "Notes", "file0-from_tool": "no", "confirm": ""})
    assert pilot.url("raters") in pilot.client.get(pilot.study.get_absolute_url()).text

    pilot.lock()
    page = pilot.client.post(pilot.url("raters"), {"name_1": full_name(0), "email_1": "a@b.org", "discipline_1": "hr"})
    page = pilot.answer(page, {"passphrase": PASSPHRASE})
    assert personal_id(0) in page.text
    assert pilot.answer(page, {}).url == pilot.url("design")
    pilot.design()
    assert pilot.study.rounds.get().counts["raters_removed"] == 1


def test_a_refused_design_or_rater_leaves_nothing_behind(pilot):
    pilot.load()
    twice = {"name_1": "Rita", "email_1": "r@example.org", "discipline_1": "hr"}
    twice |= {name.replace("1", "2"): value for name, value in twice.items()}
    assert "Rater 2: This person is already" in pilot.client.post(pilot.url("raters"), twice).text
    assert not membership.awaited_raters(pilot.study)
    pilot.name_rater()
    assert "cannot be less than the 40" in pilot.design(organisation_size=12).text
    assert not pilot.study.rounds.exists()


def test_a_rater_with_a_namesake_must_be_told_apart(pilot):
    pilot.load(roster=roster_file(40).replace(full_name(1).encode(), full_name(0).encode()))
    page = pilot.name_rater(full_name(0))
    assert "2 people have this name" in page.text
    assert pilot.client.get(pilot.url("design")).url == pilot.url("raters")
    given = {f"rater_{membership.awaited_raters(pilot.study).get().pk}": personal_id(1)}
    assert pilot.answer(pilot.answer(page, given), given).url == pilot.url("design")


def test_the_draw_waits_for_an_auditor(pilot):
    pilot.load(), pilot.name_rater()
    link = membership.invite(pilot.actor, email="aud@example.org", role="auditor")
    membership.accept_invitation(make_user("Aud"), link)
    pilot.design()
    assert pilot.study.rounds.get().state == "frozen"


def test_the_other_samples_load_and_every_row_says_that_it_is_invented(pilot):
    files, key = sample_files(), custody.unlock(pilot.actor, PASSPHRASE, to="test")
    for name, data in files.items():
        assert all(line.startswith(b"INVENTED-") for line in data.splitlines()[1:]), name
    tool = pilot.study.tools.create(name="Larkspur")
    assert (
        ScoredRosterUpload(pilot.actor, tool).load(read_table(files["scored-roster"]), {}, key).counts["scored"] == 100
    )
    outcomes = OutcomesUpload(pilot.actor).load(read_table(files["outcomes"]), {"found": "independently"}, key)
    assert outcomes.counts["confirmed"] + outcomes.counts["cleared"] == 100
    assert len(read_scenarios(read_table(files["scenarios"])).model_columns) == 2
    assert "invented-roster.csv" in pilot.client.get(reverse("load-roster", args=[pilot.study.pk])).text
