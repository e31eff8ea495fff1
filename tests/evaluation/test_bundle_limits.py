"""`verify` must admit the bundle of the largest round that a protocol allows. Each size is worked out from one part."""

import os
import zipfile

import pytest

from blindpanel.errors import BadInput
from blindpanel.tables.limits import MAX_PEOPLE, MEGABYTE
from deidentify.keys.identity import CODE_LENGTH
from evaluation.bundle import archive
from evaluation.bundle.verification import verify
from evaluation.bundle.writing import json_file
from evaluation.metrics.fit import fit
from evaluation.metrics.strata import METHOD, NO_OTHERS
from evaluation.metrics.thresholds import thresholds
from evaluation.metrics.tools import Sample
from evaluation.shapes.json import as_json
from panel.core.draw import Draw, Item
from panel.core.protocol import MAX_ARM, MAX_TOOLS, SCALE
from panel.rounds.scenarios import MAX_NAME, MAX_OUTPUTS
from tests.evaluation.bundles import KEPT, unzipped, zipped

LONGEST_NUMBER = -1.2345678901234567e-100
CODE = "C" * CODE_LENGTH
# For the figures that do not grow with the cases. A rater adds about 5 kB.
THE_REST = 16 * MEGABYTE


def unanswered_rows(length):
    return as_json(thresholds(Sample({"tool": range(length)}, ["control"], 2 * length), "tool", {}))


def test_the_results_of_the_longest_lists_fit():
    estimate = dict.fromkeys(["value", "low", "high"], LONGEST_NUMBER) | {"n": 10**6, "method": METHOD * 2}
    (row,) = unanswered_rows(1)
    row = {key: estimate | {"reason": NO_OTHERS * 2} if isinstance(row[key], dict) else MAX_ARM for key in row}
    each = len(json_file({"tools": {"": {"thresholds": [row]}}}))
    assert 55e6 < each * MAX_TOOLS * MAX_ARM < archive.MAX_UNPACKED["results.json"] - THE_REST


def test_the_results_of_the_most_scenarios_and_models_fit():
    ratings = [list(SCALE), [*SCALE[:-1], 9]]
    scatter = as_json(fit([LONGEST_NUMBER, 2 * LONGEST_NUMBER], ratings).scatter)
    each = len(json_file({"models": {"": {"scatter": scatter}}})) / len(ratings)
    # The counting model comes on top.
    assert each * (MAX_OUTPUTS + MAX_ARM) < archive.MAX_UNPACKED["results.json"] - THE_REST


def test_the_largest_draw_and_population_fit():
    def size(code, left_out=0):
        item = Item("BB-100", ("BB-100", "BB-101"))
        drawn = Draw({"": [code]}, [], {"BB-100": code}, [item], ["BB-100"], {}, {"1": [code] * left_out}, {code: 1})
        return len(json_file(drawn.as_json()))

    # Every list, a band and the controls, and a fifth of them repeated.
    cases = 1.2 * (MAX_TOOLS + 2) * MAX_ARM
    people = cases * size(CODE) + MAX_PEOPLE * (size(CODE, left_out=1) - size(CODE))
    scenarios = MAX_ARM * size("\N{OWL}" * MAX_NAME)
    assert max(people, scenarios) < archive.MAX_UNPACKED["draw.json"]
    line = ",".join([f"'{CODE}", *[repr(LONGEST_NUMBER)] * MAX_TOOLS]) + "\r\n"
    assert MAX_PEOPLE * len(line) < archive.MAX_UNPACKED["population.csv"]


def test_results_that_say_the_same_at_every_length_are_not_taken_for_a_bomb():
    rows = unanswered_rows(400)
    results = json_file({"tools": {str(tool): {"thresholds": rows} for tool in range(MAX_TOOLS)}})
    # All the tools picked the same people, so the bundle holds no more codes than that.
    packed = archive.pack([("results.json", [results]), ("population.csv", [os.urandom(10) for _ in rows])])
    assert len(results) < archive.MAX_EXPANSION * len(packed)


def test_the_files_that_grow_with_the_answers_have_no_limit_of_their_own(monkeypatch):
    sizes = {name: len(data) for name, data in unzipped(KEPT.read_bytes()).items()}
    limit = min(sizes[name] for name in archive.BY_LINE) - 1
    monkeypatch.setattr(archive, "MAX_OTHER", limit)
    assert verify(KEPT.read_bytes()).verified


@pytest.mark.parametrize("name", ["audit.jsonl", "results.json"])
def test_a_bomb_is_refused_with_nothing_unpacked(name, monkeypatch):
    bomb = zipped(unzipped(KEPT.read_bytes()) | {name: b"{}\n" * 6_000_000})
    monkeypatch.delattr(zipfile.ZipFile, "open")
    with pytest.raises(BadInput, match="expands more than"):
        verify(bomb)


def test_a_line_without_an_end_is_refused():
    line = b" " * (archive.MAX_LINE + 1)
    with pytest.raises(BadInput, match=r"audit\.jsonl is malformed\. A line of it is longer than 4 MB"):
        verify(zipped(unzipped(KEPT.read_bytes()) | {"audit.jsonl": line}))
