"""Organisms that blow themselves up, and take with them the neighbours that are not their kin."""

from typing import TYPE_CHECKING

from alifelab.core.kernels import inline, widen
from alifelab.worlds.avida.access import Cpu, Organism
from alifelab.worlds.avida.environment.arithmetic import remainder
from alifelab.worlds.avida.feature import Feature

if TYPE_CHECKING:
    from alifelab.worlds.avida.world import AvidaWorld

FROM_REGISTER = -1  # As a chance or a distance.
_SUFFIXES = ("", "1", "2", "3", "4", "5")
_CONSIDERED = "Number of organisms {} suicidal altruism inst considered {}".format
_COUNTED = {
    "kabooms": "number of kabooms",
    "kaboom_kills": "number of orgs killed by kabooms",
    # Only agg-SA and coop-SA count these.
    "altruist_kin": _CONSIDERED("with", "kin"),
    "altruist_strangers": _CONSIDERED("with", "non-kin"),
    "selfish_kin": _CONSIDERED("without", "kin"),
    "selfish_strangers": _CONSIDERED("without", "non-kin"),
}

feature = Feature("explode")
feature.setting("KABOOM_PROB", -1.0, "Chance that an explode goes off; -1 is AX percent")
feature.setting(
    "KABOOM_RADIUS", 2, "Cells that an explosion reaches in each direction", within=(-1000, 1000)
)
for _number, _suffix in enumerate(_SUFFIXES):
    _meaning = f"Most differences of kin, whom explode{_suffix} spares; -1 is AX"
    feature.setting(f"KABOOM{_suffix}_HAMMING", _number, _meaning)
feature.trait("shows_lysis")
feature.trait("has_exploded")  # Or has tried to. Some tasks take that for a public good.
for _name in (*_COUNTED, "explosions_withheld"):
    feature.tally(_name)


@inline
def _blow_up(me: Organism, distance: int) -> None:
    """At a distance of 0, only its own genotype is kin. Below 0, not even it is."""
    if not me.is_alive:
        return
    me.tallies.kabooms += 1
    radius = me.settings.KABOOM_RADIUS
    for right in range(-radius, radius + 1):
        for down in range(-radius, radius + 1):
            other = me.at(right, down)
            is_kin = (
                me.differences(other) <= distance if distance else other.genotype == me.genotype
            )
            if other.is_alive and not is_kin:
                other.kill()
                me.tallies.kaboom_kills += 1
    me.kill()


def explode(cpu: Cpu, me: Organism) -> None:
    """May kill itself, and all around it that are not its kin."""
    me.traits.has_exploded = 1
    cpu.output(0)
    it, value = cpu.settings, widen(cpu.registers[cpu.register])
    chance, distance = it.KABOOM_PROB, (
        it.KABOOM_HAMMING, it.KABOOM1_HAMMING, it.KABOOM2_HAMMING, it.KABOOM3_HAMMING,
        it.KABOOM4_HAMMING, it.KABOOM5_HAMMING,
    )[cpu.variant]  # fmt: skip
    if int(chance) == FROM_REGISTER:
        chance = 1.0 if distance == FROM_REGISTER else remainder(value, 100) / 100
    elif distance == FROM_REGISTER:
        longest = cpu.rules.MAX_GENOME_SIZE
        distance = remainder(value, longest) if longest else value
    if cpu.random < chance:
        _blow_up(me, distance)


for _stem in ("explode", "kazi"):  # The second was Avida's name until 2014.
    for _number, _suffix in enumerate(_SUFFIXES):
        feature.instruction(_stem + _suffix, register="AX", shared=True, variant=_number)(explode)


@feature.instruction("smart-explode", register="AX", shared=True)
def smart_explode(cpu: Cpu, me: Organism) -> None:
    """May explode, unless AX is 0."""
    if not cpu.registers[cpu.register]:
        me.tallies.explosions_withheld += 1
        return
    me.traits.has_exploded = 1
    if cpu.random < cpu.settings.KABOOM_PROB:
        _blow_up(me, cpu.settings.KABOOM_HAMMING)


@inline
def _chance(cpu: Cpu) -> float:
    if cpu.settings.KABOOM_PROB == FROM_REGISTER:
        return remainder(widen(cpu.registers[cpu.register]), 100) / 100
    return cpu.settings.KABOOM_PROB


@feature.instruction("lyse", register="AX", shared=True, only_tallies=True)
def lyse(cpu: Cpu, me: Organism) -> None:
    """May be counted as an explosion, but harms nobody."""
    if cpu.random < _chance(cpu):
        me.tallies.kabooms += 1
        me.traits.has_exploded = 1
    else:
        me.tallies.explosions_withheld += 1


@feature.instruction("prob-die", register="AX", shared=True)
def die_by_chance(cpu: Cpu, me: Organism) -> None:
    """Dies, with the chance of an explosion."""
    if cpu.random < _chance(cpu):
        cpu.die()


@feature.instruction("display-lyse", shared=True, only_tallies=True)
def display_lyse(cpu: Cpu, me: Organism) -> None:
    """Shows that it means to lyse."""
    me.traits.shows_lysis = 1


@feature.instruction("check-lyse", register="AX", shared=True)
def check_lyse(cpu: Cpu, me: Organism) -> None:
    """Puts in AX how many show that, of itself and the eight around it."""
    count = 0
    for place in range(9):
        other = me.at(place % 3 - 1, place // 3 - 1)
        count += other.is_alive and other.traits.shows_lysis != 0
    cpu.registers[cpu.register] = count


@feature.report("PrintKaboom", "kabooms.dat")
def print_kaboom(world: "AvidaWorld") -> dict[str, float]:
    """The number of kabooms."""
    counts = zip(_COUNTED.values(), world.take_tallies(*_COUNTED), strict=True)
    return {"Update [update]": world.update, **dict(counts)}
