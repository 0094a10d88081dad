"""Resources, tasks, mutations, births and actions, against what Avida 2.14.0 wrote."""

import pytest
from avida.recorded import research_cases as cases
from avida.recorded.harness import recorded, run, sample, statistical_faults


@pytest.mark.parametrize("name", cases.EXACT)
def test_what_needs_no_chance_is_as_in_avida(name):
    ours, theirs = run(cases.EXACT[name], 1001), recorded(cases.RESULTS)["exact"][name]
    assert cases.faults_but_for_rounding(cases.EXACT[name], ours, theirs) == []


@pytest.mark.parametrize("name", cases.QUICK)
def test_what_needs_chance_is_spread_as_in_avida(name):
    theirs = recorded(cases.RESULTS)["statistical"][name]
    assert statistical_faults(sample(cases.STATISTICAL[name], 1001), theirs) == []


def test_the_genomes_of_the_arithmetic_case_perform_every_task():
    lines = recorded(cases.RESULTS)["exact"]["arithmetic"]["detail.dat"].splitlines()
    counts = [line.split()[8:] for line in lines if line and not line.startswith("#")]
    performed = [set(column) != {"0"} for column in zip(*counts, strict=True)]
    assert performed == [True] * len(cases.ARITHMETIC)
