"""Under INHERIT_OPINION 0, an opinion goes whenever the CPU starts afresh."""

import numpy as np

from alifelab.core.kernels import inline
from alifelab.core.world import Row
from alifelab.worlds.avida.access import finder
from alifelab.worlds.avida.features.opinions import feature
from alifelab.worlds.avida.hardware.lifecycle import PARENT_RESTARTS
from alifelab.worlds.avida.population.hooks import DIVIDED_AND_DONE, RESET
from alifelab.worlds.avida.population.parts import Part, Place
from alifelab.worlds.avida.population.state import State

_holder = finder("opinions")


@inline
def _forget(state: State, cell: int) -> None:
    it = _holder(state, cell)
    if not it.settings.INHERIT_OPINION:
        it.traits.opinion = it.traits.has_opinion = 0


@feature.hook(DIVIDED_AND_DONE)
def forget_at_divide(state: State, _: Place, cell: int, survives: int) -> None:
    if survives and state.rules.DIVIDE_METHOD == PARENT_RESTARTS:
        _forget(state, cell)


@feature.hook(RESET)
def forget_at_reset(state: State, _: Place, cell: int) -> None:
    """A divide that fails and resets, which leaves the memory allocated, does not count."""
    if not state.cpus[cell].allocated:
        _forget(state, cell)


class Opinions(Part):
    def row(self) -> Row:
        traits, living = self.population.traits, self.population.state.occupied
        held = traits["opinion"][living & (traits["has_opinion"] != 0)]
        return {"with_opinion": len(held), "different_opinions": len(np.unique(held))}


feature.part = Opinions
