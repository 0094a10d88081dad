"""Progress: a bar on a terminal, and plain lines in a log."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

LOG_SECONDS = 5.0

# Takes the position reached, and whether it must be shown even if one was shown just now.
Show = Callable[[int, bool], None]


@contextmanager
def progress(describe: Callable[[], str], total: int | None, *, plain: bool) -> Iterator[Show]:
    if plain or not sys.stdout.isatty():
        yield _log_lines(describe)
        return
    from rich.progress import BarColumn, Progress, TextColumn, TimeRemainingColumn

    status = TextColumn("{task.description}", markup=False)
    ending = (TimeRemainingColumn(), TextColumn("left")) if total else ()
    with Progress(status, BarColumn(bar_width=None), *ending, auto_refresh=False) as bar:
        task = bar.add_task(describe(), total=total)
        yield lambda done, _: bar.update(task, completed=done, description=describe(), refresh=True)


def _log_lines(describe: Callable[[], str]) -> Show:
    shown_at, shown_position = -LOG_SECONDS, None

    def show(position: int, always: bool) -> None:
        nonlocal shown_at, shown_position
        if position != shown_position and (always or time.monotonic() - shown_at >= LOG_SECONDS):
            shown_at, shown_position = time.monotonic(), position
            print(describe(), flush=True)

    return show
