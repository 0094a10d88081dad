"""`alifelab sweep`."""

import logging
import signal
from collections.abc import Mapping
from contextlib import ExitStack
from typing import Any

import typer

from alifelab.cli.progress import Show, progress
from alifelab.core.errors import AlifelabError, log
from alifelab.experiments.dispatch import Status
from alifelab.experiments.sweeping import sweep


def varied(options: list[str]) -> dict[str, list[str]]:
    vary = {}
    for option in options:
        key, equals, text = (part.strip() for part in option.partition("="))
        values = _split(text)
        if not (key and equals and all(values)):
            raise AlifelabError(f"--vary takes KEY=A,B,C, not {option!r}")
        if key in vary:
            raise AlifelabError(f"--vary names {key} twice; list its values together")
        vary[key] = values
    return vary


def _split(text: str) -> list[str]:
    """Split at the commas that are outside brackets and double quotes."""
    values, depth, quoted = [""], 0, False
    for letter in text:
        quoted ^= letter == '"'
        depth += 0 if quoted else (letter in "[{") - (letter in "]}")
        if letter == "," and not depth and not quoted:
            values.append("")
        else:
            values[-1] += letter
    values = [value.strip() for value in values]
    return [value[1:-1] if value[:1] == value[-1:] == '"' else value for value in values]


class _Display(ExitStack):
    """Shows progress from the first status to the last."""

    def __init__(self) -> None:
        super().__init__()
        self._show: Show | None = None
        self._text, self._changes = "", 0

    def __call__(self, status: Status) -> None:
        self._changes += str(status) != self._text
        self._text = str(status)
        # Without a total, since the status has a better estimate of the time than a bar has.
        self._show = self._show or self.enter_context(progress(self._describe, None, plain=False))
        self._show(self._changes, last := status.finished + status.failed == status.total)
        if last:
            self.close()

    def _describe(self) -> str:
        return self._text


def _stop(number: int, _: object) -> None:
    raise KeyboardInterrupt(number)


def run(source: str, options: Mapping[str, Any], *, quiet: bool) -> None:
    if quiet:
        log.setLevel(logging.WARNING)
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, _stop)
    try:
        with _Display() as display:
            sweep(source, **options, progress=None if quiet else display)
    except KeyboardInterrupt as stop:
        log.info("Interrupted. Run the same command again to go on.")
        raise typer.Exit(128 + (stop.args or [signal.SIGINT])[0]) from None
