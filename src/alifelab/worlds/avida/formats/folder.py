"""Reading an Avida folder."""

from collections.abc import Mapping
from pathlib import Path

from alifelab.core.errors import AlifelabError
from alifelab.worlds.avida.experiment import Experiment
from alifelab.worlds.avida.formats.config_file import parse_config
from alifelab.worlds.avida.formats.environment_file import parse_environment
from alifelab.worlds.avida.formats.events_file import parse_events
from alifelab.worlds.avida.formats.genesis import recognise
from alifelab.worlds.avida.formats.instruction_file import parse_instruction_set
from alifelab.worlds.avida.formats.lines import Folder, blame
from alifelab.worlds.avida.formats.migration_file import read_matrix
from alifelab.worlds.avida.setup import Setup

STOCK = Path(__file__).parent.parent / "stock"  # The default experiment.


def config_in(path: Path) -> str | None:
    """Return the name of a folder's settings file."""
    return next((name for name in ("avida.cfg", "genesis") if (path / name).exists()), None)


def open_folder(
    folder: Folder, config_name: str, overrides: Mapping[str, str]
) -> tuple[Folder, Setup]:
    """Read a user's settings file, of any age. The other files come from the folder returned."""
    folder, overrides = recognise(folder, config_name, overrides)
    return folder, read_setup(folder, config_name, overrides)


def read_setup(folder: Folder, config_name: str, overrides: Mapping[str, str]) -> Setup:
    lines = folder.config_lines(config_name)
    config = parse_config(lines, overrides)
    instruction_set = parse_instruction_set(config_name, lines, config, folder)
    resources, reactions = parse_environment(folder.read(config.ENVIRONMENT_FILE).lines)
    by_matrix = config.DEMES_MIGRATION_METHOD == 4
    if by_matrix and config.MIGRATION_FILE == "-":
        raise AlifelabError(f"{config_name}: DEMES_MIGRATION_METHOD 4 needs a MIGRATION_FILE")
    migration = read_matrix(folder, config.MIGRATION_FILE, config.demes) if by_matrix else ()
    with blame(config_name):
        return Setup(
            config=config,
            instruction_set=instruction_set,
            resources=resources,
            reactions=reactions,
            migration=migration,
        )


def read_experiment(folder: Folder, setup: Setup) -> Experiment:
    events = parse_events(folder.event_lines(setup.config.EVENT_FILE), setup, folder)
    return Experiment(**dict(setup), events=events)
