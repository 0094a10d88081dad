"""A user's feature, starting from the manual's example, and the two shipped examples."""

import re
from pathlib import Path

import numpy as np
import pytest
from avida.recorded.harness import rows_of
from avida.recorded.laws import check_pauses
from avida_folders import ANCESTOR, INCLUDE, make_folder, read_folder, rows
from stored import outcome

import alifelab
from alifelab import avida
from alifelab.core.output import OutputFolder
from alifelab.worlds.avida.world import AvidaWorld

DOCS = Path(__file__).parents[2] / "docs"
GIVING = re.findall(r"```python\n(.*?)```", (DOCS / "plug-ins.md").read_text(), re.DOTALL)[3]
pytestmark = pytest.mark.usefixtures("passing_plug_ins")


def folder_with(path, instructions, body, events=""):
    """The further instructions have the letters from A on."""
    make_folder(
        path, f"i InjectSequence {ANCESTOR.replace('c' * len(body), body, 1)} 0 20\n{events}"
    )
    added = "".join(f"INST {name}\n" for name in instructions.split())
    (path / "avida.cfg").write_text(f"WORLD_X 5\nWORLD_Y 5\n{INCLUDE}{added}")
    return path


def run_into(out, folder):
    AvidaWorld(read_folder(folder), 1, output=OutputFolder(out)).step(100)


def test_the_manuals_feature_has_settings_inherited_traits_and_a_file(tmp_path):
    exec(GIVING, {"Feature": avida.Feature})
    folder = folder_with(tmp_path / "folder", "give", "cAmAm", "u 0:30 PrintGifts\n")
    still = alifelab.load(folder, seed=1, GENEROSITY_SD=0).step(60)
    assert set(still.population()["generosity"]) == {0.1}
    assert still.take_tallies("gifts")[0] == 0  # The report has just taken them.
    run_into(tmp_path / "out", folder)
    updates, gifts, means = np.array(rows(tmp_path / "out/gifts.dat"), float).T
    assert updates.tolist() == [0, 30, 60, 90] and gifts.min() > 0 and means[0] != means[2]

    def run(steps, pause):
        world = alifelab.load(folder, seed=1)
        for _ in range(0, 48, steps):
            world = pause(world.step(steps))
        return outcome(world)

    check_pauses(run, 48, 1, 8)


def test_hooks_see_every_birth_divide_and_death_and_a_checkpoint_needs_them(tmp_path):
    feature = avida.Feature("counting")
    feature.trait("depth", inherited=True)
    for name in ("arrivals", "divides", "deaths"):
        feature.tally(name)

    @feature.on_arrival
    def arrive(me):
        me.tallies.arrivals += 1

    @feature.on_divide
    def divide(me):
        me.tallies.divides += 1
        me.traits.depth += 1

    @feature.on_death
    def die(me):
        me.tallies.deaths += 1

    world = alifelab.load(folder_with(tmp_path, "", "c"), seed=1).step(100).kill([3, 4])
    counts, organisms = world.tallies(), world.population()
    assert counts["arrivals"] - counts["deaths"] == len(organisms) == 23
    assert counts["arrivals"] == 20 + counts["divides"] > 100
    assert organisms["depth"].to_list() == organisms["generation"].to_list()
    world.save(tmp_path / "saved.npz")
    del alifelab.worlds.avida.model.registry.FEATURES["counting"]
    with pytest.raises(alifelab.AlifelabError, match="needs the plug-in 'counting'"):
        alifelab.load(tmp_path / "saved.npz")


def test_an_instruction_has_the_stack_the_heads_and_the_memory(tmp_path):
    @avida.instruction("peek")
    def peek(cpu):
        cpu.push(cpu.read(cpu.heads[0] + 1) + 1000 * cpu.size)
        cpu.registers[2] = cpu.pop()
        cpu.move_head(1, -5)
        cpu.move_head(3, cpu.size + 2)
        cpu.move_head(0, 7)

    settings = alifelab.load(folder_with(tmp_path, "peek", "c")).settings
    after = avida.trace(avida.Genome("Amcccccnccc", settings.instruction_set), settings).row(
        1, named=True
    )
    assert [after[name] for name in ("cx", "read", "flow", "ip")] == [11012, 0, 2, 7]


def test_the_sensors_tell_rewards_from_punishments(tmp_path):
    avida.load_plug_in(DOCS / "examples/reaction_sensors.py")
    folder = folder_with(tmp_path, "sense-react-NAND", "c")

    def sensed(reward, **settings):
        world = alifelab.load(folder, **settings).act(f"SetReactionValue NAND {reward}")
        genome = avida.Genome("mApdcccccc", world.settings.instruction_set)
        return avida.trace(genome, world.settings)["bx"][3]

    assert [sensed(reward) for reward in (2, 0, -1)] == [1, 0, -1]
    assert [sensed(2, REACTION_SENSORS_NEUTRAL=3), sensed(2, DISABLE_REACTION_SENSORS=1)] == [-1, 0]


def test_organisms_die_only_outside_the_reserves(tmp_path):
    avida.load_plug_in(DOCS / "examples/unsafe_cells.py")
    events = (
        "u 1 KillBelowResourceThresholdProbabilistic 1 safe .5\nu 1 PrintOrgLocData\nu 1 Exit\n"
    )
    folder = folder_with(tmp_path / "folder", "", "c", events)
    (folder / "environment.cfg").write_text("CELL safe:2..3,11:initial=1\n")
    run_into(tmp_path / "out", folder)
    found = rows_of((tmp_path / "out/grid_dumps/org_loc.1.dat").read_text())
    assert found == [["2,2,0,-1,-1,6"], ["3,3,0,-1,-1,6"], ["11,1,2,-1,-1,6"]]
