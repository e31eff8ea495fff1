"""The bundles and receipts that released versions gave out."""

import copy
import json
import zipfile
from pathlib import Path

import pytest

from evaluation.bundle.figures import differences, required_keys
from evaluation.bundle.verification import verify
from evaluation.metrics import case_bootstrap
from tests.evaluation import second_verifier
from tests.released.fixture import BUNDLES, EXPECTED

OF_0_2_0 = sorted(Path(__file__).parent.glob("v0_2_0/bundles/*.zip"))


def faults(name):
    found = verify(BUNDLES[name].read_bytes(), list(EXPECTED[name]["receipts"].values()))
    assert found.receipts == ["freeze", "close"]
    return [fault for check in found.checks for fault in check.differences]


@pytest.mark.parametrize("name", BUNDLES)
def test_it_verifies_against_its_receipts(name):
    assert faults(name) == []
    second_verifier.replay(BUNDLES[name].read_bytes())


@pytest.mark.parametrize("path", OF_0_2_0, ids=lambda path: path.stem)
def test_a_bundle_of_method_version_2_verifies_and_needs_every_figure(path):
    assert [fault for check in verify(path.read_bytes(), []).checks for fault in check.differences] == []
    assert_needs_every_figure(json.loads(zipfile.Path(path, "results.json").read_bytes()), 2)


@pytest.mark.parametrize("batch", [30_000, 10_000_000])
def test_the_bootstraps_batch_moves_no_interval(batch, monkeypatch):
    monkeypatch.setattr(case_bootstrap, "BATCH", batch)
    assert faults("over-250-cases") == []


def keys_within(value):
    """Each object with each of its keys. A list's first item stands for the others."""
    if isinstance(value, list) and value:
        yield from keys_within(value[0])
    elif isinstance(value, dict):
        for key in list(value):
            yield value, key
            yield from keys_within(value[key])


@pytest.mark.parametrize("name", ["list-with-repeats", "pairs-stopped-early", "scenarios", "two-tools", "frozen"])
def test_no_figure_can_be_deleted(name):
    assert_needs_every_figure(EXPECTED[name]["results"], 1)


def assert_needs_every_figure(computed, method_version):
    stated, required = copy.deepcopy(computed), required_keys(method_version, computed["method"])
    for holder, key in keys_within(stated):
        value = holder.pop(key)
        assert next(differences(stated, computed, required), "").endswith(f"{key} is missing from results.json.")
        holder[key] = value
    assert list(differences(stated, computed, required)) == []


def test_a_version_that_has_no_list_of_keys_requires_them_all():
    assert list(differences({}, {"new": 1}, required_keys(1000, "list"))) == ["new is missing from results.json."]
    assert list(differences({}, {"new": 1}, required_keys(1, "list"))) == []
