"""The Print and Dump actions, against what Avida 2.14.0 wrote for the same folders."""

import pytest
from avida.recorded.harness import exact_faults, recorded, run, sample, statistical_faults
from avida.recorded.report_cases import EXACT, RESULTS, STATISTICAL


@pytest.mark.parametrize("name", EXACT)
def test_each_report_is_avidas(name):
    assert exact_faults(EXACT[name], run(EXACT[name], 7), recorded(RESULTS)["exact"][name]) == []


@pytest.mark.parametrize("name", STATISTICAL)
def test_each_report_is_spread_as_in_avida(name):
    assert (
        statistical_faults(sample(STATISTICAL[name], 101), recorded(RESULTS)["statistical"][name])
        == []
    )
