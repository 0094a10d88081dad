"""Forage targets: which food an organism eats, or whether it is a predator."""

from typing import Any

from alifelab.worlds.avida.drawing import by_label, of_trait
from alifelab.worlds.avida.feature import Feature
from alifelab.worlds.avida.model.cpu import EXPERIMENTAL
from alifelab.worlds.avida.model.faults import refuse
from alifelab.worlds.avida.model.setup import Setup

_WHOLE = -(2**31), 2**31 - 1
_WAKING = (
    "PRED_PREY_SWITCH", "MAX_PREY", "SET_FT_AT_BIRTH", "PREY_MUT_OFF", "REQUIRED_PREY_HABITAT",
    "REQUIRED_PRED_HABITAT",
)  # fmt: skip


def needs_habitat(config: Any) -> bool:
    return bool(config.REQUIRED_PREY_HABITAT != -1 or config.REQUIRED_PRED_HABITAT != -1)


def spares_prey(setup: Setup) -> bool:
    config: Any = setup.config
    return bool(config.PREY_MUT_OFF) and setup.instruction_set.hw_type == EXPERIMENTAL


def _is_used(setup: Setup) -> bool:
    config: Any = setup.config
    caps_prey = config.MAX_PREY < 0 or (config.MAX_PREY and config.PRED_PREY_SWITCH != -1)
    acts_on_births = caps_prey or config.SET_FT_AT_BIRTH or config.TRACK_BIRTH_LOCS
    return (
        acts_on_births or "foraging" in setup.named or needs_habitat(config) or spares_prey(setup)
    )


def _check(setup: Setup) -> None:
    config: Any = setup.config
    if needs_habitat(config) and config.DIVIDE_FAILURE_RESETS:
        refuse("a required habitat is not supported with DIVIDE_FAILURE_RESETS")
    of_parents = config.PARENT_MUT_PROB or config.PARENT_INS_PROB or config.PARENT_DEL_PROB
    if spares_prey(setup) and of_parents:
        refuse("PREY_MUT_OFF is not supported with mutations of the parent")


_COLOURINGS = {"forage_target": by_label("Forage target", of_trait("forage_target"))}

feature = Feature(
    "foraging", is_used=_is_used, requires=("locations", "birthplaces"), checks=[_check],
    colourings=lambda _: _COLOURINGS, woken_by=_WAKING,
)  # fmt: skip
for _name, _default, _meaning in (
    (
        "PRED_PREY_SWITCH", -1,
        "Below 0 no predators (-2 counts prey); 0 prey may turn predator; 1 also back; 2 by a kill",
    ),
    ("MIN_PREY", 0, "Attacks fail with so few prey; below 0, prey are cloned to keep that many"),
    ("MAX_PREY", 0, "With so many prey, one is killed for each that is born or picks a target"),
    ("MAX_PRED", 0, "With so many predators, one is killed for each new one"),
    ("MAX_PREY_BT", 0, "Likewise for each of the targets that are given at random"),
    ("SET_FT_AT_BIRTH", 0, "1 gives a newborn the target 0, 1 or, half of the time, 2"),
    ("PREY_MUT_OFF", 0, "1 spares prey all mutations in repro, on the experimental CPU"),
    ("REQUIRED_PREY_HABITAT", -1, "The habitat that prey must stand in to divide"),
    ("REQUIRED_PREY_HABITAT_VALUE", 0.0, "How much of it they need"),
    ("REQUIRED_PRED_HABITAT", -1, "The habitat that predators must stand in to divide"),
    ("REQUIRED_PRED_HABITAT_VALUE", 0.0, "How much of it they need"),
):  # fmt: skip
    feature.setting(_name, _default, _meaning)
feature.setting("TRACK_BIRTH_LOCS", 0, "1 logs where each avatar is born", is_fixed=True)
feature.trait("forage_target", -1, within=_WHOLE)
feature.trait("shown_target", -1, within=_WHOLE)  # Its first, unless it mimics another.
feature.trait("has_set_target")
feature.trait("is_teacher")
feature.trait("is_guard")
feature.trait("parent_target", -1, within=_WHOLE)
feature.trait("parent_taught")
feature.trait("parent_merit", 0.0)
feature.tally("predator_count")  # With the top predators.
feature.tally("top_predator_count")
feature.tally("miscounted_prey")  # Avida counts a predator that it loads as prey too, for ever.
for _target in range(3):
    feature.tally(f"foragers_of_{_target}")
