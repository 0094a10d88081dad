"""The actions that bring parasites into a population, or take them off its lists."""

import numpy as np

from alifelab.core.kernels import Array, kernel, widen
from alifelab.worlds.avida.cpu.layout import MAX_GENOME
from alifelab.worlds.avida.cpu.trial import pack
from alifelab.worlds.avida.events import ClearParasites, InjectParasite
from alifelab.worlds.avida.population.population import Population
from alifelab.worlds.avida.population.replay import settle
from alifelab.worlds.avida.population.state import AHEAD, NONE, State
from alifelab.worlds.avida.population.transfer import inject
from alifelab.worlds.avida.transsmt.labels import label_number
from alifelab.worlds.avida.transsmt.parasites import MARGIN, infect


def inject_parasite(population: Population, action: InjectParasite) -> None:
    if action.host:
        inject(population, action.host)
    cells = np.arange(action.cell_start, action.cell_end, action.cell_stride)
    cells, size = population.started(cells), len(action.sequence)
    used = population.state.cpus["remains_end"][cells, AHEAD].max(initial=0)
    population.reserve_tape(int(used) + size + MARGIN)
    population.reserve_genotypes(1, MAX_GENOME)
    letters = pack([action.sequence])[0]
    _infect_cells(population.state, cells, letters, size, label_number(action.label))
    population.advance(0)


@kernel
def _infect_cells(state: State, cells: Array, genome: Array, size: int, label: int) -> None:
    for cell in cells:
        settle(state, cell)
        infect(state, cell, widen(NONE), genome, size, label, state.rules.PARASITE_VIRULENCE)


def clear_parasites(population: Population, action: ClearParasites) -> None:
    """As in Avida, they are no longer counted or saved, but their threads run on."""
    cpus = population.state.cpus[action.cell_start : action.cell_end]
    cpus["is_listed"] = cpus["parasite_count"] = 0
