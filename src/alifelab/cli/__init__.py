"""The `alifelab` command. Commands import their work lazily, so that --help is quick."""

import logging
import sys
from typing import Annotated

import typer

from alifelab import __version__
from alifelab.core.errors import AlifelabError, log

app = typer.Typer(
    help="An artificial-life laboratory.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "-help", "--help"], "max_content_width": 100},
)

Pairs = list[tuple[str, str]] | None


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"alifelab {__version__}")
        raise typer.Exit


def _version_option(*names: str) -> object:
    return typer.Option(*names, callback=_show_version, is_eager=True, help="Show the version.")


@app.callback()
def _options(version: Annotated[bool, _version_option("--version")] = False) -> None:
    pass


@app.command()
def avida(
    config: Annotated[
        str | None,
        typer.Option("-c", "-config", "--config", metavar="FILE", help="Instead of avida.cfg."),
    ] = None,
    seed: Annotated[
        int | None, typer.Option("-s", "-seed", "--seed", metavar="N", help="The random seed.")
    ] = None,
    settings: Annotated[
        Pairs, typer.Option("-set", "--set", metavar="NAME VALUE", help="Override a setting.")
    ] = None,
    definitions: Annotated[
        Pairs,
        typer.Option("-def", "--def", metavar="NAME VALUE", help="Define $NAME, or an include."),
    ] = None,
    analyze: Annotated[
        bool, typer.Option("-a", "-analyze", "--analyze", help="Run analyze.cfg instead.")
    ] = False,
    verbosity: Annotated[
        int | None,
        typer.Option(
            "-v", "--verbosity", metavar="0..4", help="-v0 is quiet; -v2 logs each update."
        ),
    ] = None,
    generate_config: Annotated[
        bool, typer.Option("--generate-config", help="Write the default experiment's files here.")
    ] = False,
    version: Annotated[bool, _version_option("-version", "--version")] = False,
) -> None:
    """Run the Avida files in this folder; without any, the default experiment."""
    from alifelab.cli import avida_command

    if generate_config:
        avida_command.generate_config()
        return
    flags = {"RANDOM_SEED": seed, "VERBOSITY": verbosity, "ANALYZE_MODE": 1 if analyze else None}
    overrides = {name: str(value) for name, value in flags.items() if value is not None}
    avida_command.run(config, overrides | dict(settings or []), dict(definitions or []))


class _Notices(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        # Looks up stderr each time, since a progress bar redirects it.
        prefix = "warning: " if record.levelno >= logging.WARNING else ""
        print(prefix + record.getMessage(), file=sys.stderr, flush=True)


def main() -> None:
    log.addHandler(_Notices())
    log.setLevel(logging.INFO)
    try:
        app()
    except AlifelabError as error:
        sys.exit(f"error: {error}")
    except OSError as error:
        sys.exit(f"error: {error.filename or 'cannot write'}: {error.strerror or error}")
    except MemoryError:
        sys.exit("error: this world does not fit in memory")
