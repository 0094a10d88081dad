"""A small sample of every kind of text file that alifelab reads, and what reading it gives."""

from collections.abc import Callable
from pathlib import Path

from avida.recorded.cases import NAMES
from avida_folders import ANCESTOR
from stored import SAMPLES

from alifelab.core.files import read_text
from alifelab.experiments.design import make_treatments, read_source
from alifelab.worlds.automata.formats.patterns import parse_pattern
from alifelab.worlds.avida.actions.loading import LoadPopulation
from alifelab.worlds.avida.analysis.script import run_script
from alifelab.worlds.avida.formats.data_table import read_table
from alifelab.worlds.avida.formats.folder import STOCK
from alifelab.worlds.boppers import bopper_file
from alifelab.worlds.sources import find_recipe
from alifelab.worlds.turing.notation import machine_program, turmite_program

FILES = {
    "avida.cfg": """\
#define SIDE 6
WORLD_X $SIDE  # Across
WORLD_Y 4
COPY_MUT_PROB 0.01
NUM_DEMES 2
DEMES_MIGRATION_METHOD 4
MIGRATION_FILE routes.mat
#include INST_SET=règles.cfg
""",
    "règles.cfg": (STOCK / "instset-heads.cfg").read_text() + "INST nop-X:redundancy=0.5:cost=2\n",
    "environment.cfg": """\
RESOURCE food:initial=10:inflow=1:outflow=0.1
RESOURCE patch:geometry=torus:inflow=2:inflowx1=1:inflowy1=1:xdiffuse=0.5
CELL patch:0,3..5:initial=4
REACTION NOT not process:resource=food:value=1.5:type=pow:frac=0.1 requisite:max_count=1
REACTION NAND nand process:resource=patch:product=food requisite:reaction=NOT:cellbox=0,0,3,3
SET_ACTIVE REACTION NAND 0
""",
    "events.cfg": """\
u begin LoadPopulation saved.spop
i Inject ancêtre.org 3 -1 7
i InjectRange ancêtre.org 12 15
u 0:5:end PrintAverageData
u 1 SetReactionValue NOT 2
u 2 SetConfig AGE_LIMIT 30
u 2 ChangeEnvironment RESOURCE food:inflow=3
u 3 SetMutProb COPY_MUT 0.02 0 4
u 3 AlterMigrationConnection 0 1 0.5
u 4 KillRectangle 1 1 2 2
b 5:5 KillProb 0.1
g 1:1:3 SavePopulation filename=some:save_historic=0
u 6 CopyDeme 0 1
u 20 Exit
""",
    "ancêtre.org": (STOCK / "default-heads.org").read_text(),
    "routes.mat": "1, 2\n0.5, 1\n",
    "saved.spop": f"""\
#filetype genotype_data
#format id parents num_units length merit update_born sequence cells gest_offset lineage
2 1 2 100 97 5 {ANCESTOR} 0,1 0,30 0,4
1 (none) 0 9 0 -1 wzcagczvf
""",
    "analyze.cfg": """\
FUNCTION keep
FILTER length > $1
END
FORRANGE i 0 1
SET_BATCH $i
LOAD saved.spop
LOAD_SEQUENCE wzcagczvf
keep 5
FIND_LINEAGE num_cpus
DETAIL found-$i.dat id length sequence
END
""",
    "genesis": """\
VERSION_ID 1.6.0
WORLD-X 5
POINT_MUT_PROB 3
MAX_UPDATES 9
START_CREATURE old.org
INST_SET legacy.txt
EVENT_FILE old.events
""",
    "legacy.txt": "".join(f"{name} 2 1\n" for name in NAMES[:26]),
    "old.org": "h-alloc\nnop-A\n",
    "old.events": "0:5 print_average_data\nu 3 apocalypse 0.5\n",
    "count.dat": "#  1: Update\n#  2: Mean size\n\n0 1.5\n10 2\n",
    "settings.toml": """\
format = 1
world = "turmite"
seed = 3
[[turmites]]
program = "llrr"
count = 2
[[turmites]]
windrose = 6
count = 3
""",
    "study.toml": """\
title = "two sizes"
world = "bugs/garden"
replicates = 2
steps = 5
[vary]
width = [80, 90]
[treatments.tall]
height = 90
""",
    "bopper.toml": (SAMPLES / "boppers-one-1.toml").read_text(),
    "glider.rle": "#CXRLE Pos=-4,-7 Gen=2\nx = 3, y = 13, rule = B3/S23:T30,30\nbo$2bo$\n3o10$o!\n",
    "states.rle": "x = 3, y = 2, rule = 345/2/40\n.AB$\n2CX!\n",
    "glider.cells": "!Name: Glider\n.O.\n..O\nOOO\n\nO\n",
    "beaver.tm": "Beaver: <1BX2R> <1XX2L>\n<2, B, X, 1, L> <2 X X 3 R>\n",
    "spiral.turmite": "{{{1, 8, 1}, {1, 8, 1}},\n{{1, 2, 1}, {0, 1, 0}}}\n",
    "ant.turmite": "LL RR\nNU\n",
}


def _experiment(path):
    """The text of a population is kept as it was saved, so compare what is read from it."""
    settings = find_recipe(str(path), {}).settings
    actions = [event.action for event in settings.events]
    loads = [action for action in actions if isinstance(action, LoadPopulation)]
    plain = settings.model_dump(exclude={"events": {"__all__": {"action": {"content"}}}})
    return plain, [load.genotypes(load.content or "", settings) for load in loads]


def _folder(path):
    return _experiment(path.parent)


def _genesis(path):
    return _experiment(path.with_name("genesis"))


def _analysis(path):
    return {file.name: file.read_text() for file in run_script(path.parent, RANDOM_SEED=1)}


def _pattern(path):
    settings = find_recipe(str(path), {}).settings
    runs = parse_pattern(read_text(path)).runs(settings.parsed_rule.states, settings.bounds)
    return settings.model_dump(exclude={"pattern"}), runs.tolist()


def _study(path):
    source = read_source(path, {})
    return source.design, [(name, treatment) for name, treatment, _ in make_treatments(source)]


def _machine(path):
    return machine_program(find_recipe(str(path), {}).settings.program).table.tobytes()


def _turmite(path):
    (breed,) = find_recipe(str(path), {}).settings.turmites
    return turmite_program(breed.program, breed.windrose).table.tobytes()


def _bopper(path):
    saved = bopper_file.read(path, bopper_file.ONE_BOPPER, bopper_file.SavedBopper)
    return saved.model_dump() | {"genes": bytes.fromhex(saved.genes)}


READERS: dict[str, Callable[[Path], object]] = dict.fromkeys(FILES, _folder) | {
    "analyze.cfg": _analysis,
    **dict.fromkeys(("genesis", "legacy.txt", "old.org", "old.events"), _genesis),
    "count.dat": lambda path: read_table(path).to_dicts(),
    "settings.toml": lambda path: find_recipe(str(path), {}),
    "study.toml": _study,
    "bopper.toml": _bopper,
    **dict.fromkeys(("glider.rle", "states.rle", "glider.cells"), _pattern),
    "beaver.tm": _machine,
    **dict.fromkeys(("spiral.turmite", "ant.turmite"), _turmite),
}


def write_samples(scratch):
    folder = scratch / "expérience 1"
    folder.mkdir()
    for name, text in FILES.items():
        (folder / name).write_text(text, "utf-8")
    return folder
