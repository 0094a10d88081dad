"""First appearances, ancestors, demes, sex and parasites, each against a second way of counting."""

from collections import Counter

import numpy as np
import polars
from avida_folders import ANCESTOR
from stored import SAMPLES

import alifelab
from alifelab.avida import genotypes, lineage
from alifelab.core.settings import changed
from alifelab.worlds.avida.analysis.watch import Watcher
from alifelab.worlds.avida.features.parasites.trial import evaluate_parasites, parasite_knockouts


def test_a_task_first_appears_where_a_row_for_every_update_first_has_it():
    world = alifelab.load("avida/default", seed=1, stats_every=1).step(1000)
    history, row = world.history(), world.row()
    firsts = {each.task: each.first_update for each in world.tasks() if each.first_update}
    assert firsts == {"not": 454, "andn": 615, "nand": 961}
    for task in world.settings.tasks:
        seen = history.filter(polars.col(f"task_{task}") > 0)["update"]
        assert row[f"first_{task}"] == (seen[0] if len(seen) else -1)
    assert row["tasks_ever"] == 3
    assert world.act("KillProb 1").row()["tasks_ever"] == 3


def test_a_world_from_format_1_keeps_its_columns_and_claims_no_first_appearance(tmp_path):
    sample = SAMPLES / "avida-1.npz"
    alifelab.load(sample).step(20).save(tmp_path / "later.npz")
    world = alifelab.load(tmp_path / "later.npz").fork()
    with np.load(sample) as stored:
        assert world.history().width == stored["history"].shape[1]
    assert {each.first_update for each in world.tasks()} == {None}
    assert world.ancestors() == {0: world.row()["organisms"]}


def test_organisms_are_counted_by_ancestor():
    world = alifelab.load("avida/default", seed=1)
    for cell, label in enumerate((1, 7, 8, -3), 1):
        world.inject(ANCESTOR, cell * 610, lineage_label=label)
    row, counts = world.step(60).fork().row(), Counter(world.population()["lineage_label"])
    assert world.ancestors() == counts
    assert [row[f"ancestor_{label}"] for label in range(8)] == [counts[n] for n in range(8)]
    assert row["ancestor_other"] == counts[8] + counts[-3] > 2


def test_demes_have_their_sizes_pedigrees_and_colours():
    world = alifelab.load("avida/demes", seed=1)
    assert len({colour.tobytes() for _, colour in world.legend("deme").named}) == 12
    world.step(20).act("CopyDeme 3 5").act("CopyDeme 5 0")
    demes, sizes = world.demes(), Counter(world.population()["y"] // 5)
    assert (demes[0][2:], demes[5][2:], demes[3][2:]) == ((1, 5, 3), (1, 3, 3), (0, None, 3))
    assert [each.organisms for each in demes] == [sizes[deme] for deme in range(12)]
    assert (world.row()["deme_5"], world.row()["deme_replacements"]) == (sizes[5], 2)
    assert np.array_equal(world.picture("deme")[:5], world.picture("deme")[15:20])


def test_descent_has_both_parents_as_a_saved_population_does():
    world = alifelab.load("avida/sex", seed=1).step(200)
    assert world.row()["recombinations"] > world.row()["organisms"] / 2
    saved = {row["id"]: row for row in genotypes(world).to_dicts()}
    line = world.descent(genotype := world.population()["genotype"].max())
    assert [each.id for each in line] == lineage(world, of=genotype)["id"].to_list()
    for each in line[1:]:
        assert each.mate == saved[each.id]["parent2_id"]
        assert each.mate_sequence == saved[each.mate]["sequence"]


def test_parasites_do_on_the_test_cpu_what_they_do_in_the_world():
    world = alifelab.load("avida/parasites", seed=1).step(200)
    hosts, row = world.population(), world.row()
    for task in world.tasks():
        counts = [(hosts[f"{whose}_task_{task.task}"] > 0).sum() for whose in ("host", "parasite")]
        assert [task.organisms, task.parasites] == counts
        assert [row[f"{whose}_task_{task.task}"] for whose in ("host", "parasite")] == counts
    commonest = hosts.filter(parasites=1)["parasite_sequence"].mode()[0]
    tested = evaluate_parasites([commonest, hosts["sequence"][0]], world.settings, "ABB")
    assert tested["viable"].to_list() == [True, False]
    assert tested["task_not"][0] == 1
    knocked = parasite_knockouts(commonest, world.settings, "ABB")
    assert knocked.filter(instruction="Inject")["relative_fitness"].to_list() == [0]
    assert knocked.filter(instruction="Val-Nand")["lost_not"].to_list() == [True]


def test_each_site_of_a_mutated_offspring_is_traced_to_its_origin():
    rates = {
        "COPY_MUT_PROB": 0,
        "DIV_INS_PROB": 0.03,
        "DIV_DEL_PROB": 0.03,
        "DIVIDE_SLIP_PROB": 0.3,
    }
    setup, deleted = changed(alifelab.load("avida/default").settings, rates), []
    for seed in range(60):
        birth = next(Watcher(setup, seed, mutating=True).follow(ANCESTOR, moments=False))
        assert birth.copy == ANCESTOR
        pairs = zip(birth.origins, birth.offspring, strict=True)
        assert all(site < 0 or ANCESTOR[site] == letter for site, letter in pairs)
        deleted += set(range(100)) - set(birth.origins)
    assert len(set(deleted)) > 80  # An alignment would put them all at one end of the nop-Cs.
