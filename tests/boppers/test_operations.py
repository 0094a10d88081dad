"""The book's controls, as a user works them."""

import numpy as np
import pytest
from stored import SAMPLES

import alifelab
from alifelab.worlds.boppers.state import ENZYMES


@pytest.fixture
def world():
    return alifelab.load("boppers/start", seed=1).step(500)


def genomes(world):
    return [world.genes(number) for number in world.population()["bopper"]]


def enzymes(world):
    return world.population().sort("colony", "bopper").select("colony", *ENZYMES).rows()


def test_there_are_51_presets():
    assert sum(name.startswith("boppers/") for name in alifelab.presets()) == 51


def test_levels_and_ecologies_by_name(world):
    green = world.set(
        all={"death": "High", "mutation": "very high", "zap": "genes, iq"}
    ).settings.green
    assert (green.death, green.mutation, green.zap) == (1.66, 0.01, ("genes", "iq"))
    assert world.set({"red.eats.blue": 9}).settings.eat_values()["red"]["blue"] == 9
    red = world.choose_ecology("food_chain").settings.eat_values()["red"]
    assert list(red.values()) == [2, 0, -1, 3, -2, 0, 100, 0]


def test_the_gene_viewers_five(world):
    mother, father, old = world.genes(0), world.genes(7), world.genes(13)
    assert len(world.zap(13).genes(13)) == len(old) == 24 * 64 and world.genes(13) != old
    child = world.alter(0, speed=3).crossover(0, 7, 13).genes(13)
    assert child not in (mother, father) and world.bopper(13)["speed"] == 3
    assert {(child[:1], child[-1:])} <= {(mother[:1], father[-1:]), (father[:1], mother[-1:])}
    moved = world.transpose(13).genes(13)
    assert moved != child and sorted(moved) == sorted(child)
    mutant = world.set({"blue.mutation": 0.01}).mutate(13).genes(13)
    assert 80 < (int.from_bytes(mutant) ^ int.from_bytes(moved)).bit_count() < 170
    assert world.clone(0, 13).genes(13) == mother == world.genes(0)


def test_copying_reaches_the_colony_or_everyone(world):
    assert len(set(genomes(world.clone(0)))) == 13
    assert len(set(genomes(world.alter(7, bopper_type="boid").clone(7, "all")))) == 1
    assert set(world.step(5).population()["bopper_type"]) == {"boid"}


def test_zapping_as_the_colony_does(world):
    before = genomes(world)
    world.set({"green.zap": ["speed"]}).zap("green", as_colony=True)
    assert genomes(world) == before
    assert world.population()["speed"][:6].n_unique() > 1


def test_isolation_and_return(world, tmp_path):
    before = world.population()
    world.isolate(7).step(2000).save(tmp_path / "alone.npz")
    assert world.population()["bopper"].to_list() == [7]
    assert (world.row()["red_population"], world.row()["red_breedings"]) == (6, 0)
    world = alifelab.load(tmp_path / "alone.npz")
    assert world.step(900).row()["red_breedings"] == 0
    assert world.isolate(None).population().remove(bopper=7).equals(before.remove(bopper=7))


def test_serials_outlast_renumbering_and_saving(world):
    genes = world.genes(7)
    world = world.set({"green.population": 1, "blue.population": 7}).fork()
    assert world.genes(world.serials().index(7)) == genes
    assert world.serials()[1:] == [*range(6, 19)]


def test_dragging_and_picking(world):
    bopper = world.drag(4, 648 + 20, 30).step(3).bopper(4)
    assert (bopper["x"], bopper["y"], world.pick(21, 31)) == (20, 30, 4)
    assert 4 in [row["bopper"] for row in world.cell(21, 31)["boppers"]]
    assert world.release().step().bopper(4)["x"] != 20 or world.bopper(4)["y"] != 30
    assert world.isolate(4).pick(300, 300) is None


def test_changing_populations(world):
    best = world.ranking("green")[0]
    genes = world.alter(best, speed=5).genes(best)
    world.set({"green.population": 1, "red.population": 0}).set({"green.population": 40})
    assert set(world.population().filter(colony="green")["speed"]) == {5}
    assert genes in genomes(world) and len(set(genomes(world))) == 46
    assert world.step(900).row()["green_population"] == 40


def test_prey_can_be_put_back_after_a_hunt():
    world = alifelab.load("boppers/hunt", seed=1).step(20_000)
    assert world.row()["green_population"] == 0
    assert len(world.set({"green.population": 15}).population()) == 21 + 15


def test_a_higher_iq_keeps_the_genes_that_were_there(world):
    before = world.genes(0)
    assert world.set({"green.iq": 128}).genes(0)[: len(before)] == before
    assert world.tables(0).shape == (128, 8)
    assert world.step(900).tables(0)["state"].max() > 64


@pytest.mark.parametrize(
    ("kind", "changes"),
    [
        ("genes", {"genes"}),
        ("positions", {"places"}),
        ("ecology", {"settings"}),
        ("colonies", {"settings"}),
        ("enzymes", {"enzymes", "genes"}),  # The length of the DNA follows the enzymes.
    ],
)
def test_each_randomizing_keeps_to_its_own(world, kind, changes):
    def parts():
        places = world.population().select("x", "y").rows()
        return {
            "genes": genomes(world),
            "places": places,
            "settings": world.settings,
            "enzymes": enzymes(world),
        }

    before = parts()
    world.randomize(kind)
    assert {name for name, part in parts().items() if part != before[name]} == changes


def test_exclusions_from_randomizing(world):
    world.set(dont_randomize="body, dimensions, walls, bopper_type, automaton")
    for _ in range(15):
        settings, boppers = world.randomize().step(700).settings, world.population()
        assert (settings.dimensions, settings.walled, settings.automaton.on) == (2, False, False)
        assert set(boppers.select("body", "bopper_type").rows()) == {("single", "turmite")}


def test_random_worlds_run_and_resume(world):
    seen = set()
    for _ in range(30):
        copy = world.randomize().step(400).fork()
        assert world.step(50).population().equals(copy.step(50).population())
        assert np.array_equal(world.picture(), copy.picture()) and world.row() == copy.row()
        seen.add((world.settings.dimensions, world.settings.automaton.on))
    assert len(seen) == 3


def test_automaton_controls(world):
    assert world.blank_automaton().row()["automaton_cells"] == 0
    assert world.seed_automaton().row()["automaton_cells"] > 50_000
    assert (
        world.set({"automaton.width": 100, "automaton.height": 50}).row()["automaton_cells"] > 4900
    )
    assert world.set(stretched=True).picture().shape == (300, 600, 3)
    assert world.cell(599, 299)["automaton"] is not None
    shown = world.set(stretched=False).picture("trails")[195:235, 280:370]
    assert np.array_equal(world.set(on=False).picture("trails")[195:235, 280:370], shown)
    assert world.row() == world.fork().row()
    assert world.clear().picture("trails")[195:235, 280:370].any(axis=-1).mean() < 0.5
    tables = {world.new_lambda_rule()._lambda.tobytes() for _ in range(3)}
    assert len(tables) == 3


def test_white_ground(world):
    assert np.median(world.picture()) == 0
    assert np.median(world.set(background="white").picture()) == 255


def test_settings_files_carry_each_boppers_enzymes_but_no_genes(world, tmp_path):
    evolved = alifelab.load("boppers/terra", seed=1).step(5000)
    evolved.save_settings(tmp_path / "terra.toml")
    assert enzymes(alifelab.load(tmp_path / "terra.toml")) == enzymes(evolved)
    genes = world.genes(0)
    assert enzymes(world.load_settings(tmp_path / "terra.toml")) == enzymes(evolved)
    assert world.genes(0)[:18] == genes[:18]


def test_one_bopper_saved_and_loaded(world, tmp_path):
    sample = SAMPLES / "boppers-one-1.toml"
    world.load_bopper("red", sample).save_bopper(8, tmp_path / "again.toml")
    assert (world.bopper(8)["bopper_type"], len(world.genes(8))) == ("dog", 48)
    assert world.genes(8)[:12].hex() in sample.read_text()
    assert world.load_bopper(0, tmp_path / "again.toml").genes(0) == world.genes(8)


def test_a_roamer_wins_a_match_against_an_idler(world, tmp_path):
    for name, turn in (("roamer", 0), ("idler", 6)):
        world.alter(0, iq=1).set_genes(0, bytes([1, turn, 0]) * 8).save_bopper(0, tmp_path / name)
    before = world.set(ecology="dog_eat_dog").population()
    result = world.match(tmp_path / "roamer", tmp_path / "idler", 2000)
    swapped = world.match(tmp_path / "idler", tmp_path / "roamer", 2000)
    assert (result.winner, swapped.winner, result.first) == ("first", "second", swapped.second)
    assert world.population().equals(before)


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda world: world.zap(18), "numbered 0 to 17"),
        (lambda world: world.zap("gren"), "did you mean green"),
        (lambda world: world.alter(0, iq=129), "iq"),
        (lambda world: world.alter(0, windrose=5), "windrose"),
        (lambda world: world.set(dimensions=3), "3D world cannot have food or poison"),
        (lambda world: world.set(all={"population": 0}), "populations must add up"),
        (lambda world: world.set(all={"sped": 2}), "did you mean speed"),
        (lambda world: world.set({"red.death": "none"}), "one of low, medium"),
        (lambda world: world.set(width=100), "cannot change"),
        (lambda world: world.set(on=True, rule="lif"), "did you mean life"),
        (lambda world: world.set_genes(0, bytes(2000)), "room for 1536"),
        (lambda world: world.drag(0, 1.5, 2), "whole numbers"),
        (lambda world: world.randomize("gene"), "did you mean genes"),
        (lambda world: world.load_bopper(0, "nowhere.toml"), "cannot read"),
        (lambda world: world.load_bopper(0, SAMPLES / "settings-1.toml"), "needs .one bopper"),
        (lambda world: world.save_bopper(0, "no/such/folder/b.toml"), "cannot write"),
    ],
)
def test_mistakes_are_named_and_change_nothing(world, mistake, message):
    expected = world.fork().step(20).population()
    with pytest.raises(alifelab.AlifelabError, match=message):
        mistake(world)
    assert world.step(20).population().equals(expected)


def test_a_damaged_bopper_file_is_refused(world, tmp_path):
    text, path = (SAMPLES / "boppers-one-1.toml").read_text(), tmp_path / "bad.toml"
    for old, new, message in (
        ("iq = 2", "iq = 3", "48 bytes, but this bopper needs 72"),
        ("speed = 1", "speed = 0", r"bad.toml, line \d+: speed"),
        ("format = 1", "format = 2", "newer alifelab"),
    ):
        path.write_text(text.replace(old, new))
        with pytest.raises(alifelab.AlifelabError, match=message):
            world.load_bopper(0, path)
