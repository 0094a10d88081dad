"""The Print and Dump actions, against what Avida 2.14.0 wrote for the same folders."""

import json
import lzma

import pytest
from avida.recorded.harness import exact_faults, run, sample, statistical_faults
from avida.recorded.report_cases import EXACT, RESULTS, STATISTICAL


@pytest.fixture(scope="module")
def recorded():
    return json.loads(lzma.decompress(RESULTS.read_bytes()))


@pytest.mark.parametrize("name", EXACT)
def test_each_report_is_avidas(name, recorded):
    assert exact_faults(EXACT[name], run(EXACT[name], 7), recorded["exact"][name]) == []


@pytest.mark.parametrize("name", STATISTICAL)
def test_each_report_is_spread_as_in_avida(name, recorded):
    assert statistical_faults(sample(STATISTICAL[name], 101), recorded["statistical"][name]) == []
