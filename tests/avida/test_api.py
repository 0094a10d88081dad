"""Avida from Python."""

import numpy as np
import pytest
from avida_folders import ANCESTOR, DOES_NOT, FILL, make_folder

import alifelab
from alifelab import AlifelabError, avida, load
from alifelab.avida import Genome, evaluate, read_table


@pytest.fixture
def world():
    return alifelab.load("avida/default", seed=2, WORLD_X=20, WORLD_Y=15).step(400)


def test_genomes_round_trip_and_evaluate(tmp_path):
    ancestor = Genome.ancestor()
    assert (str(ancestor), len(ancestor), ancestor.instructions[0]) == (ANCESTOR, 100, "h-alloc")
    broken = ancestor.replace(0, "inc")
    broken.write(tmp_path / "broken.org")
    assert Genome.read(tmp_path / "broken.org") == broken == Genome.of(broken.instructions)
    table = evaluate([ancestor, broken, ANCESTOR])
    assert table.select("viable", "gest_time").rows() == [(True, 389), (False, 0), (True, 389)]
    assert evaluate([]).columns == table.columns
    with pytest.raises(alifelab.AlifelabError, match="no letter '!'"):
        evaluate(["abc!"])


def test_population_table_agrees_with_statistics_cells_and_dominant(world):
    table, row = world.population(), world.row()
    assert (len(table), table["sequence"].n_unique()) == (row["organisms"], row["genotypes"])
    assert table["fitness"].mean() == pytest.approx(row["fitness"])
    assert (table["sequence"] == str(world.dominant())).sum() == row["dominant_abundance"]
    organism = table.row(37, named=True)
    assert world.cell(organism["x"], organism["y"]).items() >= organism.items()


def test_a_cell_shows_replication_as_it_happens():
    world = alifelab.load("avida/default", seed=1, SLICING_METHOD=0, COPY_MUT_PROB=0)
    # Of 389 cycles, 300 are the copy loop: 3 a site. Step 6 is 210 cycles, so 121 into the loop.
    seen = world.step(6).cell(0, 0)
    assert seen["heads"]["read"] == 41
    assert seen["memory"] == ANCESTOR + ANCESTOR[:41] + "a" * 159


def test_fork_shares_the_future_unless_reseeded(world):
    futures = [w.step(50).row() for w in (world.fork(), world.fork(seed=9), world)]
    assert futures[0] == futures[2] != futures[1]


def test_changed_settings_act_at_once_and_survive_saving(world, tmp_path):
    world.set(COPY_MUT_PROB=0, DIVIDE_INS_PROB=0, DIVIDE_DEL_PROB=0, BASE_MERIT_METHOD=0)
    world.save(tmp_path / "saved.npz")
    assert alifelab.load(tmp_path / "saved.npz").step(40).row() == world.step(40).row()
    divided = world.population().filter(age=1)
    assert len(divided) > 5
    assert (divided["merit"] % 100 == 0).all()
    with pytest.raises(alifelab.AlifelabError, match="WORLD_X cannot change"):
        world.set(WORLD_X=5)


def test_restarting_every_stretch_at_every_update_leaves_the_birth_rate_alone(tmp_path):
    make_folder(tmp_path, FILL, WORLD_X=20, WORLD_Y=20, COPY_MUT_PROB=0)
    generations = np.zeros((2, 4))
    for seed in range(4):
        calm, restless = (alifelab.load(tmp_path, seed=seed) for _ in range(2))
        for step in range(130):
            restless.set(THRESHOLD=4 + step % 2).step()
        generations[:, seed] = calm.step(130).row()["generation"], restless.row()["generation"]
    assert generations[1].mean() == pytest.approx(generations[0].mean(), rel=0.015)


def test_injection_revives_an_extinct_world(tmp_path):
    world = alifelab.load(make_folder(tmp_path, "i InjectSequence cccccccc"), seed=1).step(50)
    assert (world.steps, world.ended) == (5, "no organism is alive")
    world.inject(Genome.ancestor(), 7, lineage_label=3)
    assert set(world.step(50).population()["lineage_label"]) == {3}


def test_data_files_read_into_named_and_typed_columns(tmp_path, alifelab):
    events = f"{FILL}u 0:50 PrintDominantData\nu 100 SavePopulation\nu 100 Exit"
    make_folder(tmp_path, events, WORLD_X=8, WORLD_Y=8)
    (tmp_path / "analyze.cfg").write_text(
        "LOAD data/detail-100.spop\nRECALC\nDETAIL d.dat id task.0 task.8"
    )
    alifelab("avida", "-s", 1)
    alifelab("avida", "-a")
    dominant = read_table(tmp_path / "data/dominant.dat")
    assert dominant["update"].to_list() == [0, 50, 100]
    assert dominant["name_of_the_dominant_genotype"][0] == "100-aaaaa"
    saved = read_table(tmp_path / "data/detail-100.spop")
    assert saved["cells"].list.len().fill_null(0).to_list() == saved["num_units"].to_list()
    assert saved["cells"].null_count() > 0
    assert read_table(tmp_path / "data/d.dat").columns == ["id", "task_not", "task_equals"]


def test_a_genome_is_analysed_in_the_world_that_it_came_from(tmp_path, alifelab):
    make_folder(tmp_path, f"i InjectSequence {DOES_NOT} 0 9\nu 5 SavePopulation\nu 5 Exit")
    rich = {"reactions.0.processes.0.value": 6}
    world, plain = (load(tmp_path, rewards, seed=1) for rewards in (rich, {}))
    genome, usual = world.dominant(), evaluate(DOES_NOT)["fitness"][0]
    for analyse in (evaluate, avida.knockouts, avida.mutants, avida.landscapes, avida.trace):
        at_home = analyse(genome)
        assert at_home.equals(analyse(DOES_NOT, setup=world.settings))
        assert not at_home.equals(analyse(genome, setup=plain.settings))
    both = evaluate([genome.replace(40, "nop-C"), plain.dominant()])
    assert both["fitness"].to_list() == [usual * 32, usual]
    assert evaluate([genome, DOES_NOT])["fitness"].to_list() == [usual * 32] * 2
    with pytest.raises(AlifelabError, match="worlds with different settings"):
        evaluate([genome, plain.dominant(), DOES_NOT])
    alifelab("run", ".", "--set", "reactions.0.processes.0.value=6", "--out", "out")
    assert avida.lineage(tmp_path / "out/detail-5.spop")["fitness"][0] == usual * 32
