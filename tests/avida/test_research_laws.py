"""The three laws, in folders that between them use resources, mutations, births and actions."""

import string
import sys
from pathlib import Path

import pytest
from avida.recorded.cases import ANCESTOR, NAMES, WORKER, instruction_set
from avida.recorded.corners.instructions import EVERY_INSTRUCTION, TWO_SETS
from avida.recorded.harness import Case, write_folder
from avida.recorded.laws import look
from avida.recorded.research_cases import (
    CHANGES,
    CLASSIC_SET,
    CLASSIC_WORKER,
    GLOBAL_FOOD,
    MIXED_FOOD,
    REPRO_WORKER,
    REQUISITES,
    SPATIAL_FOOD,
)
from avida_folders import make_folder
from stored import EVERY, outcome, reopened

import alifelab
from alifelab.core.settings_file import settings_text
from alifelab.worlds.avida.model.config import RATES

STEPS = 90
UNRELIABLE = {
    "instset-heads.cfg": instruction_set(
        f"{name}:cost={1 + len(name) % 3}:prob_fail=0.001" for name in [*NAMES, "repro", "nop-X"]
    )
}
KILLS = "u 20:30 KillProb 0.3\nu 35 KillRectangle 4 3 1 1\nu 65 SerialTransfer 12\n"
NEW_RATES = "u 5 SetMutProb COPY_MUT 0.02 3 17\nu 9 SetMutProb DEATH 0.02 0 9\nu 70 ZeroMuts\n"


def every_mutation(scale):
    """Rates for each site are a hundredth of those for each birth."""
    return " ".join(
        f"{name} {scale if name.startswith('DIVIDE_') else scale / 100}" for name in RATES
    )


# Settings, the genomes that keep arriving, other events, and files.
FOLDERS = {
    "global resources": (
        "BIRTH_METHOD 11 DISPERSAL_RATE 1 WORLD_GEOMETRY 4 POPULATION_CAP 25 MUT_RATE_SOURCE 2",
        [WORKER],
        "\n".join([CHANGES["reaction values"], CHANGES["resources"], NEW_RATES]),
        {"environment.cfg": GLOBAL_FOOD},
    ),
    "spatial resources": (
        "BIRTH_METHOD 7 SLICING_METHOD 2 REQUIRED_REACTION 0 REVERT_FATAL 0.5 REVERT_TASKLOSS 0.3 "
        "STERILIZE_UNSTABLE 1 STERILIZE_DETRIMENTAL 0.3",
        [WORKER],
        f"{CHANGES['environment']}\n{KILLS}",
        {"environment.cfg": SPATIAL_FOOD},
    ),
    "every mutation": (
        f"{every_mutation(0.05)} WORLD_GEOMETRY 3 POP_CAP_ELDEST 20 MAX_GENOME_SIZE 300 "
        "SLIP_FILL_MODE 3",
        [WORKER],
        NEW_RATES + CHANGES["settings"],
        {"environment.cfg": REQUISITES},
    ),
    "costs and repro": (
        "BIRTH_METHOD 8 SLICING_METHOD 0 REPRO_METHOD 0 REQUIRE_EXACT_COPY 1 DIVIDE_SLIP_PROB 0.2 "
        "SLIP_FILL_MODE 1 AVE_TIME_SLICE 30",
        [WORKER, REPRO_WORKER],
        KILLS,
        {"environment.cfg": MIXED_FOOD, **UNRELIABLE},
    ),
    "every instruction": (
        "COPY_MUT_PROB 0.02 MAX_CPU_THREADS 3 EPIGENETIC_METHOD 3 IMPLICIT_REPRO_TIME 700 "
        "PROMOTERS_ENABLED 1 PROMOTER_PROCESSIVITY 0.9995 INST_CODE_DEFAULT_TYPE 1",
        [WORKER],
        KILLS,
        {"instset-heads.cfg": instruction_set([*NAMES, *EVERY_INSTRUCTION.split()])},
    ),
    "two sets": ("", [WORKER], "u 0:9 InjectRange other.org 15 25\n", TWO_SETS),
    "classic": (
        "BIRTH_METHOD 5 DIVIDE_METHOD 0 ALLOC_METHOD 1 POINT_MUT_PROB 0.001 PARENT_INS_PROB 0.01",
        [CLASSIC_WORKER],
        KILLS,
        {"environment.cfg": MIXED_FOOD, **CLASSIC_SET},
    ),
}


def folder_of(path, name, more_settings=""):
    settings, genomes, events, files = FOLDERS[name]
    arrivals = "".join(
        f"u begin:40 InjectSequence {genome} {10 * number} {10 * number + 14}\n"
        for number, genome in enumerate(genomes)
    )
    events += f"\nu 0:1 InjectSequence {'c' * 60} 29 30 1\n"  # Against extinction.
    settings = f"WORLD_X 6 WORLD_Y 5 AVE_TIME_SLICE 90 AGE_LIMIT 60 {settings} {more_settings}"
    files = {"environment.cfg": MIXED_FOOD, "events.cfg": arrivals + events} | files
    return write_folder(Case(settings, files), path)


def steered(world, steps, pause=lambda world: world):
    """Run with a few changes from Python, calling `pause` after each group of steps."""
    for _ in range(0, STEPS, steps):
        world = pause(world.step(steps))
        if world.steps == 30:
            world = pause(world.set({"config.DIVIDE_MUT_PROB": 0.4, "config.AGE_LIMIT": 40}))
        if world.steps == 60:
            world = pause(world.act("SetReactionValue A 1.5").act("SetMutProb DIV_DEL 0.01 2 9"))
    return outcome(world)


def check_laws(folder):
    def meddle(world):
        if world.steps % 20 == 11:
            world.fork().act("KillProb 0.5").step(3)
        return look(world)

    def resume(world):
        return reopened(world).fork()

    world = alifelab.load(folder, EVERY, seed=3)
    (folder / "settings.toml").write_text(settings_text(world.kind, world.settings, 3, ""), "utf-8")
    expected = steered(world, 30)
    assert world.steps == STEPS
    assert world.history()["generation"].max() > 0
    assert steered(alifelab.load(folder / "settings.toml"), 30) == expected
    assert steered(alifelab.load(folder, EVERY, seed=3), 1, meddle) == expected
    assert steered(alifelab.load(folder, EVERY, seed=3), 15, resume) == expected


@pytest.mark.parametrize("name", FOLDERS)
def test_the_laws_hold(tmp_path, name):
    check_laws(folder_of(tmp_path / "folder", name))


def test_serial_transfer_chooses_the_same_after_a_checkpoint(tmp_path):
    """Its trials draw numbers for prob_fail, and a checkpoint rearranges the genotypes."""
    make_folder(tmp_path, f"i InjectSequence {ANCESTOR} 0 64", WORLD_X=8, WORLD_Y=8)
    names = [f"{name}:prob_fail={0.5 * (name == 'h-divide')}" for name in NAMES]
    (tmp_path / "instset-heads.cfg").write_text(instruction_set(names))
    world = alifelab.load(tmp_path, seed=3).step(200)
    fork = world.fork()
    assert outcome(fork.act("SerialTransfer 30")) == outcome(world.act("SerialTransfer 30"))


@pytest.mark.parametrize(
    ("asking", "test"), [("get-id", "if-n-equ"), ("set-opinion", "if-opinion-set")]
)
def test_point_mutations_fall_alike_after_a_checkpoint(tmp_path, asking, test):
    """Whether memory grows within a stretch, and so can be hit, turns on a trait here."""
    names = [*NAMES, "get-id", "set-opinion", "if-opinion-set"]
    program = [asking, *["swap-stk"] * 60, *[asking] * (asking == "get-id"), test, "h-alloc"]
    letters = string.ascii_letters
    genome = "".join(letters[names.index(name)] for name in program + ["swap-stk"] * 200)
    events = f"i InjectSequence {genome} 0 64"
    make_folder(tmp_path, events, WORLD_X=8, WORLD_Y=8, POINT_MUT_PROB=0.002)
    (tmp_path / "instset-heads.cfg").write_text(instruction_set(names))
    world = alifelab.load(tmp_path, seed=3).step(1)
    fork = world.fork()
    assert outcome(fork.step(10)) == outcome(world.step(10))


def test_heavy_mutation_keeps_the_laws_and_stays_in_bounds(tmp_path, with_bounds_checks):
    heavy = f"{every_mutation(0.4)} MAX_GENOME_SIZE 2048 OFFSPRING_SIZE_RANGE 8 MIN_EXE_LINES 0.1"
    folders = [folder_of(tmp_path / name, name, heavy) for name in FOLDERS]
    with_bounds_checks(__file__, *folders)


if __name__ == "__main__":
    for folder in sys.argv[1:]:
        check_laws(Path(folder))
