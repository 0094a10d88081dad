"""Comparisons with what Avida 2.14.0 wrote for the same folders. See docs/validation.md."""

from dataclasses import replace

import pytest
from avida.recorded.cases import EXACT, MIXED_REWARDS, STATISTICAL, alone
from avida.recorded.harness import RESULTS, exact_faults, recorded, run, sample, statistical_faults

from alifelab.core.errors import AlifelabError

FIRST_SEED = 1001


@pytest.mark.parametrize("name", EXACT)
def test_every_field_and_header_is_avidas(name):
    case = EXACT[name]
    assert exact_faults(case, run(case, FIRST_SEED), recorded(RESULTS)["exact"][name]) == []


@pytest.mark.parametrize("name", STATISTICAL)
def test_every_column_is_spread_as_in_avida(name):
    ours = sample(STATISTICAL[name], FIRST_SEED)
    assert statistical_faults(ours, recorded(RESULTS)["statistical"][name]) == []


def test_the_exact_comparison_notices_one_more_executed_site():
    case = EXACT["analyze"]
    altered = replace(case, settings=f"{case.settings} MAX_LABEL_EXE_SIZE 2")
    assert exact_faults(case, run(altered, FIRST_SEED), recorded(RESULTS)["exact"]["analyze"])


def test_the_statistical_comparison_notices_a_third_more_mutation():
    name = "one ancestor in a full world"
    case = STATISTICAL[name]
    altered = replace(case, settings=f"{case.settings} COPY_MUT_PROB 0.01")
    assert statistical_faults(sample(altered, FIRST_SEED), recorded(RESULTS)["statistical"][name])


def test_reactions_that_share_a_task_share_its_number():
    with pytest.raises(AlifelabError, match="REQUIRED_TASK is 9, but the environment has 9 tasks"):
        run(alone("REQUIRED_TASK 9", files={"environment.cfg": MIXED_REWARDS}), FIRST_SEED)
