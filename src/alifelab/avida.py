"""Avida from Python: genomes, the test CPU, and Avida's data files as tables."""

from alifelab.worlds.avida.formats.data_table import read_table
from alifelab.worlds.avida.genome import Genome, evaluate
from alifelab.worlds.avida.plug_ins import action, instruction, load_plug_in, task
from alifelab.worlds.avida.world import AvidaWorld

__all__ = [
    "AvidaWorld",
    "Genome",
    "action",
    "evaluate",
    "instruction",
    "load_plug_in",
    "read_table",
    "task",
]
