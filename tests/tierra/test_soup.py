"""The soup against Tierra 6.02, against counts made by hand, and against its own books."""

import json
import os
from pathlib import Path

import numpy as np
import pytest
from stored import stored_bytes
from tierra.cases import CASE_STEPS, NO_CHANCE, RECORDED, course, digest, drawn_case

import alifelab
from alifelab.worlds.tierra.genome import label_number, letters, parse

RAYS_GENOMES = Path(os.environ.get("TIERRA_GENOMES", "absent"))  # His gb0 folder.
PAIRS = pytest.mark.parametrize(
    ("host", "parasite", "gestations"),
    [
        # 12 to begin, 10 for each of 60 copies, 7 for the last and 1 to divide; then 3 fewer.
        ("ancestor", "parasite", [620, 617]),
        pytest.param(
            RAYS_GENOMES / "0080aaa.tie",
            RAYS_GENOMES / "0045aaa.tie",
            [827, 809],
            marks=pytest.mark.skipif(not RAYS_GENOMES.exists(), reason="TIERRA_GENOMES is not set"),
        ),
    ],
)


def culture(*programs, **more):
    """A small soup without mutation."""
    texts = (each.read_text() if isinstance(each, Path) else each for each in programs)
    values = {"soup_size": 5000, "founders": [{"program": text} for text in texts]}
    return alifelab.load("tierra/ancestor", NO_CHANCE | values | more, seed=1)


def first_founders_genotype(world, steps=10):
    name = world.creature(1)["genotype"]
    return world.step(steps).genotype(name)


@pytest.mark.parametrize(("seed", "expected"), list(enumerate(json.loads(RECORDED.read_text()))))
def test_births_and_deaths_are_tierras(seed, expected):
    assert digest(course(drawn_case(seed), CASE_STEPS)) == expected


@PAIRS
def test_the_ancestor_breeds_true_in_its_known_time(host, parasite, gestations):
    world = culture(host)
    found = first_founders_genotype(world, 30)
    assert [found["first_daughter"], found["second_daughter"]] == gestations
    assert (found["habit"], world.row()["genotypes"]) == ("independent", 1)
    assert world.row()["deaths"] > 100


@PAIRS
def test_the_parasite_breeds_only_beside_a_host(host, parasite, gestations):
    alone = culture(parasite).step(600)
    assert (alone.row()["births"], alone.steps) == (0, 500)
    assert alone.ended == "no creature has had a daughter for 500 steps"
    far = first_founders_genotype(culture(parasite, soup_size=60_000).inject(host, 0))
    near = first_founders_genotype(culture(parasite, host))
    assert (far["most"], far["habit"], near["habit"]) == (1, "unproven", "parasite")
    assert near["most"] > 10


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_parasites_and_shorter_genomes_evolve(seed):
    world = alifelab.load("tierra/ancestor", seed=seed).step(2000)
    banked = world.genotypes().filter("banked").sort("most", descending=True)
    parasite = world.tie(banked.filter(habit="parasite")["name"][0])
    assert first_founders_genotype(culture(parasite))["most"] == 1
    assert first_founders_genotype(culture(parasite, "ancestor"))["most"] > 10

    name = world.step(18_000).genotypes().filter(habit="independent")["name"][0]
    alone = first_founders_genotype(culture(world.tie(name)))
    assert alone["most"] > 10
    assert alone["size"] < 61
    assert alone["second_daughter"] < 617
    line = world.lineage(name)
    assert line["name"][0] == "0061aaa"
    assert line["parent"].to_list() == ["", *line["name"][:-1]]


@pytest.mark.parametrize(
    ("setting", "count", "expected"),
    [
        # Until the first census a gestation is taken as 610, and the soup as a quarter full.
        ("cosmic_ray_every", "cosmic_rays", 10**6 / (50 * 610 / 4)),
        ("copy_error_every", "copy_errors", 10**6 / 617 / 50),
        ("flaw_every", "flaws", 10**6 * 2.1 / (50 * 610)),  # The loop has 21 operands in 10.
    ],
)
def test_each_kind_of_mutation_has_its_rate(setting, count, expected):
    worlds = (
        alifelab.load("tierra/ancestor", NO_CHANCE | {setting: 50}, seed=n) for n in range(12)
    )
    rows = [world.step(100).row() for world in worlds]
    # The first wait is twice the mean.
    assert np.mean([row[count] for row in rows]) + 1 == pytest.approx(expected, rel=0.08)
    assert all(row["cosmic_rays"] + row["copy_errors"] + row["flaws"] == row[count] for row in rows)
    assert max(row["genotypes"] for row in rows) > 1


@pytest.mark.parametrize("placement", ["better_fit", "near_mother", "anywhere"])
def test_the_books_balance_in_a_stormy_soup(placement):
    """A copy builds all its tables afresh, so it goes astray if the original's were wrong."""
    rates = {"cosmic_ray_every": 4, "copy_error_every": 2, "flaw_every": 4, "barren_steps": 0}
    world = alifelab.load("tierra/ancestor", rates, seed=1, placement=placement, soup_size=20_011)
    for address in range(0, 20_000, 2000):
        world.kill(range(address, address + 300)).inject("ancestor", address + 11)
        copy = world.fork()
        assert stored_bytes(world.step(60)) == stored_bytes(copy.step(60))
    creatures, genotypes = world.population(), world.genotypes()
    counts = dict(genotypes.filter(genotypes["creatures"] > 0).select("name", "creatures").rows())
    assert counts == dict(creatures["genotype"].value_counts().rows())
    assert world.sizes() == dict(creatures["size"].value_counts().rows())
    parts = {}
    for name, start, size in creatures.select("genotype", "start", "size").rows():
        genome = parse(world.tie(name))
        first, count = genome.genetic_part
        code = world.code(start + first, count)
        assert str(genome).split()[first : first + count] == code
        assert parts.setdefault((size, first, *code), name) == name
    assert len(parts) > 50


def test_a_creature_cannot_write_in_another():
    """This one copies its first instruction to each address in turn."""
    vandal = "adrb nop0 subAAC incA movBA incC nop1 nop1 incA movii jmpb nop0 nop0 zero"
    sleeper = "nop1 jmpb nop0 " + "divide " * 9
    world = culture("zero nop1 " + vandal, sleeper).step(3)
    first, second = world.creature(1), world.creature(2)
    assert second["code"] == sleeper.split()
    assert first["code"] != ["zero", "nop1", *vandal.split()]
    assert first["genotype"] != "0016aaa"


def test_changes_from_outside():
    world = culture("ancestor").step(5)
    assert world.kill(range(5000)).ended == "every creature is dead"
    assert world.fork().step(5).steps == 5
    world.inject("ancestor", 4999)
    assert world.population().select("genotype", "start").rows() == [("0061aaa", 5000 - 61)]
    assert world.step(5).row()["creatures"] > 20
    assert world.set(cosmic_ray_every=1).step(5).row()["cosmic_rays"] > 0
    for wrong, message in [
        (lambda: world.inject("ancestor", 5000), "0 to 4,999"),
        (lambda: world.inject("nop0 " * 5001), "does not fit"),
        (lambda: world.inject("absent.tie"), "cannot read absent.tie"),
        (lambda: world.kill([-1]), "an address"),
        (lambda: world.tie("0061zzz"), "no genotype called 0061zzz"),
        (lambda: culture(*["ancestor"] * 90), "more than soup_size"),
    ]:
        with pytest.raises(alifelab.AlifelabError, match=message):
            wrong()


def test_a_crowd_of_founders_is_not_taken_for_barren():
    world = alifelab.load("tierra/ancestor", soup_size=2_000_000, copies=9000, seed=1).step(600)
    assert (world.ended, world.steps) == (None, 600)
    assert world.row()["births"] > 0


def test_labels():
    labels = {0: "aaa", 1: "aab", 26: "aba", 17_575: "zzz", 17_576: "baaa"}
    assert {number: letters(number) for number in labels} == labels
    assert [*map(label_number, labels.values())] == [*labels]
