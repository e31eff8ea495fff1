"""The examples in the statistics' docstrings. Their values are published, or follow from the sentence above them."""

import doctest
import pkgutil
from importlib import import_module

import pytest

from evaluation import metrics

MODULES = [import_module(module.name) for module in pkgutil.iter_modules(metrics.__path__, "evaluation.metrics.")]
EXAMPLES = [test for module in MODULES for test in doctest.DocTestFinder().find(module) if test.examples]


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda test: test.name.removeprefix("evaluation.metrics."))
def test_an_example_gives_what_it_shows(example):
    assert doctest.DocTestRunner().run(example).failed == 0
