"""Sex and demes: against what Avida 2.14.0 wrote, and in checkpoints and saved populations."""

import pytest
from avida.recorded import ecology_cases as cases

import alifelab
from alifelab import avida

RECORDED = cases.recorded()["cases"]
SMALL = {"WORLD_X": 44, "WORLD_Y": 44}


@pytest.mark.parametrize("name", [*cases.EXACT, *cases.QUICK])
def test_as_in_avida(name):
    assert cases.faults(name, RECORDED[name]) == []


def test_the_comparison_sees_another_kind_of_crossover():
    assert cases.faults("crossover", RECORDED["crossover MODULE_NUM 4"])


def test_recombinants_keep_both_parents(tmp_path):
    world = alifelab.load("avida/sex", SMALL, seed=1).step(200)
    table = avida.genotypes(world)
    recombinants = table.filter(table["parent2_id"] != table["parent_id"])
    assert len(recombinants) > 50
    assert set(recombinants["parent2_id"]) <= set(table["id"])
    tree = dict(avida.phylogeny(world).select("id", "ancestor_list").rows())
    for child, parent, mate in table.select("id", "parent_id", "parent2_id").rows():
        assert tree[child] == f"[{parent or 'NONE'}{f',{mate}' if mate != parent else ''}]"
