"""analyze.cfg. The whole script is checked before any of it runs."""

import sys
from collections.abc import Callable, Iterator
from functools import partial

from alifelab.core.errors import AlifelabError, hint
from alifelab.core.files import read_text
from alifelab.core.output import OutputFolder
from alifelab.worlds.avida.analysis.columns import STORED, SYNONYMS, Column, Genotype, find_column
from alifelab.worlds.avida.cpu.trial import TRIAL, run_trials
from alifelab.worlds.avida.formats.lines import Folder, blame, real, whole
from alifelab.worlds.avida.formats.spop import read_sequence
from alifelab.worlds.avida.formats.tables import format_line, genotype_rows, row
from alifelab.worlds.avida.setup import Setup

Step = Callable[[], None]


class Analysis:
    """Each command's method checks its arguments, and returns the step that carries it out."""

    def __init__(self, setup: Setup, seed: int, folder: Folder, data: OutputFolder) -> None:
        self.setup, self.seed, self.folder, self.data = setup, seed, Folder(folder.path), data
        self.batch: list[Genotype] = []
        self.sequences_loaded = 0
        self.blank: Genotype = {name: column.initial for name, column in STORED.items()}
        self.blank["tasks"] = [0] * len(setup.tasks)
        self.commands: dict[str, Callable[[list[str]], Step]] = {
            "LOAD": self._load,
            "LOAD_SEQUENCE": self._load_sequence,
            "RECALC": self._recalc,
            "RECALCULATE": self._recalculate,
            "DETAIL": self._detail,
        }

    def run(self) -> None:
        steps = []
        for line in self.folder.read(self.setup.config.ANALYZE_FILE).lines:
            with blame(line):
                command, *words = line.text.split()
                if command.upper() not in self.commands:
                    advice = hint(command, self.commands)
                    raise AlifelabError(f"the command {command} is not supported{advice}")
                if "$" in line.text:
                    raise AlifelabError("variables ($) are not supported")
                steps.append((line, self.commands[command.upper()](words)))
        for line, step in steps:
            with blame(line):
                step()

    def _load(self, words: list[str]) -> Step:
        if len(words) != 1:
            raise AlifelabError("LOAD takes one file name")
        return lambda: self.batch.extend(self._read(words[0]))

    def _read(self, file: str) -> Iterator[Genotype]:
        text = read_text(self.folder.find(file))
        for index, (line, fields) in enumerate(genotype_rows(text, file)):
            genotype = dict(self.blank)
            with blame(line):
                read_sequence(fields, self.setup.instruction_set)
                for name, text in fields.items():
                    if name == "parents":  # Avida reads "(none)" as 0.
                        name, text = "parent_id", text.replace("(none)", "0").partition(",")[0]
                    if (name := SYNONYMS.get(name, name)) in STORED:
                        kind = type(STORED[name].initial)
                        genotype[name] = text if kind is str else kind(real(text, name))
            genotype["name"] = f"org-{genotype['id'] if 'id' in fields else index}"
            yield genotype

    def _load_sequence(self, words: list[str]) -> Step:
        if len(words) not in (1, 2):
            raise AlifelabError("LOAD_SEQUENCE takes a sequence, and optionally a name")
        self.sequences_loaded += 1
        name = words[1] if words[1:] else f"org-Seq{self.sequences_loaded}"
        given = {
            "sequence": self.setup.instruction_set.check(words[0]),
            "name": name,
            "num_cpus": 1,
        }
        return lambda: self.batch.append(self.blank | given)

    def _recalc(self, words: list[str]) -> Step:
        # Without resources in the environment, it makes no difference whether they are used.
        if unsupported := [word for word in words if word != "use_resources"]:
            raise AlifelabError(f"{unsupported[0]} is not supported in RECALC")
        return self._try_batch

    def _recalculate(self, words: list[str]) -> Step:
        numbers = [whole(word, "RECALCULATE") for word in words]
        if numbers[2:] not in ([], [0]):
            raise AlifelabError("random or manual inputs are not supported in RECALCULATE")
        return self._try_batch

    def _try_batch(self) -> None:
        sequences = [genotype["sequence"] for genotype in self.batch]
        results, task_counts = run_trials(self.setup, sequences, seed=self.seed)
        for genotype, result, tasks in zip(
            self.batch, results.tolist(), task_counts.tolist(), strict=True
        ):
            genotype.update(zip(TRIAL.names or (), result, strict=True), tasks=tasks)
            genotype["viable"] = int(genotype["viable"])

    def _detail(self, words: list[str]) -> Step:
        if len(words) < 2:
            raise AlifelabError("DETAIL without a file name and a list of columns is not supported")
        if words[0].endswith(".html"):
            raise AlifelabError("HTML output is not supported")
        return partial(self._write, words[0], [find_column(word, self.setup) for word in words[1:]])

    def _write(self, file: str, columns: list[Column]) -> None:
        if not self.batch:
            raise AlifelabError("there is nothing to DETAIL: no genotype has been loaded")
        text = [format_line(column.name for column in columns), "\n# Legend:\n"]
        text += [f"# {number}: {column.legend}\n" for number, column in enumerate(columns, 1)]
        text += [
            "\n",
            *(row(column.value(genotype) for column in columns) for genotype in self.batch),
        ]
        if file == "cout":
            sys.stdout.writelines(text)
        else:
            self.data.write(file, text)
