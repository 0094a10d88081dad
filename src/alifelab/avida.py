"""Avida from Python: genomes, the test CPU, and Avida's data files as tables."""

from alifelab.worlds.avida.formats.data_table import read_table
from alifelab.worlds.avida.genome import Genome, evaluate
from alifelab.worlds.avida.world import AvidaWorld

__all__ = ["AvidaWorld", "Genome", "evaluate", "read_table"]
