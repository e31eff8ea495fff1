import json
import re
from base64 import b64decode
from datetime import timedelta
from io import StringIO

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from django.test import Client
from django.urls import reverse
from django.utils import timezone
from sklearn.metrics import roc_auc_score

from blindpanel.models import Parcel
from evaluation.analysis.examples import EXAMPLES
from evaluation.analysis.kinds import KINDS
from evaluation.views.analysis_form import MAX_ANSWERS, MAX_BYTES, MAX_CASES
from tests.world import client_of, make_user

UNUSUAL = "case,hunch,verdict\nQuexbury,91,1\nB,74,0\nC,66,1\nD,40,0\nE,12,0"


@pytest.fixture
def client(db):
    return client_of(make_user("Olive"))


def post(client, kind, text=None, **fields):
    if text is not None:
        fields["file"] = SimpleUploadedFile("invented.csv", text.encode())
    return client.post(reverse("analysis", args=[kind]), fields)


def downloaded(response):
    return json.loads(b64decode(re.search(r"data:application/json;base64,([^\"]+)", response.text)[1]))


def ticket_of(response):
    return re.search(r'name="ticket" value="(\w+)"', response.text)[1]


def test_analyses_need_a_sign_in(db):
    for url in (reverse("analyze"), reverse("analysis", args=["roc"]), reverse("plan")):
        assert Client().get(url).status_code == 302


def test_every_kind_is_listed_and_offers_each_of_the_commands_options(client):
    listing = client.get(reverse("analyze")).text
    for kind in KINDS.values():
        url = reverse("analysis", args=[kind.name])
        page = client.get(url).text
        assert url in listing
        assert [option.name for option in kind.options if f'name="{option.name}"' not in page] == []
    assert client.get(reverse("analysis", args=["astrology"])).status_code == 404


@pytest.mark.parametrize("name", [name for name, kind in KINDS.items() if kind.columns])
def test_the_page_gives_what_the_command_gives(client, name, tmp_path):
    assert EXAMPLES[name].startswith(",".join(KINDS[name].columns))
    (tmp_path / "example.csv").write_text(EXAMPLES[name])
    call_command("analyze", name, str(tmp_path / "example.csv"), "--json", stdout=(printed := StringIO()))
    assert downloaded(post(client, name, EXAMPLES[name])) == json.loads(printed.getvalue())
    assert not Parcel.objects.exists()


def test_typed_counts_give_the_papers_ratio(client):
    result = downloaded(post(client, "enrichment", flagged="24 of 50", control="1/50", population="5000"))
    assert result["enrichment_ratio"]["value"] == 24


def test_bad_counts_are_explained_and_kept(client):
    response = post(client, "enrichment", flagged="51/50", control="1/50", population="5000")
    assert response.status_code == 400
    assert "are impossible" in response.text
    assert 'value="51/50"' in response.text


def test_questions_are_answered_without_choosing_the_file_again(client):
    first = post(client, "roc", UNUSUAL)
    assert "Which is the score column?" in first.text
    assert b"Quexbury" not in bytes(Parcel.objects.get().sealed) + first.content
    ticket = ticket_of(first)

    second = post(client, "roc", ticket=ticket, asked="score_column", answer="hunch")
    assert "Which is the outcome column?" in second.text
    assert 'name="score_column" value="hunch"' in second.text

    last = post(client, "roc", ticket=ticket, score_column="hunch", asked="outcome_column", answer="verdict")
    assert downloaded(last)["auc"]["value"] == pytest.approx(roc_auc_score([1, 0, 1, 0, 0], [91, 74, 66, 40, 12]))
    assert not Parcel.objects.exists()


def test_a_question_about_a_repeated_option_takes_several_answers(client):
    asked = post(client, "injection", EXAMPLES["injection"], measure_column="uploads")
    assert 'type="checkbox" name="answer"' in asked.text
    both = ["downloads", "late_logins"]
    answered = post(client, "injection", ticket=ticket_of(asked), asked="measure_column", answer=both)
    assert list(downloaded(answered)["measures"]) == both


def test_a_mistyped_option_does_not_lose_the_file(client):
    refused = post(client, "roc", EXAMPLES["roc"], threshold="seventy")
    assert refused.status_code == 400
    mended = post(client, "roc", ticket=ticket_of(refused), threshold="70")
    assert downloaded(mended)["confusion"] == {"tp": 1, "fp": 1, "fn": 1, "tn": 2}


def test_a_new_file_replaces_the_waiting_one(client):
    response = post(client, "roc", EXAMPLES["roc"], ticket=ticket_of(post(client, "roc", "a,b\n1,0\n2,1")))
    assert downloaded(response)["negatives"] == 3
    assert not Parcel.objects.exists()


def test_a_waiting_file_opens_for_nobody_else_and_expires(client):
    ticket = ticket_of(post(client, "roc", UNUSUAL))
    assert "no longer waiting" in post(client_of(make_user("Otto")), "roc", ticket=ticket).text
    Parcel.objects.update(expires_at=timezone.now() - timedelta(seconds=1))
    assert "no longer waiting" in post(client, "roc", ticket=ticket).text


def test_a_missing_or_oversized_file_is_refused_and_not_kept(client):
    assert "Choose a file." in post(client, "roc").text
    assert "larger than this page" in post(client, "roc", "x" * (MAX_BYTES + 1)).text
    assert not Parcel.objects.exists()


@pytest.mark.parametrize(("name", "most"), [("roc", MAX_CASES), ("fit", MAX_ANSWERS)])
def test_too_many_rows_are_refused(client, name, most):
    response = post(client, name, ",".join(KINDS[name].columns) + "\n1,1,0" * (most + 1))
    assert f"limit of {most:,} rows" in response.text


def test_headings_stay_text(client):
    response = post(client, "roc", UNUSUAL.replace("hunch", "<b>hunch</b>"))
    assert "&lt;b&gt;hunch" in response.text
    assert "<b>" not in response.text
