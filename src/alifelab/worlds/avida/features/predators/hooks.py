"""Each gestation's counts of attacks, and the log of attacks."""

import numpy as np

from alifelab.core.kernels import Array, inline
from alifelab.core.output import OutputFolder
from alifelab.core.structs import Struct, array
from alifelab.core.world import Row
from alifelab.worlds.avida.access import Organism, finder, lens, own_struct
from alifelab.worlds.avida.features.predators import (
    AS_BITS,
    AS_TEXT,
    MOST_TARGETS,
    PACK_SIZES,
    counted_by_pack,
    feature,
)
from alifelab.worlds.avida.formats.tables import header
from alifelab.worlds.avida.model.registry import Unit
from alifelab.worlds.avida.population import hooks
from alifelab.worlds.avida.population.foragers import trophic_targets
from alifelab.worlds.avida.population.journal import Journal, Page
from alifelab.worlds.avida.population.parts import Part
from alifelab.worlds.avida.population.population import Population
from alifelab.worlds.avida.population.state import State
from alifelab.worlds.avida.reports.printing import number_rows

# Avida's labels, as it spells them.
_SIZE = "potential group size, not including self"
_SUCCESS = "0 == sucess, 1 == no prey failure, 2 == no friends failure, 3 == chance failure"
_SHARE, _KIND = "0 == no, 1 == yes, 2 == fake", "0 == solo attack inst, 1 == group attack inst"
_LABELS = (
    "Update",
    f"Size: {_SIZE}",
    f"Success: {_SUCCESS}",
    f"SharedKill: {_SHARE}",
    f"Inst: {_KIND}",
)
_BITS_TITLE = (
    "Condensed Group Attack Results during this update (this is a binary file to be post-process "
    f"converted to bit string -- left to right bits): \n# Size (3 bit): {_SIZE} \n"
    f"# Success: (2 bit) {_SUCCESS} \n# Share (2 bit): {_SHARE} \n# Inst (1 bit): {_KIND}"
)
_BIT_PLACES = np.array([0, 3, 5, 7])


class Hunts(Struct):
    log: Page
    targets: Array = array("i8")  # Those by which victims are counted.
    pack_counts: Array = array("i8")  # One number: how many a gestation has.


hunter_in, hunts_of = finder("predators"), own_struct("predators", Hunts)
by_pack, by_target = lens("pack_counts"), lens("victim_counts")


class Hunting(Part):
    own: Hunts

    def __init__(self, population: Population, feature: Unit) -> None:
        super().__init__(population, feature)
        setup, self._form = population.setup, self.settings["TRACK_GROUP_ATTACK_DETAILS"]
        self._log = Journal("attack_log", len(_LABELS), is_kept=self._form in (AS_TEXT, AS_BITS))
        self.counted_attacks = counted_by_pack(setup)
        rows = len(self.counted_attacks) * ("kills_by_pack" in population.traits)
        room = MOST_TARGETS * ("kills_by_target" in population.traits)
        self.own = Hunts(
            log=self._log.page,
            targets=np.array(trophic_targets(setup)[:room], np.int64),
            pack_counts=np.array([4 * PACK_SIZES * rows]),
        )

    def serve(self) -> None:
        self._log.collect()

    def write_log(self, data: OutputFolder | None, stamp: str) -> None:
        lines = self._log.lines()
        self._log.clear()
        if data and len(lines) and self._form == AS_TEXT:
            rows = "".join(f"{row}\n" for row in number_rows(lines.ravel(), len(_LABELS), ","))
            heading = header("Group Attack Circumstances", stamp, (), _LABELS)
            data.append("attack_outcomes.dat", heading, rows)
        elif data:
            codes = (lines[:, 1:] << _BIT_PLACES).sum(axis=1) + (ord("\n") << 8)
            updates, firsts = np.unique(lines[:, 0], return_index=True)
            for update, own in zip(
                updates, np.split(codes.astype("<u2"), firsts[1:]), strict=False
            ):
                name = f"group_attack_bits-{update}.dat"
                data.append(name, header(_BITS_TITLE, stamp, ()), own.tobytes())

    def row(self) -> Row:
        return {"animals_killed": int(self.population.tallies["animals_killed"][0])}


feature.part = Hunting


@feature.hook(hooks.UPDATE_BEGINS)
def count_afresh(state: State, _: Hunts, cell: int) -> None:
    hunter_in(state, cell).tallies.animals_killed = 0


@inline
def _keep_as_last(me: Organism, attacks: int, kills: int, source: Organism, first: int) -> None:
    me.traits.last_attacks, me.traits.last_kills = attacks, kills
    for index in range(hunts_of(me.world).pack_counts[0]):
        by_pack(me).traits.kills_by_pack[index] = by_pack(source).traits.kills_by_pack[
            first + index
        ]


@feature.hook(hooks.DIVIDING)
@feature.hook(hooks.TRIAL_ENDED)
def close_gestation(state: State, own: Hunts, cell: int) -> None:
    me, count = hunter_in(state, cell), own.pack_counts[0]
    _keep_as_last(me, me.traits.attacks, me.traits.kills, me, count)
    me.traits.attacks = me.traits.kills = me.traits.is_clone = 0
    for index in range(count):
        by_pack(me).traits.kills_by_pack[count + index] = 0
    for index in range(len(own.targets)):
        by_target(me).traits.kills_by_target[index] = 0


@feature.hook(hooks.BORN)
def note_copy(state: State, _: Hunts, parent: int, cell: int) -> None:
    if parent != cell:
        hunter_in(state, parent).traits.copied_true = state.organisms[cell].bred_true


@feature.hook(hooks.CLONED)
def copy_record(state: State, _: Hunts, original: int, cell: int) -> None:
    me, it = hunter_in(state, cell), hunter_in(state, len(state.organisms))
    _keep_as_last(me, it.traits.last_attacks, it.traits.last_kills, it, 0)
    me.traits.is_clone = 1
