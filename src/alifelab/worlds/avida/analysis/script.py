"""analyze.cfg. The whole script is checked before any of it runs."""

import functools
import operator
import os
import subprocess
import sys
from collections import defaultdict
from collections.abc import Callable, Iterable
from pathlib import Path, PurePath
from typing import Any

import numpy as np

from alifelab import __version__
from alifelab.core.errors import AlifelabError, log
from alifelab.core.files import read_text
from alifelab.core.output import OutputFolder
from alifelab.core.world import choose_seed
from alifelab.worlds.avida.analysis import batch, texts
from alifelab.worlds.avida.analysis.columns import BLANK, Column, Genotype, find_column
from alifelab.worlds.avida.analysis.control import CONTROL_COMMANDS, unroll
from alifelab.worlds.avida.analysis.landscape import Landscape, Surveyor, check_steps
from alifelab.worlds.avida.analysis.watch import Watcher
from alifelab.worlds.avida.avida_names import refusal
from alifelab.worlds.avida.cpu.layout import INPUTS
from alifelab.worlds.avida.cpu.trial import check_inputs
from alifelab.worlds.avida.formats.folder import read_setup
from alifelab.worlds.avida.formats.lines import Folder, Line, blame, real, whole
from alifelab.worlds.avida.formats.organism_file import read_organism
from alifelab.worlds.avida.formats.organism_report import watched_report
from alifelab.worlds.avida.formats.tables import header, row
from alifelab.worlds.avida.setup import Setup, encode

Step = Callable[[], object]
Options = dict[str, Any]  # For the test CPU.

# Each is carried out by the method of its name in lower case.
DATA_COMMANDS = (
    "LOAD", "LOAD_SEQUENCE", "LOAD_ORGANISM", "SET_BATCH", "NAME_BATCH", "DUPLICATE",
    "PURGE_BATCH", "FILTER", "FIND_GENOTYPE", "FIND_LINEAGE", "RECALC", "RECALCULATE", "DETAIL",
    "PRINT", "PRINT_TASKS", "TRACE", "HAMMING", "LEVENSTEIN", "MAP_TASKS", "FullLandscape",
    "DumpLandscape", "PrecalcLandscape", "VERBOSE", "ECHO", "SYSTEM",
)  # fmt: skip
COMMANDS = (*DATA_COMMANDS, *CONTROL_COMMANDS)
MAX_BATCHES = 2000

_METHODS = {command.upper(): f"_{command.lower()}" for command in DATA_COMMANDS}
_RELATIONS = {
    "==": operator.eq, "!=": operator.ne, "<": operator.lt, ">": operator.gt,
    "<=": operator.le, ">=": operator.ge,
}  # fmt: skip
_VERBOSITIES = {"SILENT": 0, "NORMAL": 1, "QUIET": 1, "OFF": 1, "ON": 2, "DETAILS": 3, "HIGH": 3}


def _arguments(words: list[str], *defaults: str, least: int = 0) -> list[str]:
    if len(words) > len(defaults):
        raise AlifelabError(f"the argument {words[len(defaults)][:60]!r} is not supported here")
    if len(words) < least:
        raise AlifelabError(f"this command needs {least} argument{'s' * (least > 1)}")
    return [*words, *defaults[len(words) :]]


def _batch_number(word: str) -> int | None:
    """None is whichever batch is current when the command runs."""
    if word == "current":
        return None
    if not 0 <= (number := whole(word, "a batch")) < MAX_BATCHES:
        raise AlifelabError(f"batches are numbered from 0 to {MAX_BATCHES - 1}")
    return number


def _directory(word: str) -> str:
    return word if word.endswith("/") else f"{word}/"


class Analysis:
    """Each command's method checks its arguments, and returns the step that carries it out."""

    def __init__(
        self, setup: Setup, seed: int, folder: Folder, data: OutputFolder, *,
        allow_system: bool = False,
    ) -> None:  # fmt: skip
        self.setup, self.folder, self.data = setup, Folder(folder.path), data
        self.allow_system, self.verbosity = allow_system, setup.config.VERBOSITY
        self.rng, self.stamp = np.random.default_rng(seed), f"alifelab {__version__}, seed {seed}"
        self.batches: defaultdict[int, list[Genotype]] = defaultdict(list)
        self.names: dict[int, str] = {}
        self.current = self.sequences_loaded = 0
        self.surveyor = Surveyor(setup, self._fresh_seed())
        self.landscape = functools.cache(self.surveyor.landscape)

    def check(self) -> list[tuple[Line, Step]]:
        """Check every line, and return the steps. Nothing is loaded, run or written."""
        steps = []
        for line in unroll(self.folder.read(self.setup.config.ANALYZE_FILE).lines, COMMANDS):
            with blame(line):
                command, *words = line.text.split()
                if command.upper() not in _METHODS:
                    raise AlifelabError(refusal("command", command, COMMANDS))
                steps.append((line, getattr(self, _METHODS[command.upper()])(words)))
        return steps

    def run(self) -> None:
        for line, step in self.check():
            if self.verbosity > _VERBOSITIES["NORMAL"]:
                print(f"[batch {self.current}, {len(self.batch)} genotypes] {line.text[:200]}")
            with blame(line):
                try:
                    step()
                except OSError as error:
                    raise AlifelabError(f"{error.filename}: {error.strerror}") from None

    @property
    def batch(self) -> list[Genotype]:
        return self.batches[self.current]

    def _number(self, number: int | None) -> int:
        return self.current if number is None else number

    def _name(self, number: int) -> str:
        return self.names.get(number, f"Batch{number}")

    def _fresh_seed(self) -> int:
        return int(self.rng.integers(2**31))

    def _place(self, file: str) -> str:
        """As in Avida, a name that begins ./ or ../ is not under the data folder."""
        if file.startswith(("./", "../")):
            return os.path.relpath(self.folder.path / file, self.data.path)
        return file

    def _write(self, file: str, text: Iterable[str]) -> None:
        self.data.write(self._place(file), text)

    def _keep(self, genotypes: Iterable[Genotype]) -> None:
        self.batches[self.current] = list(genotypes)

    def _load(self, words: list[str]) -> Step:
        (file,) = _arguments(words, "", least=1)
        path, instruction_set = self.folder.find(file), self.setup.instruction_set
        return lambda: self.batch.extend(
            batch.read_genotypes(read_text(path), file, instruction_set)
        )

    def _load_sequence(self, words: list[str]) -> Step:
        sequence, name = _arguments(words, "", "", least=1)
        self.setup.instruction_set.check(sequence)

        def load() -> None:
            self.sequences_loaded += 1
            given = {"sequence": sequence, "name": name or f"org-Seq{self.sequences_loaded}"}
            self.batch.append(BLANK | given | {"num_cpus": 1})

        return load

    def _load_organism(self, words: list[str]) -> Step:
        (file,) = _arguments(words, "", least=1)

        def load() -> None:
            sequence = read_organism(self.folder, file, self.setup.instruction_set)
            name = PurePath(file).name.replace(".gen", "", 1)
            self.batch.append(BLANK | {"sequence": sequence, "name": name})

        return load

    def _set_batch(self, words: list[str]) -> Step:
        number = _batch_number(*_arguments(words, "0"))
        return lambda: setattr(self, "current", self._number(number))

    def _name_batch(self, words: list[str]) -> Step:
        (name,) = _arguments(words, "", least=1)
        return lambda: self.names.update({self.current: name})

    def _duplicate(self, words: list[str]) -> Step:
        source, target = map(_batch_number, _arguments(words, "", "current", least=1))
        return lambda: self.batches[self._number(target)].extend(
            [dict(genotype) for genotype in self.batches[self._number(source)]]
        )

    def _purge_batch(self, words: list[str]) -> Step:
        number = _batch_number(*_arguments(words, "current"))
        return lambda: self.batches[self._number(number)].clear()

    def _filter(self, words: list[str]) -> Step:
        name, relation, text = _arguments(words, "", "", "", least=3)
        column = find_column(name, self.setup, self.landscape)
        if relation not in _RELATIONS:
            raise AlifelabError(f"FILTER compares with {' '.join(_RELATIONS)}; not {relation}")
        limit: Any = text if column.is_text else real(text, name)

        def passes(genotype: Genotype) -> bool:
            value = column.value(genotype)
            # To Avida, whatever is neither equal nor greater is less, NaN too.
            return _RELATIONS[relation](0 if value == limit else 1 if value > limit else -1, 0)

        return lambda: self._keep(filter(passes, self.batch))

    def _choose(self, choice: str | int) -> int | None:
        if (place := batch.choose(self.batch, choice, self.rng)) is None:
            log.warning(f"batch {self.current} has no genotype to choose by {choice}")
        return place

    def _find_genotype(self, words: list[str]) -> Step:
        choices = [batch.check_choice(word) for word in words or ["num_cpus"]]
        return lambda: self._keep(
            self.batch.pop(place) for place in map(self._choose, choices) if place is not None
        )

    def _find_lineage(self, words: list[str]) -> Step:
        choice = batch.check_choice(*_arguments(words, "num_cpus"))

        def find() -> None:
            if (place := self._choose(choice)) is not None:
                self._keep(batch.line_of_descent(self.batch, place))

        return find

    def _manual_inputs(self, words: list[str]) -> Options:
        return {"inputs": check_inputs(self.setup, [whole(word, "an input") for word in words])}

    def _take_manual_inputs(self, words: list[str]) -> Options:
        """Remove `use_manual_inputs` and its numbers from the words."""
        if "use_manual_inputs" not in words:
            return {}
        start = words.index("use_manual_inputs")
        options = self._manual_inputs(words[start + 1 : start + 1 + INPUTS])
        del words[start : start + 1 + INPUTS]
        return options

    def _stocked(self, mode: int, update: int) -> Setup:
        """Avida knows only the levels of mode 0 at update 0. Otherwise every resource is empty."""
        if mode > 1 and self.setup.resources:
            raise AlifelabError(f"resource mode {mode} is not supported; 0 and 1 are")
        if mode <= 0 and update == 0:
            return self.setup
        empty = tuple(each.model_copy(update={"initial": 0.0}) for each in self.setup.resources)
        return self.setup.model_copy(update={"resources": empty})

    def _options_by_position(self, words: list[str]) -> tuple[Setup, Options]:
        given = _arguments(words[:3], "0", "-1", "0")
        mode, update, random = (whole(word, "this command") for word in given)
        options = self._manual_inputs(words[3:]) if words[3:] else {"random_inputs": random == 1}
        return self._stocked(mode, update), options

    def _recalc(self, words: list[str]) -> Step:
        options = self._take_manual_inputs(words) or {"random_inputs": "use_random_inputs" in words}
        remaining, update = iter(words), -1
        for word in remaining:
            if word == "update":
                update = whole(next(remaining, ""), word)
            elif word == "num_trials":
                if whole(next(remaining, ""), word) != 1:
                    raise AlifelabError("num_trials other than 1 is not supported in RECALC")
            elif word not in ("use_resources", "use_random_inputs"):
                raise AlifelabError(f"{word} is not supported in RECALC")
        setup = self._stocked("use_resources" in words, update)
        return functools.partial(self._try_batch, setup, options)

    def _recalculate(self, words: list[str]) -> Step:
        return functools.partial(self._try_batch, *self._options_by_position(words))

    def _try_batch(self, setup: Setup, options: Options) -> None:
        batch.recalculate(setup, self.batch, seed=self._fresh_seed(), **options)
        batch.compare_with_parents(self.batch)

    def _columns(self, names: list[str], landscape: Callable[[str], Landscape]) -> list[Column]:
        if not names:
            raise AlifelabError("leaving out the list of columns is not supported")
        return [find_column(name, self.setup, landscape) for name in names]

    def _detail(self, words: list[str]) -> Step:
        columns, file = self._columns(words[1:], self.landscape), words[0]
        if file.endswith(".html"):
            raise AlifelabError("HTML output is not supported")

        def write() -> None:
            if not self.batch:
                log.warning(f"batch {self.current} is empty, so {file} is not written")
            elif file == "cout":
                sys.stdout.writelines(texts.detail_text(self.batch, columns))
            else:
                self._write(file, texts.detail_text(self.batch, columns))

        return write

    def _print(self, words: list[str]) -> Step:
        directory = _directory(words[0] if words else "archive")

        def write() -> None:
            watcher, names = Watcher(self.setup, self._fresh_seed()), iter(words[1:])
            for genotype in self.batch:
                file = directory + next(names, f"{genotype['name']}.gen")
                text = watched_report(watcher, genotype["sequence"], file, self.stamp)
                self._write(file, [text])

        return write

    def _print_tasks(self, words: list[str]) -> Step:
        (file,) = _arguments(words, "tasks.dat")
        return lambda: self.data.append(
            self._place(file),
            "",
            "".join(row([genotype["id"], *genotype["tasks"]]) for genotype in self.batch),
        )

    def _trace(self, words: list[str]) -> Step:
        directory = _directory(words[0] if words else "archive")
        setup, options = self._options_by_position(words[1:])

        def write() -> None:
            watcher = Watcher(setup, self._fresh_seed(), **options)
            for genotype in self.batch:
                text = texts.trace_text(watcher, genotype["sequence"])
                self._write(f"{directory}{genotype['name']}.trace", text)

        return write

    def _hamming(self, words: list[str]) -> Step:
        return self._distances(words, "hamming.dat", "Hamming")

    def _levenstein(self, words: list[str]) -> Step:
        return self._distances(words, "lev.dat", "Levenstein")

    def _distances(self, words: list[str], default_file: str, kind: str) -> Step:
        file, *given = _arguments(words, default_file, "current", "current")
        chosen = list(map(_batch_number, given))
        labels = (
            "Name of First Batch", "Name of Second Batch", f"Average {kind} Distance",
            "Total Pairs Test",
        )  # fmt: skip

        def write() -> None:
            numbers = sorted(map(self._number, chosen), key=lambda n: len(self.batches[n]))
            ones, others = (self.batches[number] for number in numbers)
            mean, pairs = batch.mean_distance(ones, others, edits=kind == "Levenstein")
            heading = header(f"{kind} distance information", self.stamp, labels)
            self.data.append(
                self._place(file), heading, row([*map(self._name, numbers), mean, pairs])
            )

        return write

    def _map_tasks(self, words: list[str]) -> Step:
        directory, rest = _directory(words[0] if words else "phenotype"), words[1:]
        options = self._take_manual_inputs(rest)
        if refused := {"html", "link_maps", "link_insts", "use_resources=2"}.intersection(rest):
            raise AlifelabError(f"{min(refused)} is not supported in MAP_TASKS")
        setup = batch.with_knockout(self.setup)
        names = [word for word in rest if word not in ("0", "1", "text")]
        landscape = functools.cache(lambda sequence: Surveyor(setup).landscape(sequence))
        columns = self._columns(names, landscape)

        def write() -> None:
            batch.recalculate(setup, self.batch, seed=self._fresh_seed(), **options)
            for genotype in self.batch:
                sequence = genotype["sequence"]
                mutants = [BLANK | {"sequence": one} for one in batch.knocked_out(setup, sequence)]
                batch.recalculate(setup, mutants, seed=self._fresh_seed(), **options)
                starts = [(-1, self._name(self.current), genotype["id"])] + [
                    (site + 1, sequence[site], setup.instruction_set.names[letter])
                    for site, letter in enumerate(encode(sequence))
                ]
                rows = (
                    row([*start, *(column.value(tried) for column in columns)])
                    for start, tried in zip(starts, [genotype, *mutants], strict=True)
                )
                self._write(f"{directory}tasksites.{genotype['name']}.dat", rows)

        return write

    def _fulllandscape(self, words: list[str]) -> Step:
        file, distance, entropy_file, count_file = _arguments(words, "land-full.dat", "1", "", "")
        steps = check_steps(whole(distance, "the distance"))

        def write() -> None:
            found = [self.landscape(genotype["sequence"], steps) for genotype in self.batch]
            self._write(file, texts.landscapes_text(found))
            if entropy_file:
                entropies = (landscape.site_entropies for landscape in found)
                self._write(entropy_file, texts.sites_text("Entropy Data", entropies))
            if count_file:
                counts = (landscape.site_counts for landscape in found)
                self._write(count_file, texts.sites_text("Site Counts", counts))

        return write

    def _dumplandscape(self, words: list[str]) -> Step:
        (file,) = _arguments(words, "land-dump.dat")

        def write() -> None:
            found = []
            for genotype in self.batch:
                table, landscape = self.surveyor.one_step(genotype["sequence"])
                text = texts.dump_text(genotype["sequence"], table)
                self._write(f"{genotype['name']}.land", text)
                # Avida's dump leaves these three unfilled.
                found.append(landscape._replace(steps=0, entropy=0.0, complexity=0.0))
            self._write(file, texts.landscapes_text(found))

        return write

    def _precalclandscape(self, words: list[str]) -> Step:
        _arguments(words)
        return lambda: [self.landscape(genotype["sequence"]) for genotype in self.batch]

    def _verbose(self, words: list[str]) -> Step:
        level = _arguments(words, "")[0].upper()
        if level and level not in _VERBOSITIES:
            raise AlifelabError(f"VERBOSE takes one of {', '.join(_VERBOSITIES)}, or nothing")

        def change() -> None:
            toggled = "ON" if self.verbosity < _VERBOSITIES["ON"] else "OFF"
            self.verbosity = _VERBOSITIES[level or toggled]

        return change

    def _echo(self, words: list[str]) -> Step:
        return lambda: print(":::", *words)

    def _system(self, words: list[str]) -> Step:
        if not self.allow_system:
            raise AlifelabError("SYSTEM runs only from the command line")
        if not words:
            raise AlifelabError("SYSTEM needs a command")
        command = " ".join(words)

        def run() -> None:
            print(f"Running {command}", flush=True)
            if status := subprocess.run(command, shell=True, cwd=self.folder.path).returncode:
                log.warning(f"{command} ended with status {status}")

        return run


def run_script(folder: str | os.PathLike[str] = ".", **settings: object) -> list[Path]:
    """Run an Avida folder's analyze script, and return the files written. SYSTEM is refused.

    The keywords change settings as `-set` does.
    """
    source = Folder(Path(folder))
    setup = read_setup(source, "avida.cfg", {name: str(value) for name, value in settings.items()})
    seed = choose_seed(setup.config.seed)
    data = OutputFolder(source.path / setup.config.DATA_DIR)
    Analysis(setup, seed, source, data).run()
    return [data.path / name for name in sorted(data.written)]
