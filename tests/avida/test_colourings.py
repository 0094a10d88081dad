"""Pictures of tasks and resources show what the tables say."""

import numpy as np

import alifelab


def test_a_task_or_a_global_resource_lights_the_organisms_that_use_it():
    world = alifelab.load("avida/limited-resources", seed=1, WORLD_X=30, WORLD_Y=30).step(1500)
    organisms = world.population()
    reaction = max(world.settings.reactions, key=lambda each: world.row()[f"task_{each.task}"])
    performers = organisms.filter(organisms[f"task_{reaction.task}"] > 0)["cell"].to_list()
    assert 0 < len(performers) < len(organisms)
    for colouring in (f"task:{reaction.task}", f"resource:{reaction.processes[0].resource}"):
        yes = dict(world.legend(colouring).named)["yes"]
        assert np.flatnonzero((world.picture(colouring) == yes).all(2)).tolist() == performers


def test_a_spatial_resource_is_brightest_at_its_source():
    source = {"geometry": "torus", "inflowx1": 7, "inflowx2": 7, "inflowy1": 9, "inflowy2": 9}
    changes = {f"resources.0.{name}": value for name, value in source.items()}
    world = alifelab.load("avida/limited-resources", changes, seed=1).step(20)
    brightness = world.picture(f"resource:{world.settings.resources[0].name}").sum(axis=2)
    assert np.unravel_index(brightness.argmax(), brightness.shape) == (9, 7)
