"""Avida's features and its less expected corners, against what Avida 2.14.0 wrote."""

import importlib
import pkgutil

import pytest
from avida.recorded import corners
from avida.recorded.harness import (
    exact_faults,
    recorded,
    results_of,
    run,
    sample,
    statistical_faults,
)
from avida.recorded.laws import check_the_laws

GROUPS = [
    importlib.import_module(f"{corners.__name__}.{module.name}")
    for module in pkgutil.iter_modules(corners.__path__)
]


def avidas(cases):
    return recorded(results_of(cases.__file__))


def every(kind):
    return [
        pytest.param(cases, name, id=name) for cases in GROUPS for name in getattr(cases, kind, ())
    ]


@pytest.mark.parametrize(("cases", "name"), every("EXACT"))
def test_what_needs_no_chance_is_as_in_avida(cases, name):
    case = cases.EXACT[name]
    assert exact_faults(case, run(case, 1001), avidas(cases)["exact"][name]) == []


@pytest.mark.parametrize(("cases", "name"), every("STATISTICAL"))
def test_what_needs_chance_is_spread_as_in_avida(cases, name):
    ours, theirs = sample(cases.STATISTICAL[name], 1001), avidas(cases)["statistical"][name]
    assert statistical_faults(ours, theirs) == []
    varied = [key for key, values in theirs.items() if len(set(values)) > len(values) // 2]
    assert all(len(set(ours[key])) > 1 for key in varied)


@pytest.mark.parametrize(("cases", "name"), every("LAWFUL"))
def test_the_laws_hold(cases, name, tmp_path):
    check_the_laws(cases.LAWFUL[name], tmp_path)
