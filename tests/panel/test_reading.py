"""The custodian's review of words and texts."""

import re

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from blindpanel.errors import BadInput, WrongState
from blindpanel.tables import write_csv
from deidentify.keys.identity import NAMED
from deidentify.redaction import terms
from deidentify.storage import store
from panel.cases import editing, publishing, review, words
from panel.cases.editing import Change
from panel.cases.preparation import Preparation, keep_preparation, preparation_of
from panel.cases.prepared import drop_cases
from panel.cases.texts import merged
from panel.models import State
from panel.rounds import actions
from panel.uploads.material import MaterialUpload
from tests.forms import hidden_fields
from tests.panel.test_uploads import as_shown
from tests.restapi.api import Api
from tests.world import FAMILY, GIVEN, PASSPHRASE, client_of, full_name, personal_id, unlock, upload

NOTE = "Told Zendrix about the bluebird plan and copied {} files."


def prepared(world, header=("note",), cells=lambda n: [NOTE.format(n * 7 % 11)], **choices):
    rows = [[personal_id(n), *cells(n)] for n in range(60)]
    upload(MaterialUpload(world.custodian), write_csv(["id", *header], rows), earlier="replace")
    round = world.round(State.FROZEN, **choices)
    world.draw(round)
    review.prepare_cases(world.custodian, round, world.key)
    return round


def texts(world, round, label=""):
    return review.texts_to_review(world.custodian, round, label)


def correct(world, round, old, new, label=""):
    (text,) = [text for text in texts(world, round, label) if old in text.text]
    editing.correct_texts(world.custodian, round, world.key, [Change(text.id, text.text.replace(old, new), label)])


def shown(world, round):
    """By person, the facts that raters will get."""
    review.approve_cases(world.custodian, round)
    persons, cases = world.persons(round), publishing.preview(world.admin, round)
    return {persons[label]: " ".join(fact["text"] for fact in case["facts"]) for label, (case,) in cases.items()}


def form_of(client, url):
    return hidden_fields(client.get(url))


@pytest.mark.parametrize(
    ("base", "corrected", "other", "expected"),
    [
        ("Ace sent 3 of 4", "[redacted] sent 3 of 4", "Ace sent 4 of 5", "[redacted] sent 4 of 5"),
        ("Ace sent # files", "Sent # files", "Ace sent 12 files", "Sent 12 files"),
        ("Ace used [name] twice", "Used [name] twice", "Ace used Acme Sync twice", "Used Acme Sync twice"),
        ("In room 12 today", "In a room today", "In room 40 today", "In a room today"),
        ("Ace sent 3", "", "Ace sent 4", ""),
    ],
)
def test_a_correction_carries_over_to_a_like_text(base, corrected, other, expected):
    assert merged(base, corrected, other) == expected


def test_a_pilot_is_reviewed_in_one_submission(world):
    round, cy = prepared(world), unlock(client_of(world.custodian), world.study)
    (text,) = texts(world, round)
    assert "<mark>Zendrix</mark>" in cy.get(round.url("review")).text

    typed = {f"text-{text.id}": text.text.replace("copied", "moved"), "restore": "zendrix", "hide": "Bluebird"}
    cy.post(round.url("review"), form_of(cy, round.url("review")) | typed | {"step": "approve"})

    assert (preparation_of(round).approved, preparation_of(round).edits) == (True, 1)
    for person, note in shown(world, round).items():
        assert note == f"Told Zendrix about the [redacted] plan and moved {person * 7 % 11} files."


def test_suspected_words_rest_under_the_identity_key_until_the_opening(world):
    round = prepared(world)
    (word,) = words.suspected_words(world.custodian, round, world.key)
    assert (word.word, word.count, word.before) == ("zendrix", 10, "Told ")
    for name in store.names(world.study, ""):
        assert b"zendrix" not in store.get(world.study, name).lower()
    assert "endrix" not in client_of(world.custodian).get(round.url("review")).text

    review.approve_cases(world.custodian, round)
    world.advance(round, State.OPEN)

    assert store.names(world.study, NAMED + round.stored("")) == []


def test_corrections_and_progress_outlive_restoring_hiding_again_and_preparing(world):
    round = prepared(world)
    label, person = min(world.persons(round).items())
    review.mark_read(world.custodian, round, [text.id for text in texts(world, round)])
    correct(world, round, "bluebird", "secret", label)

    words.change_words(world.custodian, world.key, restore=["zendrix"])
    assert shown(world, round)[person].startswith("Told Zendrix about the secret plan")
    words.change_words(world.custodian, world.key, hide_again=["zendrix"], add_terms=["secret"])
    review.prepare_cases(world.custodian, round, world.key)

    notes = shown(world, round)
    assert re.match(r"Told \[\w+\] about the \[redacted\] plan", notes.pop(person))
    assert all("bluebird" in note and "Zendrix" not in note for note in notes.values())
    assert [text.unread for text in texts(world, round)] == [False, False]
    assert preparation_of(round).edits == 1


def test_new_material_is_unread_and_a_correction_of_what_is_gone_is_not_counted(world):
    round = prepared(world)
    review.mark_read(world.custodian, round, [text.id for text in texts(world, round)])
    correct(world, round, "bluebird", "secret")

    rows = [[personal_id(n), "Left the office early and did not say why."] for n in range(60)]
    upload(MaterialUpload(world.custodian), write_csv(["id", "note"], rows), earlier="replace")
    review.prepare_cases(world.custodian, round, world.key)

    assert [text.unread for text in texts(world, round)] == [True]
    assert preparation_of(round).edits == 0


def test_a_term_applies_at_once_even_after_approval(world):
    round, cy = (
        prepared(world, ["note", "bluebird access"], lambda n: [NOTE.format(1), "Yes"]),
        client_of(world.custodian),
    )
    review.withhold_fields(world.custodian, round, ["bluebird access"])
    review.approve_cases(world.custodian, round)
    page = reverse("terms", args=[world.study.pk])

    cy.post(page, {"terms": "Kestrel", "passphrase": PASSPHRASE})
    assert preparation_of(round, approved=True)
    older_tab = hidden_fields(cy.get(page))
    cy.post(page, {"terms": "Kestrel\nBluebird"})
    cy.post(page, older_tab | {"terms": "Kestrel\nOsprey"})

    assert terms.terms(world.key) == ["Bluebird", "Kestrel", "Osprey"]
    assert preparation_of(round).withheld == ["[redacted] access"]
    with pytest.raises(WrongState, match="not approved"):
        actions.open_round(world.admin, round)
    assert "bluebird" not in str(shown(world, round))


def test_cases_that_have_not_taken_up_a_term_cannot_open(world):
    round = world.usual_round(State.DRAWN)
    terms.change_terms(world.custodian, world.key, add=["deadline"])

    with pytest.raises(WrongState, match="words to hide have changed"):
        actions.open_round(world.admin, round)
    with pytest.raises(WrongState, match="words to hide have changed"):
        review.approve_cases(world.custodian, round)


def test_two_tabs_both_hold_or_the_second_is_refused(world):
    round = prepared(world, ["note", "team"], lambda n: [NOTE.format(1), "Night crew"])
    cy, url = unlock(client_of(world.custodian), world.study), round.url("edit-case", min(world.persons(round)))
    note, team = texts(world, round, min(world.persons(round)))
    tab = form_of(cy, url) | {f"text-{note.id}": note.text, f"text-{team.id}": team.text}

    assert cy.post(url, tab | {f"text-{note.id}": "First."}).status_code == 302
    assert cy.post(url, tab | {f"text-{team.id}": "Crew"}).status_code == 302
    refused = cy.post(url, tab | {f"text-{note.id}": "Second."})

    assert (refused.status_code, "Second." in refused.text) == (409, True)
    assert [text.text for text in texts(world, round, min(world.persons(round)))] == ["First.", "Crew"]
    assert preparation_of(round).edits == 2


@pytest.mark.parametrize("name", [full_name(3), GIVEN[2], FAMILY[1], personal_id(4)])
def test_a_correction_cannot_bring_in_someone_on_the_roster(world, name):
    round = prepared(world)

    with pytest.raises(BadInput, match="would name someone"):
        correct(world, round, "the bluebird plan", f"{name} today")


def test_only_a_plain_and_common_category_goes_unread(world):
    def cells(n):
        return ["Ghost" if n == 0 else ["Research", "hope"][n % 2], n * 7 % 11]

    round = prepared(world, ["team", "visits"], cells, flagged=10, controls=10)

    unread = {text.text: text.unread for text in texts(world, round)}
    assert unread == {"Research": False, "hope": True, "Ghost": True}


def test_what_is_set_aside_is_read_without_its_cases_numbers_or_counts(world):
    def cells(n):
        return [f"Zendrix raised it at {9000 - n} points for the night desk." if n < 10 else "", "Late."]

    round = prepared(world, ["alert", "note"], cells, flagged=10, controls=10)
    text = texts(world, round)[-1]
    (word,) = words.suspected_words(world.custodian, round, world.key)
    assert (text.set_aside, text.cases, word.count, word.after) == (True, [], 0, "")
    assert "at # points" in text.text
    for label in world.persons(round):
        assert [each.text for each in texts(world, round, label)] == ["Late."]
    with pytest.raises(BadInput, match="only for all cases"):
        editing.correct_texts(world.custodian, round, world.key, [Change(text.id, "Gone", label)])

    correct(world, round, "night desk", "desk")
    review.approve_cases(world.custodian, round)
    for leak, _ in publishing.blinding_check(world.admin, round):
        publishing.keep_field(world.admin, round, field=leak.field, reason="Raters see it daily.")
    assert "at 9000 points for the desk." in str(publishing.preview(world.admin, round))


def test_a_long_review_is_paged_and_approving_early_says_what_is_unread(world):
    rows = [
        [personal_id(n), "2025-03-04", f"Opened ticket {1000 + k} and then closed it again."]
        for n in range(60)
        for k in range(120)
    ]
    upload(MaterialUpload(world.custodian), write_csv(["id", "date", "note"], rows), earlier="replace")
    round, cy = world.round(State.FROZEN), client_of(world.custodian)
    world.draw(round)
    review.prepare_cases(world.custodian, round, world.key)

    first = form_of(cy, round.url("review"))
    assert len(first["shown"]) == 50
    onward = cy.post(round.url("review"), first | {"step": "approve"}, follow=True)

    assert "70 texts are still unread" in onward.text
    assert not preparation_of(round).approved
    cy.post(round.url("approve"), hidden_fields(onward))
    assert world.study.audit_trail.filter(action="round.cases_approved").get().data["unread"] == 70


def test_a_form_for_1100_columns_is_taken(world):
    header = ["id", *(f"measure {n}" for n in range(1100))]
    data = write_csv(header, [[personal_id(n), *[n % 7] * 1100] for n in range(3)])
    cy, url = unlock(client_of(world.custodian), world.study), reverse("load-material", args=[world.study.pk])
    page = cy.post(url, {"file": SimpleUploadedFile("wide.csv", data)})
    confirmation = as_shown(page) | {"confirm": ""}

    assert len(confirmation["fields"]) == 1100
    assert cy.post(url, confirmation).status_code == 302


def test_a_second_tab_does_not_show_a_withheld_field_again(world):
    round, cy = prepared(world), client_of(world.custodian)
    older_tab = form_of(cy, round.url("withhold"))
    review.withhold_fields(world.custodian, round, ["note"])

    assert cy.post(round.url("withhold"), older_tab).status_code == 409
    assert preparation_of(round).withheld == ["note"]


def test_a_round_that_the_first_release_prepared_keeps_its_edits_under_a_new_term(world):
    round = prepared(world)
    drop_cases(round)
    rows = {label: [{"note": "As corrected then, on Bluebird."}] for label in sorted(world.persons(round))}
    store.put_json(world.study, round.stored("rows"), rows)
    keep_preparation(round, Preparation(["note"], edits=2))

    correct(world, round, "then", "before")
    words.change_words(world.custodian, world.key, add_terms=["Bluebird"])

    assert set(shown(world, round).values()) == {"As corrected before, on [redacted]."}
    assert preparation_of(round).edits == 3


def test_the_review_by_the_api(world):
    round, key = prepared(world), {"passphrase": PASSPHRASE}
    cy, label = Api(world.custodian, number=round.number), min(world.persons(round))
    stale = cy("get_case_rows", label=label)

    assert cy("read_words", key)["suspected"][0]["word"] == "zendrix"
    (text,) = cy("list_review_texts")["results"]
    assert cy("mark_texts_read", {"ids": [text["id"]]})["unread"] == 0
    change = {"id": text["id"], "text": text["text"].replace("copied", "moved")}
    assert cy("correct_texts", key | {"changes": [change]})["edits"] == 1
    cy.refused(409, "correct_texts", key | {"changes": [change]})
    cy.refused(409, "edit_case", key | stale, label=label)
    cy.refused(409, "edit_case", key | {"rows": stale["rows"]}, label=label)
    state = cy("change_words", key | {"restore": ["zendrix"], "hide": ["bluebird"], "label": label})

    assert (state["edits"], state["unread"], state["suspected_words"]) == (2, 0, 0)
    assert cy("get_case_rows", label=label)["rows"][0]["note"].startswith(
        "Told Zendrix about the [redacted] plan and moved"
    )
    assert str(shown(world, round)).count("bluebird") == 9
