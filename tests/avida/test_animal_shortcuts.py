"""The shortcuts for organisms that act on each other give what the plain interpreter does."""

import random
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from avida.recorded.corners import avatars, experimental, messages, predators
from avida.recorded.genomes import genomes
from avida.recorded.harness import write_folder

import alifelab
from alifelab.core.checkpoint import by_field
from alifelab.worlds.avida import world as avida
from alifelab.worlds.avida.environment.notes import qualities
from alifelab.worlds.avida.population.storage import store
from alifelab.worlds.avida.test_cpu.trial import run_trials

_PAYING = f"{experimental.THREADS} one:post_cost=9 zero:cost=3 sub:prob_fail=0.5 set-flow die"
_PADDOCK = """
GRADIENT_RESOURCE hay:peakx=4:peaky=4:height=7:spread=6:plateau=1:plateau_inflow=0.1
GRADIENT_RESOURCE wall:habitat=2:plateau=8:count=1:min_size=4:max_size=4:config=3:peakx=2:peaky=1
REACTION A eat-target-echo:target_id=0 process:resource=hay:value=1:min=1:max=1:inst=one
"""


@pytest.fixture
def both(tmp_path, monkeypatch):
    """Start a case with shortcuts, and without."""

    def start(case):
        folder = write_folder(case, tmp_path)
        quick = alifelab.load(folder, seed=1)
        with monkeypatch.context() as patch:
            patch.setattr(avida, "Simulation", partial(avida.Simulation, shortcuts=False))
            return quick, alifelab.load(folder, seed=1)

    return start


def stored(world):
    parts = by_field(store(world._population))
    return {name: np.asarray(part).tobytes() for name, part in parts.items()}


@pytest.mark.parametrize("slicing", [0, 1])
def test_skimming_changes_no_population_and_no_trial(both, slicing):
    settings = f"MAX_CPU_THREADS 3 THREAD_SLICING_METHOD {slicing} COPY_MUT_PROB 0.05 AGE_LIMIT 9"
    case = experimental.evolving(_PAYING, settings, "fork-thread one A zero B C wait-cond-gtr", 999)
    case.files["events.cfg"] += "u 999 PrintInstructionData\n"
    quick, plain = both(case)
    for _ in range(8):
        assert stored(quick.step(19)) == stored(plain.step(19))
    assert quick._population.clock["total_births"] > 100
    drawn = list(genomes(len(_PAYING.split()), 300, slicing, experimental.KIT))
    one, other = (run_trials(quick.settings, drawn, shortcuts=on) for on in (True, False))
    assert one.results.tolist() == other.results.tolist()


def seen(world):
    """All that does not depend on how far each CPU has been run ahead."""
    population, cells = world._population, world.occupied_cells()
    cpus, counts = population.present_cpus(cells)
    outcomes = counts[:, : len(world.settings.tasks) + len(world.settings.reactions)]
    parts = cells, population.state.traits[cells], cpus["bonus"], outcomes
    parts += tuple(world.resource(each.name) for each in world.settings.resources)
    return [part.tolist() for part in (*parts, qualities(world.settings, counts))]


def fasts(world):
    return world._population.state.cpus["is_fasting"][world.occupied_cells()].any()


@pytest.mark.parametrize(
    "feed",
    [
        lambda world: world.act("SetCellResource 0..40 hay 2"),
        lambda world: world.act("SetGradientInflow hay 1"),
        lambda world: world.set({"resources.0.gradient.plateau_inflow": 1}),
    ],
)
def test_food_that_is_added_reaches_fasting_avatars_at_once(both, tmp_path, feed):
    quick, plain = (each.step(5) for each in both(avatars.EXACT["avatars graze bare cells"]))
    assert fasts(quick)
    assert not fasts(plain)
    quick.save(tmp_path / "fasting.npz")
    resumed, unfed = (alifelab.load(tmp_path / "fasting.npz") for _ in range(2))
    for world in (quick, plain, resumed):
        feed(world)
    for _ in range(6):
        assert seen(quick.step(1)) == seen(plain.step(1)) == seen(resumed.step(1))
        assert seen(quick)[2] != seen(unfed.step(1))[2]


def test_running_ahead_changes_no_hunt_where_all_take_turns(both):
    """By chance, the same draws would be put to other uses."""
    names = """fork-thread wait-cond-less move:post_cost=4 look-ahead-intercept get-forage-target
        set-ft-once teach-offspring learn-parent attack-prey:post_cost=3 one repro:cost=5"""
    words = [each.split(":")[0] for each in names.split()] + "IO IO IO IO A C C rotate-x".split()
    dice, start = random.Random(1), "set-forage-target fork-thread X IO IO move"
    programs = [
        (f"{start} {' '.join(dice.choices(words, k=25))} repro", [cell]) for cell in range(0, 64, 2)
    ]
    settings = f"""{experimental.AT_ONCE} USE_AVATARS 2 SLICING_METHOD 0 MIN_CYCLES 200
        BIRTH_METHOD 4 WORLD_GEOMETRY 1 PRED_ODDS 0.2 PRED_INJURY 0.1 MIN_PREY 20"""
    case = predators.world(names, settings, programs, [], _PADDOCK)
    quick, plain = both(replace(case, settings=case.settings.replace("SWITCH 0", "SWITCH 2")))
    for _ in range(12):
        assert seen(quick.step(5)) == seen(plain.step(5))
    assert fasts(quick)
    assert quick._population.state.rules["experimental"]["task_counter"]
    assert quick.row()["predators"]
    assert quick._population.clock["total_births"] > 100


_SHOWING = """rotate-x get-north-offset set-forage-target show-ft show-ft-genetic activate-display
    kill-display update-display modify-display read-simp-display read-last-seen-display"""
_STILL = "USE_AVATARS 2 SLICING_METHOD 0 WORLD_GEOMETRY 2 DEATH_METHOD 0 USE_MIMICS 1"
_MEADOW = "".join(f"REACTION R{n} eat-target:target_id={n} process:type=add\n" for n in (0, 1))


def stretches(world):
    return world._population.state.organisms["cycles"][world.occupied_cells()]


def test_an_animal_runs_ahead_through_what_changes_nothing(both):
    lone = [f"{name} X X X X X X X" for name in _SHOWING.split()]
    programs = [*lone, "zero inc inc set-forage-target X X X X"]  # Its target is 0 too.
    case = predators.world(
        _SHOWING, _STILL, [(text, [cell]) for cell, text in enumerate(programs)], [], _MEADOW
    )
    quick, plain = (each.step(20) for each in both(case))
    assert seen(quick) == seen(plain)
    assert stretches(plain).max() <= 8 < stretches(quick).min()


@pytest.mark.parametrize("more", ["", "MAX_PREY 30"])
def test_running_ahead_changes_no_display_and_no_target(both, more):
    names = f"{_SHOWING} modify-simp-display look-ahead-intercept move"
    words, dice = f"{names} inc inc dec dec zero IO A B C D".split(), random.Random(more)
    programs = [(" ".join(dice.choices(words, k=30)), [cell]) for cell in range(48)]
    quick, plain = both(predators.world(names, f"{_STILL} {more}", programs, [], _MEADOW))
    for _ in range(6):
        assert seen(quick.step(3)) == seen(plain.step(3))
    assert len(set(quick.traits("shown_target").ravel().tolist())) > 1
    assert quick.traits("is_displaying").any()
    assert quick._population.state.rules["selector"]
    assert np.sum(seen(quick)[3], axis=0).all()


@pytest.mark.parametrize("remembered", [1, 3, -1])
def test_an_opinion_that_is_set_again_changes_no_election(both, remembered):
    words, dice = f"{messages.TALKING} set-opinion inc nop-A nop-C".split(), random.Random(1)
    drawn = [" ".join(dice.choices(words, k=12)) for _ in range(12)]
    settings = f"SLICING_METHOD 0 OPINION_BUFFER_SIZE {remembered}"
    quick, plain = both(
        messages.demes(["set-opinion " * 8, *drawn], messages.COUNTS, settings, (3, 2), 99)
    )
    for _ in range(8):
        one, other = (each.step(4)._population for each in (quick, plain))
        assert one.state.traits.tolist() == other.state.traits.tolist()
    assert stretches(plain)[0] == 1
    assert (stretches(quick)[0] > 1) == (remembered > 0)


@pytest.mark.parametrize(
    ("names", "settings", "body"),
    [
        (messages.INTERRUPTS, messages.ACTIVE, "bcast1 send-msg-interrupt-type3"),
        (messages.INTERRUPTS, f"{messages.ACTIVE} THREAD_SLICING_METHOD 1", "bcast1"),
        (messages.ALARMS, "", "send-alarm-msg-local nop-A"),
    ],
    ids=["in turn", "at once", "alarms"],
)
def test_a_handler_that_arises_by_mutation_is_not_overlooked(both, names, settings, body):
    """The founders have none, so most of those that are called need not be replayed."""
    padded = body + " nop-C" * 20
    quick, plain = both(messages.evolving(names, f"{settings} COPY_MUT_PROB 0.03", padded, "", 200))
    assert quick._population.parts["messages"].own.only_copies[0]
    assert not plain._population.parts["messages"].own.only_copies[0]
    for _ in range(5):
        assert stored(quick.step(30)) == stored(plain.step(30))
    assert quick._population.clock["total_births"] > 100
