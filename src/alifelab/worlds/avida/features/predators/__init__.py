"""Predators on the experimental CPU: attacks on prey and on each other, alone or in packs."""

from typing import Any

from alifelab.worlds.avida.feature import Feature
from alifelab.worlds.avida.model.faults import refuse
from alifelab.worlds.avida.model.setup import Setup

# The attacks whose kills are counted by the size of the pack.
COUNTED_BY_PACK = tuple(
    f"attack-{name}"
    for name in """prey ft-prey prey-group prey-share prey-group-share prey-no-share prey-fake-share
        prey-fake-group-share""".split()
)
PACK_SIZES = 10
MOST_TARGETS = 256
AS_TEXT, AS_BITS = 1, 2  # TRACK_GROUP_ATTACK_DETAILS


def counted_by_pack(setup: Setup) -> list[str]:
    return [name for name in dict.fromkeys(setup.instruction_set.names) if name in COUNTED_BY_PACK]


def _check(setup: Setup) -> None:
    config: Any = setup.config
    if config.PRED_INJURY > 1 and feature.name in setup.named:
        refuse(f"PRED_INJURY is a share of what prey have, so 1 at most, not {config.PRED_INJURY}")


feature = Feature(
    "predators", requires=("foraging", "mimics"), checks=[_check],
    notes=lambda setup: {"stolen": len(setup.reactions)},
)  # fmt: skip
feature.setting("PRED_ODDS", 1.0, "The chance that an attack kills")
feature.setting("PRED_EFFICIENCY", 1.0, "The share of a victim's bonus and bins that is gained")
feature.setting("PRED_EFFICIENCY_POISON", 1.0, "The share that is lost, if its forage target is 2")
feature.setting("PRED_INJURY", 0.0, "The share that prey lose in an attack that they survive")
feature.setting(
    "TRACK_GROUP_ATTACK_DETAILS", 0, "Logs each attack: 1 as text, 2 as bits", is_fixed=True
)
feature.trait("attacks")  # In this gestation.
feature.trait("kills")
feature.trait("last_attacks", inherited=True)
feature.trait("last_kills", inherited=True)
feature.trait("is_clone")
feature.trait("copied_true")  # At its last divide. Only then does a clone count as bred true.
feature.tally("animals_killed")  # In this update.

# The last gestation's counts and then this one's. Each has a row for each attack, as a predator and
# as a top predator; and each row counts by the size of the pack, and then by its group's part.
packs = Feature("pack_counts", requires=(feature.name,))
packs.trait(
    "kills_by_pack", inherited=True, count=8 * PACK_SIZES * len(COUNTED_BY_PACK),
    length=lambda setup: 8 * PACK_SIZES * len(counted_by_pack(setup)),
)  # fmt: skip

victims = Feature("victim_counts", requires=(feature.name,))
victims.trait(
    "kills_by_target", count=MOST_TARGETS,
    length=lambda setup: min(3 + len(setup.reactions), MOST_TARGETS),
)  # fmt: skip
