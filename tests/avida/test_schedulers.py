"""Looking ahead, and running in place, give what one draw for each instruction gives."""

import pytest
from avida.plain_scheduler import advance_plainly
from avida.recorded.harness import statistical_faults
from avida_folders import INCLUDE, make_folder, read_folder

from alifelab.avida import Feature
from alifelab.worlds.avida.simulation import Simulation

SEEDS, UPDATES = 96, 40
FOOD = (
    "RESOURCE food:initial=9:inflow=2\nREACTION NOT not process:resource=food:type=pow:frac=0.1\n"
)
# Further instructions, what the two kinds of organism do, and the environment.
WORLDS = {
    "births alone": ("", "cc", "yopcuy", None),
    "a shared resource": ("", "cc", "yopcuy", FOOD),
    "explosions": ("explode lyse", "BB", "mmmmmmmmmAB", None),
    "rare explosions among outputs": ("explode lyse", "yyyyyyyyyyyB", "yopcuyyyyyyA", None),
    "gifts every few cycles": ("give turn", "BAmBAmBA", "BmmBmmB", None),
}


@pytest.fixture
def giving(passing_plug_ins):
    feature = Feature("giving")
    feature.tally("gifts")

    @feature.instruction("give", shared=True)
    def give(cpu, me):
        other = me.faced()
        if other.is_alive:
            me.tallies.gifts += 1
            other.merit, me.merit = other.merit * 1.3, me.merit * 0.8

    @feature.instruction("turn", shared=True)
    def turn(cpu, me):
        me.face(int(cpu.random * 8))


def figures(folder, advance, first_seed, **settings):
    experiment, found = read_folder(folder, **settings), {}
    for seed in range(first_seed, first_seed + SEEDS):
        simulation = Simulation(experiment, seed, None)
        simulation.begin()
        population = simulation.population
        advance(population, UPDATES)
        census, clock = population.census(), population.clock
        for name, value in (
            *((name, census.mean(name)) for name in ("generation", "lineage_label", "fitness")),
            *((name, int(clock[name])) for name in ("living", "total_births", "next_id")),
            *((name, count[0]) for name, count in population.tallies.items()),
        ):
            found.setdefault(name, []).append(value)
    return found


@pytest.mark.parametrize("name", WORLDS)
def test_the_fast_schedulers_agree_with_the_plain_one(tmp_path, name, request):
    instructions, *bodies, environment = WORLDS[name]
    if "give" in instructions:
        request.getfixturevalue("giving")
    events = "".join(
        f"i InjectSequence wzcagc{body:c<12}zvfcaxgab {18 * label} {18 * label + 18} -1 {label}\n"
        for label, body in enumerate(bodies)
    )
    folder = make_folder(tmp_path, events)
    added = "".join(f"INST {each}\n" for each in instructions.split())
    (folder / "avida.cfg").write_text(f"WORLD_X 6\nWORLD_Y 6\nKABOOM_RADIUS 1\n{INCLUDE}{added}")
    if environment:
        (folder / "environment.cfg").write_text(environment)
    plain = figures(folder, advance_plainly, 1)

    def advance(population, updates):
        assert population.state.rules["runs_in_place"] == bool(instructions)
        population.advance(updates)

    assert statistical_faults(figures(folder, advance, 1001), plain) == []
    assert statistical_faults(figures(folder, advance, 2001, AVE_TIME_SLICE=27), plain) != []
