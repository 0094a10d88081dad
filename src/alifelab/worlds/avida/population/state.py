"""The arrays that hold a population."""

import math

import numpy as np

from alifelab.core.kernels import Array, Record
from alifelab.core.structs import Struct, array, record
from alifelab.worlds.avida.environment.resources import Resources
from alifelab.worlds.avida.hardware.rules import RULES
from alifelab.worlds.avida.model.cpu import CPU, MAX_GENOME
from alifelab.worlds.avida.test_cpu.trial import TestCpu

NONE = -1
UNTESTED = -math.inf  # In place of a fitness.

UNDER_WAY, LAST_GESTATION = range(2)  # The rows of a cell's counts.
BETWEEN, RUNNING_UPDATE, ENDING_UPDATE = range(3)  # The clock's phase.

SIZE_CLASS = 32  # Genomes are stored in blocks of a multiple of this many bytes.
REPLICATION_WINDOW = 500  # updates

ORGANISM = np.dtype(
    [
        ("began", "f8"),  # The stretch, on the scheduler's clock.
        ("due", "f8"),
        ("pace_seed", "u8"),  # Decides when each instruction of the stretch falls.
        ("merit", "f8"),
        ("fitness", "f8"),
        ("inherited_fitness", "f8"),
        ("neutral_metric", "f8"),
        ("gestation_time", "i8"),
        ("generation", "i8"),
        ("born", "i8"),  # The tick of its birth or last divide.
        ("eldest_entry", "i8"),  # Its place in the queue of BIRTH_METHOD 5.
        ("genotype", "i4"),  # NONE in an empty cell.
        ("lineage_label", "i4"),
        ("vacancy", "i4"),  # An empty cell's place in the list of vacancies. Else see `boost_of`.
        ("facing", "i4"),  # A cell.
        ("tape", "i4"),  # A block of the heap, unless it is pristine.
        # How the stretch ends.
        ("ahead", "i4"),  # A block with its CPU then, if that is kept.
        ("output", "i4"),  # Its latest, if it follows a memo.
        ("cycles", "i2"),
        ("reach", "i2"),  # The size of its memory.
        ("follows_memo", "?"),
        ("outcome", "u1"),
        ("waiting", "u1"),  # For its next stretch.
        ("has_divided", "u1"),
        ("bred_true", "u1"),
        ("is_ahead", "?"),  # Its CPU has been run in place, to before the stretch's last cycle.
        ("way", "u1"),  # Which of the cell's links it last turned to.
        ("cell_rates", "u1"),  # The set of mutation rates that the cell gives.
    ],
    align=True,
)

TEST_RESULTS = ("fitness", "merit", "gest_time", "exe_length")  # That a genotype keeps.
# A genotype's source.
DIVIDED_HERE, INJECTED, DUPLICATED, SEEDED, FROM_GERM = range(5)
INJECTED_GERM, MADE_UP, DOUBLED, PADDED = range(5, 9)
UNKNOWN = 9  # Its file did not say. As in Avida, no newborn is then ever taken to be of it.

GENOTYPE = np.dtype(
    [
        ("hash", "u4"),
        ("memo", "i4"),  # A block of the heap; or UNFIT, if none can be made.
        ("address", "i8"),  # Of its genome.
        ("next", "i4"),  # In its hash bucket, or among the free slots of its size class.
        ("length", "i4"),
        ("living", "i4"),
        ("children", "i4"),  # Genotypes that name it as their parent or mate.
        ("parent", "i4"),  # A slot, which is below NONE if it is the archive's.
        ("mate", "i4"),  # A recombinant's second parent.
        ("held", "i4"),  # How often it is kept among the living, with or without organisms.
        ("name", "i4"),  # Its number among named genotypes of its length, or NONE.
        ("id", "i8"),  # 0 in a free slot.
        ("rank", "i8"),  # Of equally abundant genotypes, the lowest rank is dominant.
        ("total", "i8"),
        # Counts in the update `counted`, and in the update before that.
        ("counted", "i8"),
        ("births", "i4", 2),
        ("bred_true", "i4", 2),
        ("bred_in", "i4", 2),
        # Sums over its organisms' gestations.
        ("gestations", "i8"),
        ("copied_size", "f8"),
        ("gestation_time", "f8"),
        ("birth_rate", "f8"),
        ("merit", "f8"),
        ("fitness", "f8"),
        ("max_fitness", "f8"),
        # From its first time on the test CPU, even if the rewards have changed since.
        ("test_fitness", "f8"),
        ("test_merit", "f8"),
        ("test_gest_time", "i4"),
        ("test_exe_length", "i4"),  # 0 until then.
        ("depth", "i8"),
        ("generation_born", "i8"),
        ("update_born", "i8"),
        ("update_extinct", "i8"),
        ("source", "u1"),
        ("label", "i4"),  # A parasite's; 0 for a host.
    ],
    align=True,
)

FIRST_ARCHIVED = NONE - 1  # The archive's slots count down from here.
# An extinct genotype in the archive.
ANCESTOR = np.dtype(
    [
        *[("id", "i8"), ("merit", "f8"), ("fitness", "f8")],
        ("address", "i8"),  # Of its edits.
        *[(name, "i4") for name in ("parent", "mate", "children", "total", "gestations", "label")],
        *[(name, "i4") for name in ("depth", "generation_born", "update_born", "update_extinct")],
        *[("gestation_time", "u4"), ("length", "i2"), ("source", "u1"), ("changes", "u1")],
    ],
    align=True,
)

CLOCK = np.dtype(
    [
        ("rng", "u8"),
        ("update", "i8"),  # Avida's number for the latest update; -1 before the first.
        ("tick", "i8"),  # Updates completed. LoadPopulation can change `update`, but not this.
        ("phase", "i8"),
        ("unstruck", "i8"),  # Cells that hazards have yet to reach, as an update ends.
        ("now", "f8"),
        ("budget", "f8"),  # Cycles left in this update.
        ("total_rate", "f8"),
        ("total_merit", "f8"),
        ("peak_merit", "f8"),  # The highest total_merit since it was last summed afresh.
        ("total_generation", "i8"),
        ("living", "i8"),
        ("waiting", "i8"),
        ("leaving", "i8"),  # The genotype that still counts a replaced organism, or NONE.
        ("eldest_first", "i8"),
        ("eldest_end", "i8"),
        # Counts in this update, and since the start.
        ("cycles", "i8"),
        ("births", "i8"),
        ("deaths", "i8"),
        ("bred_true", "i8"),
        ("total_births", "i8"),
        ("total_cycles", "i8"),
        # As the latest update ended.
        ("last_update", "i8"),
        ("last_living", "i8"),
        ("last_merit", "f8"),
        ("last_generation", "f8"),
        ("avida_time", "f8"),
        ("replication_count", "i8"),
        # Genotypes.
        ("genotype_update", "i8"),  # The update that they record as the present one.
        ("next_id", "i8"),
        ("next_rank", "i8"),
        ("slots_used", "i8"),
        ("bytes_used", "i8"),
        ("living_genotypes", "i8"),
        ("named_genotypes", "i8"),
        ("top_abundance", "i8"),
        ("free_slots", "i4", MAX_GENOME // SIZE_CLASS + 1),
        ("names_given", "i4", MAX_GENOME + 1),  # By genome length.
        ("replication_rates", "f8", REPLICATION_WINDOW),
    ],
    align=True,
)


# The divide that is being dealt with.
DIVIDE = np.dtype(
    [
        ("generation", "i8"),
        ("former_executed_size", "i8"),  # The parent's, before this divide measured it again.
        ("reverted", "?"),
        ("sterile", "?"),
        ("resampling_failed", "?"),
        ("neglects_parent", "?"),  # A CONCEIVING hook may set it, to act as DEATH_PROB_PARENT does.
    ],
    align=True,
)
# One offspring of it. A feature may bring two at once.
OFFSPRING = np.dtype([("merit", "f8"), ("genotype", "i8"), ("cell", "i8"), ("migrates", "i8")])
# Any block of the heap with an organism's queued outputs, and its stretch's place there.
QUEUE = np.dtype([("block", "i4"), ("place", "i4")])
HOOK = np.dtype([("address", "i8"), ("own", "i8")])


class Genebank(Struct):
    """Every living genotype and its ancestors."""

    genotypes: Array = array(GENOTYPE)
    genomes: Array = array("u1")
    buckets: Array = array("i4")  # The living genotypes, by hash; a power of two of them.
    abundances: Array = array("i4")  # How many genotypes have each number of organisms.
    archive: Array = array(ANCESTOR)
    edits: Array = array("u1")  # The archive's genomes, as archive.py describes.


class Scratch(Struct):
    """Where a copy of one organism is run."""

    cpu: Record = record(CPU, extensible=True)
    tape: Array = array("u1")
    counts: Array = array("i4")


class State(Struct):
    rules: Record = record(RULES)
    clock: Record = record(CLOCK)
    organisms: Array = array(ORGANISM)
    cpus: Array = array(CPU, extensible=True)  # As their stretches began, to replay them from.
    counts: Array = array("i4", 3)  # Two rows for each cell: tasks, reactions, perhaps more.
    heap: Array = array("u1")
    queues: Array = array(QUEUE)  # For each cell.
    scratch: Scratch
    agenda: Array = array("i8")  # A tournament tree of due times.
    waiting: Array = array("i4")  # The cells that need their next stretch.
    vacancies: Array = array("i4")  # The empty cells come first.
    occupied: Array = array("?")  # Small enough to stay in the cache.
    neighbours: Array = array("i4", 2)  # Eight for each cell, NONE beyond an edge.
    links: Array = array("i8")  # Further ones, as links.py describes.
    eldest: Array = array("i4")  # A ring of cells in order of birth.
    nursery: Array = array("u1")  # The genome about to be born.
    divide: Record = record(DIVIDE)
    litter: Array = array(OFFSPRING)
    new_tasks: Array = array("i8")  # Performed by those whose last gestation lacked them.
    first_performed: Array = array("i8")  # The update of the first divide with each task, or NEVER.
    genebank: Genebank
    resources: Resources
    test_cpu: TestCpu
    # For features.
    hooks: Array = array(HOOK, 2)  # A row for each moment, ending in an address of 0.
    wants_python: Array = array("?")  # Set it, and each part's `serve` is called before any event.
    alarm: Array = array("f8")  # A time on the scheduler's clock, for the hook ALARM.
    traits: Array = array("u1", 2)  # A row for each cell, and one for a parent that is dividing.
    tallies: Array = array("u1")
    owns: Array = array("i8")  # The address of each built-in feature's own struct.
