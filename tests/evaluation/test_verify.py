"""These tests have no database, because `verify` needs none."""

import io
import json
import random
import zipfile

import pytest
from django.core.management import CommandError, call_command

from blindpanel.errors import BadInput
from evaluation.bundle import archive, checks, figures
from evaluation.bundle.contents import FILES, MANIFEST
from evaluation.bundle.reading import read_bundle
from evaluation.bundle.verification import verify
from evaluation.results import compute_results
from tests.evaluation.bundles import KEPT, Forgery, zipped


@pytest.fixture
def forgery():
    return Forgery(KEPT.read_bytes())


def differing(data, receipts=()):
    return {check.name: " ".join(check.differences) for check in verify(data, receipts).checks if check.differences}


def run(*arguments):
    out = io.StringIO()
    call_command("verify", *map(str, arguments), stdout=out)
    return out.getvalue()


def test_the_kept_bundle_verifies():
    """It must always verify. It was made from an invented organisation, in an empty folder, with:

    python -c "from evaluation.rehearsal.organisation import invent_organisation as invent; o = invent(200); \
    [open(n + '.csv', 'wb').write(d) for n, d in dict(r=o.roster, s=o.scores['Larkspur'], o=o.outcomes).items()]"
    blindpanel rehearse --roster r.csv --scores s.csv --outcomes o.csv --flagged 6 --controls 8 --raters 3 \
        --raters-per-case 2 --repeats 2 --seed 1 --bundle simulated_bundle_v1.zip
    """
    printed = run(KEPT)
    assert "The bundle verifies." in printed
    assert "(simulated)" in printed
    assert "Only a --receipt" in printed


def test_a_bundle_that_was_only_saved_again_verifies(forgery):
    for name in FILES[1:]:
        with forgery.edit(name):
            pass
    forgery.rewrite_chain()
    assert differing(forgery.mended(), forgery.read("receipts.json").values()) == {}


def lowest(people):
    return min(people, key=lambda person: float(person["The tool"]))


def swap(values, first, second):
    values[first], values[second] = values[second], values[first]


def flip(text):
    return "10"[int(text)]


ALTERATIONS = {
    "an undrawn score": ("population.csv", lambda rows: lowest(rows).update({"The tool": "-1"}), "scores"),
    "a code": ("population.csv", lambda rows: rows[-1].update(code="P" + "F" * 20), "population"),
    "a dropped person": ("population.csv", lambda rows: rows.remove(lowest(rows)), "population"),
    "the secret": ("seed.json", lambda seed: seed.update(secret="00" * 32), "seed"),
    "the phrase": ("seed.json", lambda seed: seed.update(phrase="another"), "seed"),
    "no phrase": ("seed.json", lambda seed: seed.update(phrase=""), "seed"),
    "the verdict rule": ("protocol.json", lambda protocol: protocol.update(verdict_rule="any"), "protocol"),
    "the instructions": ("protocol.json", lambda protocol: protocol.update(instructions="Say yes"), "protocol"),
    "a dropped choice": ("protocol.json", lambda protocol: protocol.pop("draw_ties"), "protocol"),
    "a stated default": ("protocol.json", lambda protocol: protocol.update(method_version=1), "protocol"),
    "a key in an item": ("draw.json", lambda draw: draw["items"][0].update(note=1), "draw"),
    "a control": ("draw.json", lambda draw: draw["controls"].pop(), "draw"),
    "the ranks": ("draw.json", lambda draw: swap(draw["flagged"]["The tool"], 0, 1), "draw"),
    "a discipline": ("panel.json", lambda panel: panel[0].update(discipline="legal"), "panel"),
    "an adjudicator": ("panel.json", lambda panel: panel[2].update(adjudicator=True), "panel"),
    "a rating": ("ratings.csv", lambda rows: rows[3].update(rating=(int(rows[3]["rating"]) + 1) % 11), "ratings"),
    "a yes or no": ("ratings.csv", lambda rows: rows[3].update(of_interest=flip(rows[3]["of_interest"])), "ratings"),
    "a salt": ("ratings.csv", lambda rows: rows[3].update(salt="00"), "ratings"),
    "a rating's arm": ("ratings.csv", lambda rows: rows[3].update(arm="neither"), "ratings"),
    "a further column": ("ratings.csv", lambda rows: [row.update(side="") for row in rows], "ratings"),
    "a dropped column": ("ratings.csv", lambda rows: [row.pop("arm") for row in rows], "ratings"),
    "a rating's seat": ("ratings.csv", lambda rows: rows[0].update(seat="R3"), "raters"),
    "a dropped rating": ("ratings.csv", lambda rows: rows.pop(3), "ratings"),
    "a doubled rating": ("ratings.csv", lambda rows: rows.append(rows[-1]), "ratings"),
    "reordered ratings": ("ratings.csv", lambda rows: swap(rows, 0, 1), "ratings"),
    "a count": ("results.json", lambda results: results["counts"].update(control_hits=7), "figures"),
    "a removed figure": ("results.json", lambda results: results.pop("recall"), "figures"),
    "an added figure": ("results.json", lambda results: results.update(accuracy=1), "figures"),
    "the results' mark": ("results.json", lambda results: results.update(simulated=False), "figures"),
    "the method version": ("results.json", lambda results: results.update(method_version=0), "figures"),
    "the manifest's mark": (MANIFEST, lambda manifest: manifest.update(simulated=False), "chain"),
    "the round": (MANIFEST, lambda manifest: manifest.update(round=2), "steps"),
    "a removed entry": ("audit.jsonl", lambda chain: chain.pop(5), "chain"),
    "a removed first entry": ("audit.jsonl", lambda chain: chain.pop(0), "chain"),
    "a removed last entry": ("audit.jsonl", lambda chain: chain.pop(), "chain"),
    "reordered entries": ("audit.jsonl", lambda chain: swap(chain, 5, 6), "chain"),
    "an entry's actor": ("audit.jsonl", lambda chain: chain[5].update(actor=99), "chain"),
    "a receipt": ("receipts.json", lambda receipts: receipts["close"]["chain"].update(hash="0"), "receipts"),
}


@pytest.mark.parametrize(("name", "alter", "check"), ALTERATIONS.values(), ids=ALTERATIONS)
def test_an_altered_fact_is_caught_though_the_manifest_is_mended(forgery, name, alter, check):
    with forgery.edit(name) as value:
        alter(value)
    found = differing(forgery.mended())
    assert check in found
    assert "files" not in found


def test_a_file_that_differs_from_the_manifest_is_named(forgery):
    assert differing(zipped(forgery.files | {"README.txt": b"Public"})) == {
        "files": "README.txt does not have the digest that the manifest gives."
    }


@pytest.mark.parametrize(("change", "caught"), [(1e-5, True), (1e-8, False)])
def test_figures_are_compared_to_a_millionth(forgery, change, caught):
    with forgery.edit("results.json") as results:
        results["precision"]["low"] += change
    assert differing(forgery.mended()).get("figures", "").startswith("precision.low is") == caught


def test_a_part_added_to_an_answer_is_covered_by_its_digest(forgery):
    with forgery.edit("ratings.csv") as rows:
        for line, row in enumerate(rows, 2):
            cells = list(row.items())
            cells.insert(list(row).index("current"), ("reasons", '["money"]' if line == 4 else ""))
            row.clear()
            row.update(cells)
    assert differing(forgery.mended())["ratings"].startswith("Line 4 of ratings.csv is not the answer")


def test_a_bundle_of_a_newer_release_says_so(forgery):
    with forgery.edit("protocol.json") as protocol:
        protocol["method_version"] = 1000
    assert "Use a newer release" in differing(forgery.mended())["figures"]
    with forgery.edit("protocol.json") as protocol:
        protocol["added_later"] = 1
    with pytest.raises(BadInput, match="a newer one may"):
        verify(forgery.mended())


def test_a_yes_is_not_the_number_one():
    assert list(figures.differences({"a": 1, "b": True}, {"a": True, "b": 1.0})) == [
        "a is 1 in results.json, and True when recomputed.",
        "b is True in results.json, and 1.0 when recomputed.",
    ]


@pytest.mark.parametrize(
    ("moved", "after", "check"),
    [
        ("rating.saved", "round.closed", "steps"),
        ("round.witnessed", "round.drawn", "steps"),
        ("round.frozen", "round.witnessed", "steps"),
        ("round.seated", "rating.saved", "raters"),
    ],
)
def test_steps_out_of_order_are_caught_in_a_chain_that_is_whole(forgery, moved, after, check):
    with forgery.edit("audit.jsonl") as chain:
        entry = chain.pop(chain.index(forgery.entry(chain, moved)))
        chain.insert(chain.index(forgery.entry(chain, after)) + 1, entry)
    forgery.rewrite_chain()
    found = differing(forgery.mended())
    assert check in found
    assert "chain" not in found


@pytest.mark.parametrize(("action", "check"), [("rating.saved", "raters"), ("round.witnessed", "seed")])
def test_the_admin_can_neither_rate_nor_witness(forgery, action, check):
    with forgery.edit("audit.jsonl") as chain:
        forgery.entry(chain, action)["actor"] = chain[0]["actor"]
    forgery.rewrite_chain()
    assert set(differing(forgery.mended())) == {check}


def test_only_the_close_receipt_catches_an_answer_rewritten_with_its_whole_chain(forgery):
    kept = forgery.read("receipts.json")
    with forgery.edit("ratings.csv") as rows:
        rows[0]["of_interest"] = flip(rows[0]["of_interest"])
    forged = read_bundle(forgery.mended())
    rating = next(forged.ratings())
    with forgery.edit("audit.jsonl") as chain:
        chain[rating.entry - 1]["data"]["digest"] = rating.digest(forged.study, 1)
    with forgery.edit("results.json") as results:
        results.update(compute_results(forged.record()))
    forgery.rewrite_chain()
    assert differing(forgery.mended(), [kept["freeze"]]) == {}
    assert set(differing(forgery.mended(), kept.values())) == {"close receipt"}


def test_either_receipt_catches_a_history_rewritten_before_the_freeze(forgery):
    kept = forgery.read("receipts.json")
    with forgery.edit("audit.jsonl") as chain:
        chain.remove(forgery.entry(chain, "tool.scores_loaded"))
    forgery.rewrite_chain()
    assert differing(forgery.mended()) == {}
    assert set(differing(forgery.mended(), kept.values())) == {"freeze receipt", "close receipt"}


def test_the_command_takes_several_receipts_and_prints_json(forgery, tmp_path):
    arguments = []
    for when, receipt in forgery.read("receipts.json").items():
        (tmp_path / when).write_text(json.dumps(receipt))
        arguments += ["--receipt", tmp_path / when]
    printed = json.loads(run(KEPT, *arguments, "--json"))
    assert (printed["verified"], printed["receipts"]) == (True, ["freeze", "close"])

    (tmp_path / "close").write_text(json.dumps(receipt | {"round": 2}))
    with pytest.raises(CommandError, match="What differs: close receipt"):
        run(KEPT, *arguments)
    (tmp_path / "close").write_text("[]")
    with pytest.raises(CommandError, match="close is malformed"):
        run(KEPT, *arguments)


def test_what_is_not_a_bundle_is_refused(forgery):
    files, data = forgery.files, KEPT.read_bytes()
    with pytest.warns(UserWarning, match="Duplicate"), zipfile.ZipFile(twice := io.BytesIO(data), "a") as doubled:
        doubled.writestr("results.json", "{}")
    refused = {
        "not a zip": [b"", b"code,score", data[: len(data) // 2], data[:200] + bytes(50) + data[250:]],
        "no manifest.json": [zipped({"a.txt": b"a"})],
        "no draw.json": [zipped({name: text for name, text in files.items() if name != "draw.json"})],
        "no part of a bundle": [zipped(files | {"../run.sh": b""})],
        "same name": [twice.getvalue()],
        "expands more than": [zipped(files | {"population.csv": bytes(20_000_000)})],
        "more than 100 files": [zipped({str(number): b"" for number in range(101)})],
        "another method": [zipped(files, zipfile.ZIP_BZIP2)],
        "in format 1": [zipped(files | {MANIFEST: files[MANIFEST].replace(b'"version": 1', b'"version": 2')})],
        "one key twice": [zipped(files | {"seed.json": b'{"phrase": "", "phrase": ""}'})],
    }
    for message, zips in refused.items():
        for each in zips:
            with pytest.raises(BadInput, match=message):
                verify(each)


def test_a_file_past_its_limit_is_refused_unread(tmp_path, monkeypatch):
    with (tmp_path / "huge.zip").open("wb") as file:
        file.truncate(archive.MAX_ZIP + 1)
    with pytest.raises(CommandError, match="larger than the limit of 4,096 MB"):
        run(tmp_path / "huge.zip")
    with pytest.raises(CommandError, match="Cannot read"):
        run(tmp_path / "none.zip")
    monkeypatch.setattr(archive, "MAX_OTHER", 1000)
    with pytest.raises(CommandError, match="once unpacked"):
        run(KEPT)


@pytest.mark.parametrize("name", [MANIFEST, *FILES[1:]])
def test_a_malformed_file_is_refused_by_name(forgery, name):
    for data in (b"\xff\xfe", b"[" * 100_000, b"7", b'"a', b'{"method_version": NaN}', b"[null]"):
        with pytest.raises(BadInput, match=f"{name} is malformed"):
            verify(zipped(forgery.files | {name: data}))


def places(value):
    for key in value if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from places(value[key])


@pytest.mark.parametrize("name", FILES[1:-1])
def test_no_value_of_the_wrong_kind_verifies_or_gives_a_traceback(name, monkeypatch):
    monkeypatch.setattr(checks.Replay, "figures", lambda self: iter(()))
    chance = random.Random(name)
    for _ in range(25):
        forgery = Forgery(KEPT.read_bytes())
        with forgery.edit(name) as value:
            holder, key = chance.choice(
                [place for place in places(value) if place[0] is not value or ".csv" not in name]
            )
            holder[key] = chance.choice([-7, 10**30, 0.125, "\x1b[2J", [[]], {"a": None}])
        try:
            assert differing(forgery.mended()), (holder, key)
        except BadInput as refusal:
            assert f"{name} is malformed" in str(refusal)
