import io
import zipfile

from django.urls import reverse

from evaluation.bundle import build_bundle
from evaluation.bundle.reading import read_receipt
from evaluation.bundle.verification import verify
from evaluation.downloads import archive
from evaluation.exports import export
from panel.models import State
from panel.studies.retention import never_kept
from tests.world import TOOL, client_of


def test_one_download_holds_all_that_must_be_kept_and_the_shredding_page_says_what_was_never_taken(world, monkeypatch):
    monkeypatch.setattr(archive, "typeset", lambda report: report.headline.encode())
    first, second = world.round(State.CLOSED), world.round(State.CLOSED, "pairs")
    world.round(State.ABANDONED)
    build_bundle(world.auditor, first)
    export(world.admin, second, "ratings.csv")
    client, shred = client_of(world.admin), reverse("shred", args=[world.study.pk])
    assert "both the report and the bundle of Round 1, Round 2." in client.get(shred).text

    packed = zipfile.ZipFile(io.BytesIO(client.post(reverse("archive", args=[world.study.pk])).content))

    assert len(packed.namelist()) == 2 + 2 * 5
    for number in (1, 2):
        assert TOOL in packed.read(f"round-{number}/report.pdf").decode()
        receipt = read_receipt("receipt", packed.read(f"round-{number}/close-receipt.json"))
        assert verify(packed.read(f"round-{number}/round-{number}-bundle-confidential.zip"), [receipt]).verified
    assert packed.read("audit.jsonl").count(b"archive.zip") == 2
    assert never_kept(world.study) == []
    assert "Nobody has downloaded" not in client.get(shred).text


def test_the_results_tab_gives_each_verdict_and_what_the_role_may_download(world):
    round = world.usual_round(State.CLOSED)
    tab = reverse("exports", args=[world.study.pk])
    for actor, oversees in ((world.auditor, True), (world.analyst, False)):
        client = client_of(actor)
        assert f'href="{tab}">Results' in client.get(world.study.get_absolute_url()).text
        page = client.get(tab).text
        assert f"{TOOL} is not proven to pick better than chance." in page
        assert [words in page for words in (round.url("bundle"), "Download everything")] == [oversees] * 2
    assert tab not in client_of(world.custodian).get(world.study.get_absolute_url()).text
